/* The linear load balancer that every run uses, for work that you place yourself. It fits
 * time = fixed cost + rate * items for each worker and cuts a range so that all finish together. It is plain
 * arithmetic and needs no device. One thread at a time may use a balancer. */
#ifndef YOKE_BALANCER_H
#define YOKE_BALANCER_H

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_balancer yoke_balancer;

typedef struct yoke_segment {
    size_t first;
    size_t count;
} yoke_segment;

/* `workers` is from 1 to 4,096. */
yoke_status yoke_balancer_create(size_t workers, yoke_balancer **out);
void yoke_balancer_destroy(yoke_balancer *balancer);

/* Cuts `count` items from `first` on into one segment for each worker, in order, at multiples of `block` from
 * `first`. A segment may be empty. The cut is even until times are known, and stays as it was unless another
 * is clearly faster. A worker that was left out gets a small segment now and then, to be measured again. */
yoke_status yoke_balancer_segments(yoke_balancer *balancer, size_t first, size_t count, size_t block,
                                   yoke_segment *segments);

/* Learns from the time that each worker took. Empty segments, and times that are not positive and finite,
 * are passed over. */
yoke_status yoke_balancer_update(yoke_balancer *balancer, const yoke_segment *segments,
                                 const double *seconds);

#ifdef __cplusplus
}
#endif

#endif
