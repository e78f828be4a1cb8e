/* The OpenCL C that lets an unchanged kernel run a piece of its range on windows of its buffers. */
#ifndef YK_PROGRAM_GENERATE_H
#define YK_PROGRAM_GENERATE_H

#include "program/signature.h"
#include "program/text.h"

/* An entry takes, as a ulong, the bytes to move each buffer's pointer back by, and then the kernel's
 * arguments. One that calls the kernel has its name with this suffix. */
#define YK_ENTRY_SUFFIX "_yk_shifted"

/* What the global offsets of a launch mean. Unless it is YK_IDS_NATIVE, launches are 3-D and the two other
 * dimensions' offsets are carriers. */
typedef enum yk_ids {
    YK_IDS_NATIVE,
    YK_IDS_CARRIED, /* they carry the number of the launch's first work-group, and the run's size */
    YK_IDS_WIDE     /* they carry the low YK_CARRIER_BITS and the rest of the launch's first item */
} yk_ids;

enum {
    YK_CARRIER_BITS = 30
};

/* One way to build a kernel. Fields that it does not depend on are 0. */
typedef struct yk_form {
    bool shifted;
    yk_ids ids;
    unsigned dimensions, split;
    size_t first, total; /* of the run, under YK_IDS_WIDE */
    size_t offset[3];    /* of the dimensions that are not split, unless the ids are native */
} yk_form;

/* The form in which a range that fits 31 bits can be cut anywhere, for these yk_mention bits. */
yk_form yk_form_to_cut(unsigned mentions, unsigned dimensions, unsigned split);

bool yk_forms_equal(const yk_form *a, const yk_form *b);

/* Of such forms there could be any number. */
bool yk_form_is_for_one_range(const yk_form *form);

/* The dimension of carrier 0 or 1. */
static inline unsigned yk_carrier(unsigned split, unsigned which)
{
    return (split + 1 + which) % 3;
}

/* Macros to go before the source. By them the work-item functions give the values of the whole run. */
void yk_generate_macros(const yk_form *form, yk_text *out);

/* An entry that calls the kernel, to go after the source. */
void yk_generate_entry(const yk_signature *signature, const size_t required_group[3], yk_text *out);

/* Whether the types that an entry kernel must spell are known. */
bool yk_can_generate_entry(const yk_signature *signature);

#endif
