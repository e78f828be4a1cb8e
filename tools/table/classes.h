/* The values of a target that names classes: numbers or words. */
#ifndef TOOLS_CLASSES_H
#define TOOLS_CLASSES_H

#include <yoke/yoke.h>

enum {
    MAX_CLASSES = 256,
    MAX_CLASS_BYTES = 200
};

typedef struct class_name {
    double number; /* NaN for a word */
    char word[MAX_CLASS_BYTES + 1];
} class_name;

/* It holds no pointer, so that it can be copied and sent as it is. */
typedef struct classes {
    size_t count;
    class_name names[MAX_CLASSES];
} classes;

/* The index of the class that is `number`, or if that is NaN the word; the count if there is none. */
size_t classes_find(const classes *known, double number, const char *word, size_t length);

/* The same, but it appends a class that is new. */
yoke_status classes_add(classes *known, double number, const char *word, size_t *index);

/* Numbers come first, in rising order, and then words in the order of their bytes. */
void classes_sort(classes *known);

#endif
