#include "program/lines.h"

#include <string.h>

static const char blanks[] = " \t\f\v";

yk_lines yk_lines_of(const char *text)
{
    const char *start = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    return (yk_lines){.begin = start, .end = start, .next_number = 1};
}

static size_t line_end_length(const char *at)
{
    if (at[0] == '\r')
        return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n';
}

/* The next character, past any continuations. */
static char peek(yk_lines *lines)
{
    while (*lines->end == '\\') {
        const char *after = lines->end + 1 + strspn(lines->end + 1, blanks);
        if (!line_end_length(after))
            break;
        lines->end = after + line_end_length(after);
        lines->next_number++;
    }
    if (*lines->end == '\r')
        return '\n';
    return *lines->end;
}

static char take(yk_lines *lines)
{
    char next = peek(lines);
    if (next == '\n') {
        lines->end += line_end_length(lines->end);
        lines->next_number++;
    } else if (next) {
        lines->end++;
    }
    return next;
}

static bool at_line_end(yk_lines *lines)
{
    char next = peek(lines);
    return next == '\n' || next == '\0';
}

static char keep(yk_lines *lines)
{
    char next = take(lines);
    yk_text_add_bytes(&lines->clean, &next, 1);
    return next;
}

static void keep_literal(yk_lines *lines, char quote)
{
    while (!at_line_end(lines)) {
        char next = keep(lines);
        if (next == quote)
            return;
        if (next == '\\' && !at_line_end(lines))
            keep(lines);
    }
}

/* A slash has been taken. */
static void skip_comment(yk_lines *lines)
{
    if (take(lines) == '/') {
        while (!at_line_end(lines))
            take(lines);
        return;
    }
    for (char next = take(lines); next; next = take(lines)) {
        if (next == '*' && peek(lines) == '/') {
            take(lines);
            return;
        }
    }
    lines->open_comment = true;
}

bool yk_lines_next(yk_lines *lines)
{
    lines->begin = lines->end;
    yk_text_clear(&lines->clean);
    while (!at_line_end(lines)) {
        size_t plain = strcspn(lines->end, "/\"'\\\r\n");
        if (plain) {
            yk_text_add_bytes(&lines->clean, lines->end, plain);
            lines->end += plain;
            continue;
        }
        char next = take(lines);
        if (next == '/' && (peek(lines) == '/' || peek(lines) == '*')) {
            skip_comment(lines);
            next = ' ';
        }
        yk_text_add_bytes(&lines->clean, &next, 1);
        if (next == '"' || next == '\'')
            keep_literal(lines, next);
    }
    take(lines);
    return lines->end != lines->begin;
}

static const char *past(const char *text, const char *start)
{
    size_t length = strlen(start);
    return strncmp(text, start, length) == 0 ? text + length + strspn(text + length, blanks) : NULL;
}

const char *yk_lines_directive(const yk_lines *lines, const char *name)
{
    static const char *const spellings[] = {"#", "%:", "?\?="};
    const char *line = yk_text_string(&lines->clean);
    line += strspn(line, blanks);
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *directive = past(line, spellings[i]);
        if (directive)
            return past(directive, name);
    }
    return NULL;
}

bool yk_lines_blank(const yk_lines *lines)
{
    const char *line = yk_text_string(&lines->clean);
    return line[strspn(line, blanks)] == '\0';
}
