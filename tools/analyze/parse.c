/* Parsing a request's text with libclang. */
#include <string.h>

#include <llvm/Config/llvm-config.h>

#include "program/embedded.h"
#include "survey.h"

#define PRELUDE VIRTUAL_FOLDER "prelude"
#define DRIVER_MACROS VIRTUAL_FOLDER "driver"

CXTranslationUnit unit;

const char *text_of(CXString string)
{
    const char *text = clang_getCString(string);
    return formatted("%s", text ? text : "");
}

unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* It lies in the folder of the user's file, where a quoted name is looked up first. */
static const char *main_path(const request *asked)
{
    return asked->home[0] ? formatted("%s/.yoke-source", asked->home) : VIRTUAL_FOLDER "source";
}

source_file *main_file(const request *asked)
{
    return file_of(clang_getFile(unit, main_path(asked)));
}

source_file *prelude_file(void)
{
    return file_of(clang_getFile(unit, PRELUDE));
}

static struct CXUnsavedFile in_memory(const char *path, const char *text)
{
    return (struct CXUnsavedFile){path, text, strlen(text)};
}

static size_t list_files(const request *asked, const char *driver_macros, struct CXUnsavedFile **out)
{
    struct CXUnsavedFile *files = NULL;
    size_t count = 0;
    APPEND(files, count, in_memory(main_path(asked), asked->text));
    APPEND(files, count, in_memory(PRELUDE, asked->prelude));
    APPEND(files, count, in_memory(DRIVER_MACROS, driver_macros));
    for (const yk_embedded_file *file = yk_embedded_files; file->name && !asked->is_expanded; file++)
        APPEND(files, count, in_memory(formatted(VIRTUAL_FOLDER "%s", file->name), file->text));
    *out = files;
    return count;
}

static size_t list_arguments(const request *asked, const char ***out)
{
    const char **arguments = NULL;
    size_t count = 0;
    char *flags = formatted("%s -nostdinc -ferror-limit=0 -include " DRIVER_MACROS " -include " PRELUDE
                            " -I" VIRTUAL_FOLDER,
                            language_flags);
    for (char *flag = strtok(flags, " "); flag; flag = strtok(NULL, " "))
        APPEND(arguments, count, flag);
    /* libclang does not find OpenCL's header by itself. The second place serves a helper that was moved. */
    if (asked->is_expanded) {
        APPEND(arguments, count, "-isystem" CLANG_HEADERS);
        APPEND(arguments, count, formatted("-isystem/usr/lib/clang/%d/include", LLVM_VERSION_MAJOR));
    } else {
        APPEND(arguments, count, "-cl-no-stdinc");
    }
    for (size_t i = 0; i < asked->folder_count; i++)
        APPEND(arguments, count, formatted("-I%s", asked->folders[i]));
    for (size_t i = 0; i < asked->option_count; i++)
        APPEND(arguments, count, asked->options[i]);
    *out = arguments;
    return count;
}

void parse(const request *asked, const char *driver_macros)
{
    const char **arguments = NULL;
    struct CXUnsavedFile *files = NULL;
    size_t argument_count = list_arguments(asked, &arguments);
    size_t file_count = list_files(asked, driver_macros, &files);
    unsigned flags = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing;
    if (!asked->is_expanded)
        flags |= CXTranslationUnit_SkipFunctionBodies;
    unit = clang_parseTranslationUnit(clang_createIndex(0, 0), main_path(asked), arguments,
                                      (int)argument_count, files, (unsigned)file_count, flags);
    if (!unit)
        fail("clang does not accept the source or its options");
}

const char *first_error(const char *category)
{
    unsigned count = clang_getNumDiagnostics(unit);
    for (unsigned i = 0; i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            (!category || starts_with(text_of(clang_getDiagnosticCategoryText(diagnostic)), category)))
            return text_of(clang_getDiagnosticSpelling(diagnostic));
    }
    return NULL;
}
