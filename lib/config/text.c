#include "config/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/format.h"
#include "base/span.h"

static const char blanks[] = " \t\r\n";
static const char hex_digits[] = "0123456789abcdefABCDEF";

yk_name yk_trim(const char *text)
{
    yk_name name;
    text += strspn(text, blanks);
    size_t length = strnlen(text, sizeof name.text - 1);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    memcpy(name.text, text, length);
    name.text[length] = '\0';
    return name;
}

void yk_mend_utf8(char *text)
{
    while (*text && isascii(*text)) /* most texts need no converter, which is slow to open */
        text++;
    if (!*text)
        return;
    iconv_t reader = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)reader == -1)
        return;
    for (size_t left = strlen(text); left > 0;) {
        char copy[YK_NAME_SIZE], *end = copy;
        size_t room = sizeof copy;
        if (iconv(reader, &text, &left, &end, &room) == (size_t)-1 && errno != E2BIG)
            *text = '?';
    }
    iconv_close(reader);
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static yk_name folded(const char *text)
{
    yk_name name = yk_trim(text);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)lower(*letter);
    return name;
}

bool yk_same_word(const char *a, const char *b)
{
    a += strspn(a, blanks);
    b += strspn(b, blanks);
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return a[strspn(a, blanks)] == '\0' && b[strspn(b, blanks)] == '\0';
}

size_t yk_match(const char *key, const char *name)
{
    if (yk_same_word(key, name))
        return YK_EXACT_MATCH + (strcmp(yk_trim(key).text, yk_trim(name).text) == 0 ? 1U : 0U);
    yk_name pattern = folded(key);
    yk_mend_utf8(pattern.text); /* as a driver's names are */
    locale_t before = yk_use_c_locale();
    int differs = fnmatch(pattern.text, folded(name).text, 0);
    uselocale(before);
    if (differs)
        return 0;
    size_t score = 1;
    for (const char *letter = pattern.text; *letter; letter++)
        score += *letter != '*' && *letter != '?';
    return score;
}

/* Optimal string alignment, keeping the last three rows. */
size_t yk_typing_distance(const char *typed, const char *word)
{
    yk_name a = folded(typed), b = folded(word);
    size_t height = strlen(a.text), width = strlen(b.text);
    size_t rows[3][YK_NAME_SIZE] = {{0}};
    for (size_t j = 0; j <= width; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            size_t changed = above[j - 1] + (a.text[i - 1] != b.text[j - 1]);
            row[j] = yk_min(changed, yk_min(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a.text[i - 1] == b.text[j - 2] && a.text[i - 2] == b.text[j - 1])
                row[j] = yk_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[height % 3][width];
}

bool yk_list_has(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (list += strspn(list, blanks); *list; list += strspn(list, blanks)) {
        size_t here = strcspn(list, blanks);
        if (here == length && memcmp(list, word, length) == 0)
            return true;
        list += here;
    }
    return false;
}

size_t yk_word_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
}

bool yk_is_identifier(const char *text)
{
    return text[0] && (text[0] < '0' || text[0] > '9') && text[yk_word_length(text)] == '\0';
}

yk_name yk_uuid(const char *text)
{
    yk_name typed = folded(text), uuid = {""};
    bool prefixed = strncmp(typed.text, "gpu-", 4) == 0 || strncmp(typed.text, "mig-", 4) == 0;
    size_t length = 0;
    for (const char *digit = typed.text + (prefixed ? 4 : 0); *digit; digit++) {
        if (*digit == '-')
            continue;
        if (!strchr(hex_digits, *digit) || length == 36)
            return (yk_name){""};
        if (length == 8 || length == 13 || length == 18 || length == 23)
            uuid.text[length++] = '-';
        uuid.text[length++] = *digit;
    }
    return length == 36 ? uuid : (yk_name){""};
}

/* Reads hex digits up to `end` and moves past it. */
static bool take_hex(const char **text, char end, unsigned long *out)
{
    size_t length = strspn(*text, hex_digits);
    if (length == 0 || length > 8 || (*text)[length] != end)
        return false;
    *out = strtoul(*text, NULL, 16);
    *text += length + 1;
    return true;
}

yk_name yk_pci_address(const char *text)
{
    yk_name typed = yk_trim(text), address = {""};
    const char *rest = typed.text;
    unsigned long domain = 0, bus = 0, slot = 0, function = 0;
    bool has_domain = strchr(rest, ':') != strrchr(rest, ':');
    if ((!has_domain || take_hex(&rest, ':', &domain)) && take_hex(&rest, ':', &bus) &&
        take_hex(&rest, '.', &slot) && take_hex(&rest, '\0', &function))
        snprintf(address.text, sizeof address.text, "%04lx:%02lx:%02lx.%lx", domain, bus, slot, function);
    return address;
}

bool yk_parse_bool(const char *text, bool *out)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (yk_same_word(text, words[i])) {
            *out = i % 2 == 1;
            return true;
        }
    }
    return false;
}

/* Returns what follows the number, or NULL if there is no finite one. */
static const char *take_number(const char *text, double *out)
{
    char *end = NULL;
    locale_t before = yk_use_c_locale();
    *out = strtod(text, &end);
    uselocale(before);
    return end != text && isfinite(*out) ? end : NULL;
}

bool yk_parse_double(const char *text, double *out)
{
    const char *rest = take_number(text, out);
    return rest && rest[strspn(rest, blanks)] == '\0';
}

bool yk_parse_bytes(const char *text, uint64_t *out)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},       {"B", 1},      {"bytes", 1},    {"KiB", 0x1p10}, {"MiB", 0x1p20},
                 {"K", 0x1p10}, {"M", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"G", 0x1p30},
                 {"T", 0x1p40}, {"kB", 1e3},   {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12}};
    double number = 0;
    const char *unit = take_number(text, &number);
    for (size_t i = 0; unit && i < sizeof units / sizeof *units; i++) {
        double bytes = number * units[i].bytes;
        bool whole = units[i].bytes > 1 || bytes == floor(bytes);
        if (yk_same_word(unit, units[i].name) && whole && bytes >= 0 && bytes < 0x1p63) {
            *out = (uint64_t)bytes;
            return true;
        }
    }
    return false;
}

yoke_status yk_close_text(FILE *stream, char **text)
{
    bool failed = ferror(stream) != 0;
    if (fclose(stream) == 0 && !failed && *text)
        return YOKE_OK;
    free(*text);
    *text = NULL;
    return yk_fail_memory();
}
