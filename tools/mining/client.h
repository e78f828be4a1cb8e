/* What both programs do around their algorithm: options, input, output and errors. */
#ifndef TOOLS_CLIENT_H
#define TOOLS_CLIENT_H

#include "options.h"
#include "table/table.h"
#include "team.h"

typedef struct client {
    team crew;
    const char *path;     /* of the input; NULL if it is to be generated */
    size_t rows, columns; /* to generate */
    size_t seed;
    size_t skip;
    size_t max_iterations;
    const char *precision; /* "single", "double", or NULL for the program's default */
    bool json;
} client;

typedef struct program {
    const char *name;
    const char *usage;       /* the top of --help */
    const setting *settings; /* the program's own, up to one without a name */
    size_t max_iterations;
    yoke_status (*run)(const client *app);
} program;

int client_main(const program *self, int argc, char **argv);

/* Refuses, before the work starts, an output file that cannot be written or is the file `other`. Either may
 * be NULL. */
yoke_status client_check_output(const client *app, const char *path, const char *other);

/* Writes a table as CSV from rank 0, unless `path` is NULL. */
yoke_status client_write(const client *app, const char *path, const table *data);

/* Where tables for people go: standard output, unless that is JSON. */
FILE *client_notes(const client *app);

yoke_type client_real(const client *app, yoke_type by_default);

#endif
