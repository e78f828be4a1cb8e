#include "access/cause.h"

const char *yk_cause_text(yk_cause cause)
{
    static const char *const texts[YK_CAUSE_COUNT] = {
        [YK_CAUSE_NONE] = "",
        [YK_CAUSE_SAME_FOR_ALL] = "the index does not depend on the item",
        [YK_CAUSE_OPERATION] = "the index comes from an operation that Yoke cannot bound closely",
        [YK_CAUSE_LOADED] = "the index is loaded from memory",
        [YK_CAUSE_CARRIED] = "the index changes in a loop by no fixed step",
        [YK_CAUSE_POINTER] = "Yoke cannot tell where the pointer leads",
        [YK_CAUSE_ENDLESS] = "Yoke cannot tell when the loop ends",
        [YK_CAUSE_WRAPS] = "the index may overflow its type",
        [YK_CAUSE_FREE_GROUPS] = "the index depends on the work-group size, which is not fixed",
        [YK_CAUSE_NO_VALUE] = "the index depends on an argument whose value is not given",
        [YK_CAUSE_TOO_COMPLEX] = "the kernel is too complex to follow",
        [YK_CAUSE_ALIASED] = "indices come from a buffer that is written through another argument",
        [YK_CAUSE_OVERLAP] = "the bytes that work-groups touch cannot be told apart",
        [YK_CAUSE_SAME_PLACE] = "several work-groups may write the same bytes",
        [YK_CAUSE_READS_WRITTEN] = "a work-group may read what another writes",
        [YK_CAUSE_ATOMIC] = "an atomic's result is used, or it is no sum, minimum or maximum",
        [YK_CAUSE_VOLATILE] = "work-groups may meet in a volatile access",
        [YK_CAUSE_FENCE] = "a memory fence may pass data between work-groups",
        [YK_CAUSE_FLOAT_MERGE] = "a merge of floating-point numbers changes rounding, so it needs yoke_merge",
        [YK_CAUSE_PLAIN_ACCESS] = "the buffer is also read or written without an atomic",
        [YK_CAUSE_OTHER_UPDATE] = "the buffer is updated with another type or operation",
        [YK_CAUSE_UNKNOWN_CODE] = "Yoke does not know what this code does to memory",
        [YK_CAUSE_DECLARED] = "by a trusted declaration, items may touch what others write",
        [YK_CAUSE_NO_PARTIALS] = "the buffer is too large to merge, or ends within an element",
        [YK_CAUSE_NO_SUMMARY] = "the kernel could not be analysed",
        [YK_CAUSE_ONE_BLOCK] = "its items cannot be cut without parting a work-group or a shared element",
        [YK_CAUSE_READS_OUTSIDE] = "it reads outside the buffer",
        [YK_CAUSE_WRITES_OUTSIDE] = "it writes outside the buffer"};
    return texts[cause];
}
