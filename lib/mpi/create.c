/* Making a team, and ending it. */
#include "mpi/team.h"

#include <stdlib.h>

static yoke_status join(MPI_Comm comm, yoke_mpi *team)
{
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished || comm == MPI_COMM_NULL)
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "yoke_mpi_create: it needs a communicator, after MPI_Init_thread");
    yoke_status status = yk_mpi_check(MPI_Comm_dup(comm, &team->comm));
    if (status)
        return status;
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->ranks);
    return YOKE_OK;
}

/* The team lives on the stack until it is whole, so that a rank without memory can still tell the others. */
yoke_status yoke_mpi_create(MPI_Comm comm, const char *config_path, yoke_mpi **out)
{
    if (out)
        *out = NULL;
    yoke_mpi team = {0};
    yoke_status status = join(comm, &team);
    if (status)
        return status;
    yoke_mpi *kept = NULL;
    status = yk_mpi_take_devices(&team, config_path);
    if (!status)
        status = out ? yk_mpi_allocate(1, sizeof *kept, &kept) : yk_mpi_fail_null(__func__, "out");
    status = yk_mpi_meet(&team, status, __func__, 0);
    if (!status && kept) {
        *kept = team;
        *out = kept;
        return YOKE_OK;
    }
    yoke_manager_destroy(team.manager);
    MPI_Comm_free(&team.comm);
    free(kept);
    return status;
}

void yoke_mpi_destroy(yoke_mpi *team)
{
    if (!team)
        return;
    if (!team->failure)
        yk_mpi_meet(team, YOKE_OK, __func__, 0);
    yoke_manager_destroy(team->manager);
    MPI_Comm_free(&team->comm);
    free(team);
}
