#include "client.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "basics.h"
#include "progress.h"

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

static yoke_status cannot_write(const char *path)
{
    return yoke_set_error(YOKE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

static bool same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    if (stat(path, &a) != 0 || stat(other, &b) != 0)
        return strcmp(path, other) == 0;
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

yoke_status client_check_output(const client *app, const char *path, const char *other)
{
    if (!path || app->crew.rank > 0)
        return YOKE_OK;
    if ((app->path && same_file(path, app->path)) || (other && same_file(path, other)))
        return yoke_set_error(YOKE_ERROR_FILE, "%s is named twice, and the output would overwrite it", path);
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return yoke_set_error(YOKE_ERROR_FILE, "cannot write %s: it is a folder", path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (access(path, W_OK) == 0 || (errno == ENOENT && access(dirname(folder), W_OK) == 0))
        return YOKE_OK;
    return cannot_write(path);
}

yoke_status client_write(const client *app, const char *path, const table *data)
{
    if (!path || app->crew.rank > 0)
        return YOKE_OK;
    FILE *file = fopen(path, "w");
    if (!file)
        return cannot_write(path);
    for (size_t i = 0; i < data->rows * data->columns; i++)
        fprintf(file, "%.15g%c", data->values[i], (i + 1) % data->columns ? ',' : '\n');
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? cannot_write(path) : YOKE_OK;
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

static int run_in_team(const program *self, client *app, const char *config_path)
{
    yoke_status status = team_start(config_path, &app->crew);
    if (!status)
        status = self->run(app);
    if (status == YOKE_ERROR_LOST)
        yoke_wait(app->crew.manager); /* if a queued run failed, this gives the cause */
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        status = cannot_write("the standard output");
    status = team_agree(&app->crew, status);
    progress_clear();
    if (status && app->crew.rank == 0)
        fprintf(stderr, "%s: %s\n", self->name, yoke_last_error());
    team_stop(&app->crew);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int client_main(const program *self, int argc, char **argv)
{
    client app = {.seed = 1, .skip = TABLE_FIND_START, .max_iterations = self->max_iterations};
    const char *config_path = NULL;
    const char *size = NULL;
    bool help = false;
    bool version = false;
    char iterations_help[64];
    snprintf(iterations_help, sizeof iterations_help, "give up after N iterations (%zu)", app.max_iterations);
    const setting common[] = {
        {"max-iterations", "N", iterations_help, .count = &app.max_iterations},
        {"precision", "single|double", "the devices' arithmetic", .text = &app.precision},
        {"generate", "ROWSxCOLUMNS", "make up data instead of reading FILE", .text = &size},
        {"seed", "N", "seed of every random choice (1)", .count = &app.seed},
        {"skip", "N", "the rows start after exactly N lines", .count = &app.skip},
        {"config", "FILE", "choose devices by this file ($YOKE_CONFIG)", .text = &config_path},
        {"json", NULL, "print the result as JSON", .flag = &app.json},
        {"help", NULL, "print this help", 'h', .flag = &help},
        {"version", NULL, "print the version", .flag = &version},
        {0}};
    yoke_status status = options_parse(self->settings, common, argc, argv);
    if (!status && help) {
        printf("%s\nFILE is CSV or dense ARFF, all numbers; - is the standard input.\n\n", self->usage);
        options_print(self->settings, common);
        return EXIT_SUCCESS;
    }
    if (!status && version) {
        printf("%s %s\n", self->name, yoke_version());
        return EXIT_SUCCESS;
    }
    if (!status && app.max_iterations == 0)
        status = yoke_set_error(YOKE_ERROR_ARGUMENT, "--max-iterations must be at least 1");
    if (status || choose_input(&app, size, argc, argv)) {
        fprintf(stderr, "%s: %s; see --help\n", self->name, yoke_last_error());
        return EXIT_USAGE;
    }
    return run_in_team(self, &app, config_path);
}
