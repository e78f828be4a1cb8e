/* A unit's text, made fit to be joined with others. Its macros end with it, and a definition that several
 * units may have is compiled only where it first appears. Its guard goes by what clang makes of it, so two
 * that differ, if only by a macro's value, both stay, and the compiler refuses the second. */
#include <stdio.h>
#include <string.h>

#include <xxhash.h>

#include "survey.h"

/* The declarations and macro expansions that begin at one token, or all that overlap. */
typedef struct extent {
    const token *last; /* NULL if there are none */
    XXH64_hash_t meaning;
    bool declares, defines, stays;
    CXCursor *tag; /* a struct, union or enum, if they define one */
} extent;

typedef struct sealing {
    const source_file *file;
    extent *extents; /* by their first token */
    bool has_errors;
    unsigned done; /* the bytes that are copied */
    FILE *out;
} sealing;

static void merge(extent *into, const extent *other)
{
    if (!into->last || (other->last && other->last > into->last))
        into->last = other->last;
    into->meaning += other->meaning;
    into->declares |= other->declares;
    into->defines |= other->defines;
    into->stays |= other->stays;
    if (!into->tag)
        into->tag = other->tag;
}

static XXH64_hash_t meaning_of(CXCursor declaration)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_AnonymousTagLocations, 0);
    const char *text = text_of(clang_getCursorPrettyPrinted(declaration, policy));
    return XXH3_64bits(text, strlen(text));
}

/* After an error, clang may print different code alike. */
static extent describe(const sealing *work, CXCursor declaration)
{
    extent found = {.declares = true, .defines = clang_isCursorDefinition(declaration)};
    bool is_function = declaration.kind == CXCursor_FunctionDecl;
    bool has_code = found.defines && (is_function || declaration.kind == CXCursor_VarDecl);
    bool is_exported = clang_getCursorLinkage(declaration) == CXLinkage_External &&
                       !(is_function && clang_Cursor_isFunctionInlined(declaration));
    found.stays = clang_isInvalidDeclaration(declaration) || (has_code && (is_exported || work->has_errors));
    found.meaning = found.stays ? 0 : meaning_of(declaration);
    if (found.defines && !found.stays && !has_code && declaration.kind != CXCursor_TypedefDecl) {
        found.tag = allocate(0, sizeof *found.tag);
        *found.tag = declaration;
    }
    return found;
}

static enum CXChildVisitResult note_extent(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    const sealing *work = context;
    CXSourceRange range = clang_getCursorExtent(cursor);
    CXFile file = NULL;
    unsigned begin = 0;
    unsigned end = 0;
    clang_getExpansionLocation(clang_getRangeStart(range), &file, NULL, NULL, &begin);
    clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
    bool declares = clang_isDeclaration(cursor.kind);
    if (file != work->file->handle || !(declares || cursor.kind == CXCursor_MacroExpansion))
        return CXChildVisit_Continue;
    extent found = declares ? describe(work, cursor) : (extent){0};
    found.last = token_at(work->file, end > begin ? end - 1 : begin);
    merge(&work->extents[token_at(work->file, begin) - work->file->tokens], &found);
    return CXChildVisit_Continue;
}

static const extent *extent_at(const sealing *work, const token *word)
{
    return &work->extents[word - work->file->tokens];
}

/* Clang's extents leave out the semicolon, and attributes before it. */
static extent statement_from(const sealing *work, const token *first)
{
    extent whole = {.last = first};
    for (const token *word = first; word <= whole.last; word++)
        merge(&whole, extent_at(work, word));
    const token *next = whole.last + 1;
    while (next->text[0] && !next->directive && !extent_at(work, next)->declares && !is(next, ";"))
        next++;
    if (is(next, ";"))
        whole.last = next;
    return whole;
}

static void insert(sealing *work, unsigned offset, const char *lines)
{
    fwrite(work->file->contents + work->done, 1, offset - work->done, work->out);
    work->done = offset;
    fprintf(work->out, "\n%s", lines);
    number_line(work->file, offset, work->out);
}

/* Directives stay outside the guard, since each unit needs its macros. A pragma belongs to the code. */
static bool is_code(const token *word)
{
    return !word->directive || starts_directive(word->directive, "pragma");
}

/* The last stretch under a guard `closes` it for later units. */
static void guard(sealing *work, const token *first, const token *last, XXH64_hash_t meaning, bool closes)
{
    const char *name = formatted("YK_DEFINED_%llx", (unsigned long long)meaning);
    for (const token *word = first; word <= last; word++) {
        if (is_code(word) && (word == first || !is_code(word - 1)))
            insert(work, word->begin, formatted("#ifndef %s", name));
        if (word == last && closes)
            insert(work, word->end, formatted("#define %s\n#endif", name));
        else if (is_code(word) && (word == last || !is_code(word + 1)))
            insert(work, word->end, "#endif");
    }
}

/* The braces of a tag that has a name, unless a macro writes them. */
static bool find_members(const sealing *work, CXCursor tag, const token **open, const token **close)
{
    const token *name = token_at(work->file, offset_of(clang_getCursorLocation(tag)));
    *open = name + 1;
    *close = token_at(work->file, offset_of(clang_getRangeEnd(clang_getCursorExtent(tag))) - 1);
    return is(name, text_of(clang_getCursorSpelling(tag))) && is(*open, "{") && is(*close, "}");
}

/* A tag's members have their own guard, since other statements may define it too, and one that stays. */
static void guard_statement(sealing *work, const token *first, const extent *statement)
{
    const token *open = NULL;
    const token *close = NULL;
    if (statement->tag && find_members(work, *statement->tag, &open, &close)) {
        if (!statement->stays)
            guard(work, first, open - 1, statement->meaning, false);
        guard(work, open, close, ~meaning_of(*statement->tag), true);
        first = close + 1;
    }
    if (statement->defines && !statement->stays)
        guard(work, first, statement->last, statement->meaning, true);
}

static void guard_definitions(sealing *work)
{
    const token *first = work->file->tokens; /* of the statement, with any attributes before it */
    EACH_TOKEN (word, work->file) {
        if (word->directive) {
            first = word + 1;
        } else if (extent_at(work, word)->declares) {
            extent statement = statement_from(work, word);
            guard_statement(work, first, &statement);
            word = statement.last;
            first = word + 1;
        }
    }
    fprintf(work->out, "%s\n\n", work->file->contents + work->done);
}

/* Also those of branches that only another device compiles. */
static void undefine_macros(const sealing *work)
{
    EACH_TOKEN (word, work->file)
        if (starts_directive(word, "define") && word[2].directive == word && word[2].is_word)
            fprintf(work->out, "#undef %s\n", word[2].text);
}

void answer_unit(const request *asked)
{
    tested_macros tested;
    if (!parse_as_driver(asked, true, &tested))
        return;
    char *text = NULL;
    size_t size = 0;
    sealing work = {.file = main_file(asked), .has_errors = first_error(NULL)};
    work.extents = allocate(work.file->count, sizeof *work.extents);
    work.out = open_text(&text, &size);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), note_extent, &work);
    guard_definitions(&work);
    undefine_macros(&work);
    close_text(work.out);
    print_text("text", text);
}
