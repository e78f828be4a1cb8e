#include "client.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include "team/basics.h"
#include "team/progress.h"

enum {
    EXIT_USAGE = 2
};

yoke_type client_real(const client *app, yoke_type by_default)
{
    if (!app->precision)
        return by_default;
    return strcmp(app->precision, "double") == 0 ? YOKE_F64 : YOKE_F32;
}

FILE *client_notes(const client *app)
{
    return app->json ? stderr : stdout;
}

yoke_status client_plan_outputs(client *app, const char *first, const char *second, const char *other_input)
{
    const char *paths[] = {first, second, app->save_path};
    const char *inputs[] = {app->path, other_input, app->model_path, app->config_path, getenv("YOKE_CONFIG")};
    return outputs_plan(&app->crew, paths, LENGTH(paths), inputs, LENGTH(inputs), &app->results);
}

yoke_status client_open_table(client *app, row_maker *make, size_t extra, table *out)
{
    if (app->path)
        return table_open(&app->crew, app->path, &app->wanted, out);
    size_t columns = smaller(app->columns, SIZE_MAX - extra) + extra;
    return table_generate(&app->crew, app->rows, columns, make, app, &app->wanted, out);
}

static yoke_status choose_input(client *app, const char *size, int argc, char **argv)
{
    if (argc - optind != (size ? 0 : 1))
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "give one FILE, or --generate");
    if (!size) {
        app->path = argv[optind];
        return YOKE_OK;
    }
    const char *end = options_read_count(size, &app->rows);
    end = end && *end == 'x' ? options_read_count(end + 1, &app->columns) : NULL;
    if (!end || *end || !app->rows || !app->columns)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "--generate takes a size such as 100000x16, not \"%s\"",
                              size);
    return YOKE_OK;
}

static int run_in_team(const program *self, client *app)
{
    yoke_status status = team_start(self->name, app->config_path, &app->crew);
    if (!status)
        status = self->run(app);
    outputs_discard(&app->results);
    if (status == YOKE_ERROR_LOST)
        yoke_wait(app->crew.manager); /* if a queued run failed, this gives the cause */
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        status = yoke_set_error(YOKE_ERROR_FILE, "cannot write the standard output: %s", strerror(errno));
    status = team_agree(&app->crew, status);
    progress_clear();
    if (status && app->crew.rank == 0)
        fprintf(stderr, "%s: %s\n", self->name, yoke_last_error());
    team_stop(&app->crew);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int client_main(const program *self, int argc, char **argv)
{
    client app = {.seed = 1, .wanted.skip = FIND_START, .max_iterations = self->max_iterations};
    const char *size = NULL;
    bool help = false;
    bool version = false;
    char iterations_help[64];
    snprintf(iterations_help, sizeof iterations_help, "give up after N iterations (%zu)", app.max_iterations);
    const setting common[] = {
        {"columns", "LIST", "use only these columns: names or numbers, such as a,b,5-9",
         .text = &app.wanted.columns},
        {"ignore", "LIST", "leave out these columns", .text = &app.wanted.ignore},
        {"skip-missing", NULL, "leave out rows that lack a value, and write NA for them",
         .flag = &app.wanted.skips_missing},
        {"skip", "N", "the rows start after exactly N lines", .count = &app.wanted.skip},
        {"standardize", NULL, "scale each feature by its standard deviation", .flag = &app.standardize,
         .only_fits = true},
        {"save", "FILE", "write the model", .text = &app.save_path, .only_fits = true},
        {"model", "FILE", "apply this saved model instead of fitting one", .text = &app.model_path},
        {"max-iterations", "N", iterations_help, .count = &app.max_iterations, .only_fits = true},
        {"precision", "single|double", "the devices' arithmetic", .text = &app.precision},
        {"generate", "ROWSxCOLUMNS", "make up data instead of reading FILE", .text = &size},
        {"seed", "N", "seed of every random choice (1)", .count = &app.seed},
        {"config", "FILE", "choose devices by this file ($YOKE_CONFIG)", .text = &app.config_path},
        {"json", NULL, "print the result as JSON", .flag = &app.json},
        {"help", NULL, "print this help", 'h', .flag = &help},
        {"version", NULL, "print the version", .flag = &version},
        {0}};
    const char *fitting_option = NULL;
    yoke_status status = options_parse(self->settings, common, argc, argv, &fitting_option);
    if (!status && help) {
        printf("%s\nFILE is CSV, blank-separated text, dense ARFF or .npy, plain or gzipped; - is the "
               "standard input.\n\n",
               self->usage);
        options_print(self->settings, common);
        return EXIT_SUCCESS;
    }
    if (!status && version) {
        printf("%s %s\n", self->name, yoke_version());
        return EXIT_SUCCESS;
    }
    if (!status && app.max_iterations == 0)
        status = yoke_set_error(YOKE_ERROR_ARGUMENT, "--max-iterations must be at least 1");
    if (!status && app.model_path && fitting_option)
        status = yoke_set_error(YOKE_ERROR_ARGUMENT, "--%s is for fitting a model, but --model applies one",
                                fitting_option);
    if (status || choose_input(&app, size, argc, argv)) {
        fprintf(stderr, "%s: %s; see --help\n", self->name, yoke_last_error());
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on files' size then fails a write, as a full disk does */
    return run_in_team(self, &app);
}
