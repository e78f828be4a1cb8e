/* Memory, a table and failure. */
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyze.h"

typedef struct cell {
    uintptr_t key, part;
    void *slot;
} cell;

void fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    output_end(message);
}

static void *present(void *memory)
{
    if (!memory)
        fail("the helper program ran out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return present(calloc(count + 1, size));
}

void *with_room(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? present(reallocarray(array, 2 * count + 1, size)) : array;
}

static int compare_cells(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(cell, slot));
}

void **slot_of(const void *key, size_t part)
{
    static void *table;
    cell wanted = {(uintptr_t)key, part, NULL};
    cell **found = present(tsearch(&wanted, &table, compare_cells));
    if (*found == &wanted) {
        *found = allocate(0, sizeof wanted);
        **found = wanted;
    }
    return &(*found)->slot;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
