#include "config/fake_machine.h"

#include <stdlib.h>
#include <string.h>

#include "support/support.h"

const char *assert_selects(const yoke_config *config, const char *narrowing, yk_found *devices, size_t count,
                           const char *expected)
{
    static char explanation[8192];
    yk_machine machine = {devices, count};
    yk_verdict *verdicts = calloc(count, sizeof *verdicts);
    yk_rules *rules = NULL;
    char *text = NULL, places[256] = "";
    assert_ok(yk_rules_create(config, &rules));
    size_t selected = yk_select(rules, narrowing, &machine, verdicts);
    for (size_t i = 0; i < count; i++) {
        if (!verdicts[i].selected)
            continue;
        size_t length = strlen(places);
        snprintf(places + length, sizeof places - length, "%s%zu:%zu", length ? " " : "",
                 devices[i].platform_index, devices[i].index);
        selected--;
    }
    assert_ok(yk_explain(rules, narrowing, &machine, verdicts, &text));
    snprintf(explanation, sizeof explanation, "%s", text);
    ck_assert_msg(strcmp(places, expected) == 0, "selected %s, not %s:\n%s", places, expected, text);
    ck_assert_uint_eq(selected, 0);
    free(text);
    free(verdicts);
    yk_rules_destroy(rules);
    return explanation;
}
