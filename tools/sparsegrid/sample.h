/* A table's rows on the devices, with their targets and predictions. All ranks make each call. */
#ifndef TOOLS_SAMPLE_H
#define TOOLS_SAMPLE_H

#include "basis.h"

typedef struct score {
    size_t rows;     /* that have a target; the rest is over these */
    double mse;      /* the mean over all outputs */
    double baseline; /* the same for predicting the training targets' mean */
    bool has_classes;
    size_t right;
} score;

/* The arrays hold a value for each row of `own`, as of the last call. */
typedef struct sample {
    table data;
    basis matrix;
    yoke_segment own;
    double *targets;     /* NaN where there is none */
    double *values;      /* scratch space */
    double *predictions; /* numbers, or the indices of classes */
    score errors;
} sample;

/* Follows the rows that this rank holds now, and reads their targets. */
yoke_status sample_follow(sample *rows);

/* Predicts and scores the rows. `pair` is NULL, or the least and the greatest of the training targets: if the
 * targets take only these, they count as two classes. */
yoke_status sample_predict(sample *rows, const double *pair, bool classifies);

/* Counts the rows at which the basis functions add up to `least` or less. */
yoke_status sample_count_uncovered(sample *rows, double least, size_t *count);

void sample_destroy(sample *rows);

#endif
