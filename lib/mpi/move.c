/* Sending the rows that other ranks are to hold, as halos or as their new share. A rank keeps one stretch of
 * its share, so the rows that it takes lie before and after that stretch. What it gives and what it takes
 * both travel packed in the order of the ranks. */
#include "mpi/split.h"

#include <stdlib.h>

typedef struct move {
    const yoke_mpi_split *split;
    yoke_buffer *buffer;
    size_t row_size;
    const yoke_segment *cut;
    yoke_segment old, next, kept; /* the first two are extents */
    char *given, *taken;
    MPI_Request *requests;
    int request_count;
} move;

/* How many rows of `extent` lie before the kept ones. */
static size_t before_kept(const move *self, yoke_segment extent)
{
    return self->kept.count ? self->kept.first - extent.first : 0;
}

static yoke_segment given_to(const move *self, int rank)
{
    const yoke_mpi_split *split = self->split;
    if (rank == split->team->rank)
        return (yoke_segment){0, 0};
    return yk_mpi_overlap(yoke_mpi_split_share(split), yk_mpi_extent(split, self->cut[rank]));
}

static yoke_status read_given(const move *self)
{
    yoke_status status = YOKE_OK;
    char *at = self->given;
    for (int rank = 0; rank < self->split->team->ranks && !status; rank++) {
        yoke_segment rows = given_to(self, rank);
        if (rows.count)
            status = yoke_buffer_read(self->buffer, rows.first - self->old.first, rows.count, at);
        at += rows.count * self->row_size;
    }
    return status;
}

/* Whatever needs memory comes before the exchange, so that a lack of it loses no row. */
static yoke_status prepare(move *self)
{
    size_t given = 0;
    for (int rank = 0; rank < self->split->team->ranks; rank++)
        given += given_to(self, rank).count;
    size_t taken = self->next.count - self->kept.count;
    size_t messages =
        2 * (size_t)self->split->team->ranks + (given + taken) * self->row_size / YK_MPI_MESSAGE_BYTES;
    yoke_status status = yk_mpi_allocate(given, self->row_size, &self->given);
    if (!status)
        status = yk_mpi_allocate(taken, self->row_size, &self->taken);
    if (!status)
        status = yk_mpi_allocate(messages, sizeof(MPI_Request), &self->requests);
    if (!status)
        status = read_given(self);
    if (!status && self->next.count > self->old.count)
        status = yoke_buffer_resize(self->buffer, self->next.count);
    return status;
}

/* Starts sending or receiving `rows` rows at `*at`, and moves that past them. */
static int post(move *self, bool send, int rank, size_t rows, char **at)
{
    MPI_Comm comm = self->split->team->comm;
    int code = MPI_SUCCESS;
    for (size_t left = rows * self->row_size; left > 0 && code == MPI_SUCCESS;) {
        int size = yk_mpi_message_bytes(left);
        MPI_Request *request = &self->requests[self->request_count];
        code = send ? MPI_Isend(*at, size, MPI_BYTE, rank, 0, comm, request)
                    : MPI_Irecv(*at, size, MPI_BYTE, rank, 0, comm, request);
        self->request_count += code == MPI_SUCCESS;
        *at += size;
        left -= (size_t)size;
    }
    return code;
}

static yoke_status exchange(move *self)
{
    const yoke_mpi_split *split = self->split;
    char *given = self->given;
    char *taken = self->taken;
    int code = MPI_SUCCESS;
    for (int rank = 0; rank < split->team->ranks && code == MPI_SUCCESS; rank++) {
        if (rank == split->team->rank)
            continue;
        code = post(self, false, rank, yk_mpi_overlap(self->next, split->shares[rank]).count, &taken);
        if (code == MPI_SUCCESS)
            code = post(self, true, rank, given_to(self, rank).count, &given);
    }
    /* One by one, since GCC takes MPICH's MPI_STATUSES_IGNORE for an array that is too short. */
    for (int i = 0; i < self->request_count; i++) {
        int waited = MPI_Wait(&self->requests[i], MPI_STATUS_IGNORE);
        if (code == MPI_SUCCESS)
            code = waited;
    }
    return yk_mpi_check(code);
}

static yoke_status settle(const move *self)
{
    size_t head = before_kept(self, self->next);
    size_t old_head = before_kept(self, self->old);
    size_t tail = head + self->kept.count;
    yoke_status status = YOKE_OK;
    if (head != old_head)
        status = yoke_buffer_copy(self->buffer, head, self->buffer, old_head, self->kept.count);
    if (!status)
        status = yoke_buffer_write(self->buffer, 0, head, self->taken);
    if (!status)
        status = yoke_buffer_write(self->buffer, tail, self->next.count - tail,
                                   self->taken + head * self->row_size);
    if (!status && self->next.count < self->old.count)
        status = yoke_buffer_resize(self->buffer, self->next.count);
    return status;
}

yoke_status yk_mpi_move_rows(yoke_mpi_split *split, yoke_buffer *buffer, const yoke_segment *cut,
                             const char *call)
{
    move self = {.split = split,
                 .buffer = buffer,
                 .row_size = yoke_buffer_row_size(buffer),
                 .cut = cut,
                 .old = yoke_mpi_split_extent(split),
                 .next = yk_mpi_extent(split, cut[split->team->rank])};
    self.kept = yk_mpi_overlap(yoke_mpi_split_share(split), self.next);
    yoke_status status = yk_mpi_check_buffer(split, buffer, call);
    if (!status)
        status = prepare(&self);
    size_t shape[] = {split->rows, split->halo, self.row_size};
    status = yk_mpi_meet(split->team, status, call, yk_mpi_digest(0, shape, sizeof shape));
    if (!status)
        status = exchange(&self);
    if (!status)
        status = settle(&self);
    free(self.given);
    free(self.taken);
    free(self.requests);
    return yk_mpi_meet(split->team, status, call, 0);
}
