#include "balance/model.h"

#include <stddef.h>

static const double CHANGE = 1.25;   /* a larger ratio is a change of speed, a smaller one noise */
static const double SMOOTHING = 0.3; /* the weight of the newest time in the face of noise */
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

static yk_line line_near(const yk_model *model, double items)
{
    const yk_point *near = nearest(model, items);
    if (!near)
        return (yk_line){0, 0};
    const yk_point *other = partner(model, near);
    double fixed = model->latency;
    if (other) {
        double slope = (near->seconds - other->seconds) / (near->items - other->items);
        fixed = near->seconds - slope * near->items;
    }
    /* Noise may put the crossing anywhere; a rate of nothing would draw all work to this worker. */
    double most = 0.95 * (other && other->seconds < near->seconds ? other->seconds : near->seconds);
    fixed = fixed < 0 ? 0 : fixed > most ? most : fixed;
    return (yk_line){fixed, (near->seconds - fixed) / near->items};
}

static double breadth_of(const yk_model *model)
{
    return model->breadth > 1 ? model->breadth : 1;
}

yk_line yk_model_line(const yk_model *model, double items)
{
    yk_line line = line_near(model, items * breadth_of(model));
    return (yk_line){line.fixed, line.rate * breadth_of(model)};
}

double yk_model_seconds(const yk_model *model, double items)
{
    return yk_line_at(yk_model_line(model, items), items);
}

double yk_model_reach(const yk_model *model)
{
    return model->classes ? below(model, YK_SIZE_CLASSES)->items / breadth_of(model) : 0;
}

static void scale_point(yk_point *point, double factor)
{
    point->seconds *= factor;
    for (size_t i = 0; i < YK_RECENT; i++)
        point->recent[i] *= factor;
}

/* A change of speed seen at one size holds at the others, except where latency is all there is. */
static void scale_others(yk_model *model, const yk_point *seen, double factor)
{
    double least = 10 * model->latency;
    if (seen->seconds < least && seen->seconds / factor < least)
        return;
    for (unsigned i = 0; i < YK_SIZE_CLASSES; i++) {
        yk_point *point = &model->points[i];
        if ((model->classes >> i & 1) && point != seen && point->seconds > least)
            scale_point(point, factor);
    }
}

/* Disturbances only ever add time, so of two times the shorter is trusted. */
static double typical(const double recent[YK_RECENT])
{
    double low = recent[0] < recent[1] ? recent[0] : recent[1];
    double high = recent[0] < recent[1] ? recent[1] : recent[0];
    return recent[2] < low ? low : recent[2] > high ? high : recent[2];
}

static bool refine(yk_model *model, yk_point *point, double items, double seconds)
{
    if (items != point->items) {
        scale_point(point, yk_line_at(line_near(model, point->items), items) / point->seconds);
        point->items = items;
    }
    point->recent[2] = point->recent[1];
    point->recent[1] = point->recent[0];
    point->recent[0] = seconds;
    double factor = typical(point->recent) / point->seconds;
    bool changed = factor > CHANGE || factor < 1 / CHANGE;
    if (!changed && point->recent[2] > 0)
        factor = 1 + SMOOTHING * (factor - 1);
    point->seconds *= factor;
    scale_others(model, point, factor);
    return changed;
}

/* Fewer items being slower each is common, but their being much faster means that the other points are stale.
 */
static bool add_point(yk_model *model, yk_point *point, double items, double seconds)
{
    const yk_point *larger = at_or_above(model, (unsigned)(point - model->points));
    double factor = larger ? seconds / items / (larger->seconds / larger->items) : 1;
    *point = (yk_point){items, seconds, {seconds}};
    if (factor < 1 / CHANGE)
        scale_others(model, point, factor);
    model->classes |= 1U << (point - model->points);
    return factor < 1 / CHANGE;
}

bool yk_sample_is_sound(double items, double seconds)
{
    return items >= 1 && items <= 0x1p64 && seconds > 1e-12 && seconds < LONGEST_SECONDS;
}

bool yk_model_observe(yk_model *model, double items, double seconds)
{
    items *= breadth_of(model);
    if (!yk_sample_is_sound(items, seconds))
        return false;
    unsigned size_class = yk_size_class(items);
    yk_point *point = &model->points[size_class];
    return model->classes >> size_class & 1 ? refine(model, point, items, seconds)
                                            : add_point(model, point, items, seconds);
}
