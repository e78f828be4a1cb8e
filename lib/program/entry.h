/* A build as the cache stores it. Drivers forget the signatures and the log of a program made from a binary.
 */
#ifndef YK_PROGRAM_ENTRY_H
#define YK_PROGRAM_ENTRY_H

#include "program/signature.h"
#include "program/text.h"

typedef struct yk_entry {
    yk_catalogue catalogue;
    char *log;
    const unsigned char *binary;
    size_t binary_size;
} yk_entry;

void yk_entry_encode(const yk_entry *entry, yk_text *out);

/* Accepts any bytes, and is false if they are no entry or memory runs out. Otherwise `binary` points into
 * them, and the caller frees the catalogue and the log. */
bool yk_entry_decode(const void *bytes, size_t size, yk_entry *out);

#endif
