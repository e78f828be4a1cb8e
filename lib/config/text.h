/* Names, patterns, addresses and numbers as users type them. Nothing here depends on the locale. */
#ifndef YK_CONFIG_TEXT_H
#define YK_CONFIG_TEXT_H

#include <stdio.h>

#include <yoke/status.h>
#include <yoke/types.h>

enum {
    YK_NAME_SIZE = 256,
    YK_EXACT_MATCH = 1000 /* above the score of any pattern */
};

typedef struct yk_name {
    char text[YK_NAME_SIZE];
} yk_name;

/* Without the blanks around it, and cut to fit. */
yk_name yk_trim(const char *text);

/* Replaces each byte that is no part of a UTF-8 character by '?'. */
void yk_mend_utf8(char *text);

/* Equal but for letter case and blanks around them. */
bool yk_same_word(const char *a, const char *b);

/* How well `key`, a name or a pattern, fits `name`: 0 if it does not. Of two patterns, the one with more
 * plain characters scores higher. */
size_t yk_match(const char *key, const char *name);

/* The slips of the finger between two words: letters added, dropped, changed or swapped. */
size_t yk_typing_distance(const char *typed, const char *word);

/* Whether the blank-separated `list` holds `word`. */
bool yk_list_has(const char *list, const char *word);

/* The length of the identifier at `text`. */
size_t yk_word_length(const char *text);

bool yk_is_identifier(const char *text);

/* A UUID or a PCI address in one spelling; "" if `text` is none. */
yk_name yk_uuid(const char *text);
yk_name yk_pci_address(const char *text);

/* Each takes all of `text`, or returns false. */
bool yk_parse_bool(const char *text, bool *out);
bool yk_parse_double(const char *text, double *out);
bool yk_parse_bytes(const char *text, uint64_t *out); /* "4096", "512 MiB", "1.5GB" */

/* Closes a stream from open_memstream. On failure it frees `*text` and sets it to NULL. */
yoke_status yk_close_text(FILE *stream, char **text);

#endif
