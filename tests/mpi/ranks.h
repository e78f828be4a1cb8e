/* What the files of the ranks' test program share. */
#ifndef TESTS_MPI_RANKS_H
#define TESTS_MPI_RANKS_H

#include <string.h>

#include <yoke/mpi.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define MUST(call) EXPECT((call) == YOKE_OK)
#define REFUSED(call, status, words) EXPECT((call) == (status) && strstr(yoke_last_error(), words))

extern int rank;
extern int ranks;
extern size_t bytes_sent; /* by MPI_Isend */

/* Ends all ranks unless it holds. */
void expect(bool holds, const char *condition, const char *file, int line);

yoke_mpi *new_team(void);

void test_halos_and_gathers(void);

#endif
