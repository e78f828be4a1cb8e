/* Whether the items on two sides of a cut can meet in a buffer, and what follows if they can. */
#include "access/shape.h"

/* Bytes from `low` up to `high`, leaving a shape's repeats and bounds aside. */
typedef struct extent {
    yk_wide low, high;
} extent;

static extent extent_of_units(const yk_pattern *shape, size_t first, size_t last)
{
    yk_wide a = (yk_wide)shape->step * first;
    yk_wide b = (yk_wide)shape->step * last;
    return (extent){shape->base + yk_least(a, b), shape->base + yk_greatest(a, b) + shape->length};
}

static extent moved(extent bytes, yk_wide by)
{
    return (extent){bytes.low + by, bytes.high + by};
}

static yk_wide width_of_both(extent a, extent b)
{
    return yk_greatest(a.high, b.high) - yk_least(a.low, b.low);
}

/* A shape seen in blocks. */
typedef struct track {
    yk_span hull;
    extent all, at_start; /* of all its items; and of block 0, were that one of its blocks */
    size_t first_block;
    bool single;
    yk_wide step; /* from block to block */
} track;

static track track_of(const yk_pattern *shape, size_t block)
{
    yk_pattern finished = yk_finish_pattern(shape, 0);
    size_t units = block / shape->unit_items;
    size_t last = shape->items.end - 1;
    return (track){
        .hull = yk_pattern_bytes(&finished, shape->items).hull,
        .all = extent_of_units(shape, shape->items.begin / shape->unit_items, last / shape->unit_items),
        .at_start = extent_of_units(shape, 0, units - 1),
        .first_block = shape->items.begin / block,
        .single = shape->items.begin / block == last / block,
        .step = (yk_wide)shape->step * units};
}

/* A shape within one block fits in with any step. */
static void follow(track *single, const track *other)
{
    single->step = other->step;
    single->at_start = moved(single->all, -other->step * single->first_block);
}

/* Whether what one block touches by one shape lies apart from what other blocks touch by the other. Stripes
 * are compared modulo a stride that both have. */
static bool keep_apart(track a, track b, yk_wide stride)
{
    if (yk_span_empty(yk_span_overlap(a.hull, b.hull)))
        return true;
    if (stride) {
        extent behind = moved(b.all, -yk_floor(b.all.low - a.all.low, stride) * stride);
        if (a.all.high <= behind.low && behind.high <= a.all.low + stride)
            return true;
    }
    if (a.single && b.single)
        return a.first_block == b.first_block;
    if (a.single)
        follow(&a, &b);
    if (b.single)
        follow(&b, &a);
    yk_wide shift = stride ? -yk_floor(b.at_start.low - a.at_start.low + stride / 2, stride) * stride : 0;
    return a.step == b.step && width_of_both(a.at_start, moved(b.at_start, shift)) <= yk_magnitude(a.step) &&
           (!stride || width_of_both(a.all, moved(b.all, shift)) <= stride);
}

/* OpenCL does not order the plain accesses of different work-groups, so a right kernel has no such meeting
 * and overlap only shows that Yoke cannot see that. Where the meeting is plain to see, the order of one
 * device is kept. */
static yk_reason judge_meeting(const yk_shape *written, const yk_shape *other)
{
    yk_cause wide = written->note.why_wide.cause;
    if (wide == YK_CAUSE_FREE_GROUPS)
        return written->note.why_wide;
    if (written->tight && other->tight && other->pattern.modes & YK_MAY_READ)
        return yk_reason_at(YK_CAUSE_READS_WRITTEN, other->access);
    if (written->exact && other->exact && (!written->stored || written->stored != other->stored))
        return yk_reason_at(YK_CAUSE_SAME_PLACE, other->access);
    if (wide > YK_CAUSE_SAME_FOR_ALL)
        return written->note.why_wide;
    if (other->note.why_wide.cause > YK_CAUSE_SAME_FOR_ALL)
        return other->note.why_wide;
    return yk_reason_at(YK_CAUSE_OVERLAP, other->access);
}

