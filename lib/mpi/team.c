#include "mpi/team.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

uint64_t yk_mpi_digest(uint64_t so_far, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, so_far);
}

yoke_status yk_mpi_check(int code)
{
    if (code == MPI_SUCCESS)
        return YOKE_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return yoke_set_error(YOKE_ERROR_DEVICE, "MPI failed: %s", text);
}

yoke_status yk_mpi_allocate(size_t count, size_t size, void *pointer_to_pointer)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    memcpy(pointer_to_pointer, &memory, sizeof memory);
    return memory ? YOKE_OK : yoke_set_error(YOKE_ERROR_MEMORY, "out of host memory");
}

static yoke_status hear_failure(const yoke_mpi *team, int rank, yoke_status status)
{
    struct {
        yoke_status status;
        char message[YK_MPI_ERROR_SIZE];
    } report = {status, ""};
    snprintf(report.message, sizeof report.message, "%s", yoke_last_error());
    status = yk_mpi_check(MPI_Bcast(&report, sizeof report, MPI_BYTE, rank, team->comm));
    return status ? status : yoke_set_error(report.status, "rank %d: %s", rank, report.message);
}

static yoke_status compare_notes(const yoke_mpi *team, yoke_status status, const char *call, uint64_t shape)
{
    int64_t digest = (int64_t)(yk_mpi_digest(shape, call, strlen(call)) >> 1);
    int64_t own[3] = {status ? team->rank : team->ranks, digest, -digest};
    int64_t least[3] = {0};
    int code = MPI_Allreduce(own, least, 3, MPI_INT64_T, MPI_MIN, team->comm);
    if (code != MPI_SUCCESS)
        return yk_mpi_check(code);
    if (least[0] < team->ranks)
        return hear_failure(team, (int)least[0], status);
    if (least[1] != -least[2])
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "%s: another rank has left, is in another call, or passed other sizes", call);
    return YOKE_OK;
}

yoke_status yk_mpi_meet(yoke_mpi *team, yoke_status status, const char *call, uint64_t shape)
{
    if (team->failure)
        return yoke_set_error(team->failure, "%s", team->message);
    team->failure = compare_notes(team, status, call, shape);
    if (team->failure)
        snprintf(team->message, sizeof team->message, "%s", yoke_last_error());
    return team->failure;
}

yoke_status yoke_mpi_agree(yoke_mpi *team, yoke_status status)
{
    return team ? yk_mpi_meet(team, status, __func__, 0) : yk_mpi_fail_null(__func__, "team");
}

yoke_manager *yoke_mpi_manager(const yoke_mpi *team)
{
    return team ? team->manager : NULL;
}
