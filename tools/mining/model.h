/* The file of --save and --model: JSON, as docs/models.md specifies it. Later releases must open what this
 * one writes, so a key never changes its meaning; a change that older readers would misread raises the
 * version. */
#ifndef TOOLS_MODEL_H
#define TOOLS_MODEL_H

#include <json.h>

#include "output.h"

enum {
    MODEL_VERSION = 1,
    MODEL_MAX_NUMBERS = 1 << 25
};

/* Refuses, before the work starts, what could not be saved. */
yoke_status model_check_savable(const schema *columns, size_t numbers);

/* Each call that adds to a model leaves it marked if memory runs out, for model_save to report. */
typedef struct model_draft {
    json_object *body;
    bool lacks_memory;
} model_draft;

model_draft model_begin(const schema *columns);
void model_put(model_draft *draft, const char *key, json_object *value);
void model_put_vector(model_draft *draft, const char *key, const double *values, size_t count);
void model_put_matrix(model_draft *draft, const char *key, const double *values, size_t rows, size_t columns);

/* Releases the draft. */
yoke_status model_save(model_draft *draft, const char *program, outputs *set, const char *path);

/* Takes the program's own keys from a model whose columns have been read. */
typedef yoke_status model_reader(json_object *body, void *context);

/* Destroy the schema also after a failure. */
yoke_status model_load(const char *path, const char *program, schema *columns, model_reader *read,
                       void *context);

/* A failure for a key that is absent or wrong. */
yoke_status model_refuse(const char *key);

yoke_status model_get_count(json_object *body, const char *key, size_t least, size_t most, size_t *out);
yoke_status model_get_flag(json_object *body, const char *key, bool *out);

/* 0 unless the key holds an array. */
size_t model_length(json_object *body, const char *key);

/* The numbers are finite. Free them also after a failure. */
yoke_status model_get_vector(json_object *body, const char *key, size_t count, double **out);
yoke_status model_get_matrix(json_object *body, const char *key, size_t rows, size_t columns, double **out);

/* For save.c and load.c. */
uint32_t model_checksum(json_object *body);

#endif
