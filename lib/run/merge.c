#include "run/merge.h"

#include <stdlib.h>

#include <yoke/sizes.h>

#include "base/elements.h"
#include "memory/rows.h"
#include "run/recovery.h"

enum {
    ELEMENT_ALIGNMENT = 8
};

static bool has_partial(const yk_run *run, const yk_use *use)
{
    return yk_is_apart(run, use) && use->buffer->rows;
}

static size_t padded_bytes(const yk_use *use)
{
    return yoke_round_up(yk_buffer_bytes(use->buffer), ELEMENT_ALIGNMENT);
}

static yk_remote partial_of(const yk_run *run, const yk_lane *lane, const yk_use *use)
{
    return (yk_remote){lane->device, lane->device->queue, lane->partials[use - run->request->uses]->memory,
                       0};
}

yoke_status yk_partials_open(const yk_run *run, yk_lane *lane)
{
    size_t total = 0;
    YK_FOR_USES (use, run->request) {
        if (!has_partial(run, use))
            continue;
        yoke_status status = yk_rows_to_host(use->buffer, yk_all_rows(use->buffer));
        if (!status)
            status = yk_spare_take(lane->device, yk_buffer_bytes(use->buffer),
                                   &lane->partials[use - run->request->uses]);
        if (status)
            return status;
        total += padded_bytes(use);
    }
    lane->partial_rows = total ? malloc(total) : NULL;
    return total && !lane->partial_rows ? yk_fail_memory() : YOKE_OK;
}

static yoke_status reset(yk_remote partial, const yk_use *use)
{
    if (use->op == YOKE_SUM)
        return yk_zero_ahead(partial, yk_buffer_bytes(use->buffer));
    uint64_t identity = 0;
    yk_identity(use->type, use->op, &identity);
    return yk_fill_on_device(partial, &identity, yk_type_size(use->type), yk_buffer_bytes(use->buffer));
}

yoke_status yk_partials_reset(const yk_run *run, yk_lane *lane)
{
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, run->request)
        if (!status && has_partial(run, use))
            status = reset(partial_of(run, lane, use), use);
    return status;
}

yoke_status yk_partials_fetch(const yk_run *run, yk_lane *lane)
{
    char *to = lane->partial_rows;
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, run->request) {
        if (status || !has_partial(run, use))
            continue;
        status = yk_download_patiently(to, partial_of(run, lane, use), yk_buffer_bytes(use->buffer));
        to += padded_bytes(use);
    }
    return status;
}

static void combine(const yk_run *run, const yk_lane *lane)
{
    const char *from = lane->partial_rows;
    YK_FOR_USES (use, run->request) {
        yoke_buffer *buffer = use->buffer;
        if (!has_partial(run, use))
            continue;
        if (yk_row_map_first(&buffer->holders, yk_all_rows(buffer))
                .holders) { /* unless the run has lost it */
            yk_combine(use->type, use->op, buffer->host.bytes, from,
                       yk_buffer_bytes(use->buffer) / yk_type_size(use->type));
            yk_rows_change(buffer, yk_all_rows(buffer), 0, YK_HOST);
        }
        from += padded_bytes(use);
    }
}

/* The updates of the lane's finished items are gone with its partials. */
static void make_up_for(yk_run *run, const yk_lane *lane)
{
    if (yk_is_repeatable(run->request) && lane->finished_count <= YK_MAX_REMEMBERED) {
        for (size_t i = 0; i < lane->finished_count; i++)
            yk_postpone(run, lane->finished[i]);
        return;
    }
    YK_FOR_USES (use, run->request) {
        if (!has_partial(run, use))
            continue;
        yk_error_set("%s", run->cause.message);
        yk_rows_lose(use->buffer, yk_all_rows(use->buffer));
        yk_error_keep_first(&run->error, yk_rows_check_present(use->buffer, yk_all_rows(use->buffer)));
    }
}

void yk_partials_close(yk_run *run, yk_lane *lane)
{
    if (lane->partial_rows && lane->finished_count && lane->spoiled)
        make_up_for(run, lane);
    else if (lane->partial_rows && lane->finished_count)
        combine(run, lane);
    for (size_t i = 0; i < run->request->use_count; i++) {
        yk_spare_give_back(lane->device, lane->partials[i]);
        lane->partials[i] = NULL;
    }
    free(lane->partial_rows);
    lane->partial_rows = NULL;
}
