/* A text with each #include replaced by the file that clang has entered there, and all else as it is written.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "program/source_text.h"
#include "survey.h"

#define PREPROCESSOR_ERRORS "Lexical or Preprocessor"
#define INCLUDES "include include_next import"
#define MOST_SECONDS 4 /* of the processor; real programs take a tenth of one */
#define TOO_SLOW "the source and what it includes take more than " TEXT(MOST_SECONDS) " s to read"

/* For an include in a branch that clang has skipped. A kept text may meet a device that takes that branch. */
#define NOT_READ "#error the file named here was not read when this text was put together"

enum {
    MOST_PARSES = 8
};

/* One time that clang has entered a file. */
typedef struct visit {
    CXFile handle;
    unsigned depth, offset; /* of the directive, in the file above */
} visit;

typedef struct walk {
    const request *asked;
    visit *visits;       /* in order, from the main file on */
    source_file **files; /* the prelude, and each of those once */
    size_t visit_count, file_count, bytes, next;
    FILE *out;
} walk;

static void note_visit(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData context)
{
    walk *state = context;
    CXFile root = handle;
    size_t size = 0;
    if (depth)
        clang_getExpansionLocation(stack[depth - 1], &root, NULL, NULL, NULL);
    if (!root) /* the command line has included it */
        return;
    clang_getFileContents(unit, handle, &size);
    state->bytes += size;
    visit next = {handle, depth, depth ? offset_of(stack[0]) : 0};
    APPEND(state->visits, state->visit_count, next);
}

static void refuse(const char *message)
{
    print_text("refusal", message);
    fail("%s", message);
}

static void add_file(walk *state, CXFile handle)
{
    void **is_added = slot_of(handle, (size_t)unit + 1);
    if (*is_added)
        return;
    *is_added = state;
    source_file *file = file_of(handle);
    if (memchr(file->contents, 0, file->size))
        refuse(formatted(YK_NOT_TEXT, file->path));
    APPEND(state->files, state->file_count, file);
}

static void refuse_as_slow(int signal_number)
{
    static const char answer[] = "{\"refusal\": \"" TOO_SLOW "\"}\n";
    (void)signal_number;
    _exit(write(STDOUT_FILENO, answer, sizeof answer - 1) < 0);
}

/* clang tells of the files only at the end, which includes that multiply would put off for hours. */
static void parse_in_time(const request *asked, const char *driver_macros)
{
    signal(SIGPROF, refuse_as_slow);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_SECONDS}, NULL);
    parse(asked, driver_macros);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
}

static walk follow_includes(const request *asked, const char *driver_macros)
{
    walk state = {.asked = asked};
    parse_in_time(asked, driver_macros);
    clang_getInclusions(unit, note_visit, &state);
    if (state.bytes > YK_MAX_SOURCE_BYTES)
        refuse(
            formatted("the source is larger than %d MiB with what it includes", YK_MAX_SOURCE_BYTES >> 20));
    add_file(&state, prelude_file()->handle);
    for (size_t i = 0; i < state.visit_count; i++)
        add_file(&state, state.visits[i].handle);
    return state;
}

static bool is_pragma_once(const token *hash)
{
    return starts_directive(hash, "pragma") && is(hash + 2, "once");
}

/* Whether other macros could make it include other files. A header's guard does not count. */
static bool depends_on_macros(const source_file *file)
{
    int depth = -(int)clang_isFileMultipleIncludeGuarded(unit, file->handle);
    EACH_TOKEN (word, file)
        if (is_pragma_once(word))
            depth = 0;
    EACH_TOKEN (word, file) {
        depth += starts_directive(word, "if ifdef ifndef") - starts_directive(word, "endif");
        if (is(word, "__has_include") || (starts_directive(word, INCLUDES) && (depth > 0 || word[2].is_word)))
            return true;
    }
    return false;
}

/* A #line would not do here, as the branch may not be compiled. */
static void keep_line_ends(const walk *state, const char *from, const char *to)
{
    for (; from < to; from++)
        if (*from == '\n' || *from == '\r')
            fputc(*from, state->out);
}

static bool enters_before(const walk *state, unsigned depth, unsigned end)
{
    const visit *next = &state->visits[state->next];
    return state->next < state->visit_count && next->depth == depth && next->offset < end;
}

static void **mark_of_reached(const token *hash)
{
    return slot_of(hash, 0);
}

static enum CXChildVisitResult note_reached(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    CXFile includer = NULL;
    unsigned offset = 0;
    if (cursor.kind == CXCursor_InclusionDirective)
        clang_getExpansionLocation(clang_getCursorLocation(cursor), &includer, NULL, NULL, &offset);
    if (includer)
        *mark_of_reached(token_at(file_of(includer), offset)) = context;
    return CXChildVisit_Continue;
}

