#include "program/rewrite.h"

#include <stdlib.h>
#include <string.h>

#include "program/generate.h"
#include "program/lines.h"

/* The next token. Backslashes count as blanks. */
static const char *past_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\f\v\r\n\\");
        const char *comment_end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 2;
        else if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

/* A token is a word, a literal or one character. */
static const char *next(const char *token)
{
    const char *at = token;
    if (*token != '"' && *token != '\'')
        return past_blanks(at + (yk_word_length(at) ? yk_word_length(at) : *at != '\0'));
    for (at++; *at && *at != *token && *at != '\n' && *at != '\r'; at++)
        if (at[0] == '\\' && at[1])
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
    return past_blanks(at + (*at == *token));
}

/* Passes over a directive whole: in a macro, a parameter's name could stand for another's. */
static const char *next_in_code(const char *token)
{
    if (*token != '#')
        return next(token);
    yk_lines lines = yk_lines_of(token);
    yk_lines_next(&lines);
    free(lines.clean.bytes);
    return past_blanks(lines.end);
}

static bool is_word(const char *token, const char *word)
{
    size_t length = strlen(word);
    return length && strncmp(token, word, length) == 0 && yk_word_length(token) == length;
}

/* The bracket that closes the one at `open`, or else the token at which no parameter list can go on. */
static const char *closing(const char *open)
{
    size_t depth = 0;
    const char *at = open;
    for (; *at && *at != ';' && *at != '{'; at = next(at)) {
        depth += *at == '(';
        if (depth == 0 || (*at == ')' && --depth == 0))
            break;
    }
    return at;
}

/* The brace that follows the parameters which end at `close`, or NULL. No directive may lie between them, so
 * that either both are compiled or neither. */
static const char *body_after(const char *close)
{
    while (*close == ')' && is_word(next(close), "__attribute__"))
        close = closing(next(next(close)));
    return *close == ')' && *next(close) == '{' ? next(close) : NULL;
}

typedef struct copier {
    const char *done;
    yk_text *out;
} copier;

/* Copies up to `at`, and drops `dropped` characters from there. */
static void advance(copier *copy, const char *at, size_t dropped)
{
    yk_text_add_bytes(copy->out, copy->done, (size_t)(at - copy->done));
    copy->done = at + dropped;
}

/* A parameter may be const, so it gets a new name and a variable takes the old one. */
static bool rename_buffer(copier *copy, const char *token, const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        /* Before a star it is a type of the same name. */
        if (yk_parameter_is_buffer(parameter) && is_word(token, parameter->name) && *next(token) != '*') {
            advance(copy, token, strlen(parameter->name));
            yk_text_format(copy->out, "yk_arg%zu", i);
            return true;
        }
    }
    return false;
}

/* A pragma on floating point must open its block, so the entry's variables follow any such. */
static const char *start_of_body(const char *brace)
{
    const char *start = brace + 1;
    for (bool opens = true; opens && *past_blanks(start) == '#';) {
        yk_lines lines = yk_lines_of(past_blanks(start));
        yk_lines_next(&lines);
        const char *pragma = yk_lines_directive(&lines, "pragma");
        opens = pragma && (is_word(pragma, "OPENCL") || is_word(pragma, "STDC") || strstr(pragma, " fp "));
        free(lines.clean.bytes);
        if (opens)
            start = lines.end;
    }
    return start;
}

/* Whether the definition named all the buffers. */
static bool rewrite(copier *copy, const char *name, const char *close, const yk_signature *signature)
{
    size_t renamed = 0;
    size_t buffers = 0;
    advance(copy, name, yk_word_length(name));
    yk_text_format(copy->out, "YK_ENTRY(%s)", signature->name);
    for (const char *token = next(name); token != close; token = next(token))
        renamed += rename_buffer(copy, token, signature);
    advance(copy, close, 0);
    yk_generate_shifts(signature, copy->out);
    const char *start = start_of_body(body_after(close));
    advance(copy, start, 0);
    for (size_t i = 0; i < signature->count; i++) {
        if (!yk_parameter_is_buffer(&signature->parameters[i]))
            continue;
        yk_text_format(copy->out, " __typeof__(yk_arg%zu) %s = ", i, signature->parameters[i].name);
        yk_generate_argument(signature, i, copy->out);
        yk_text_add(copy->out, ";");
        buffers++;
    }
    if (start != body_after(close) + 1 && *past_blanks(start) == '#')
        yk_text_add(copy->out, "\n"); /* a directive needs a line of its own */
    return renamed >= buffers;
}

bool yk_rewrite_as_entry(const char *source, const yk_signature *signature, yk_text *out)
{
    for (size_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].kind == YK_PARAMETER_UNKNOWN)
            return false;
    copier copy = {source, out};
    bool found = false;
    for (const char *token = past_blanks(source); *token; token = next_in_code(token)) {
        if (token < copy.done || !is_word(token, signature->name) || *next(token) != '(')
            continue;
        const char *close = closing(next(token));
        if (body_after(close))
            found |= rewrite(&copy, token, close, signature);
    }
    yk_text_add(out, copy.done);
    return found;
}
