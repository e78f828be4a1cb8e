/* What a text might use, going by its words. */
#include <string.h>

#include "config/text.h"
#include "program/source.h"

unsigned yk_mentions(const char *text)
{
    static const struct {
        const char *word;
        unsigned bits;
    } words[] = {
        {"group_id", YK_MENTIONS_IDS},        {"num_groups", YK_MENTIONS_IDS},
        {"global_size", YK_MENTIONS_IDS},     {"global_offset", YK_MENTIONS_IDS},
        {"linear_id", YK_MENTIONS_IDS},       {"work_dim", YK_MENTIONS_IDS | YK_MENTIONS_WORK_DIM},
        {"##", YK_MENTIONS_PASTING},          {"%:%:", YK_MENTIONS_PASTING},
        {"?\?=", YK_MENTIONS_PASTING},        {"double", YK_MENTIONS_DOUBLE},
        {"__has_include", YK_MENTIONS_FILES}, {"-imacros", YK_MENTIONS_FILES},
    };
    unsigned bits = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strstr(text, words[i].word))
            bits |= words[i].bits;
    for (const char *at = strstr(text, "local"); at; at = strstr(at + 1, "local"))
        if (yk_word_length(at) == strlen("local"))
            bits |= YK_MENTIONS_LOCAL;
    return bits;
}
