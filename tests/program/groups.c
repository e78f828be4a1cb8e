/* The work-group sizes that Yoke chooses, for devices that are only data. */
#include "program/groups.h"
#include "support/support.h"

static const yk_traits gpu = {.compute_units = 132, .max_group = {1024, 1024, 64}};
static const yk_traits cpu = {.cpu = true, .compute_units = 16, .max_group = {4096, 4096, 4096}};

START_TEST(chosen_groups_fit_and_divide)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        const yk_traits *traits = round % 2 ? &gpu : &cpu;
        yk_group_chooser chooser = {.limit = 1 + test_random(&seed) % 1024,
                                    .preferred = round % 3 ? 0 : test_random(&seed) % 2000};
        yoke_range range = {.dimensions = 1 + (unsigned)(test_random(&seed) % 3), .size = {1, 1, 1}};
        range.split = (unsigned)(test_random(&seed) % range.dimensions);
        for (unsigned d = 0; d < range.dimensions; d++)
            range.size[d] = 1 + (test_random(&seed) >> (28 + test_random(&seed) % 36));
        size_t group[3];
        yk_choose_group(&chooser, traits, &range, group);
        bool right = group[0] * group[1] * group[2] <= chooser.limit;
        for (unsigned d = 0; d < 3; d++)
            right &= group[d] && group[d] <= traits->max_group[d] &&
                     (d == range.split || range.size[d] % group[d] == 0);
        if (!right)
            ck_abort_msg("round %d", round);
    }
}
END_TEST

static size_t group_for(const yk_traits *traits, size_t preferred, size_t items)
{
    yk_group_chooser chooser = {.limit = 1024, .preferred = preferred};
    size_t group[3];
    yk_choose_group(&chooser, traits, &(yoke_range){.dimensions = 1, .size = {items, 1, 1}}, group);
    return group[0];
}

START_TEST(chosen_groups_suit_the_device)
{
    ck_assert_uint_eq(group_for(&gpu, 0, 100000), 160); /* one launch */
    ck_assert_uint_eq(group_for(&gpu, 0, 97), 97);
    ck_assert_uint_eq(group_for(&gpu, 0, 100003), 256);    /* a prime */
    ck_assert_uint_eq(group_for(&gpu, 0, 100000000), 256); /* a tail does not show */
    ck_assert_uint_eq(group_for(&gpu, 48, 100000), 48);
    ck_assert_uint_eq(group_for(&gpu, 2048, 1 << 20), 256);
    ck_assert_uint_eq(group_for(&cpu, 0, 1 << 26), 256); /* the limit is below a long group */
    ck_assert_uint_eq(group_for(&cpu, 0, 100000), 200);
    for (size_t width = 100; width < 5000; width += 99) {
        size_t group[3];
        yk_choose_group(&(yk_group_chooser){.limit = 4096}, width % 2 ? &cpu : &gpu,
                        &(yoke_range){.dimensions = 2, .size = {width, 1 << 20, 1}}, group);
        ck_assert(width % group[0] < width / 4 && group[0] * group[1] >= 256);
    }
    bool seen[1025] = {false};
    size_t sizes = 0;
    for (size_t items = 2; items < 100000; items++) {
        size_t group = group_for(&cpu, 0, items);
        sizes += !seen[group];
        seen[group] = true;
        if (group > 1 && items / group < cpu.compute_units)
            ck_abort_msg("%zu items leave a core idle", items);
    }
    ck_assert_uint_le(sizes, 5);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("groups");
    TCase *groups = test_case(suite, "groups");
    tcase_add_test(groups, chosen_groups_fit_and_divide);
    tcase_add_test(groups, chosen_groups_suit_the_device);
    return suite;
}
