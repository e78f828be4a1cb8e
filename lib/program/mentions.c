#include "program/mentions.h"

#include <stdbool.h>
#include <string.h>

#include "config/text.h"

static bool has_word_across_lines(const char *text)
{
    for (const char *at = strchr(text, '\\'); at; at = strchr(at + 1, '\\')) {
        const char *line_end = at + 1 + strspn(at + 1, " \t");
        size_t length = strspn(line_end, "\r\n\\");
        if (at > text && yk_word_length(at - 1) && length && yk_word_length(line_end + length))
            return true;
    }
    return strstr(text, "?\?/");
}

static bool has_word_ending(const char *text, const char *ending)
{
    for (const char *at = strstr(text, ending); at; at = strstr(at + 1, ending))
        if (yk_word_length(at) == strlen(ending))
            return true;
    return false;
}

unsigned yk_mentions(const char *text)
{
    static const struct {
        const char *word;
        unsigned bits;
    } words[] = {
        {"group_id", YK_MENTIONS_IDS},    {"num_groups", YK_MENTIONS_IDS},
        {"global_size", YK_MENTIONS_IDS}, {"global_offset", YK_MENTIONS_IDS},
        {"linear_id", YK_MENTIONS_IDS},   {"work_dim", YK_MENTIONS_IDS | YK_MENTIONS_WORK_DIM},
        {"##", YK_MENTIONS_PASTING},      {"%:%:", YK_MENTIONS_PASTING},
        {"?\?=", YK_MENTIONS_PASTING},    {"double", YK_MENTIONS_DOUBLE},
        {"_fp64", YK_MENTIONS_FP64},      {"_FP64", YK_MENTIONS_FP64},
    };
    unsigned bits = has_word_across_lines(text) ? YK_MENTIONS_PASTING | YK_MENTIONS_INCLUDE : 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strstr(text, words[i].word))
            bits |= words[i].bits;
    if (has_word_ending(text, "local"))
        bits |= YK_MENTIONS_LOCAL;
    /* Whole words only, since most licences say "included". */
    if (has_word_ending(text, "include") || has_word_ending(text, "include_next") ||
        has_word_ending(text, "import"))
        bits |= YK_MENTIONS_INCLUDE;
    return bits;
}
