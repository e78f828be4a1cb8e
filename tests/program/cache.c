/* The cache folder, and binaries in it. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program/entry.h"
#include "program/pieces.h"

static void start(void)
{
    test_enter_folder();
    setenv("YOKE_CACHE_DIR", "deep/cache", 1);
}

static yk_key key_of(size_t number)
{
    return yk_key_add((yk_key){0}, &number, sizeof number);
}

static bool holds(size_t number)
{
    size_t size = 0;
    void *bytes = yk_cache_load("test", key_of(number), &size);
    bool found = bytes;
    free(bytes);
    return found;
}

/* Calls `visit`, if there is one, on each file of the cache, and counts them. */
static size_t for_each_file(void (*visit)(const char *path))
{
    glob_t found = {0};
    glob("deep/cache/*", 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; visit && i < count; i++)
        visit(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static void check_private(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_uint_eq(status.st_mode & (S_IRWXG | S_IRWXO), 0);
}

static void share(const char *path)
{
    ck_assert_int_eq(chmod(path, 0666), 0);
}

static void cut(const char *path)
{
    ck_assert_int_eq(truncate(path, 100), 0);
}

static void corrupt(const char *path)
{
    FILE *file = fopen(path, "r+");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_eq(fseek(file, -300, SEEK_END), 0);
    fputs("damage", file);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(entries_are_private_and_can_be_switched_off)
{
    size_t size = 0;
    yk_cache_store("test", key_of(1), "hello", 5);
    char *text = yk_cache_load("test", key_of(1), &size);
    ck_assert_pstr_eq(text, "hello");
    ck_assert(size == 5 && !holds(2));
    free(text);
    check_private("deep/cache");
    ck_assert_uint_eq(for_each_file(check_private), 1);
    for_each_file(share);
    ck_assert(!holds(1));

    setenv("YOKE_CACHE_DIR", "off", 1);
    yk_cache_store("test", key_of(1), "hello", 5);
    ck_assert(!holds(1) && access("off", F_OK) != 0);
    unsetenv("YOKE_CACHE_DIR");
    char *xdg = test_path("xdg");
    setenv("XDG_CACHE_HOME", xdg, 1);
    free(xdg);
    yk_cache_store("test", key_of(1), "hello", 5);
    ck_assert(holds(1) && access("xdg/yoke", F_OK) == 0);
}
END_TEST

static void enlarge(const char *path)
{
    static off_t age = 1000;
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    if (status.st_size < 100)
        return;
    ck_assert_int_eq(truncate(path, YK_CACHE_BYTES / 4), 0);
    age++;
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{age, 0}, {age, 0}}, 0), 0);
}

static void *lock_and_note(void *has_locked)
{
    int lock = yk_cache_lock(key_of(1));
    *(atomic_bool *)has_locked = true;
    yk_cache_unlock(lock);
    return NULL;
}

START_TEST(a_lock_holds_up_its_own_key_alone)
{
    atomic_bool has_locked = false;
    pthread_t rival;
    int lock = yk_cache_lock(key_of(2));
    lock_and_note(&has_locked);
    yk_cache_unlock(lock);
    has_locked = false;
    lock = yk_cache_lock(key_of(1));
    ck_assert_int_eq(pthread_create(&rival, NULL, lock_and_note, &has_locked), 0);
    usleep(50000);
    ck_assert(!has_locked);
    yk_cache_unlock(lock);
    pthread_join(rival, NULL);
    ck_assert(has_locked);
}
END_TEST

START_TEST(the_oldest_entries_go_and_other_files_stay)
{
    static const char bytes[200];
    yk_cache_store("test", key_of(0), bytes, 1);
    for (size_t i = 1; i <= 6; i++)
        yk_cache_store("test", key_of(i), bytes, sizeof bytes);
    free(test_file("deep/cache/thesis.yoke", "my only copy"));
    ck_assert_int_eq(utimensat(AT_FDCWD, "deep/cache/thesis.yoke", (struct timespec[]){{1, 0}, {1, 0}}, 0),
                     0);
    for_each_file(enlarge);
    yk_cache_store("test", key_of(7), bytes, 1);
    ck_assert_uint_eq(for_each_file(NULL), 2 + 3 + 1);
    ck_assert(holds(0) && holds(7) && access("deep/cache/thesis.yoke", F_OK) == 0);
}
END_TEST

