/* The MPI library and the programs, under a launcher. */
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"
#include "platform/use_small_driver.h"

/* configure names the launcher, if it found one. */
#if !defined(HAVE_MPI) || !defined(MPIEXEC)
#undef MPIEXEC
#define MPIEXEC ""
#endif

/* Ranks talk over shared memory or loopback, also as root and on few cores. MPI keeps memory to the end, so a
 * leak check would only list that. */
static const char *launcher(int ranks)
{
    static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                              {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                              {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                                              {"OMPI_MCA_mpi_yield_when_idle", "1"},
                                              {"OMPI_MCA_pml", "ob1"},
                                              {"OMPI_MCA_btl", "self,vader"},
                                              {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                              {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                              {"OMPI_MCA_plm", "isolated"},
                                              {"UCX_TLS", "self,sm"},
                                              {"HYDRA_IFACE", "lo"},
                                              {"FI_PROVIDER", "tcp"},
                                              {"FI_TCP_IFACE", "lo"},
                                              {"LSAN_OPTIONS", "detect_leaks=0"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], 1);
    static char command[512];
    snprintf(command, sizeof command, "timeout 120 '%s' -n %d", MPIEXEC, ranks);
    return command;
}

static size_t occurrences(const char *text, const char *words)
{
    size_t count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

START_TEST(library)
{
    test_leave_native(); /* the ranks count their devices */
    int ranks = _i < 3 ? _i + 1 : 3;
    use_devices(TWO_SEPARATE);
    assert_runs("YOKE_DEVICES=cpu POCL_DEVICES='pthread basic%s' %s \"$YOKE_TEST_BUILD\"/tests/mpi/ranks %d",
                _i < 3 ? " basic" : "", launcher(ranks), _i < 3 ? 3 : 2);
    ck_assert_uint_eq(occurrences(program_output, "passed"), (size_t)ranks);
}
END_TEST

/* Each rank sees two GPUs that have no UUID: on the same bus as the other rank's, or on another. */
START_TEST(gpus_are_told_apart_by_their_addresses)
{
    use_small_driver("amd");
    assert_runs("program=\"$YOKE_TEST_BUILD\"/tests/mpi/ranks; YOKE_DEVICES=gpu "
                "%s env SMALL_DRIVER_BUS=1 \"$program\" : -n 1 env SMALL_DRIVER_BUS=%d \"$program\"",
                launcher(1), _i);
    ck_assert_uint_eq(occurrences(program_output, _i == 1 ? "1 devices" : "2 devices"), 2);
}
END_TEST

START_TEST(known_answers)
{
    use_devices(TWO_SEPARATE);
    for (size_t i = 0; i < 3; i++)
        check_known_clustering(launcher(_i), i);
    for (size_t i = 0; i < 2; i++)
        check_known_fit(launcher(_i), i);
}
END_TEST

/* The small table has fewer tiles than ranks. */
START_TEST(clients_match_one_process)
{
    test_leave_native(); /* the devices must round alike */
    use_devices(TWO_CPUS);
    static const char *const sizes[] = {"20000x3", "20x3"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_runs("yoke-kmeans -k 7 --generate %s --labels alone", sizes[i]);
        assert_runs("%s yoke-kmeans -k 7 --generate %s --labels ranks && cmp alone ranks", launcher(_i),
                    sizes[i]);
        ck_assert_uint_eq(occurrences(program_output, "inertia"), 1);
        ck_assert_uint_eq(occurrences(program_output, "rank "), (size_t)_i);
        assert_runs("yoke-sparsegrid --level 3 --lambda 1e-3 --generate %s --json", sizes[i]);
        double mse = result_number("train_mse");
        assert_runs("%s yoke-sparsegrid --level 3 --lambda 1e-3 --generate %s --json", launcher(_i),
                    sizes[i]);
        ck_assert_double_eq_tol(result_number("train_mse"), mse, 1e-9);
    }
}
END_TEST

/* Each rank reads a part of the rows, with gaps, and some know only some of the classes. */
START_TEST(clients_share_a_table)
{
    test_leave_native(); /* the devices must round alike */
    use_devices(TWO_CPUS);
    assert_runs("seq 60000 | awk '{ print $1 %% 997 ? $1 * 37 %% 1009 : \"NA\", sqrt($1), $1 < 30000 ? "
                "\"low\" : \"high\" }' >table");
    static const char *const commands[] = {
        "yoke-kmeans -k 5 --standardize --labels",
        "yoke-sparsegrid --level 3 --lambda 1e-3 --classify --predictions"};
    assert_runs(
        "gzip -k table && sed -n '0~30p' table >short"); /* MPICH's launcher gives up on a full pipe */
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_runs(
            "%s alone --skip-missing table && %s %s ranks --skip-missing table.gz && cmp alone ranks && "
            "test $(wc -l <ranks) = 60000",
            commands[i], launcher(3), commands[i]);
        assert_runs(
            "%s alone --skip-missing short && gzip <short | %s %s ranks --skip-missing - && cmp alone ranks",
            commands[i], launcher(3), commands[i]);
    }
    ck_assert_int_eq(
        run_command(
            "%s yoke-kmeans -k 2 --skip-missing --labels table - <table; test -s table && grep -q low table",
            launcher(2)),
        0);
    ck_assert_int_eq(
        run_command("sed '50000s/ / x/' table >broken && %s yoke-kmeans -k 2 --skip-missing broken",
                    launcher(2)),
        1);
    ck_assert_uint_eq(occurrences(program_errors, "broken: line 50000, column 2"), 1);
}
END_TEST

START_TEST(one_failing_client_stops_all)
{
    use_devices(TWO_CPUS);
    free(test_file("good.csv", "1,2,3\n3,4,5\n"));
    ck_assert_int_eq(
        run_command("%s yoke-kmeans -k 1 good.csv : -n 1 yoke-kmeans -k 1 absent.csv", launcher(2)), 1);
    ck_assert_uint_eq(occurrences(program_errors, "rank 2: absent.csv: No such file"), 1);
}
END_TEST

START_TEST(no_launcher_no_mpi)
{
    use_devices(TWO_CPUS);
    assert_runs("OMPI_MCA_pml=absent yoke-kmeans -k 7 --generate 20x3");
    ck_assert_str_eq(program_errors, "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mpi");
    if (!*MPIEXEC)
        return suite;
    TCase *tests = test_case(suite, "mpi");
    tcase_add_loop_test(tests, library, 0, test_count(1, 4));
    tcase_add_loop_test(tests, clients_match_one_process, 2, test_count(2, 4));
    add_slow_test(tests, clients_share_a_table);
    tcase_add_test(tests, one_failing_client_stops_all);
    add_slow_test(tests, no_launcher_no_mpi);
    if (!test_is_native())
        tcase_add_loop_test(tests, gpus_are_told_apart_by_their_addresses, 1, 3);
    if (have_real_tables() && test_is_full())
        tcase_add_loop_test(test_case(suite, "real"), known_answers, 1, 4);
    return suite;
}