static bool needs_order(yk_cause cause)
{
    return cause == YK_CAUSE_SAME_PLACE || cause == YK_CAUSE_READS_WRITTEN || cause == YK_CAUSE_FREE_GROUPS;
}

/* The gravest reason why blocks may meet. `block` holds whole units of every shape. */
static yk_reason find_meeting(const yk_accesses *buffer, size_t block)
{
    const yk_shape *shapes = buffer->shapes;
    track tracks[YK_SHAPES];
    yk_reason found = {0};
    for (size_t i = 0; i < buffer->count; i++)
        tracks[i] = track_of(&shapes[i].pattern, block);
    for (size_t i = 0; i < buffer->count; i++) {
        for (size_t k = 0; k < buffer->count && shapes[i].pattern.modes & YK_MAY_WRITE; k++) {
            if (keep_apart(tracks[i], tracks[k], yk_gcd(shapes[i].pattern.stride, shapes[k].pattern.stride)))
                continue;
            yk_reason reason = judge_meeting(&shapes[i], &shapes[k]);
            if (needs_order(reason.cause))
                return reason;
            if (!found.cause)
                found = reason;
        }
    }
    return found;
}

static yk_reason check_merge(const yk_accesses *buffer, const yk_argument *declared)
{
    if (buffer->why_no_merge.cause || !buffer->update)
        return buffer->why_no_merge;
    if (!yk_is_same_update(buffer->update, declared->type, declared->op))
        return yk_reason_at(YK_CAUSE_OTHER_UPDATE, buffer->update);
    return (yk_reason){0};
}

bool yk_is_same_update(const yk_access *update, yoke_type type, yoke_op op)
{
    static const yoke_type as_summed[] = {
        [YOKE_U32] = YOKE_U32, [YOKE_I32] = YOKE_U32, [YOKE_U64] = YOKE_U64,
        [YOKE_I64] = YOKE_U64, [YOKE_F32] = YOKE_F32, [YOKE_F64] = YOKE_F64};
    if (op == YOKE_SUM && (unsigned)type <= YOKE_F64)
        return update->op == op && as_summed[type] == as_summed[update->type];
    return update->op == op && update->type == type;
}

/* For a buffer in which blocks may meet. */
static void share(const yk_accesses *buffer, bool merge_declared, yk_reason meeting, yk_touch *out)
{
    const yk_access *update = buffer->update;
    yk_footprint *footprint = &out->footprint;
    footprint->sharing = YK_ORDERED;
    if (update && buffer->why_no_merge.cause) {
        out->why_shared = buffer->why_no_merge;
    } else if (update && !merge_declared && (update->type == YOKE_F32 || update->type == YOKE_F64)) {
        out->why_shared = yk_reason_at(YK_CAUSE_FLOAT_MERGE, update);
    } else if (update) {
        footprint->sharing = YK_MERGED;
        footprint->type = update->type;
        footprint->op = update->op;
    } else if (buffer->why_ordered.cause) {
        out->why_shared = buffer->why_ordered;
    } else {
        footprint->sharing = needs_order(meeting.cause) ? YK_ORDERED : YK_SCATTERED;
        out->why_shared = meeting;
    }
}

void yk_decide_sharing(const yk_accesses *buffer, const yk_argument *declared, size_t items, size_t group,
                       yk_touch *out)
{
    out->footprint.block = group;
    if (declared)
        out->why_no_merge = check_merge(buffer, declared);
    if (buffer->why_unknown.cause) {
        out->footprint.sharing = YK_ORDERED;
        out->why_shared = buffer->why_unknown;
    }
    if (buffer->why_unknown.cause || !buffer->write_size || !buffer->count || group >= items)
        return;
    size_t block = group;
    for (size_t i = 0; i < buffer->count; i++)
        block = yk_common_block(block, buffer->shapes[i].pattern.unit_items, items);
    yk_reason meeting = yk_reason_at(YK_CAUSE_SAME_PLACE, buffer->shapes[0].access);
    if (block < items)
        meeting = find_meeting(buffer, block);
    if (meeting.cause)
        share(buffer, declared && !out->why_no_merge.cause, meeting, out);
    else
        out->footprint.block = block;
}
