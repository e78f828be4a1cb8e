/* The parts of yoke-analyze that ask libclang about a source's text: its includes, the macros that it tests,
 * and its kernels' declarations. lib/program/inquiry.h has the request, and the files that read them the
 * answers.
 */
#ifndef TOOLS_ANALYZE_SURVEY_H
#define TOOLS_ANALYZE_SURVEY_H

#include <stdio.h>

#include <clang-c/Index.h>
#include <json.h>

#include "analyze.h"

/* Where clang sees Yoke's headers, and the other texts that are no files. */
#define VIRTUAL_FOLDER "/yoke-analyze/"

typedef struct request {
    const char *home, *prelude, *known_macros, *text;
    size_t folder_count, option_count;
    const char **folders, **options;
    bool is_expanded; /* the text includes nothing */
} request;

typedef struct token {
    const char *text;
    unsigned begin, end;
    bool is_word;
    const struct token *directive; /* the # that starts its line, or NULL */
} token;

/* The tokens leave out comments, and end with an empty one that is not counted. */
typedef struct source_file {
    CXFile handle;
    const char *path, *contents;
    size_t size, count;
    token *tokens;
} source_file;

/* parse.c. `driver_macros` are lines that go first. */
extern CXTranslationUnit unit;
void parse(const request *asked, const char *driver_macros);
source_file *main_file(const request *asked);
source_file *prelude_file(void);
const char *first_error(const char *category); /* of any, if that is NULL; NULL if there is none */
const char *text_of(CXString string);
unsigned offset_of(CXSourceLocation location); /* within a macro, that of its name */

/* tokens.c */
source_file *file_of(CXFile handle);
const token *token_at(const source_file *file, unsigned offset); /* the first that ends after it */
bool is(const token *word, const char *text);
bool starts_directive(const token *hash, const char *names); /* one of a blank-separated list */
bool is_listed(const char *list, const char *word);
void number_line(const source_file *file, unsigned offset, FILE *out); /* a #line for what follows there */

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define EACH_TOKEN(it, file)                                                                                 \
    for (const token *it = (file)->tokens; (it) < (file)->tokens + (file)->count; (it)++)
// NOLINTEND(bugprone-macro-parentheses)

/* macros.c */
typedef struct tested_macros {
    json_object *names;
    const char *doubt;   /* why some may be missing, or NULL */
    const char *known;   /* lines that give the names the driver's meaning */
    const char *unknown; /* the names of which the request does not tell, each with a newline */
} tested_macros;

/* A name that the first `ordered` files define before they test it is not the driver's. */
tested_macros find_tested_macros(const request *asked, source_file *const *files, size_t count,
                                 size_t ordered);
bool driver_defines(const request *asked, const char *name);

/* Parses a text that includes nothing. False if it has answered that it needs more of the driver's macros. */
bool parse_as_driver(const request *asked, bool knows_macros, tested_macros *out);

/* includes.c, definitions.c, facts.c. Each prints its answer. The last returns the text to summarise, or
 * NULL. */
void answer_includes(const request *asked, bool knows_macros);
void answer_unit(const request *asked);
const char *answer_facts(const request *asked, bool knows_macros);

/* edits.c. Lists of [offset, bytes dropped, text]. */
json_object *shift_edits(const source_file *file, const CXCursor *declarations, size_t count); /* or NULL */
void add_renames(json_object *edits, const source_file *file, const char *name, const char *new_name,
                 bool in_tests);
CXType parameter_type(CXCursor function, unsigned index);
bool points_to_buffer(CXType type);

/* clang's numbers for OpenCL's address spaces. */
enum {
    CLANG_GLOBAL = 1,
    CLANG_LOCAL,
    CLANG_CONSTANT
};

/* survey.c */
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));
FILE *open_text(char **text, size_t *size); /* both are set by close_text */
void close_text(FILE *stream);
json_object *put(json_object *container, const char *key, json_object *value); /* key NULL: to an array */
void print_answer(json_object *answer);
void print_text(const char *key, const char *text);

#endif
