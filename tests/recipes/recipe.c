#include "recipes/recipe.h"

#include <stdlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 256
};

static void use_machine(const recipe_case *on)
{
    test_use_machine(on->devices == 1 ? ONE_CPU : THREE_SEPARATE);
    if (on->devices > 1 && !test_is_native())
        setenv("YOKE_SPLIT", "1,1,1", 1);
    char budget[TEXT_SIZE] = "";
    if (on->budget)
        snprintf(budget, sizeof budget, ", \"MEMORY_BUDGET\": %zu", on->budget);
    char text[2 * TEXT_SIZE];
    snprintf(text, sizeof text,
             "{\"ALLOW_DUPLICATES\": true, \"PLATFORMS\": "
             "{\"*\": {\"DEVICES\": {\"*\": {\"IN_PLACE\": %s%s}}}}}",
             on->devices == 1 && !on->budget ? "true" : "false", budget);
    char *config = test_file("machine.json", text);
    setenv("YOKE_CONFIG", config, 1);
    free(config);
}

char *recipe_output(const char *name, const recipe_case *on)
{
    use_machine(on);
    char command[TEXT_SIZE];
    snprintf(command, sizeof command, "\"$YOKE_TEST_BUILD\"/examples/%s %zu %zu", name, on->sizes[0],
             on->sizes[1]);
    FILE *recipe = popen(command, "r");
    ck_assert_ptr_nonnull(recipe);
    char *output = NULL;
    size_t size = 0;
    ssize_t length = getdelim(&output, &size, '\0', recipe);
    ck_assert_int_eq(pclose(recipe), 0);
    ck_assert_int_gt(length, 0);
    return output;
}

void recipe_check(const char *name, const recipe_case *on,
                  void (*reference)(FILE *text, size_t first_size, size_t second_size))
{
    char *got = recipe_output(name, on), *expected = NULL;
    size_t size = 0, line = 0, at = 0;
    FILE *text = open_memstream(&expected, &size);
    reference(text, on->sizes[0], on->sizes[1]);
    ck_assert_int_eq(fclose(text), 0);
    for (; got[at] && got[at] == expected[at]; at++)
        if (got[at] == '\n')
            line = at + 1;
    ck_assert_msg(got[at] == expected[at], "%s printed \"%.100s\", not \"%.100s\"", name, got + line,
                  expected + line);
    free(got);
    free(expected);
}

uint32_t recipe_bits(size_t number)
{
    uint32_t x = (uint32_t)number * 2654435761U;
    return (x ^ x >> 15) * 2246822519U;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("recipes");
    add_dbscan_tests(suite);
    add_groupby_tests(suite);
    add_knn_tests(suite);
    add_pagerank_tests(suite);
    add_tree_tests(suite);
    return suite;
}
