#include "program/edits.h"

#include <stdlib.h>
#include <string.h>

typedef struct edit {
    uint64_t offset, dropped;
    const char *text; /* NULL if it is damaged */
} edit;

void yk_edits_add(yk_edits *edits, json_object *array)
{
    for (size_t i = 0; array && i < json_object_array_length(array); i++) {
        json_object *fields = json_object_array_get_idx(array, i);
        edit added = {0};
        if (json_object_is_type(fields, json_type_array)) {
            added.offset = json_object_get_uint64(json_object_array_get_idx(fields, 0));
            added.dropped = json_object_get_uint64(json_object_array_get_idx(fields, 1));
            added.text = json_object_get_string(json_object_array_get_idx(fields, 2));
        }
        yk_text_add_bytes(&edits->list, &added, sizeof added);
    }
}

/* At one offset, an insertion goes before a replacement. */
static int by_place(const void *left, const void *right)
{
    const edit *a = left;
    const edit *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->dropped > b->dropped) - (a->dropped < b->dropped);
}

yoke_status yk_edits_apply(yk_edits *edits, const char *text, yk_text *out)
{
    edit *list = (void *)edits->list.bytes;
    size_t count = edits->list.size / sizeof *list;
    size_t size = strlen(text);
    size_t done = 0;
    if (count)
        qsort(list, count, sizeof *list, by_place);
    for (size_t i = 0; i < count; i++) {
        if (!list[i].text || list[i].offset < done || list[i].offset > size ||
            list[i].dropped > size - list[i].offset)
            return yk_fail(YOKE_ERROR_BUILD, "the helper program's edits do not fit the source");
        yk_text_add_bytes(out, text + done, (size_t)list[i].offset - done);
        yk_text_add(out, list[i].text);
        done = (size_t)(list[i].offset + list[i].dropped);
    }
    yk_text_add(out, text + done);
    return edits->list.failed || out->failed ? yk_fail_memory() : YOKE_OK;
}
