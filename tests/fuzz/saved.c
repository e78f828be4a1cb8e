/* A saved model of either program is refused, or holds all the finite numbers that its sizes promise. */
#include <math.h>

#include "fuzz/file.h"
#include "kmeans/clustering.h"
#include "sparsegrid/surface.h"

static void check_numbers(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        require(isfinite(values[i]), "a number is finite");
}

static void check_columns(const schema *columns)
{
    require(columns->features > 0, "a model has features");
    for (size_t i = 0; i < schema_values(columns); i++)
        require(columns->columns[i].place < columns->width, "a column lies within its table");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = file_of(data, size);
    schema columns;
    clustering clusters;
    if (clustering_load(path, &columns, &clusters) == YOKE_OK) {
        check_columns(&columns);
        check_numbers(clusters.scales, columns.features);
        check_numbers(clusters.centres, clusters.k * columns.features);
    }
    clustering_destroy(&clusters);
    schema_destroy(&columns);

    surface fit;
    if (surface_load(path, &columns, &fit) == YOKE_OK) {
        check_columns(&columns);
        check_numbers(fit.intercepts, fit.outputs);
        check_numbers(fit.weights, fit.outputs * fit.mesh.points);
        for (size_t j = 0; j < columns.features; j++) {
            double x = surface_coordinate(&fit, j, 0.5);
            require(x >= 0 && x <= 1, "a value lands in the grid");
        }
    }
    surface_destroy(&fit);
    schema_destroy(&columns);
    return 0;
}
