/* Combining all ranks' copies of a buffer. */
#include "mpi/team.h"

#include <math.h>
#include <stdlib.h>

/* MPI_MIN and MPI_MAX leave NaN undefined; Yoke's pass over it. The signature is MPI's. */
#define DEFINE_EXTREME(name, function)                                                                       \
    static void name(void *from, void *into, int *count, MPI_Datatype *type)                                 \
    {                                                                                                        \
        for (int i = 0; i < *count; i++)                                                                     \
            if (*type == MPI_FLOAT)                                                                          \
                ((float *)into)[i] = function##f(((float *)from)[i], ((float *)into)[i]);                    \
            else                                                                                             \
                ((double *)into)[i] = function(((double *)from)[i], ((double *)into)[i]);                    \
    }

DEFINE_EXTREME(least, fmin)
DEFINE_EXTREME(greatest, fmax)

/* Integers are summed as unsigned, which wraps around, and compared as signed. */
static MPI_Datatype datatype(yoke_type type, yoke_op op)
{
    MPI_Datatype narrow = op == YOKE_SUM ? MPI_UINT32_T : MPI_INT32_T;
    MPI_Datatype wide = op == YOKE_SUM ? MPI_UINT64_T : MPI_INT64_T;
    MPI_Datatype types[] = {[YOKE_U32] = narrow, [YOKE_I32] = narrow,    [YOKE_U64] = wide,
                            [YOKE_I64] = wide,   [YOKE_F32] = MPI_FLOAT, [YOKE_F64] = MPI_DOUBLE};
    return types[type];
}

/* Turns unsigned numbers into signed ones of the same order, or back. MPICH 4.0 takes the minimum and the
 * maximum of an unsigned type as if it were signed. */
static void flip_order(void *elements, size_t bytes, yoke_type type, yoke_op op)
{
    if (op != YOKE_SUM && type == YOKE_U32)
        for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
            ((uint32_t *)elements)[i] ^= UINT32_C(1) << 31;
    if (op != YOKE_SUM && type == YOKE_U64)
        for (size_t i = 0; i < bytes / sizeof(uint64_t); i++)
            ((uint64_t *)elements)[i] ^= UINT64_C(1) << 63;
}

static int element_size(yoke_type type)
{
    return type == YOKE_U32 || type == YOKE_I32 || type == YOKE_F32 ? 4 : 8;
}

static yoke_status reduce(const yoke_mpi *team, char *elements, size_t bytes, yoke_type type, yoke_op op)
{
    MPI_Op operation = (MPI_Op[]){[YOKE_SUM] = MPI_SUM, [YOKE_MIN] = MPI_MIN, [YOKE_MAX] = MPI_MAX}[op];
    bool custom = op != YOKE_SUM && (type == YOKE_F32 || type == YOKE_F64);
    int code = custom ? MPI_Op_create(op == YOKE_MIN ? least : greatest, true, &operation) : MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        return yk_mpi_check(code);
    flip_order(elements, bytes, type, op);
    for (size_t at = 0; at < bytes && code == MPI_SUCCESS; at += YK_MPI_MESSAGE_BYTES)
        code =
            MPI_Allreduce(MPI_IN_PLACE, elements + at, yk_mpi_message_bytes(bytes - at) / element_size(type),
                          datatype(type, op), operation, team->comm);
    flip_order(elements, bytes, type, op);
    if (custom)
        MPI_Op_free(&operation);
    return yk_mpi_check(code);
}

static yoke_status check_merge(const yoke_buffer *buffer, size_t bytes, yoke_type type, yoke_op op)
{
    if (!buffer)
        return yk_mpi_fail_null("yoke_mpi_merge", "buffer");
    if ((unsigned)type > YOKE_F64 || (unsigned)op > YOKE_MAX)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "yoke_mpi_merge: unknown type or operation");
    if (bytes % (size_t)element_size(type))
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "yoke_mpi_merge: %zu bytes are no whole number of elements", bytes);
    return YOKE_OK;
}

yoke_status yoke_mpi_merge(yoke_mpi *team, yoke_buffer *buffer, yoke_type type, yoke_op op)
{
    if (!team)
        return yk_mpi_fail_null(__func__, "team");
    size_t rows = yoke_buffer_rows(buffer);
    size_t bytes = rows * yoke_buffer_row_size(buffer);
    char *elements = NULL;
    yoke_status status = check_merge(buffer, bytes, type, op);
    if (!status)
        status = yk_mpi_allocate(bytes, 1, &elements);
    if (!status)
        status = yoke_buffer_read(buffer, 0, rows, elements);
    size_t shape[] = {bytes, type, op};
    status = yk_mpi_meet(team, status, __func__, yk_mpi_digest(0, shape, sizeof shape));
    if (!status)
        status = reduce(team, elements, bytes, type, op);
    if (!status)
        status = yoke_buffer_write(buffer, 0, rows, elements);
    free(elements);
    return yk_mpi_meet(team, status, __func__, 0);
}
