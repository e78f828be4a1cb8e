/* Whatever a stored model holds, the balancer hands out every item once. */
#include <math.h>

#include "balance/estimate.h"
#include "balance/stored.h"
#include "fuzz/fuzz.h"

enum {
    WORKERS = 3
};

static void cut(yoke_balancer *balancer, size_t count)
{
    yoke_segment segments[WORKERS];
    double seconds[WORKERS];
    require(yoke_balancer_segments(balancer, 0, count, 7, segments) == YOKE_OK, "a range can be cut");
    size_t next = 0;
    for (size_t i = 0; i < WORKERS; i++) {
        require(segments[i].first == next && segments[i].count <= count - next, "segments follow each other");
        next += segments[i].count;
        seconds[i] = 1e-9 * (double)segments[i].count;
        double predicted =
            yk_line_at(yk_measured_line(balancer, i, YK_CONTENDED, (double)count), (double)count);
        require(isfinite(predicted) && predicted >= 0, "a prediction is a time");
    }
    require(next == count, "the segments cover the range");
    require(yoke_balancer_update(balancer, segments, seconds) == YOKE_OK, "the balancer learns");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yoke_balancer *balancer = NULL;
    require(yoke_balancer_create(WORKERS, &balancer) == YOKE_OK, "there is a balancer");
    if (yk_balancer_parse(balancer, (const char *)data, size))
        for (size_t count = 1; count < SIZE_MAX / 1000; count *= 997)
            cut(balancer, count);
    yoke_balancer_destroy(balancer);
    return 0;
}
