#ifndef YOKE_CONFIG_H
#define YOKE_CONFIG_H
#endif
