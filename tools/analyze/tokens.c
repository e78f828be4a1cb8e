/* A file as clang's lexer cuts it, with the branches that are not compiled. */
#include <stdlib.h>
#include <string.h>

#include "program/source_text.h"
#include "survey.h"

bool is(const token *word, const char *text)
{
    return strcmp(word->text, text) == 0;
}

bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(list, word); at && length; at = strstr(at + 1, word))
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

bool starts_directive(const token *hash, const char *names)
{
    return hash && hash->directive == hash && hash[1].directive == hash && is_listed(names, hash[1].text);
}

/* Between two tokens lie only blanks, line ends, and the backslashes or trigraphs that undo those. */
static bool ends_line(const char *gap, const char *end)
{
    bool is_undone = false;
    for (; gap < end; gap++) {
        if (*gap == '\\' || *gap == '?')
            is_undone = true;
        if (*gap != '\n' && *gap != '\r')
            continue;
        if (!is_undone)
            return true;
        is_undone = false;
        gap += gap[0] == '\r' && gap + 1 < end && gap[1] == '\n';
    }
    return false;
}

static token describe(CXToken lexed)
{
    CXSourceRange extent = clang_getTokenExtent(unit, lexed);
    CXTokenKind kind = clang_getTokenKind(lexed);
    const char *text = clang_getCString(clang_getTokenSpelling(unit, lexed));
    return (token){.text = text + strspn(text, "\\ \t\r\n"), /* it may start on the line before */
                   .begin = offset_of(clang_getRangeStart(extent)),
                   .end = offset_of(clang_getRangeEnd(extent)),
                   .is_word = kind == CXToken_Identifier || kind == CXToken_Keyword};
}

static void tokenize(source_file *file)
{
    CXToken *lexed = NULL;
    unsigned count = 0;
    unsigned size = (unsigned)file->size;
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, file->handle, 0),
                                  clang_getLocationForOffset(unit, file->handle, size)),
                   &lexed, &count);
    file->tokens = allocate(count, sizeof *file->tokens);
    const token *directive = NULL;
    bool is_first = true;
    for (unsigned i = 0, done = 0; i < count; i++) {
        token *next = &file->tokens[file->count];
        *next = describe(lexed[i]);
        is_first |= ends_line(file->contents + done, file->contents + next->begin);
        done = next->end;
        if (clang_getTokenKind(lexed[i]) == CXToken_Comment)
            continue;
        if (is_first)
            directive = is_listed("# %: ?\?=", next->text) ? next : NULL;
        next->directive = directive;
        is_first = false;
        file->count++;
    }
    file->tokens[file->count] = (token){.text = "", .begin = size, .end = size};
}

source_file *file_of(CXFile handle)
{
    source_file **file = (source_file **)slot_of(handle, (size_t)unit);
    if (*file)
        return *file;
    *file = allocate(0, sizeof **file);
    (*file)->handle = handle;
    (*file)->path = text_of(clang_getFileName(handle));
    (*file)->contents = handle ? clang_getFileContents(unit, handle, &(*file)->size) : NULL;
    if (!(*file)->contents)
        fail("clang cannot read %s", (*file)->path);
    tokenize(*file);
    return *file;
}

const token *token_at(const source_file *file, unsigned offset)
{
    size_t low = 0;
    for (size_t high = file->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (file->tokens[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &file->tokens[low];
}

void number_line(const source_file *file, unsigned offset, FILE *out)
{
    CXString presumed;
    unsigned line = 0;
    clang_getPresumedLocation(clang_getLocationForOffset(unit, file->handle, offset), &presumed, &line, NULL);
    const char *name = text_of(presumed);
    if (starts_with(name, VIRTUAL_FOLDER))
        name += strlen(VIRTUAL_FOLDER);
    fprintf(out, "\n#line %u \"", line);
    for (; *name; name++)
        if (yk_is_plain_in_literal(*name))
            fputc(*name, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*name);
    fputs("\"\n", out);
}
