/* A program's text with its #include lines replaced by the files. Yoke reads each file once, so every build
 * and every cache, the driver's too, sees the same text. */
#ifndef YK_PROGRAM_SOURCE_H
#define YK_PROGRAM_SOURCE_H

#include "base/cache.h"
#include "program/text.h"

/* An include that Yoke cannot resolve is a gap: an #error with this word, or, where the word is defined as a
 * macro, the #include line itself. So a gap costs nothing in a branch that is not compiled. */
#define YK_GAP "YOKE_DRIVER_INCLUDES"

/* A macro that an #include at a gap defines, where it is compiled. */
#define YK_GAP_FILLED "YOKE_DRIVER_HAS_INCLUDED"

/* What a text might use. */
typedef enum yk_mention {
    YK_MENTIONS_IDS = 1, /* a work-item function whose value depends on how a run is cut */
    YK_MENTIONS_WORK_DIM = 2,
    YK_MENTIONS_FILES = 4, /* a way to make the driver look at files, other than a gap */
    YK_MENTIONS_LOCAL = 8, /* the address space */
    /* These count only outside the headers that Yoke supplies. */
    YK_MENTIONS_PASTING = 16,
    YK_MENTIONS_DOUBLE = 32,
    YK_MENTIONS_FP64_TEST = 64,        /* a branch on whether the device has fp64 */
    YK_MENTIONS_COMPUTED_INCLUDE = 128 /* a gap whose file a macro names */
} yk_mention;

/* What a name that Yoke cannot see may be. */
enum {
    YK_MENTIONS_UNSEEN = YK_MENTIONS_IDS | YK_MENTIONS_WORK_DIM | YK_MENTIONS_LOCAL
};

typedef struct yk_source {
    char *text;
    char *options;     /* without -I */
    yk_text folders;   /* where includes are looked up: absolute paths, each with its NUL */
    char *home;        /* the folder of the source's file, or NULL */
    yk_text hints;     /* options and macros, which may name the file that the driver reads at a gap */
    unsigned mentions; /* yk_mention bits */
} yk_source;

/* Takes `text`, or if that is NULL the file at `path`. `options` may be NULL. Free `out` also on failure. */
yoke_status yk_source_read(const char *text, const char *path, const char *options, yk_source *out);
void yk_source_free(yk_source *source);

/* The yk_mention bits of options, or of source without comments. */
unsigned yk_mentions(const char *text);

/* Appends the -I options with which the driver finds what Yoke would. */
void yk_source_add_folders(const yk_source *source, yk_text *options);

/* The key of the present contents of every file that the source's hints or `more_hints` name. */
yoke_status yk_source_watch(const yk_source *source, const char *more_hints, yk_key *out);

#endif
