#ifndef YOKE_DEVICE_H
#define YOKE_DEVICE_H
#endif
