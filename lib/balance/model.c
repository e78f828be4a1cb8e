#include "balance/model.h"

#include <math.h>
#include <stddef.h>

#include "balance/policy.h"

static const double LONGEST_SECONDS = 1e7;

unsigned yk_size_class(double items)
{
    return items < 0x1p46 ? (unsigned)(63 - __builtin_clzll((uint64_t)items | 1)) / 2 : YK_SIZE_CLASSES - 1;
}

static const yk_point *below(const yk_model *model, unsigned size_class)
{
    uint32_t lower = model->classes & ((1U << size_class) - 1);
    return lower ? &model->points[31 - __builtin_clz(lower)] : NULL;
}

static const yk_point *at_or_above(const yk_model *model, unsigned size_class)
{
    uint32_t higher = model->classes >> size_class << size_class;
    return higher ? &model->points[__builtin_ctz(higher)] : NULL;
}

static const yk_point *nearest(const yk_model *model, double items)
{
    const yk_point *lower = below(model, yk_size_class(items));
    const yk_point *higher = at_or_above(model, yk_size_class(items));
    if (!lower || !higher)
        return lower ? lower : higher;
    return items * items < lower->items * higher->items ? lower : higher;
}

/* A second point, far enough from `near` to give a slope. */
static const yk_point *partner(const yk_model *model, const yk_point *near)
{
    const yk_point *other = near;
    while (other && other->items * 2 > near->items)
        other = below(model, (unsigned)(other - model->points));
    if (other)
        return other;
    for (other = near; other && other->items < near->items * 2;)
        other = at_or_above(model, (unsigned)(other - model->points) + 1);
    return other;
}

yk_line yk_model_line(const yk_model *model, double items)
{
    const yk_point *near = nearest(model, items);
    if (!near)
        return (yk_line){0, 0};
    const yk_point *other = partner(model, near);
    double seconds = near->seconds.value;
    double shortest = seconds;
    double fixed = model->latency;
    if (other) {
        fixed = seconds - near->items * (seconds - other->seconds.value) / (near->items - other->items);
        shortest = fmin(seconds, other->seconds.value);
    }
    /* Beyond its latency, a full worker's fixed cost is one wave of items at most. More comes of a stale
     * point. */
    if (other && model->lanes > 0)
        fixed = fmin(fixed, YK_LATENCY_BOUND * model->latency + seconds * model->lanes / near->items);
    /* Noise may put the crossing anywhere; a rate of nothing would draw all work to this worker. */
    fixed = fmin(fmax(fixed, 0), YK_MOST_FIXED_PART * shortest);
    return (yk_line){fixed, (seconds - fixed) / near->items};
}

double yk_model_seconds(const yk_model *model, double items)
{
    return yk_line_at(yk_model_line(model, items), items);
}

double yk_model_reach(const yk_model *model)
{
    return model->classes ? below(model, YK_SIZE_CLASSES)->items : 0;
}

double yk_model_distance(const yk_model *model, double items)
{
    const yk_point *near = nearest(model, items);
    return near ? fmax(items / near->items, near->items / items) : INFINITY;
}

bool yk_model_is_proven(const yk_model *model, double items)
{
    unsigned size_class = yk_size_class(items);
    return (model->classes >> size_class & 1) && yk_average_is_proven(&model->points[size_class].seconds);
}

/* A change of speed seen at one size holds at the others, except where latency is all there is. */
static void scale_others(yk_model *model, const yk_point *seen, double factor)
{
    double least = YK_LATENCY_BOUND * model->latency;
    if (seen->seconds.value < least && seen->seconds.value / factor < least)
        return;
    for (unsigned i = 0; i < YK_SIZE_CLASSES; i++) {
        yk_point *point = &model->points[i];
        if ((model->classes >> i & 1) && point != seen && point->seconds.value > least)
            yk_average_scale(&point->seconds, factor);
    }
}

static double refine(yk_model *model, yk_point *point, double items, double seconds)
{
    if (items != point->items) {
        double expected = yk_line_at(yk_model_line(model, point->items), items);
        yk_average_scale(&point->seconds, expected / point->seconds.value);
        point->items = items;
    }
    double factor = yk_average_add(&point->seconds, seconds);
    scale_others(model, point, factor);
    return factor;
}

/* More items take no less time, and no more for each item. A time outside those bounds means that the speed
 * has changed since the neighbour was measured. */
static double add_point(yk_model *model, yk_point *point, double items, double seconds)
{
    const yk_point *near = nearest(model, items);
    double factor = 1;
    if (near) {
        double scaled = near->seconds.value * items / near->items;
        double expected =
            fmin(fmax(seconds, fmin(scaled, near->seconds.value)), fmax(scaled, near->seconds.value));
        factor = seconds / expected;
    }
    *point = (yk_point){items, {seconds, {seconds}}};
    model->classes |= 1U << (point - model->points);
    if (factor < 1 && yk_is_change(factor))
        scale_others(model, point, factor);
    return factor;
}

/* More items cannot take less time, so such a point is from before the worker slowed down. */
static void drop_outdated(yk_model *model, unsigned seen)
{
    for (unsigned i = seen + 1; i < YK_SIZE_CLASSES; i++)
        if (model->points[i].seconds.value * YK_CHANGE < model->points[seen].seconds.value)
            model->classes &= ~(1U << i);
}

bool yk_sample_is_sound(double items, double seconds)
{
    return items >= 1 && items <= 0x1p64 && seconds > 1e-12 && seconds < LONGEST_SECONDS;
}

double yk_model_observe(yk_model *model, double items, double seconds)
{
    if (!yk_sample_is_sound(items, seconds))
        return 1;
    unsigned size_class = yk_size_class(items);
    yk_point *point = &model->points[size_class];
    double factor = model->classes >> size_class & 1 ? refine(model, point, items, seconds)
                                                     : add_point(model, point, items, seconds);
    drop_outdated(model, size_class);
    return factor;
}
