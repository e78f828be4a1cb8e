#include "program/embedded.h"

#include <string.h>

const char *yk_embedded_find(const char *name)
{
    for (const yk_embedded_file *file = yk_embedded_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file->text;
    return NULL;
}
