/* The public balancer, driven by simulated workers. */
#include <math.h>
#include <string.h>

#include "balance/state.h"
#include "balance/stored.h"
#include "support/support.h"

enum {
    MOST = 64,
    ITEMS = 1000003,
    BLOCK = 16
};

typedef struct team {
    size_t count, items;
    uint64_t seed;
    double noise; /* times are stretched by up to this part */
    double fixed[MOST], rate[MOST];
    yoke_balancer *balancer;
    yoke_segment segments[MOST];
    double seconds[MOST];
} team;

static double uniform(team *t)
{
    return (double)(test_random(&t->seed) >> 11) * 0x1p-53;
}

static void form(team *t, size_t count, uint64_t seed, double spread)
{
    *t = (team){.count = count, .items = ITEMS, .seed = seed};
    for (size_t i = 0; i < count; i++) {
        t->rate[i] = 1e-6 * pow(spread, uniform(t));
        t->fixed[i] = 0.05 * uniform(t) / (double)count;
    }
    assert_ok(yoke_balancer_create(count, &t->balancer));
}

/* The time in which all could finish together. */
static double ideal(const team *t)
{
    double low = 0;
    double high = 1e6;
    for (int step = 0; step < 80; step++) {
        double middle = (low + high) / 2;
        double items = 0;
        for (size_t i = 0; i < t->count; i++)
            items += fmax(middle - t->fixed[i], 0) / t->rate[i];
        *(items < (double)t->items ? &low : &high) = middle;
    }
    return high;
}

/* Cuts and works; returns the run's time without noise, over the ideal. */
static double work(team *t)
{
    assert_ok(yoke_balancer_segments(t->balancer, 7, t->items, BLOCK, t->segments));
    double longest = 0;
    size_t next = 7;
    for (size_t i = 0; i < t->count; i++) {
        if (t->segments[i].first != next || (t->segments[i].count && (next - 7) % BLOCK))
            ck_abort_msg("segment %zu starts at %zu", i, t->segments[i].first);
        next += t->segments[i].count;
        double seconds = t->segments[i].count ? t->fixed[i] + t->rate[i] * (double)t->segments[i].count : 0;
        longest = fmax(longest, seconds);
        t->seconds[i] = seconds * (1 + t->noise * uniform(t));
    }
    ck_assert_uint_eq(next, 7 + t->items);
    return longest / ideal(t);
}

/* The last of `runs` runs. */
static double repeat(team *t, int runs)
{
    double loss = 0;
    for (int run = 0; run < runs; run++) {
        loss = work(t);
        assert_ok(yoke_balancer_update(t->balancer, t->segments, t->seconds));
    }
    return loss;
}

START_TEST(unlike_workers_finish_together_by_the_third_run)
{
    static const size_t counts[] = {1, 2, 3, 5, 16, MOST};
    team t;
    form(&t, counts[(size_t)_i % COUNT_OF(counts)], (uint64_t)_i, 20);
    ck_assert_double_le(repeat(&t, 3), 1.06);
    ck_assert_double_le(repeat(&t, 3), 1.05);
    yoke_balancer_destroy(t.balancer);
}

START_TEST(noise_does_not_move_the_split)
{
    team t;
    form(&t, 2 + (size_t)_i % 3, (uint64_t)_i, 4);
    t.noise = 0.03;
    repeat(&t, 10);
    int changes = 0;
    for (int run = 0; run < 200; run++) {
        size_t before = t.segments[0].count;
        ck_assert_double_le(repeat(&t, 1), 1.04);
        changes += t.segments[0].count != before;
    }
    ck_assert_int_le(changes, 3);
    yoke_balancer_destroy(t.balancer);
}

START_TEST(the_split_follows_a_change_within_five_runs)
{
    team t;
    form(&t, 2 + (size_t)_i % 4, (uint64_t)_i, 4);
    repeat(&t, 20);
    t.rate[0] *= 2;
    ck_assert_double_le(repeat(&t, 5), 1.05);
    repeat(&t, 5);
    t.rate[0] /= 2;
    ck_assert_double_le(repeat(&t, 5), 1.05);
    yoke_balancer_destroy(t.balancer);
}

START_TEST(the_split_follows_a_slow_drift)
{
    team t;
    form(&t, 3, (uint64_t)_i, 4);
    repeat(&t, 5);
    for (int run = 0; run < 300; run++) {
        t.rate[1] *= 1.005;
        ck_assert_double_le(repeat(&t, 1), 1.06);
    }
    yoke_balancer_destroy(t.balancer);
}

START_TEST(bad_samples_change_nothing)
{
    const double nonsense[] = {0, -1, NAN, INFINITY, 1e300, 1e-300, 900, 1e-7};
    team t;
    form(&t, 3, 1, 4);
    double settled = repeat(&t, 10);
    for (size_t i = 0; i < COUNT_OF(nonsense); i++) {
        work(&t);
        t.seconds[i % t.count] = nonsense[i];
        assert_ok(yoke_balancer_update(t.balancer, t.segments, t.seconds));
        for (int run = 0; run < 3; run++)
            ck_assert_double_eq(repeat(&t, 1), settled);
    }
    yoke_balancer_destroy(t.balancer);
}

