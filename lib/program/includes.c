#include "program/includes.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "program/embedded.h"
#include "program/lines.h"

enum {
    MAX_DEPTH = 200,
    /* Yoke does not evaluate #if, so it repeats a file at each #include. Past this many repeated bytes, it
     * only checks that the file's guard is defined; headers that include each other would grow exponentially.
     */
    REPEAT_BYTES = 256 << 10
};

typedef struct file {
    struct file *next;
    char *name;   /* as it was found */
    char *folder; /* NULL if it is embedded */
    dev_t device;
    ino_t inode;
    char *text;
    char *guard; /* a macro under which it is empty, or NULL */
    bool once;   /* the guard is Yoke's, in place of #pragma once */
    bool seen, open;
} file;

/* A file that is being copied. */
typedef struct frame {
    file *file;
    yk_lines lines;
    bool renumber; /* a #line in it may have been in a branch that is not compiled */
} frame;

typedef struct walk {
    yk_expansion *out;
    file *files;
    size_t file_count, repeated, depth;
    frame frames[MAX_DEPTH];
} walk;

static yoke_status fail_to_read(const char *path)
{
    return yk_fail(errno == ENOMEM ? YOKE_ERROR_MEMORY : YOKE_ERROR_FILE, "cannot read %s: %m", path);
}

static yoke_status read_stream(FILE *stream, const char *path, yk_text *text)
{
    char block[4096];
    while (!feof(stream)) {
        size_t size = fread(block, 1, sizeof block, stream);
        if (ferror(stream))
            return fail_to_read(path);
        if (memchr(block, 0, size))
            return yk_fail(YOKE_ERROR_FILE, "%s has a zero byte: it is binary or UTF-16; save it as UTF-8",
                           path);
        yk_text_add_bytes(text, block, size);
        if (text->failed)
            return yk_fail_memory();
        if (text->size > YK_MAX_SOURCE_BYTES)
            return yk_fail(YOKE_ERROR_FILE, "%s is larger than %d MiB", path, YK_MAX_SOURCE_BYTES >> 20);
    }
    return YOKE_OK;
}

yoke_status yk_read_source_file(const char *path, char **out)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return fail_to_read(path);
    yk_text text = {0};
    yoke_status status = read_stream(stream, path, &text);
    (void)fclose(stream);
    *out = yk_text_take(&text);
    return status == YOKE_OK && !*out ? yk_fail_memory() : status;
}

static bool is_pragma_once(const yk_lines *lines)
{
    const char *pragma = yk_lines_directive(lines, "pragma");
    return pragma && yk_word_length(pragma) == 4 && strncmp(pragma, "once", 4) == 0;
}

static bool is_other_branch(const yk_lines *lines)
{
    return yk_lines_directive(lines, "else") || yk_lines_directive(lines, "elif");
}

static yoke_status find_guard(file *found, size_t number)
{
    yk_lines lines = yk_lines_of(found->text);
    yk_text guard = {0};
    size_t depth = 0;
    size_t outermost = 0; /* lines and branches outside any #if */
    while (yk_lines_next(&lines)) {
        const char *macro = yk_lines_directive(&lines, "ifndef");
        if (macro && outermost == 0)
            yk_text_add_bytes(&guard, macro, yk_word_length(macro));
        outermost += (depth == 0 && !yk_lines_blank(&lines)) || (depth == 1 && is_other_branch(&lines));
        depth += yk_lines_directive(&lines, "if") != NULL;
        depth -= depth && yk_lines_directive(&lines, "endif");
        found->once |= is_pragma_once(&lines);
    }
    free(lines.clean.bytes);
    if (found->once) {
        yk_text_clear(&guard);
        yk_text_format(&guard, "YOKE_ONCE_%zu", number);
    }
    bool failed = guard.failed || lines.clean.failed;
    if (found->once || (guard.size && outermost == 1))
        found->guard = guard.bytes;
    else
        free(guard.bytes);
    return failed ? yk_fail_memory() : YOKE_OK;
}

/* Takes `text`, or if that is NULL the file `name`. */
static yoke_status add_file(walk *state, const char *name, const char *text, file **out)
{
    file *added = calloc(1, sizeof *added);
    if (!added)
        return yk_fail_memory();
    added->next = state->files;
    *out = state->files = added;
    added->name = strdup(name);
    if (text)
        added->text = strdup(text);
    else
        added->folder = strndup(name, (size_t)(strrchr(name, '/') - name));
    if (!added->name || (!added->text && !added->folder))
        return yk_fail_memory();
    yoke_status status = text ? YOKE_OK : yk_read_source_file(name, &added->text);
    return status == YOKE_OK ? find_guard(added, state->file_count++) : status;
}