START_TEST(the_decoder_takes_any_bytes)
{
    yk_parameter parameters[] = {{YK_PARAMETER_GLOBAL, true, false, true, 0, "in", "float*", 0},
                                 {YK_PARAMETER_VALUE, false, false, false, 12, "p", "point", 0}};
    yk_signature kernels[] = {{"first", 2, parameters, "_cl_first", "vec_type_hint(int)"},
                              {"second", 0, NULL, "second", ""}};
    yk_text whole = {0};
    yk_entry_encode(&(yk_entry){{2, kernels}, "a warning", (const unsigned char *)"code", 4}, &whole);
    uint64_t seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 2 ? 1 + test_random(&seed) % whole.size : whole.size;
        unsigned char *bytes = malloc(size);
        ck_assert_ptr_nonnull(bytes);
        memcpy(bytes, whole.bytes, size);
        if (round)
            bytes[test_random(&seed) % size] = (unsigned char)test_random(&seed);
        yk_entry entry;
        if (yk_entry_decode(bytes, size, &entry)) {
            yk_text again = {0};
            yk_entry_encode(&entry, &again);
            ck_assert(again.size == size && memcmp(again.bytes, bytes, size) == 0);
            free(again.bytes);
            yk_catalogue_free(&entry.catalogue);
            free(entry.log);
            accepted++;
        }
        ck_assert(accepted > 0);
        free(bytes);
    }
    free(whole.bytes);
}
END_TEST

static atomic_int loads;

static void count_loads(const char *message, void *context)
{
    (void)context;
    loads += strstr(message, "loaded from the cache") != NULL;
}

static yoke_manager *logging_manager(test_machine machine)
{
    yoke_manager *manager = test_manager(machine, NULL);
    manager->logger.topics |= YK_LOG_BUILD;
    yoke_manager_set_log(manager, count_loads, NULL);
    return manager;
}

/* Whether a kernel that gives `expected` came from the cache on every device. */
static bool is_cached(yoke_manager *manager, const char *source, const char *options, int expected)
{
    yoke_kernel *kernel = NULL;
    loads = 0;
    assert_ok(yoke_kernel_create(manager, source, "k", options, &kernel));
    bool cached = (size_t)loads == yoke_manager_device_count(manager);
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        ck_assert_int_eq(result_on(kernel, i, false), expected);
    yoke_kernel_destroy(kernel);
    return cached;
}

