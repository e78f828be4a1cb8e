/* What the files of libyoke-mpi share. It is built on the public API alone. */
#ifndef YK_MPI_TEAM_H
#define YK_MPI_TEAM_H

#include <yoke/mpi.h>

enum {
    YK_MPI_ERROR_SIZE = 8192,
    YK_MPI_MESSAGE_BYTES = 1 << 26 /* MPI counts in int */
};

struct yoke_mpi {
    MPI_Comm comm;
    int rank;
    int ranks;
    yoke_manager *manager;
    yoke_status failure; /* once the ranks have agreed on one, they talk no more */
    char message[YK_MPI_ERROR_SIZE];
};

/* Every collective call starts here, so a rank that has failed meets the others wherever they are. It fails
 * on all ranks if `status` does on any, or if they differ in `call` or in `shape`, a digest of the arguments.
 */
yoke_status yk_mpi_meet(yoke_mpi *team, yoke_status status, const char *call, uint64_t shape);

uint64_t yk_mpi_digest(uint64_t so_far, const void *bytes, size_t size);

/* The status for what an MPI call returned. */
yoke_status yk_mpi_check(int code);

/* Zeroed memory for `count` elements, which may be none. */
yoke_status yk_mpi_allocate(size_t count, size_t size, void *pointer_to_pointer);

/* Makes the manager of this rank's part of its node's devices. Collective, but its failure is this rank's. */
yoke_status yk_mpi_take_devices(yoke_mpi *team, const char *config_path);

static inline yoke_status yk_mpi_fail_null(const char *call, const char *what)
{
    yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", call, what);
    return YOKE_ERROR_ARGUMENT;
}

/* The length of the next message of a transfer that has `left` bytes to go. */
static inline int yk_mpi_message_bytes(size_t left)
{
    return left < YK_MPI_MESSAGE_BYTES ? (int)left : YK_MPI_MESSAGE_BYTES;
}

#endif
