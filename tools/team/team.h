/* The processes that work together: one, or the ranks that mpirun started. The calls follow <yoke/mpi.h>. */
#ifndef TOOLS_TEAM_H
#define TOOLS_TEAM_H

#include <yoke/yoke.h>

typedef struct team {
    const char *name;      /* of the program; without one, nothing is shown */
    yoke_manager *manager; /* once team_await_devices has returned */
    struct yoke_mpi *mpi;  /* NULL for one process */
    int rank;
    int ranks; /* 0 unless MPI was started */
    struct device_task *pending;
} team;

/* Rows that are split between the ranks. */
typedef struct share {
    const team *crew;
    yoke_segment own;
    struct yoke_mpi_split *split;
    size_t steps;
    double started;
    double fastest; /* step since the last cut */
} share;

/* Drivers take a good part of a second to start, so one process lets them do it while it reads. Call
 * team_stop whether this fails or not. */
yoke_status team_start(const char *name, const char *config_path, team *out);
yoke_status team_await_devices(team *crew);

/* Lets one process's drivers stop while it goes on without them. */
void team_dismiss_devices(team *crew);
void team_stop(team *crew);

yoke_status team_agree(const team *crew, yoke_status status);

static inline size_t team_size(const team *crew)
{
    return crew->ranks > 0 ? (size_t)crew->ranks : 1;
}

/* Gives all ranks the bytes of rank `root`. */
yoke_status team_broadcast(const team *crew, size_t root, void *data, size_t bytes);

/* Replaces each value by its sum over all ranks. */
yoke_status team_sum(const team *crew, double *values, size_t count);

/* Reads the sum of all ranks' copies of a buffer. */
yoke_status team_read_sum(const team *crew, yoke_buffer *buffer, yoke_type type, void *to);

yoke_status share_create(const team *crew, size_t rows, share *out);
void share_destroy(share *rows);
yoke_status share_read(const share *rows, yoke_buffer *buffer, size_t first, size_t count, void *to);

/* Call these round the runs of each step. They time it, and now and then move rows of `buffers`, which are
 * all that follow the share, to faster ranks. */
void share_start_step(share *rows);
yoke_status share_end_step(share *rows, yoke_buffer *const *buffers, size_t count);

#endif
