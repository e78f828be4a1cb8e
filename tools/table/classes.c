#include "classes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t classes_find(const classes *known, double number, const char *word, size_t length)
{
    for (size_t i = 0; i < known->count; i++) {
        const class_name *name = &known->names[i];
        if (name->number == number)
            return i;
        if (isnan(number) && isnan(name->number) && strncmp(name->word, word, length) == 0 &&
            !name->word[length])
            return i;
    }
    return known->count;
}

yoke_status classes_add(classes *known, double number, const char *word, size_t *index)
{
    size_t length = isnan(number) ? strlen(word) : 0;
    *index = classes_find(known, number, word, length);
    if (*index < known->count)
        return YOKE_OK;
    if (known->count == MAX_CLASSES)
        return yoke_set_error(
            YOKE_ERROR_FILE,
            "the target has more than the limit of %d classes; leave out --classify, or choose "
            "another column with --target",
            MAX_CLASSES);
    if (length > MAX_CLASS_BYTES)
        return yoke_set_error(YOKE_ERROR_FILE, "a class is longer than the limit of %d bytes",
                              MAX_CLASS_BYTES);
    class_name *name = &known->names[known->count++];
    *name = (class_name){.number = number};
    memcpy(name->word, word, length);
    return YOKE_OK;
}

static int compare(const void *first, const void *second)
{
    const class_name *a = first;
    const class_name *b = second;
    if (isnan(a->number) && isnan(b->number))
        return strcmp(a->word, b->word);
    if (isnan(a->number) || isnan(b->number))
        return isnan(a->number) ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

void classes_sort(classes *known)
{
    qsort(known->names, known->count, sizeof *known->names, compare);
}
