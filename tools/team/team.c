#include "team.h"

#include <stdlib.h>

#include "basics.h"
#include "lanes.h"

#ifdef HAVE_MPI
#include <yoke/mpi.h>

enum {
    STEPS_PER_CUT = 4,
    MESSAGE_ELEMENTS = 1 << 27 /* MPI counts in an int */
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

/* The ranks agree first, since one that has failed would never join in. */
static yoke_status broadcast(const team *crew, size_t root, char *data, size_t bytes)
{
    TRY(yoke_mpi_agree(crew->mpi, YOKE_OK));
    for (size_t at = 0; at < bytes; at += MESSAGE_ELEMENTS)
        MPI_Bcast(data + at, (int)smaller(bytes - at, MESSAGE_ELEMENTS), MPI_BYTE, (int)root, MPI_COMM_WORLD);
    return YOKE_OK;
}

static yoke_status sum(const team *crew, double *values, size_t count)
{
    TRY(yoke_mpi_agree(crew->mpi, YOKE_OK));
    for (size_t at = 0; at < count; at += MESSAGE_ELEMENTS)
        MPI_Allreduce(MPI_IN_PLACE, values + at, (int)smaller(count - at, MESSAGE_ELEMENTS), MPI_DOUBLE,
                      MPI_SUM, MPI_COMM_WORLD);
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

typedef struct device_task {
    const char *config_path;
    yoke_manager *manager;
    task work;
} device_task;

static yoke_status create_manager(void *context, size_t lane)
{
    (void)lane;
    device_task *start = context;
    return yoke_manager_create(start->config_path, &start->manager);
}

yoke_status team_start(const char *name, const char *config_path, team *out)
{
    *out = (team){.name = name};
#ifdef HAVE_MPI
    if (launched_by_mpi())
        return start_mpi(config_path, out);
#endif
    out->pending = calloc(1, sizeof *out->pending);
    if (!out->pending)
        return out_of_memory();
    out->pending->config_path = config_path;
    task_start(&out->pending->work, create_manager, out->pending, 0);
    return YOKE_OK;
}

yoke_status team_await_devices(team *crew)
{
    if (!crew->pending)
        return YOKE_OK;
    yoke_status status = task_finish(&crew->pending->work);
    crew->manager = crew->pending->manager;
    free(crew->pending);
    crew->pending = NULL;
    return status;
}

static yoke_status destroy_manager(void *context, size_t lane)
{
    (void)lane;
    device_task *stop = context;
    yoke_manager_destroy(stop->manager);
    stop->manager = NULL;
    return YOKE_OK;
}

void team_dismiss_devices(team *crew)
{
    if (crew->ranks > 0 || !(crew->pending = calloc(1, sizeof *crew->pending)))
        return;
    crew->pending->manager = crew->manager;
    crew->manager = NULL;
    task_start(&crew->pending->work, destroy_manager, crew->pending, 0);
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
    team_await_devices(crew);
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

yoke_status team_broadcast(const team *crew, size_t root, void *data, size_t bytes)
{
#ifdef HAVE_MPI
    if (crew->mpi)
        return broadcast(crew, root, data, bytes);
#endif
    (void)crew, (void)root, (void)data, (void)bytes;
    return YOKE_OK;
}

yoke_status team_sum(const team *crew, double *values, size_t count)
{
#ifdef HAVE_MPI
    if (crew->mpi)
        return sum(crew, values, count);
#endif
    (void)crew, (void)values, (void)count;
    return YOKE_OK;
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
