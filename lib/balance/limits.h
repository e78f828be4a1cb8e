/* The constants of placement and of transfers, each with its origin. */
#ifndef YK_BALANCE_LIMITS_H
#define YK_BALANCE_LIMITS_H

#include <stddef.h>

/* Transfers. */
#define YK_TRANSFER_LATENCY 8e-6   /* H100: a blocking read of 4 KiB */
#define YK_DISCRETE_LINK_RATE 25e9 /* until measured: half of PCIe 5 */
#define YK_SHARED_LINK_RATE 8e9    /* likewise: one core's memcpy */
#define YK_LEAST_DIRECT_WRITE                                                                                \
    ((size_t)128 << 10)                       /* H100: a smaller one is faster if it goes up with the run */
#define YK_LEAST_COALESCED ((size_t)8)        /* parts; a coalesced upload takes two waits */
#define YK_COALESCED_STEP ((size_t)64 << 10)  /* a part and its gap; both ways, about one latency */
#define YK_COALESCED_BYTES ((size_t)4 << 20)  /* the size of a staging buffer that is pinned anyway */
#define YK_MOST_COALESCED ((size_t)1 << 14)   /* parts; it bounds a command's list */
#define YK_MOST_READ_BACK ((size_t)64 << 10)  /* a download in vain then costs about one latency */
#define YK_LEAST_STRIPE ((size_t)512)         /* a copy engine is slow on narrower ones */
#define YK_EXCHANGE_CHUNK ((size_t)8 << 20)   /* 20 latencies long, so the two legs overlap at little cost */
#define YK_EXCHANGE_BLOCKS ((size_t)8)        /* for each source: one for each of its peers */
#define YK_SMALL_EXCHANGE ((size_t)256 << 10) /* where latency and rate weigh the same */
#define YK_PINNED_CHUNK ((size_t)1 << 30)     /* H100: pinned in 30 ms, about the time of one transfer */
#define YK_ROUTE_SAMPLES 3                    /* the first may set the route up, and one may be disturbed */

/* Placement. */
#define YK_LEAST_PARTITIONED                                                                                 \
    ((size_t)64 << 20)                    /* a smaller buffer is not worth a second build of the kernel */
#define YK_WINDOW_SLACK 8                 /* 1/8 more on each side, for the split to shift */
#define YK_WINDOW_WASTE 2                 /* docs/model.md: at most 1/2 more than the share */
#define YK_PIECE_BYTES ((size_t)32 << 20) /* H100: streams at the link's rate */
#define YK_PIECES_IN_FLIGHT ((size_t)3)   /* one going up, one computing, one coming down */
#define YK_STAGING_PART 8                 /* of a device's room, at most, goes to those pieces */
#define YK_MOST_SHORTAGES 12              /* each halves the room, down to 1/2048 */
#define YK_SHORTAGE_SECONDS 10.0          /* a guess at how long another program keeps its memory */

/* Runs. */
#define YK_LEAST_BLOCKS ((size_t)32)         /* for each device, so that a share is cut to 3 % */
#define YK_GPU_ITEMS_PER_UNIT ((size_t)1024) /* half of what a unit of an H100 holds */
#define YK_BRIEF_SECONDS 200e-6              /* a queued call may take so long, rather than wake a thread */
#define YK_LINGER_SECONDS 400e-6             /* H100: twice the time in which a marker is seen to end */
#define YK_OVERLAP_LATENCIES                                                                                 \
    6 /* H100: what the host takes to issue a halo step in parts, for each device                            \
       */
#define YK_MILESTONE_SECONDS 1e-3            /* H100: an event and a flush cost 5 us */
#define YK_MILESTONE_COMMANDS 64             /* a quarter of those in flight */
#define YK_COMMANDS_PER_DEVICE ((size_t)256) /* in flight; they stay in the cache */
#define YK_MERGES_IN_FLIGHT ((size_t)4)      /* each holds pinned memory for every device */
#define YK_OUTCOMES_IN_FLIGHT ((size_t)2)    /* one is awaited while the next keeps the devices busy */

#endif
