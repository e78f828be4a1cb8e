/* What each rank does in the tests of libyoke-mpi. launch.c starts it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum {
    ROWS = 1009
};

int rank;
int ranks;
size_t bytes_sent;

void expect(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "rank %d, %s:%d: %s: %s\n", rank, file, line, condition, yoke_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void expect_main_thread(void)
{
    int is_main = 0;
    PMPI_Is_thread_main(&is_main);
    EXPECT(is_main);
}

/* MPI's profiling interface shows what the library really sends, and from which thread. */
int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    expect_main_thread();
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    expect_main_thread();
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    expect_main_thread();
    bytes_sent += (size_t)count;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

yoke_mpi *new_team(void)
{
    yoke_mpi *team = NULL;
    MUST(yoke_mpi_create(MPI_COMM_WORLD, NULL, &team));
    return team;
}

/* The machine has one "pthread" device and then "basic" ones. */
static void devices_are_divided(int machine_devices)
{
    yoke_mpi *team = new_team();
    yoke_manager *manager = yoke_mpi_manager(team);
    int own[2] = {(int)yoke_manager_device_count(manager), 0};
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        const char *name = yoke_device_name(yoke_manager_device(manager, i));
        own[1] += !strstr(name, "basic") && !strstr(name, "minimal");
    }
    EXPECT(own[0] >= 1);
    int all[2] = {0};
    MPI_Allreduce(own, all, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(all[0] == (ranks > machine_devices ? ranks : machine_devices));
    EXPECT(ranks > machine_devices || all[1] == 1);
    yoke_mpi_destroy(team);
}

static void merge_one(yoke_mpi *team, void *value, size_t size, yoke_type type, yoke_op op)
{
    yoke_buffer *buffer = NULL;
    MUST(yoke_cloned_create(yoke_mpi_manager(team), 1, size, &buffer));
    MUST(yoke_buffer_write(buffer, 0, 1, value));
    MUST(yoke_mpi_merge(team, buffer, type, op));
    MUST(yoke_buffer_read(buffer, 0, 1, value));
    yoke_buffer_destroy(buffer);
}

/* Rank 0 has the highest bit set in the first element, and all others in the second. */
static void unsigned_extremes_are_unsigned(yoke_mpi *team, yoke_op op)
{
    uint32_t narrow[2] = {rank ? 5 : UINT32_MAX, rank ? UINT32_MAX : 5};
    uint64_t wide[2] = {rank ? 5 : UINT64_MAX, rank ? UINT64_MAX : 5};
    merge_one(team, narrow, sizeof narrow, YOKE_U32, op);
    merge_one(team, wide, sizeof wide, YOKE_U64, op);
    for (int i = 0; i < 2; i++) {
        bool great = ranks == 1 ? i == 0 : op == YOKE_MAX;
        EXPECT(narrow[i] == (great ? UINT32_MAX : 5));
        EXPECT(wide[i] == (great ? UINT64_MAX : 5));
    }
}

static void merges_reach_all(void)
{
    yoke_mpi *team = new_team();
    double sums[2] = {rank + 1, 0.5};
    merge_one(team, sums, sizeof sums, YOKE_F64, YOKE_SUM);
    EXPECT(2 * sums[0] == ranks * (ranks + 1) && sums[1] == 0.5 * ranks);
    int32_t wrapped = INT32_MAX;
    merge_one(team, &wrapped, sizeof wrapped, YOKE_I32, YOKE_SUM);
    EXPECT((uint32_t)wrapped == (uint32_t)INT32_MAX * (uint32_t)ranks);
    int64_t least = -rank;
    merge_one(team, &least, sizeof least, YOKE_I64, YOKE_MIN);
    EXPECT(least == 1 - ranks);
    unsigned_extremes_are_unsigned(team, YOKE_MIN);
    unsigned_extremes_are_unsigned(team, YOKE_MAX);
    float gaps[2] = {rank ? NAN : 7, rank == ranks - 1 ? 8 : NAN};
    merge_one(team, gaps, sizeof gaps, YOKE_F32, YOKE_MAX);
    EXPECT(gaps[0] == 7 && gaps[1] == 8);
    yoke_mpi_destroy(team);
}

static size_t rows_lost(yoke_segment before, yoke_segment after)
{
    size_t lost = 0;
    for (size_t row = before.first; row < before.first + before.count; row++)
        lost += row < after.first || row >= after.first + after.count;
    return lost;
}

