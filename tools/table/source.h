/* The bytes of a table, which any thread can read at any position, again and again. What cannot be read so, a
 * pipe or a compressed file, is first copied to a temporary file. */
#ifndef TOOLS_SOURCE_H
#define TOOLS_SOURCE_H

#include <time.h>

#include "team/team.h"

enum {
    MAX_LINE_BYTES = 64 << 20,
    WINDOW_PADDING = 8 /* zeros that may be read after a window's text */
};

typedef struct source {
    FILE *file;
    size_t size;
    struct timespec modified;
} source;

/* "-" is the standard input of rank 0. Close the source also after a failure. */
yoke_status source_open(const team *crew, const char *path, source *out);
void source_close(source *from);

yoke_status source_read(const source *from, size_t position, size_t bytes, void *to);
yoke_status source_check_unchanged(const source *from);
yoke_status source_fail_as_changed(void);

/* The number, from 1, of the line in which `position` lies. It is slow. */
size_t source_line_number(const source *from, size_t position);

/* One thread's view of the text. */
typedef struct window {
    const source *from;
    char *text; /* free() it */
    size_t capacity;
    size_t position;
    size_t size;
} window;

typedef struct line {
    const char *text; /* lent until the next call; a line break or a zero follows it */
    size_t length;
    size_t next; /* the position of the next line */
} line;

/* The text from `position` to the end of its line. At the end of the source it is empty. */
yoke_status window_line(window *view, size_t position, line *out);

#endif
