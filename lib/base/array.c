#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/span.h"

bool yk_grow(void *array, size_t *capacity, size_t count, size_t size)
{
    void *elements = NULL;
    memcpy((void *)&elements, array, sizeof elements);
    size_t wanted = yk_max(yk_max(count, 2 * *capacity), 4);
    size_t bytes = 0;
    elements = __builtin_mul_overflow(wanted, size, &bytes) ? NULL : realloc(elements, bytes);
    if (!elements)
        return false;
    memcpy(array, (void *)&elements, sizeof elements);
    *capacity = wanted;
    return true;
}
