/* The calls that move rows between ranks. */
#include "mpi/split.h"

#include <string.h>

static yoke_status check_buffers(const yoke_mpi_split *split, yoke_buffer *const *buffers, size_t count,
                                 uint64_t *shape)
{
    static const char call[] = "yoke_mpi_rebalance";
    if (!buffers && count)
        return yk_mpi_fail_null(call, "buffers");
    for (size_t i = 0; i < count; i++) {
        yoke_status status = yk_mpi_check_buffer(split, buffers[i], call);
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
        status = yk_mpi_move_rows(split, buffers[i], split->next, __func__);
    if (!status)
        memcpy(split->shares, split->next, bytes);
    return status;
}

yoke_status yoke_mpi_exchange_halos(yoke_mpi_split *split, yoke_buffer *buffer)
{
    if (!split)
        return yk_mpi_fail_null(__func__, "split");
    return yk_mpi_move_rows(split, buffer, split->shares, __func__);
}
