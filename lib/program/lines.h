/* OpenCL C as its preprocessor sees it: logical lines, joined at backslashes and without comments. */
#ifndef YK_PROGRAM_LINES_H
#define YK_PROGRAM_LINES_H

#include "config/text.h"
#include "program/text.h"

/* Start from yk_lines_of, and free `clean.bytes`. */
typedef struct yk_lines {
    const char *begin, *end; /* the current line as it is written, with its line end */
    size_t next_number;      /* of the physical line at `end`, from 1 */
    bool open_comment;       /* the text ended within a comment */
    yk_text clean;
} yk_lines;

/* Passes over a byte order mark. */
yk_lines yk_lines_of(const char *text);

/* Moves to the next line; false at the end. */
bool yk_lines_next(yk_lines *lines);

/* If the line is a directive whose name starts with `name`, what follows that and any blanks; else NULL. */
const char *yk_lines_directive(const yk_lines *lines, const char *name);

bool yk_lines_blank(const yk_lines *lines);

#endif
