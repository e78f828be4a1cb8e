#include "team.h"

#include <stdlib.h>

#include "basics.h"

#ifdef HAVE_MPI
#include <yoke/mpi.h>

enum {
    STEPS_PER_CUT = 4,
    STATS_BYTES = 1 << 14
};

/* Starting MPI takes a while and can fail, so it is left alone unless a launcher asks for it. */
static bool launched_by_mpi(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

static yoke_status start_mpi(const char *config_path, team *out)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &out->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &out->ranks);
    TRY(yoke_mpi_create(MPI_COMM_WORLD, config_path, &out->mpi));
    out->manager = yoke_mpi_manager(out->mpi);
    return YOKE_OK;
}

static yoke_status print_stats_of_ranks(const team *crew, yoke_kernel *kernel, FILE *stream)
{
    char text[STATS_BYTES] = "";
    FILE *memory = fmemopen(text, sizeof text - 1, "w");
    if (!memory)
        return out_of_memory();
    yoke_status status = yoke_kernel_print_stats(kernel, memory);
    fclose(memory);
    TRY(yoke_mpi_agree(crew->mpi, status));
    if (crew->rank > 0)
        MPI_Send(text, STATS_BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    for (int rank = 0; crew->rank == 0 && rank < crew->ranks; rank++) {
        if (rank > 0)
            MPI_Recv(text, STATS_BYTES, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        fprintf(stream, "rank %d\n%s", rank, text);
    }
    return YOKE_OK;
}

/* The fastest of a few steps is one that neither compiled a kernel nor uploaded rows. */
static yoke_status balance_ranks(share *rows, yoke_buffer *const *buffers, size_t count)
{
    TRY(yoke_wait(rows->crew->manager));
    double seconds = now() - rows->started;
    if (rows->steps++ % STEPS_PER_CUT == 0 || seconds < rows->fastest)
        rows->fastest = seconds;
    if (rows->steps % STEPS_PER_CUT == 0)
        TRY(yoke_mpi_rebalance(rows->split, rows->fastest, buffers, count));
    rows->own = yoke_mpi_split_share(rows->split);
    return YOKE_OK;
}
#endif

yoke_status team_start(const char *config_path, team *out)
{
    *out = (team){0};
#ifdef HAVE_MPI
    if (launched_by_mpi())
        return start_mpi(config_path, out);
#endif
    return yoke_manager_create(config_path, &out->manager);
}

void team_stop(team *crew)
{
#ifdef HAVE_MPI
    if (crew->ranks) {
        yoke_mpi_destroy(crew->mpi);
        MPI_Finalize();
        return;
    }
#endif
    yoke_manager_destroy(crew->manager);
}

yoke_status team_agree(const team *crew, yoke_status status)
{
#ifdef HAVE_MPI
    if (crew->mpi)
        return yoke_mpi_agree(crew->mpi, status);
#endif
    (void)crew;
    return status;
}

yoke_status team_read_sum(const team *crew, yoke_buffer *buffer, yoke_type type, void *to)
{
#ifdef HAVE_MPI
    if (crew->mpi)
        TRY(yoke_mpi_merge(crew->mpi, buffer, type, YOKE_SUM));
#endif
    (void)crew, (void)type;
    return yoke_buffer_read(buffer, 0, yoke_buffer_rows(buffer), to);
}

yoke_status team_print_stats(const team *crew, yoke_kernel *kernel, FILE *stream)
{
#ifdef HAVE_MPI
    if (crew->mpi)
        return print_stats_of_ranks(crew, kernel, stream);
#endif
    (void)crew;
    return yoke_kernel_print_stats(kernel, stream);
}

yoke_status share_create(const team *crew, size_t rows, share *out)
{
    *out = (share){.crew = crew, .own = {0, rows}};
#ifdef HAVE_MPI
    if (crew->mpi) {
        TRY(yoke_mpi_split_create(crew->mpi, rows, &out->split));
        out->own = yoke_mpi_split_share(out->split);
    }
#endif
    (void)crew;
    return YOKE_OK;
}

void share_destroy(share *rows)
{
#ifdef HAVE_MPI
    yoke_mpi_split_destroy(rows->split);
#endif
    rows->split = NULL;
}

yoke_status share_read(const share *rows, yoke_buffer *buffer, size_t first, size_t count, void *to)
{
#ifdef HAVE_MPI
    if (rows->split)
        return yoke_mpi_read(rows->split, buffer, first, count, to);
#endif
    (void)rows;
    return yoke_buffer_read(buffer, first, count, to);
}

void share_start_step(share *rows)
{
    rows->started = now();
}

yoke_status share_end_step(share *rows, yoke_buffer *const *buffers, size_t count)
{
#ifdef HAVE_MPI
    if (rows->split)
        return balance_ranks(rows, buffers, count);
#endif
    (void)rows, (void)buffers, (void)count;
    return YOKE_OK;
}
