/* What a text cannot use, since it lacks the words. This only spares questions to clang, or stands in for it
 * where it does not answer: a word in a comment counts too. */
#ifndef YK_PROGRAM_MENTIONS_H
#define YK_PROGRAM_MENTIONS_H

typedef enum yk_mention {
    YK_MENTIONS_IDS = 1, /* a work-item function whose value depends on how a run is cut */
    YK_MENTIONS_WORK_DIM = 2,
    YK_MENTIONS_LOCAL = 4, /* the address space */
    YK_MENTIONS_INCLUDE = 8,
    YK_MENTIONS_PASTING = 16,
    YK_MENTIONS_DOUBLE = 32,
    YK_MENTIONS_FP64 = 64
} yk_mention;

/* What a name that is pasted together, or lies in a file that Yoke has not seen, may be. */
enum {
    YK_MENTIONS_UNSEEN = YK_MENTIONS_IDS | YK_MENTIONS_WORK_DIM | YK_MENTIONS_LOCAL
};

/* The yk_mention bits of source or options. */
unsigned yk_mentions(const char *text);

#endif
