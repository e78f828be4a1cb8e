/* Rows that are split between ranks. */
#ifndef YK_MPI_SPLIT_H
#define YK_MPI_SPLIT_H

#include "mpi/team.h"

/* Every array has an element for each rank. */
struct yoke_mpi_split {
    yoke_mpi *team;
    size_t rows, halo;
    yoke_balancer *balancer; /* only rank 0 asks it, so that all get the same cut */
    yoke_segment *shares;
    yoke_segment *next; /* the cut that rows are moving to */
    double *seconds;
    int *sizes, *offsets; /* for MPI_Allgatherv */
};

/* The rows that lie in both; perhaps none. */
static inline yoke_segment yk_mpi_overlap(yoke_segment a, yoke_segment b)
{
    size_t first = a.first > b.first ? a.first : b.first;
    size_t end = a.first + a.count < b.first + b.count ? a.first + a.count : b.first + b.count;
    return (yoke_segment){first, end > first ? end - first : 0};
}

/* The rows that a rank with this share holds. */
yoke_segment yk_mpi_extent(const yoke_mpi_split *split, yoke_segment share);

/* The buffer has the rows of this rank's extent. */
yoke_status yk_mpi_check_buffer(const yoke_mpi_split *split, const yoke_buffer *buffer, const char *call);

/* Gives a buffer the extent of this rank's share in `cut`, with each row as its present owner has it.
 * Collective. */
yoke_status yk_mpi_move_rows(yoke_mpi_split *split, yoke_buffer *buffer, const yoke_segment *cut,
                             const char *call);

#endif
