#ifndef YOKE_SIZES_H
#define YOKE_SIZES_H
#endif
