/* The processes that work together: one, or the ranks that mpirun started. The calls follow <yoke/mpi.h>. */
#ifndef TOOLS_TEAM_H
#define TOOLS_TEAM_H

#include <yoke/yoke.h>

typedef struct team {
    yoke_manager *manager;
    struct yoke_mpi *mpi; /* NULL for one process */
    int rank;
    int ranks; /* 0 unless MPI was started */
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

/* Call team_stop whether this fails or not. */
yoke_status team_start(const char *config_path, team *out);
void team_stop(team *crew);

yoke_status team_agree(const team *crew, yoke_status status);

/* Reads the sum of all ranks' copies of a buffer. */
yoke_status team_read_sum(const team *crew, yoke_buffer *buffer, yoke_type type, void *to);

/* Prints each device's share of a kernel's work, from rank 0. */
yoke_status team_print_stats(const team *crew, yoke_kernel *kernel, FILE *stream);

yoke_status share_create(const team *crew, size_t rows, share *out);
void share_destroy(share *rows);
yoke_status share_read(const share *rows, yoke_buffer *buffer, size_t first, size_t count, void *to);

/* Call these round the runs of each step. They time it, and now and then move rows of `buffers`, which are
 * all that follow the share, to faster ranks. */
void share_start_step(share *rows);
yoke_status share_end_step(share *rows, yoke_buffer *const *buffers, size_t count);

#endif