static yoke_status find_embedded(walk *state, const char *name, file **out)
{
    const char *text = yk_embedded_find(name);
    for (*out = text ? state->files : NULL; *out; *out = (*out)->next)
        if (!(*out)->folder && strcmp((*out)->name, name) == 0)
            return YOKE_OK;
    return text ? add_file(state, name, text, out) : YOKE_OK;
}

static yoke_status find_in_folder(walk *state, const char *folder, const char *name, file **out)
{
    char path[PATH_MAX];
    struct stat status;
    int length = name[0] == '/' ? snprintf(path, sizeof path, "%s", name)
                                : snprintf(path, sizeof path, "%s/%s", folder, name);
    if (length >= PATH_MAX || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return YOKE_OK;
    for (*out = state->files; *out; *out = (*out)->next)
        if ((*out)->folder && (*out)->device == status.st_dev && (*out)->inode == status.st_ino)
            return YOKE_OK;
    yoke_status result = add_file(state, path, NULL, out);
    if (*out) {
        (*out)->device = status.st_dev;
        (*out)->inode = status.st_ino;
    }
    return result;
}

/* `operand` follows "#include". `out` is NULL if it names no file that Yoke can find. */
static yoke_status find(walk *state, const char *operand, file **out)
{
    char name[PATH_MAX];
    bool quoted = operand[0] == '"';
    const char *close = quoted || operand[0] == '<' ? strchr(operand + 1, quoted ? '"' : '>') : NULL;
    *out = NULL;
    if (!close || close - operand >= PATH_MAX)
        return YOKE_OK;
    snprintf(name, sizeof name, "%.*s", (int)(close - operand - 1), operand + 1);

    const yk_source *search = state->out->search;
    const char *beside = state->depth == 1 ? search->home : state->frames[state->depth - 1].file->folder;
    yoke_status status = find_embedded(state, name, out);
    if (status == YOKE_OK && !*out && quoted && beside)
        status = find_in_folder(state, beside, name, out);
    for (size_t at = 0; status == YOKE_OK && !*out && at < search->folders.size;) {
        status = find_in_folder(state, search->folders.bytes + at, name, out);
        at += strlen(search->folders.bytes + at) + 1;
    }
    return status;
}

/* Tells the compiler where in the current file the next line is from. */
static void number_line(walk *state)
{
    const frame *top = &state->frames[state->depth - 1];
    yk_text *text = &state->out->text;
    yk_text_format(text, "\n#line %zu \"", top->lines.next_number);
    for (const char *at = top->file->name; *at; at++) {
        if (*at == '"' || *at == '\\' || *at == '?' || (unsigned char)*at < ' ' || (unsigned char)*at > '~')
            yk_text_format(text, "\\%03o", (unsigned char)*at);
        else
            yk_text_add_bytes(text, at, 1);
    }
    yk_text_add(text, "\"\n");
}

static void leave_gap(walk *state, const file *known)
{
    frame *top = &state->frames[state->depth - 1];
    yk_text *text = &state->out->text;
    const char *line = yk_text_string(&top->lines.clean);
    if (known && known->guard)
        yk_text_format(text, "#ifndef %s\n", known->guard);
    yk_text_format(text, "#ifndef " YK_GAP "\n#error " YK_GAP "\n#else\n#define " YK_GAP_FILLED);
    top->lines.next_number--;
    number_line(state);
    top->lines.next_number++;
    if (known && known->folder && !strpbrk(known->name, "\"\r\n"))
        yk_text_format(text, "#include \"%s\"\n#endif\n", known->name);
    else
        yk_text_format(text, "%s \n#endif\n", line);
    if (known && known->guard)
        yk_text_add(text, "#endif\n");
    yk_text_format(&state->out->hints, "%s %s\n", line, known ? known->name : "");
    number_line(state);
}

static yoke_status enter(walk *state, file *entered)
{
    if (state->depth == MAX_DEPTH)
        return yk_fail(YOKE_ERROR_BUILD, "%s: includes are nested more than %d deep", entered->name,
                       MAX_DEPTH);
    state->frames[state->depth++] = (frame){.file = entered, .lines = yk_lines_of(entered->text)};
    state->repeated += entered->seen ? strlen(entered->text) + strlen(entered->name) : 0;
    entered->seen = entered->open = true;
    if (entered->once)
        yk_text_format(&state->out->text, "#ifndef %s\n#define %s", entered->guard, entered->guard);
    number_line(state);
    return YOKE_OK;
}

static yoke_status leave(walk *state)
{
    frame *top = &state->frames[--state->depth];
    free(top->lines.clean.bytes);
    top->file->open = false;
    /* The file may end without a newline, or with a backslash. */
    yk_text_add(&state->out->text, top->file->once ? "\n\n#endif\n" : "\n\n");
    if (state->depth)
        number_line(state);
    if (top->lines.open_comment)
        return yk_fail(YOKE_ERROR_BUILD, "%s ends within a comment", top->file->name);
    return top->lines.clean.failed ? yk_fail_memory() : YOKE_OK;
}

static yoke_status include(walk *state, const char *operand)
{
    file *found = NULL;
    yoke_status status = find(state, operand, &found);
    if (status != YOKE_OK)
        return status;
    state->frames[state->depth - 1].renumber = true;
    if (found && !found->open &&
        !(found->seen && found->guard && found->folder && state->repeated > REPEAT_BYTES))
        return enter(state, found);
    if (operand[0] != '"' && operand[0] != '<')
        state->out->mentions |= YK_MENTIONS_COMPUTED_INCLUDE;
    leave_gap(state, found);
    return YOKE_OK;
}

static void note_line(walk *state, const frame *top)
{
    const char *line = yk_text_string(&top->lines.clean);
    unsigned mentions = yk_mentions(line);
    if (strcasestr(line, "_fp64") && (yk_lines_directive(&top->lines, "if") || is_other_branch(&top->lines)))
        mentions |= YK_MENTIONS_FP64_TEST;
    if (state->depth > 1 && !top->file->folder)
        mentions &= ~(unsigned)(YK_MENTIONS_PASTING | YK_MENTIONS_DOUBLE | YK_MENTIONS_FP64_TEST);
    else if (yk_lines_directive(&top->lines, "define"))
        yk_text_format(&state->out->hints, "%s\n", line);
    state->out->mentions |= mentions;
}

static yoke_status copy_line(walk *state)
{
    frame *top = &state->frames[state->depth - 1];
    if (!yk_lines_next(&top->lines))
        return leave(state);
    const char *operand = yk_lines_directive(&top->lines, "include");
    if (operand || yk_lines_directive(&top->lines, "import"))
        return include(state, operand ? operand : "");
    note_line(state, top);
    bool pragma_once = is_pragma_once(&top->lines);
    if (!pragma_once)
        yk_text_add_bytes(&state->out->text, top->lines.begin, (size_t)(top->lines.end - top->lines.begin));
    if (pragma_once ||
        (top->renumber && (is_other_branch(&top->lines) || yk_lines_directive(&top->lines, "endif"))))
        number_line(state);
    return YOKE_OK;
}

static void free_walk(walk *state)
{
    for (size_t i = 0; i < state->depth; i++)
        free(state->frames[i].lines.clean.bytes);
    while (state->files) {
        file *first = state->files;
        state->files = first->next;
        free(first->name);
        free(first->folder);
        free(first->text);
        free(first->guard);
        free(first);
    }
    free(state);
}

yoke_status yk_expand(yk_expansion *expansion, const char *text, const char *name)
{
    walk *state = calloc(1, sizeof *state);
    if (!state)
        return yk_fail_memory();
    state->out = expansion;
    file *root = NULL;
    yoke_status status = add_file(state, name, text, &root);
    if (status == YOKE_OK)
        status = enter(state, root);
    while (status == YOKE_OK && state->depth) {
        status = copy_line(state);
        if (status == YOKE_OK && (expansion->text.failed || expansion->hints.failed))
            status = yk_fail_memory();
        if (status == YOKE_OK && expansion->text.size > YK_MAX_SOURCE_BYTES)
            status = yk_fail(YOKE_ERROR_BUILD, "%s is larger than %d MiB with what it includes", name,
                             YK_MAX_SOURCE_BYTES >> 20);
    }
    free_walk(state);
    return status;
}
