#include "config/environment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/span.h"

const char *yk_environment(const char *name)
{
    const char *text = secure_getenv(name);
    return text && yk_trim(text).text[0] ? text : NULL;
}

yoke_status yk_environment_flag(const char *name, bool *out)
{
    const char *text = yk_environment(name);
    *out = false;
    if (text && !yk_parse_bool(text, out))
        return yk_fail(YOKE_ERROR_CONFIG, "%s: expected 1 or 0, got \"%.80s\"", name, text);
    return YOKE_OK;
}

bool yk_next_term(const char **rest, yk_name *term)
{
    if (!*rest)
        return false;
    size_t length = strcspn(*rest, ",");
    yk_name typed = {""};
    memcpy(typed.text, *rest, yk_min(length, sizeof typed.text - 1));
    *term = yk_trim(typed.text);
    *rest = (*rest)[length] ? *rest + length + 1 : NULL;
    return true;
}

yoke_status yk_split_check(const double *weights, size_t count, yoke_status status)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(weights[i]) || weights[i] < 0)
            return yk_fail(status, "weight %zu is negative or not finite", i);
        sum += weights[i];
    }
    if (sum == 0)
        return yk_fail(status, "all weights are zero");
    return isfinite(sum) ? YOKE_OK : yk_fail(status, "the sum of the weights is not finite");
}

yoke_status yk_split_parse(const char *text, size_t count, double *weights)
{
    if (yk_same_word(text, "even")) {
        for (size_t i = 0; i < count; i++)
            weights[i] = 1;
        return YOKE_OK;
    }
    size_t given = 0;
    yk_name term;
    for (const char *rest = text; yk_next_term(&rest, &term); given++) {
        double weight = 0;
        if (!yk_parse_double(term.text, &weight))
            return yk_fail(YOKE_ERROR_CONFIG, "expected \"even\" or weights such as 3,1, got \"%.80s\"",
                           text);
        if (given < count)
            weights[given] = weight;
    }
    if (given != count)
        return yk_fail(YOKE_ERROR_CONFIG, "expected one weight for each selected device, %zu in all, got %zu",
                       count, given);
    return yk_split_check(weights, count, YOKE_ERROR_CONFIG);
}
