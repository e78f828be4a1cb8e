/* Giving every rank rows from all shares. */
#include "mpi/split.h"

/* `to` is for all rows that are wanted. */
static yoke_status read_own_rows(const yoke_mpi_split *split, yoke_buffer *buffer, yoke_segment wanted,
                                 char *to)
{
    yoke_segment own = yk_mpi_overlap(yoke_mpi_split_share(split), wanted);
    if (!own.count)
        return YOKE_OK;
    return yoke_buffer_read(buffer, own.first - yoke_mpi_split_extent(split).first, own.count,
                            to + (own.first - wanted.first) * yoke_buffer_row_size(buffer));
}

/* Completes the wanted rows, of which each rank has its own in `to`. */
static yoke_status gather(yoke_mpi_split *split, yoke_segment wanted, size_t row_size, char *to)
{
    const yoke_mpi *team = split->team;
    size_t bytes = wanted.count * row_size;
    int code = MPI_SUCCESS;
    for (size_t at = 0; at < bytes && code == MPI_SUCCESS; at += YK_MPI_MESSAGE_BYTES) {
        yoke_segment message = {wanted.first * row_size + at, (size_t)yk_mpi_message_bytes(bytes - at)};
        for (int rank = 0; rank < team->ranks; rank++) {
            yoke_segment share = split->shares[rank];
            yoke_segment held =
                yk_mpi_overlap(message, (yoke_segment){share.first * row_size, share.count * row_size});
            split->sizes[rank] = (int)held.count;
            split->offsets[rank] = held.count ? (int)(held.first - message.first) : 0;
        }
        code = MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, to + at, split->sizes, split->offsets, MPI_BYTE,
                              team->comm);
    }
    return yk_mpi_check(code);
}

static yoke_status check_read(const yoke_mpi_split *split, const yoke_buffer *buffer, yoke_segment wanted,
                              const void *to)
{
    static const char call[] = "yoke_mpi_read";
    if (!to && wanted.count)
        return yk_mpi_fail_null(call, "to");
    if (wanted.first > split->rows || wanted.count > split->rows - wanted.first)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: %zu rows from row %zu on do not lie within %zu", call,
                              wanted.count, wanted.first, split->rows);
    return yk_mpi_check_buffer(split, buffer, call);
}

yoke_status yoke_mpi_read(yoke_mpi_split *split, yoke_buffer *buffer, size_t first_row, size_t rows, void *to)
{
    if (!split)
        return yk_mpi_fail_null(__func__, "split");
    yoke_segment wanted = {first_row, rows};
    size_t row_size = yoke_buffer_row_size(buffer);
    yoke_status status = check_read(split, buffer, wanted, to);
    if (!status)
        status = read_own_rows(split, buffer, wanted, to);
    status = yk_mpi_meet(split->team, status, __func__, yk_mpi_digest(row_size, &wanted, sizeof wanted));
    if (!status)
        status = gather(split, wanted, row_size, to);
    return yk_mpi_meet(split->team, status, __func__, 0);
}

static yoke_status check_all_gather(const yoke_mpi_split *split, const yoke_buffer *to,
                                    const yoke_buffer *from)
{
    static const char call[] = "yoke_mpi_all_gather";
    yoke_status status = to ? yk_mpi_check_buffer(split, from, call) : yk_mpi_fail_null(call, "to");
    if (status)
        return status;
    if (to == from)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: to and from are the same buffer", call);
    if (yoke_buffer_rows(to) != split->rows || yoke_buffer_row_size(to) != yoke_buffer_row_size(from))
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: to has %zu rows of %zu bytes, but needs %zu of %zu",
                              call, yoke_buffer_rows(to), yoke_buffer_row_size(to), split->rows,
                              yoke_buffer_row_size(from));
    return YOKE_OK;
}

/* MPI writes straight into the host's copy of `to`, which is pinned for the way to the devices. */
static yoke_status gather_into(yoke_mpi_split *split, yoke_buffer *to, yoke_buffer *from)
{
    yoke_segment all = {0, split->rows};
    void *rows = NULL;
    yoke_status status = yoke_buffer_map(to, 0, all.count, YOKE_WRITE, &rows);
    bool mapped = status == YOKE_OK;
    if (mapped)
        status = read_own_rows(split, from, all, rows);
    status = yk_mpi_meet(split->team, status, "yoke_mpi_all_gather", 0);
    if (!status)
        status = gather(split, all, yoke_buffer_row_size(to), rows);
    yoke_status unmapping = mapped ? yoke_buffer_unmap(to) : YOKE_OK;
    return status ? status : unmapping;
}

yoke_status yoke_mpi_all_gather(yoke_mpi_split *split, yoke_buffer *to, yoke_buffer *from)
{
    if (!split)
        return yk_mpi_fail_null(__func__, "split");
    size_t row_size = yoke_buffer_row_size(from);
    yoke_status status = yk_mpi_meet(split->team, check_all_gather(split, to, from), __func__,
                                     yk_mpi_digest(split->rows, &row_size, sizeof row_size));
    if (!status && split->team->ranks == 1) /* the rows can stay on the devices */
        status = yoke_buffer_copy(to, 0, from, 0, split->rows);
    else if (!status)
        status = gather_into(split, to, from);
    return yk_mpi_meet(split->team, status, __func__, 0);
}
