#include "mpi/split.h"

#include <stdlib.h>
#include <string.h>

static yoke_status make_split(yoke_mpi *team, size_t rows, yoke_mpi_split **out)
{
    size_t ranks = (size_t)team->ranks;
    yoke_status status = yk_mpi_allocate(1, sizeof **out, out);
    yoke_mpi_split *split = *out;
    if (!split)
        return status;
    *split = (yoke_mpi_split){.team = team, .rows = rows};
    status = yk_mpi_allocate(ranks, sizeof *split->shares, &split->shares);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->next, &split->next);
    if (!status)
        status = yk_mpi_allocate(ranks, sizeof *split->seconds, &split->seconds);
    if (!status)
        status = yoke_balancer_create(ranks, &split->balancer);
    return status ? status : yoke_balancer_segments(split->balancer, 0, rows, 1, split->shares);
}

yoke_status yoke_mpi_split_create(yoke_mpi *team, size_t rows, yoke_mpi_split **out)
{
    if (out)
        *out = NULL;
    if (!team)
        return yk_mpi_fail_null(__func__, "team");
    yoke_mpi_split *split = NULL;
    yoke_status status = out ? make_split(team, rows, &split) : yk_mpi_fail_null(__func__, "out");
    status = yk_mpi_meet(team, status, __func__, rows);
    if (!status && out)
        *out = split;
    else
        yoke_mpi_split_destroy(split);
    return status;
}

void yoke_mpi_split_destroy(yoke_mpi_split *split)
{
    if (!split)
        return;
    yoke_balancer_destroy(split->balancer);
    free(split->shares);
    free(split->next);
    free(split->seconds);
    free(split);
}

yoke_segment yoke_mpi_split_share(const yoke_mpi_split *split)
{
    return split ? split->shares[split->team->rank] : (yoke_segment){0, 0};
}

static yoke_status check_buffer(const yoke_mpi_split *split, const yoke_buffer *buffer, const char *call)
{
    if (!buffer)
        return yk_mpi_fail_null(call, "a buffer");
    size_t rows = yoke_mpi_split_share(split).count;
    if (yoke_buffer_rows(buffer) != rows)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: a buffer has %zu rows, but the rank's share has %zu",
                              call, yoke_buffer_rows(buffer), rows);
    return YOKE_OK;
}

static yoke_status check_buffers(const yoke_mpi_split *split, yoke_buffer *const *buffers, size_t count,
                                 uint64_t *shape)
{
    static const char call[] = "yoke_mpi_rebalance";
    if (!buffers && count)
        return yk_mpi_fail_null(call, "buffers");
    for (size_t i = 0; i < count; i++) {
        yoke_status status = check_buffer(split, buffers[i], call);
        if (status)
            return status;
        for (size_t j = 0; j < i; j++)
            if (buffers[j] == buffers[i])
                return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: buffers %zu and %zu are the same", call, j,
                                      i);
        size_t row_size = yoke_buffer_row_size(buffers[i]);
        *shape = yk_mpi_digest(*shape, &row_size, sizeof row_size);
    }
    return YOKE_OK;
}

static yoke_status choose_next(yoke_mpi_split *split, double seconds)
{
    const yoke_mpi *team = split->team;
    yoke_status status =
        yk_mpi_check(MPI_Gather(&seconds, 1, MPI_DOUBLE, split->seconds, 1, MPI_DOUBLE, 0, team->comm));
    if (!status && team->rank == 0)
        status = yoke_balancer_update(split->balancer, split->shares, split->seconds);
    if (!status && team->rank == 0)
        status = yoke_balancer_segments(split->balancer, 0, split->rows, 1, split->next);
    int code = MPI_Bcast(split->next, team->ranks * (int)sizeof *split->next, MPI_BYTE, 0, team->comm);
    return status ? status : yk_mpi_check(code);
}

yoke_status yoke_mpi_rebalance(yoke_mpi_split *split, double seconds, yoke_buffer *const *buffers,
                               size_t buffer_count)
{
    if (!split)
        return yk_mpi_fail_null(__func__, "split");
    uint64_t shape = split->rows;
    yoke_status status = check_buffers(split, buffers, buffer_count, &shape);
    status = yk_mpi_meet(split->team, status, __func__, shape);
    if (!status)
        status = yk_mpi_meet(split->team, choose_next(split, seconds), __func__, 0);
    size_t bytes = (size_t)split->team->ranks * sizeof *split->shares;
    if (status || memcmp(split->shares, split->next, bytes) == 0)
        return status;
    for (size_t i = 0; i < buffer_count && !status; i++)
        status = yk_mpi_move_rows(split, buffers[i]);
    if (!status)
        memcpy(split->shares, split->next, bytes);
    return status;
}

static yoke_status read_own_rows(const yoke_mpi_split *split, yoke_buffer *buffer, yoke_segment wanted,
                                 char *to)
{
    static const char call[] = "yoke_mpi_read";
    yoke_status status =
        to || !wanted.count ? check_buffer(split, buffer, call) : yk_mpi_fail_null(call, "to");
    if (status)
        return status;
    if (wanted.first > split->rows || wanted.count > split->rows - wanted.first)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: %zu rows from row %zu on do not lie within %zu", call,
                              wanted.count, wanted.first, split->rows);
    yoke_segment share = yoke_mpi_split_share(split);
    yoke_segment own = yk_mpi_overlap(share, wanted);
    if (!own.count)
        return YOKE_OK;
    return yoke_buffer_read(buffer, own.first - share.first, own.count,
                            to + (own.first - wanted.first) * yoke_buffer_row_size(buffer));
}

yoke_status yoke_mpi_read(yoke_mpi_split *split, yoke_buffer *buffer, size_t first_row, size_t rows, void *to)
{
    if (!split)
        return yk_mpi_fail_null(__func__, "split");
    yoke_mpi *team = split->team;
    yoke_segment wanted = {first_row, rows};
    size_t row_size = yoke_buffer_row_size(buffer);
    yoke_status status = read_own_rows(split, buffer, wanted, to);
    status = yk_mpi_meet(team, status, __func__, yk_mpi_digest(row_size, &wanted, sizeof wanted));
    for (int rank = 0; rank < team->ranks && !status; rank++) {
        yoke_segment held = yk_mpi_overlap(split->shares[rank], wanted);
        size_t start = (held.first - first_row) * row_size;
        size_t end = start + held.count * row_size;
        for (size_t at = start; at < end && !status; at += YK_MPI_PIECE_BYTES)
            status =
                yk_mpi_check(MPI_Bcast((char *)to + at, yk_mpi_piece(end - at), MPI_BYTE, rank, team->comm));
    }
    return yk_mpi_meet(team, status, __func__, 0);
}