/* Row i holds i + round, and a kernel counts the rounds while ranks change speed by made-up times. */
static void rows_follow_the_rates(size_t rows)
{
    yoke_mpi *team = new_team();
    yoke_mpi_split *split = NULL;
    yoke_buffer *buffer = NULL;
    yoke_kernel *count = NULL;
    MUST(yoke_mpi_split_create(team, rows, &split));
    yoke_segment share = yoke_mpi_split_share(split);
    MUST(yoke_stretched_create(yoke_mpi_manager(team), share.count, sizeof(uint32_t), &buffer));
    MUST(yoke_kernel_create(yoke_mpi_manager(team),
                            "kernel void count(global uint *x) { x[get_global_id(0)]++; }", "count", NULL,
                            &count));
    uint32_t values[ROWS];
    for (size_t i = 0; i < share.count; i++)
        values[i] = (uint32_t)(share.first + i);
    MUST(yoke_buffer_write(buffer, 0, share.count, values));
    for (size_t round = 1; round <= 60; round++) {
        bool fast = (round - 1) / 15 % (size_t)ranks == (size_t)rank;
        MUST(yoke_run(count, share.count, (yoke_arg[]){yoke_inout(buffer)}, 1));
        bytes_sent = 0;
        MUST(yoke_mpi_rebalance(split, (double)share.count * (fast ? 1e-3 : 8e-3), &buffer, 1));
        EXPECT(bytes_sent == rows_lost(share, yoke_mpi_split_share(split)) * sizeof(uint32_t));
        share = yoke_mpi_split_share(split);
        double fair = (double)rows * (fast ? 8 : 1) / (7 + ranks);
        EXPECT(round % 15 || rows < ROWS || fabs((double)share.count - fair) <= 0.02 * (double)rows);
        size_t first = round % rows;
        MUST(yoke_mpi_read(split, buffer, first, rows - first, values));
        for (size_t i = first; i < rows; i++)
            EXPECT(values[i - first] == i + round);
    }
    yoke_kernel_destroy(count);
    yoke_buffer_destroy(buffer);
    yoke_mpi_split_destroy(split);
    yoke_mpi_destroy(team);
}

typedef enum mishap {
    OWN_FAILURE,
    BAD_ARGUMENT,
    OTHER_SIZE,
    LEAVING,
    MISHAP_COUNT
} mishap;

/* The last rank goes wrong while the others merge. */
static void errors_reach_all(mishap what)
{
    static const char *const words[] = {"the disk is full", "buffer is NULL", "other sizes", "has left"};
    yoke_mpi *team = new_team();
    bool culprit = rank == ranks - 1;
    yoke_buffer *buffer = NULL;
    MUST(yoke_cloned_create(yoke_mpi_manager(team), culprit && what == OTHER_SIZE ? 2 : 1, 8, &buffer));
    yoke_status expected = what == OWN_FAILURE ? YOKE_ERROR_FILE : YOKE_ERROR_ARGUMENT;
    if (culprit && what == OWN_FAILURE)
        yoke_mpi_agree(team, yoke_set_error(YOKE_ERROR_FILE, "the disk is %s", "full"));
    if (!culprit || what != LEAVING) {
        REFUSED(yoke_mpi_merge(team, culprit && what == BAD_ARGUMENT ? NULL : buffer, YOKE_U64, YOKE_SUM),
                expected, words[what]);
        REFUSED(yoke_mpi_agree(team, YOKE_OK), expected, words[what]);
    }
    yoke_buffer_destroy(buffer);
    yoke_mpi_destroy(team);
}

static void bad_starts_and_buffers_reach_all(void)
{
    yoke_mpi *team = NULL;
    REFUSED(yoke_mpi_create(MPI_COMM_WORLD, rank == ranks - 1 ? "/no/config" : NULL, &team), YOKE_ERROR_FILE,
            "/no/config");
    EXPECT(!team);
    team = new_team();
    yoke_mpi_split *split = NULL;
    yoke_buffer *buffer = NULL;
    MUST(yoke_mpi_split_create(team, ROWS, &split));
    MUST(
        yoke_stretched_create(yoke_mpi_manager(team), yoke_mpi_split_share(split).count + !rank, 1, &buffer));
    REFUSED(yoke_mpi_rebalance(split, 1, &buffer, 1), YOKE_ERROR_ARGUMENT,
            "rank 0: yoke_mpi_rebalance: a buffer has");
    yoke_buffer_destroy(buffer);
    yoke_mpi_split_destroy(split);
    yoke_mpi_destroy(team);
}

static void print_device_count(void)
{
    yoke_mpi *team = new_team();
    printf("%zu devices\n", yoke_manager_device_count(yoke_mpi_manager(team)));
    yoke_mpi_destroy(team);
}

static void test_library(int machine_devices)
{
    devices_are_divided(machine_devices);
    merges_reach_all();
    rows_follow_the_rates(ROWS);
    rows_follow_the_rates(2);
    for (int what = 0; what < (ranks > 1 ? MISHAP_COUNT : OTHER_SIZE); what++)
        errors_reach_all((mishap)what);
    bad_starts_and_buffers_reach_all();
    test_halos_and_gathers();
    printf("passed\n");
}

/* With the number of the machine's devices it runs all tests; without, it tells how many this rank gets. */
int main(int argc, char **argv)
{
    yoke_mpi *early = NULL;
    bool refused_early = yoke_mpi_create(MPI_COMM_WORLD, NULL, &early) == YOKE_ERROR_ARGUMENT;
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    EXPECT(refused_early && provided >= MPI_THREAD_FUNNELED);
    if (argc > 1)
        test_library((int)strtol(argv[1], NULL, 10));
    else
        print_device_count();
    MPI_Finalize();
    return 0;
}
