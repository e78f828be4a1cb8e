/* NumPy's .npy files: arrays of one or two dimensions of floats, integers or truth values. */
#ifndef TOOLS_NPY_H
#define TOOLS_NPY_H

#include "layout.h"

/* Reads `count` rows from row `first` on. `scratch` is as large as `to`. */
yoke_status npy_read(const layout *shape, const source *from, size_t first, size_t count, double *to,
                     void *scratch);

#endif
