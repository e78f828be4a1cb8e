/* Any bytes are no cached build, or one that is written and read back as the same. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "program/entry.h"

static bool recode(const void *bytes, size_t size, yk_text *out)
{
    yk_entry entry;
    if (!yk_entry_decode(bytes, size, &entry))
        return false;
    yk_entry_encode(&entry, out);
    yk_catalogue_free(&entry.catalogue);
    free(entry.log);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yk_text first = {0};
    yk_text second = {0};
    if (recode(data, size, &first))
        require(recode(first.bytes, first.size, &second) && first.size == second.size &&
                    memcmp(first.bytes, second.bytes, first.size) == 0,
                "writing and reading changes nothing");
    free(first.bytes);
    free(second.bytes);
    return 0;
}
