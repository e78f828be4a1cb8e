#include "balance/cut.h"

#include <math.h>

#include <yoke/sizes.h>

#include "base/span.h"

double yk_transfer_cost_at(const yk_transfer_cost *cost, size_t items)
{
    if (!items)
        return 0;
    return cost->setup + cost->move * fmax((double)items - cost->held, 0) +
           cost->overflow * fmax((double)items - cost->capacity, 0);
}

double yk_cost_seconds(const yk_cost *cost, size_t items)
{
    return items ? yk_line_at(cost->line, (double)items) + yk_transfer_cost_at(&cost->transfer, items) : 0;
}

/* The inverse. The cost is the highest of four lines, so this is the lowest of their inverses. */
static double items_within(const yk_cost *cost, double seconds)
{
    const yk_transfer_cost *transfer = &cost->transfer;
    double left = seconds - transfer->setup - cost->line.fixed;
    if (!cost->available || left <= 0)
        return 0;
    double rate = cost->line.rate;
    double unmoved = transfer->move * transfer->held;
    double unstreamed = transfer->overflow * transfer->capacity;
    return fmin(fmin(left / rate, (left + unmoved) / (rate + transfer->move)),
                fmin((left + unstreamed) / (rate + transfer->overflow),
                     (left + unmoved + unstreamed) / (rate + transfer->move + transfer->overflow)));
}

/* A time just short of that in which all can finish `count` items together. */
static double common_finish(const yk_cost *costs, size_t workers, size_t count)
{
    double low = 0;
    double high = INFINITY;
    for (size_t i = 0; i < workers; i++)
        if (costs[i].available)
            high = fmin(high, yk_cost_seconds(&costs[i], count));
    for (int step = 0; step < 32; step++) {
        double middle = (low + high) / 2;
        double items = 0;
        for (size_t i = 0; i < workers; i++)
            items += items_within(&costs[i], middle);
        *(items < (double)count ? &low : &high) = middle;
    }
    return low;
}

static size_t soonest_done(const yk_cost *costs, size_t workers, const size_t *items, size_t more)
{
    size_t best = 0;
    double best_seconds = INFINITY;
    for (size_t i = 0; i < workers; i++) {
        double seconds = costs[i].available ? yk_cost_seconds(&costs[i], items[i] + more) : INFINITY;
        if (seconds < best_seconds) {
            best = i;
            best_seconds = seconds;
        }
    }
    return best;
}

/* Turns whole blocks into items by cutting the last share short. */
static void trim_last(size_t *items, size_t workers, size_t count)
{
    for (size_t i = 0; i < workers; i++) {
        items[i] = yk_min(items[i], count);
        count -= items[i];
    }
}

void yk_cut_by_cost(const yk_cost *costs, size_t workers, size_t count, size_t block, size_t *items)
{
    double finish = common_finish(costs, workers, count);

    size_t left = yoke_divide_up(count, block);
    for (size_t i = 0; i < workers; i++) {
        size_t blocks = (size_t)fmin(items_within(&costs[i], finish) / (double)block, (double)left);
        items[i] = yk_min(blocks, left) * block;
        left -= items[i] / block;
    }
    while (left) {
        size_t blocks = yk_max(left / yk_max(workers, 1), 1);
        items[soonest_done(costs, workers, items, blocks * block)] += blocks * block;
        left -= blocks;
    }
    trim_last(items, workers, count);
}

void yk_cut_by_weight(const double *weights, size_t workers, size_t count, size_t block, size_t *items)
{
    long double total = 0;
    for (size_t i = 0; i < workers; i++)
        total += weights[i];
    size_t blocks = yoke_divide_up(count, block);
    long double passed = 0;
    for (size_t i = 0, begin = 0; i < workers; i++) {
        passed += weights[i];
        size_t end = yk_min((size_t)((long double)blocks * (passed / total) + 0.5L), blocks);
        items[i] = (end - begin) * block;
        begin = end;
    }
    trim_last(items, workers, count);
}