START_TEST(only_the_same_build_is_reused)
{
    yoke_manager *manager = logging_manager(TWO_CPUS_AND_OCLGRIND);
    ck_assert(!is_cached(manager, WRITES("N"), "-DN=1", 1));
    ck_assert(is_cached(manager, WRITES("N"), "-DN=1", 1));
    ck_assert(!is_cached(manager, WRITES("N"), "-DN=2", 2));
    ck_assert(!is_cached(manager, WRITES("-N"), "-DN=1", -1));
    manager->devices[0].identity.low++; /* a new driver */
    ck_assert(!is_cached(manager, WRITES("N"), "-DN=1", 1));
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(damaged_entries_are_replaced)
{
    yoke_manager *manager = logging_manager(CPU_AND_OCLGRIND);
    ck_assert(!is_cached(manager, WRITES("1"), NULL, 1));
    for (int round = 0; round < 2; round++) {
        ck_assert_uint_gt(for_each_file(round ? cut : corrupt), 0);
        ck_assert(!is_cached(manager, WRITES("1"), NULL, 1));
        ck_assert(is_cached(manager, WRITES("1"), NULL, 1));
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_folder_that_cannot_be_written_does_no_harm)
{
    yoke_manager *manager = logging_manager(ONLY_OCLGRIND);
    ck_assert(!is_cached(manager, WRITES("1"), NULL, 1));
    ck_assert_int_eq(chmod("deep/cache", 0500), 0);
    ck_assert(is_cached(manager, WRITES("1"), NULL, 1));
    ck_assert(!is_cached(manager, WRITES("2"), NULL, 2));
    ck_assert_int_eq(chmod("deep/cache", 0700), 0);
    free(test_file("file", ""));
    setenv("YOKE_CACHE_DIR", "file/cache", 1); /* not even root can make this */
    for (int again = 0; again < 2; again++)
        ck_assert(!is_cached(manager, WRITES("1"), NULL, 1));
    yoke_manager_destroy(manager);
}
END_TEST

static void run_eight_processes(void)
{
    for (int i = 0; i < 8; i++) {
        pid_t child = fork();
        ck_assert_int_ge(child, 0);
        if (child == 0) {
            yoke_manager *manager = test_manager(ONE_CPU, NULL);
            _exit(result_of(manager, WRITES("8"), NULL));
        }
    }
    for (int i = 0; i < 8; i++) {
        int status = 0;
        ck_assert_int_gt(wait(&status), 0);
        ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 8);
    }
}

/* The second eight read Yoke's entry, and all unpack it into PoCL's empty cache. */
START_TEST(eight_processes_share_a_cache)
{
    for (int round = 0; round < 2; round++) {
        char *pocl = test_path(round ? "pocl-second" : "pocl-first");
        setenv("POCL_CACHE_DIR", pocl, 1);
        free(pocl);
        run_eight_processes();
    }
    yoke_manager *manager = logging_manager(ONE_CPU);
    ck_assert(is_cached(manager, WRITES("8"), NULL, 8));
    ck_assert_uint_le(for_each_file(NULL), 2 * yoke_manager_device_count(manager)); /* with clang's answers */
    yoke_manager_destroy(manager);
}
END_TEST

/* Without its own cache, PoCL deletes a program's files when it is released. */
START_TEST(kernels_from_one_binary_outlive_each_other)
{
    setenv("POCL_KERNEL_CACHE", "0", 1);
    yoke_manager *manager = logging_manager(TWO_CPUS);
    yoke_kernel *kernels[3] = {NULL};
    for (size_t i = 0; i < 3; i++)
        assert_ok(yoke_kernel_create(manager, WRITES("5"), "k", NULL, &kernels[i]));
    yoke_kernel_destroy(kernels[0]);
    yoke_kernel_destroy(kernels[1]);
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        ck_assert_int_eq(result_on(kernels[2], i, false), 5);
    yoke_kernel_destroy(kernels[2]);
    yoke_manager_destroy(manager);
}
END_TEST

static atomic_int in_callback; /* 1 while it runs, then 2 */

static void linger(const char *message, void *context)
{
    (void)message, (void)context;
    in_callback = 1;
    usleep(50000);
    in_callback = 2;
}

static void *build_one(void *manager)
{
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(yoke_manager_device(manager, 0), WRITES("1"), NULL, &program));
    yoke_program_destroy(program);
    return NULL;
}

START_TEST(a_replaced_log_callback_is_done_with)
{
    yoke_manager *manager = logging_manager(ONLY_OCLGRIND);
    yoke_manager_set_log(manager, linger, NULL);
    pthread_t builder;
    ck_assert_int_eq(pthread_create(&builder, NULL, build_one, manager), 0);
    while (!in_callback)
        usleep(1000);
    yoke_manager_set_log(manager, NULL, NULL);
    ck_assert_int_eq(in_callback, 2);
    pthread_join(builder, NULL);
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *folder = test_case(suite, "folder");
    tcase_add_checked_fixture(folder, start, NULL);
    tcase_add_test(folder, entries_are_private_and_can_be_switched_off);
    tcase_add_test(folder, a_lock_holds_up_its_own_key_alone);
    tcase_add_test(folder, the_oldest_entries_go_and_other_files_stay);
    tcase_add_test(folder, the_decoder_takes_any_bytes);
    TCase *binaries = test_case(suite, "binaries");
    tcase_add_checked_fixture(binaries, start, NULL);
    add_slow_test(binaries, only_the_same_build_is_reused);
    tcase_add_test(binaries, damaged_entries_are_replaced);
    tcase_add_test(binaries, a_folder_that_cannot_be_written_does_no_harm);
    add_slow_test(binaries, eight_processes_share_a_cache);
    tcase_add_test(binaries, kernels_from_one_binary_outlive_each_other);
    tcase_add_test(binaries, a_replaced_log_callback_is_done_with);
    return suite;
}
