/* What both programs do around their algorithm: options, input, output and errors. */
#ifndef TOOLS_CLIENT_H
#define TOOLS_CLIENT_H

#include "options.h"
#include "output.h"

typedef struct client {
    team crew;
    const char *path;     /* of the input; NULL if it is to be generated */
    size_t rows, columns; /* to generate */
    request wanted;       /* of the input */
    size_t seed;
    size_t max_iterations;
    const char *precision; /* "single", "double", or NULL for the program's default */
    const char *config_path, *save_path, *model_path;
    bool standardize;
    bool json;
    outputs results;
} client;

typedef struct program {
    const char *name;
    const char *usage;       /* the top of --help */
    const setting *settings; /* the program's own, up to one without a name */
    size_t max_iterations;
    yoke_status (*run)(client *app);
} program;

int client_main(const program *self, int argc, char **argv);

/* Plans app->results: --save and these two. `other_input` is one more file that they must spare. Any may be
 * NULL.
 */
yoke_status client_plan_outputs(client *app, const char *first, const char *second, const char *other_input);

/* Opens FILE, or has `make` generate rows of app->columns and `extra` more. Its context is the client. */
yoke_status client_open_table(client *app, row_maker *make, size_t extra, table *out);

/* Where tables for people go: standard output, unless that is JSON. */
FILE *client_notes(const client *app);

yoke_type client_real(const client *app, yoke_type by_default);

#endif
