/* Making the edits that the helper program has found for a text. */
#ifndef YK_PROGRAM_EDITS_H
#define YK_PROGRAM_EDITS_H

#include <json.h>

#include "program/text.h"

/* Start from {0}, and free `list.bytes`. */
typedef struct yk_edits {
    yk_text list;
} yk_edits;

/* Adds an array of [offset, bytes dropped, text], which may be NULL, and must outlive `edits`. */
void yk_edits_add(yk_edits *edits, json_object *array);

/* Edits that overlap or lie outside the text give YOKE_ERROR_BUILD. */
yoke_status yk_edits_apply(yk_edits *edits, const char *text, yk_text *out);

#endif
