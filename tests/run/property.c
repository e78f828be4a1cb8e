/* The model of model.h on each kind of machine. */
#include <stdlib.h>
#include <sys/stat.h>

#include "run/model.h"

static void play_on(test_machine machine, const char *device_keys, bool holds_one_buffer)
{
    char *log = test_path("oclgrind.log");
    setenv("OCLGRIND_LOG", log, 1);
    test_spare_compiles();
    yoke_manager *manager = test_manager(machine, device_keys);
    play_against_model(manager, 1 + (uint64_t)machine, holds_one_buffer);
    yoke_manager_destroy(manager);
    struct stat written;
    ck_assert_msg(stat(log, &written) != 0 || written.st_size == 0, "Oclgrind reported a bad access");
    free(log);
}

START_TEST(equals_the_model)
{
    play_on((test_machine)_i, NULL, false);
}

START_TEST(equals_the_model_while_evicting)
{
    play_on((test_machine)_i, ROOM_FOR_TWO, false);
}

START_TEST(equals_the_model_while_streaming)
{
    play_on((test_machine)_i, ROOM_FOR_ONE, true);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/property");
    TCase *model = test_case(suite, "model");
    tcase_add_loop_test(model, equals_the_model, 0, test_count(TWO_CPUS + 1, TEST_MACHINE_COUNT));
    tcase_add_loop_test(model, equals_the_model_while_evicting, TWO_SEPARATE,
                        test_count(TWO_SEPARATE, ONLY_OCLGRIND));
    tcase_add_loop_test(model, equals_the_model_while_streaming, TWO_CPUS,
                        test_count(TWO_CPUS, ONLY_OCLGRIND));
    return suite;
}
