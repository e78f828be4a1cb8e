/* Blocks of memory that belong to no buffer: staging buffers for streamed pieces and exchanges, and the
 * partial results of merges. Those that are given back are kept for the next run. */
#ifndef YK_MEMORY_BLOCK_H
#define YK_MEMORY_BLOCK_H

#include "memory/types.h"

typedef enum yk_block_side {
    YK_ON_DEVICE,
    YK_ON_HOST /* pinned for the device, where that helps */
} yk_block_side;

typedef struct yk_block {
    struct yk_block *next;
    yoke_device *device;
    cl_mem memory;
    char *host;
    size_t size;
    bool pinned, taken;
    yk_hazards hazards;
} yk_block;

/* `size` is not 0. A block may be given back with commands in flight, which the next user's then wait for. So
 * a new one is made, if there is room, unless `enough_busy` such blocks are there. It evicts no buffer. */
yoke_status yk_block_take(yoke_device *device, yk_block_side side, size_t size, size_t enough_busy,
                          yk_block **out);

/* Accepts NULL. */
void yk_block_give_back(yk_block *block);

enum {
    YK_ALL_BLOCKS = 0,
    YK_LARGE_BLOCKS = 1 << 20
};

/* Frees the idle blocks of `least_size` or more. */
void yk_blocks_free(yoke_device *device, yk_block_side side, size_t least_size);

#endif
