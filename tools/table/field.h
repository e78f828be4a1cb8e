/* What the text of one field stands for. */
#ifndef TOOLS_FIELD_H
#define TOOLS_FIELD_H

#include <stdbool.h>

typedef enum field_kind {
    FIELD_EMPTY,
    FIELD_MISSING, /* a mark such as NA or #DIV/0! */
    FIELD_NUMBER,  /* a finite one */
    FIELD_BROKEN,  /* meant as a value, but no number: inf, <0.1, 12%, TRUE */
    FIELD_WORD     /* anything else, dates too */
} field_kind;

typedef struct field {
    field_kind kind;
    double number; /* NaN for the other kinds */
    bool has_point;
    bool has_comma;        /* which was read as a decimal mark */
    bool comma_is_certain; /* it cannot be separating thousands */
} field;

/* The text is unchanged on return. */
field field_read(char *text, bool allows_comma);

/* Whether a word can be no measurement, as "5 kg" can. */
bool field_is_label(const char *word);

#endif
