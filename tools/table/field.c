#include "field.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "team/basics.h"

static bool is_among(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

static bool means_missing(const char *text)
{
    static const char *const marks[] = {"?",    "NA",      "N/A",     "<NA>",  "NaN",    "-NaN",  "null",
                                        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    return is_among(text, marks, LENGTH(marks));
}

static bool is_date(const char *text)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"};
    for (size_t i = 0; i < LENGTH(forms); i++) {
        struct tm parts = {0};
        const char *end = strptime(text, forms[i], &parts);
        if (end && (*end == '\0' || *end == ' ' || *end == 'T') && parts.tm_year >= -900)
            return true;
    }
    return false;
}

static bool is_meant_as_value(const char *text)
{
    static const char *const truths[] = {"true", "false"};
    bool has_letter = false;
    bool has_digit = false;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        has_letter |= isalpha(*at) != 0;
        has_digit |= isdigit(*at) != 0;
    }
    if (has_digit && !has_letter)
        return !is_date(text);
    return is_among(text, truths, LENGTH(truths));
}

static bool might_separate_thousands(const char *text, const char *comma)
{
    text += strspn(text, "+-");
    return *text != '0' && comma - text <= 3 && strlen(comma + 1) == 3;
}

field field_read(char *text, bool allows_comma)
{
    field found = {.kind = FIELD_NUMBER};
    char *end = NULL;
    found.number = strtod(text, &end);
    found.has_point = memchr(text, '.', (size_t)(end - text)) != NULL;
    if (allows_comma && *end == ',' && isdigit((unsigned char)end[1])) {
        char *comma = end;
        *comma = '.';
        found.number = strtod(text, &end);
        *comma = ',';
        found.has_comma = true;
        found.comma_is_certain = !might_separate_thousands(text, comma);
    }
    bool is_whole = end > text && *end == '\0';
    if (is_whole && isfinite(found.number))
        return found;
    field other = {FIELD_WORD, NAN, false, false, false};
    if (*text == '\0')
        other.kind = FIELD_EMPTY;
    else if (means_missing(text))
        other.kind = FIELD_MISSING;
    else if (is_whole || is_meant_as_value(text))
        other.kind = FIELD_BROKEN;
    return other;
}

bool field_is_label(const char *word)
{
    return !isdigit((unsigned char)word[strspn(word, "+-.<> ")]) || is_date(word);
}