/* One is 1,000 times slower; the other costs more to start than the whole run takes. */
START_TEST(a_useless_worker_is_tried_rarely_and_comes_back)
{
    team t;
    form(&t, 2, 1, 1);
    *(_i ? &t.fixed[1] : &t.rate[1]) = _i ? 3 : 1e-3;
    repeat(&t, 30);
    double total = 0;
    int trials = 0;
    for (int run = 0; run < 3000; run++) {
        total += repeat(&t, 1);
        trials += t.segments[1].count > 0;
    }
    ck_assert_double_le(total / 3000, 1.01);
    ck_assert(trials >= 1 && trials <= 3000 / 16);
    t.fixed[1] = t.fixed[0];
    t.rate[1] = t.rate[0];
    ck_assert_double_le(repeat(&t, _i ? 3000 : 100), 1.05);
    yoke_balancer_destroy(t.balancer);
}

START_TEST(small_and_large_runs_each_get_their_split)
{
    team t;
    form(&t, 2, 1, 1);
    t.fixed[0] = 0.001;
    t.fixed[1] = 0.05;
    t.rate[1] = t.rate[0] / 10;
    for (int run = 0; run < 20; run++) {
        t.items = run % 2 ? 100 * (size_t)ITEMS : 2000;
        double loss = repeat(&t, 1);
        ck_assert_msg(run < 8 || loss <= 1.05, "run %d took %g of the ideal", run, loss);
    }
    yoke_balancer_destroy(t.balancer);
}

START_TEST(any_count_is_covered)
{
    team t;
    form(&t, 5, (uint64_t)_i, 10);
    for (int run = 0; run < 400; run++) {
        t.items = test_random(&t.seed) % (run % 2 ? 100 : 100000);
        repeat(&t, 1);
    }
    yoke_balancer_destroy(t.balancer);
}

#define STORED(version, workers) "{\"version\": " #version ", \"workers\": [" workers "]}"
#define WORKER(points) "{\"profiles\": [{\"points\": [" points "]}, {\"points\": []}]}"

START_TEST(stored_models_are_read_whole_or_not_at_all)
{
    static const char *const unsound[] = {"", "[]", STORED(1, WORKER("") "," WORKER("")),
                                          STORED(2, WORKER("[9, 1]")),
                                          STORED(2, WORKER("[9, 1]") "," WORKER("[9, -1]"))};
    static const char sound[] = STORED(2, WORKER("[1000, 0.002], [100000, 0.101]") "," WORKER(""));
    yoke_balancer *balancer = NULL;
    assert_ok(yoke_balancer_create(2, &balancer));
    for (size_t i = 0; i < COUNT_OF(unsound); i++)
        ck_assert(!yk_balancer_parse(balancer, unsound[i], strlen(unsound[i])));
    ck_assert_uint_eq(balancer->workers[0].profiles->model.classes, 0);
    ck_assert(yk_balancer_parse(balancer, sound, strlen(sound)));
    ck_assert_double_eq_tol(yk_model_seconds(&balancer->workers[0].profiles->model, 50000), 0.051, 1e-9);
    yoke_balancer_destroy(balancer);
}

START_TEST(misuse_is_named)
{
    yoke_balancer *balancer = NULL;
    yoke_segment segment;
    assert_fails(yoke_balancer_create(0, &balancer), YOKE_ERROR_ARGUMENT, "1 to 4096 workers");
    assert_ok(yoke_balancer_create(1, &balancer));
    assert_fails(yoke_balancer_segments(balancer, 0, 9, 0, &segment), YOKE_ERROR_ARGUMENT, "block size");
    assert_fails(yoke_balancer_segments(balancer, SIZE_MAX, 9, 1, &segment), YOKE_ERROR_ARGUMENT,
                 "overflows");
    assert_fails(yoke_balancer_update(balancer, &segment, NULL), YOKE_ERROR_ARGUMENT, "seconds is NULL");
    yoke_balancer_destroy(balancer);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("balance/segments");
    TCase *simulated = test_case(suite, "simulated");
    tcase_add_loop_test(simulated, unlike_workers_finish_together_by_the_third_run, 0, 24);
    tcase_add_loop_test(simulated, noise_does_not_move_the_split, 0, 6);
    tcase_add_loop_test(simulated, the_split_follows_a_change_within_five_runs, 0, 12);
    tcase_add_loop_test(simulated, the_split_follows_a_slow_drift, 0, 3);
    tcase_add_test(simulated, bad_samples_change_nothing);
    tcase_add_loop_test(simulated, a_useless_worker_is_tried_rarely_and_comes_back, 0, 2);
    tcase_add_test(simulated, small_and_large_runs_each_get_their_split);
    tcase_add_loop_test(simulated, any_count_is_covered, 0, 3);
    tcase_add_test(simulated, stored_models_are_read_whole_or_not_at_all);
    tcase_add_test(simulated, misuse_is_named);
    return suite;
}