static void copy_next_file(walk *state)
{
    const visit *current = &state->visits[state->next++];
    const source_file *file = file_of(current->handle);
    const char *text = file->contents;
    size_t done = starts_with(text, YK_BYTE_ORDER_MARK) ? strlen(YK_BYTE_ORDER_MARK) : 0;
    if (current->depth) /* the main text names itself */
        number_line(file, 0, state->out);
    EACH_TOKEN (hash, file) {
        if (!starts_directive(hash, INCLUDES) && !is_pragma_once(hash))
            continue;
        const token *last = hash;
        while (last[1].directive == hash)
            last++;
        fwrite(text + done, 1, hash->begin - done, state->out);
        done = last->end;
        if (enters_before(state, current->depth + 1, last->end)) {
            copy_next_file(state);
            number_line(file, last->end, state->out);
            continue;
        }
        if (!is_pragma_once(hash) && !*mark_of_reached(hash))
            fputs(NOT_READ, state->out);
        keep_line_ends(state, text + hash->begin, text + last->end);
    }
    fwrite(text + done, 1, file->size - done, state->out);
    fputs("\n\n", state->out); /* it may end without a newline, or with a backslash */
}

typedef struct watch {
    const request *asked;
    json_object *files; /* from paths to contents, or to false */
} watch;

static void watch_absence(const watch *watched, const char *folder, const char *name)
{
    struct stat status;
    const char *path = formatted("%s/%s", folder, name);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        put(watched->files, path, json_object_new_boolean(false));
}

/* A file of that name that appeared in another folder might be found first. */
static enum CXChildVisitResult watch_rivals(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    const watch *watched = context;
    if (cursor.kind != CXCursor_InclusionDirective)
        return CXChildVisit_Continue;
    CXFile includer = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &includer, NULL, NULL, NULL);
    if (!includer || starts_with(text_of(clang_getFileName(clang_getIncludedFile(cursor))), VIRTUAL_FOLDER))
        return CXChildVisit_Continue;
    const char *name = text_of(clang_getCursorSpelling(cursor));
    const char *path = file_of(includer)->path;
    watch_absence(watched, formatted("%.*s", (int)(strrchr(path, '/') - path), path), name);
    for (size_t i = 0; i < watched->asked->folder_count; i++)
        watch_absence(watched, watched->asked->folders[i], name);
    return CXChildVisit_Continue;
}

static void add_watched_files(const walk *state, json_object *answer)
{
    watch watched = {state->asked, put(answer, "files", json_object_new_object())};
    for (size_t i = 2; i < state->file_count; i++) {
        const source_file *file = state->files[i];
        if (!starts_with(file->path, VIRTUAL_FOLDER))
            put(watched.files, file->path, json_object_new_string_len(file->contents, (int)file->size));
    }
    clang_visitChildren(clang_getTranslationUnitCursor(unit), watch_rivals, &watched);
}

static void print_expansion(walk *state, const char *doubt)
{
    json_object *answer = json_object_new_object();
    char *text = NULL;
    size_t size = 0;
    add_watched_files(state, answer);
    if (!doubt)
        doubt = first_error(PREPROCESSOR_ERRORS);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), note_reached, state);
    state->out = open_text(&text, &size);
    if (!doubt)
        copy_next_file(state);
    close_text(state->out);
    put(answer, doubt ? "doubt" : "text", json_object_new_string(doubt ? doubt : text));
    print_answer(answer);
}

/* The driver's macros may lead to other files, which test further macros. */
static void answer_with_macros(walk state)
{
    const char *used = "";
    for (int parses = 1; parses < MOST_PARSES; parses++) {
        tested_macros tested = find_tested_macros(state.asked, state.files, state.file_count, 1);
        if (!tested.doubt && tested.unknown[0]) {
            print_text("unknown", tested.unknown);
            return;
        }
        if (tested.doubt || strcmp(tested.known, used) == 0) {
            print_expansion(&state, tested.doubt);
            return;
        }
        used = tested.known;
        state = follow_includes(state.asked, used);
    }
    print_expansion(&state, "the source's includes depend on too many macros");
}

void answer_includes(const request *asked, bool knows_macros)
{
    walk state = follow_includes(asked, "");
    if (knows_macros) {
        answer_with_macros(state);
        return;
    }
    bool depends = first_error(PREPROCESSOR_ERRORS); /* a macro of the build may mend it */
    for (size_t i = 0; i < state.file_count; i++)
        depends |= depends_on_macros(state.files[i]);
    if (depends) {
        json_object *answer = json_object_new_object();
        add_watched_files(&state, answer);
        print_answer(answer);
    } else {
        print_expansion(&state, NULL);
    }
}
