/* Several processes, on one machine or many: pkg-config yoke-mpi. Each rank runs kernels on its own devices
 * and its own rows; these calls divide both, and combine the results.
 *
 * Every call that returns a status is collective: all ranks make it, in the same order, and get the same
 * status. A rank that fails in between calls yoke_mpi_agree, and the others' next call fails with its
 * message. From then on, every call on the team fails at once.
 *
 * Yoke and the drivers start threads, so start MPI by MPI_Init_thread with MPI_THREAD_FUNNELED or more. Yoke
 * calls MPI only within these calls, on the caller's thread. Under MPI_THREAD_FUNNELED that must be the one
 * that started MPI; at higher levels, one thread at a time may use a team. */
#ifndef YOKE_MPI_H
#define YOKE_MPI_H

#include <mpi.h>

#include <yoke/yoke.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_mpi yoke_mpi;
typedef struct yoke_mpi_split yoke_mpi_split;

/* Makes a team of the ranks of `comm`, with a manager for each. The ranks on one node divide the devices that
 * the config selects (as for yoke_manager_create), and share some only if there are too few. */
yoke_status yoke_mpi_create(MPI_Comm comm, const char *config_path, yoke_mpi **out);

/* Call it on every rank, after the team's splits are destroyed and before MPI_Finalize. Ranks that are still
 * in another call get an error. */
void yoke_mpi_destroy(yoke_mpi *team);

/* Lends this rank's manager. */
yoke_manager *yoke_mpi_manager(const yoke_mpi *team);

/* YOKE_OK if `status` is that on every rank. Otherwise all get the status and last error of the lowest rank
 * that failed. */
yoke_status yoke_mpi_agree(yoke_mpi *team, yoke_status status);

/* Combines every rank's copy of a buffer by `op`, element by element, and leaves the result in all of them.
 * For a sum, what the buffer held before a run counts once for each rank, so clear it first. */
yoke_status yoke_mpi_merge(yoke_mpi *team, yoke_buffer *buffer, yoke_type type, yoke_op op);

/* A split cuts `rows` rows into one share for each rank, in order; evenly at first. A rank keeps its share in
 * buffers of exactly that many rows, and their row 0 is the share's first. */
yoke_status yoke_mpi_split_create(yoke_mpi *team, size_t rows, yoke_mpi_split **out);

/* The same for stencils. Its buffers hold the rank's extent: its share, and up to `halo` rows on each side.
 */
yoke_status yoke_mpi_split_create_with_halo(yoke_mpi *team, size_t rows, size_t halo, yoke_mpi_split **out);

void yoke_mpi_split_destroy(yoke_mpi_split *split);

/* This rank's share. It may be empty. */
yoke_segment yoke_mpi_split_share(const yoke_mpi_split *split);

/* The rows that this rank's buffers hold: its share and the halo, which ends at the first and the last of all
 * rows. An empty share has no halo. */
yoke_segment yoke_mpi_split_extent(const yoke_mpi_split *split);

/* Fills the buffer's halo from the ranks whose shares those rows are in. */
yoke_status yoke_mpi_exchange_halos(yoke_mpi_split *split, yoke_buffer *buffer);

/* Gives every rank all shares of `from` in `to`, which has a row for each of the split's. If a device or MPI
 * fails midway, the rows of `to` are unspecified. */
yoke_status yoke_mpi_all_gather(yoke_mpi_split *split, yoke_buffer *to, yoke_buffer *from);

/* Tells the balancer how many seconds this rank took for its share, waits for other ranks aside. If another
 * cut is clearly faster, it resizes `buffers` to the new extent, and sends the rows that change hands
 * and the new halos. */
yoke_status yoke_mpi_rebalance(yoke_mpi_split *split, double seconds, yoke_buffer *const *buffers,
                               size_t buffer_count);

/* As yoke_buffer_read, with rows counted over all shares: every rank gets them, whoever holds them. */
yoke_status yoke_mpi_read(yoke_mpi_split *split, yoke_buffer *buffer, size_t first_row, size_t rows,
                          void *to);

#ifdef __cplusplus
}
#endif

#endif
