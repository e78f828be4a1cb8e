/* yoke-info's command line. */
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "info.h"

enum {
    EXIT_USAGE = 2,
    GO_ON = -1
};

enum {
    OPTION_RAW = 256,
    OPTION_JSON,
    OPTION_PROP,
    OPTION_CONFIG,
    OPTION_WRITE_CONFIG,
    OPTION_KERNELS,
    OPTION_BUILD_OPTIONS,
    OPTION_SELF_TEST,
    OPTION_OF_RUN = 512 /* plus its first letter */
};

typedef struct request {
    info_options options;
    info_command command;
    const char *config_path;
} request;

static const char help[] =
    "Usage: yoke-info [OPTION]...\n"
    "List this machine's OpenCL devices, and check configs, kernels and drivers.\n"
    "\n"
    "Listing:\n"
    "  -l, --list              names only\n"
    "      --raw               every property, under its OpenCL name\n"
    "      --json              every property, as JSON\n"
    "      --prop NAME         the properties whose name contains NAME\n"
    "  -d, --device P:D        only device D of platform P (also for the checks)\n"
    "\n"
    "Checks:\n"
    "      --write-config      print a config that selects this machine's devices\n"
    "      --config FILE       say which devices FILE selects, and why\n"
    "      --kernels FILE.cl   build FILE.cl; show each kernel's arguments and limits\n"
    "      --build-options S   build options for --kernels\n"
    "      --range WxHxD       with --kernels, show what a run of this size touches\n"
    "      --group WxHxD       its work-group size, if it fixes one\n"
    "      --split D           the dimension that it cuts; by default the last\n"
    "      --arg NAME=VALUE    the value of its argument NAME, or a buffer's bytes\n"
    "      --kernel NAME       only that kernel's run\n"
    "      --self-test         run a kernel on each device; show latency and bandwidth\n"
    "With --config, --kernels and --self-test use the devices that FILE selects.\n"
    "\n"
    "  -h, --help              print this text\n"
    "  -v, --version           print the release\n";

int info_fail(void)
{
    fprintf(stderr, "yoke-info: %s\n", yoke_last_error());
    return EXIT_FAILURE;
}

static int misuse(const char *problem, const char *argument)
{
    if (problem)
        fprintf(stderr, "yoke-info: %s%s\n", problem, argument);
    fputs("Try 'yoke-info --help'.\n", stderr);
    return EXIT_USAGE;
}

static int take_device(info_options *options, const char *text)
{
    char *colon = NULL, *end = NULL;
    options->one_device = true;
    options->platform = strtoul(text, &colon, 10);
    if (isdigit((unsigned char)text[0]) && *colon == ':' && isdigit((unsigned char)colon[1]))
        options->device = strtoul(colon + 1, &end, 10);
    return end && !*end ? GO_ON : misuse("-d takes a platform and a device such as 0:1, not ", text);
}

static const char *as_property_name(char *text)
{
    for (char *letter = text; *letter; letter++)
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    return text;
}

static int take_command(request *self, info_command command)
{
    if (self->command)
        return misuse("give only one of --write-config, --kernels and --self-test", "");
    self->command = command;
    return GO_ON;
}

static int take_option(request *self, int option)
{
    info_options *options = &self->options;
    if (option > OPTION_OF_RUN) {
        const char *problem = info_take_run_option(&options->run, option - OPTION_OF_RUN, optarg);
        return problem ? misuse(problem, optarg) : GO_ON;
    }
    switch (option) {
    case 'l':
        options->list = true;
        return GO_ON;
    case OPTION_RAW:
        options->raw = true;
        return GO_ON;
    case OPTION_JSON:
        options->json = true;
        return GO_ON;
    case OPTION_PROP:
        options->property = as_property_name(optarg);
        return GO_ON;
    case 'd':
        return take_device(options, optarg);
    case OPTION_CONFIG:
        self->config_path = optarg;
        return GO_ON;
    case OPTION_WRITE_CONFIG:
        return take_command(self, info_write_config);
    case OPTION_KERNELS:
        options->kernel_file = optarg;
        return take_command(self, info_kernels);
    case OPTION_BUILD_OPTIONS:
        options->build_options = optarg;
        return GO_ON;
    case OPTION_SELF_TEST:
        return take_command(self, info_self_test);
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    case 'v':
        printf("yoke-info %s\n", yoke_version());
        return EXIT_SUCCESS;
    default:
        return misuse(NULL, "");
    }
}

static int check_run(info_run *run, bool shows_kernels)
{
    yoke_range *range = &run->range;
    if (!range->dimensions && (range->group[0] || run->has_split || run->kernel || run->setting_count))
        return misuse("--group, --split, --arg and --kernel need --range", "");
    if (!range->dimensions)
        return GO_ON;
    if (!shows_kernels)
        return misuse("--range needs --kernels", "");
    if (range->split >= range->dimensions || (range->dimensions < 3 && range->group[range->dimensions]))
        return misuse("--group and --split may name only the dimensions of --range", "");
    if (!run->has_split)
        range->split = range->dimensions - 1;
    return GO_ON;
}

static int check_combination(request *self)
{
    const info_options *options = &self->options;
    if (!self->command)
        self->command = self->config_path ? info_check_config : info_list;
    if (self->command != info_list && (options->list || options->raw || options->json || options->property))
        return misuse("-l, --raw, --json and --prop do not go with a check", "");
    if (self->command == info_write_config && (self->config_path || options->one_device))
        return misuse("--write-config takes no other option", "");
    if (self->command != info_kernels && options->build_options)
        return misuse("--build-options needs --kernels", "");
    return check_run(&self->options.run, self->command == info_kernels);
}

static int parse(request *self, int argc, char **argv)
{
    static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                          {"raw", no_argument, NULL, OPTION_RAW},
                                          {"json", no_argument, NULL, OPTION_JSON},
                                          {"prop", required_argument, NULL, OPTION_PROP},
                                          {"device", required_argument, NULL, 'd'},
                                          {"config", required_argument, NULL, OPTION_CONFIG},
                                          {"write-config", no_argument, NULL, OPTION_WRITE_CONFIG},
                                          {"kernels", required_argument, NULL, OPTION_KERNELS},
                                          {"build-options", required_argument, NULL, OPTION_BUILD_OPTIONS},
                                          {"range", required_argument, NULL, OPTION_OF_RUN + 'r'},
                                          {"group", required_argument, NULL, OPTION_OF_RUN + 'g'},
                                          {"split", required_argument, NULL, OPTION_OF_RUN + 's'},
                                          {"arg", required_argument, NULL, OPTION_OF_RUN + 'a'},
                                          {"kernel", required_argument, NULL, OPTION_OF_RUN + 'k'},
                                          {"self-test", no_argument, NULL, OPTION_SELF_TEST},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "ld:hv", known, NULL)) != -1;) {
        int status = take_option(self, option);
        if (status != GO_ON)
            return status;
    }
    return optind < argc ? misuse("unexpected argument ", argv[optind]) : check_combination(self);
}

/* Without a file, the checks try every device through every driver. */
static yoke_status load_config(request *self)
{
    const char *path = self->config_path ? self->config_path : getenv("YOKE_CONFIG");
    if (self->config_path || (path && *path))
        return yoke_config_load(path, &self->options.config);
    yoke_status status = yoke_config_create(&self->options.config);
    return status ? status : yoke_config_set_bool(self->options.config, NULL, "ALLOW_DUPLICATES", true);
}

static int run(request *self)
{
    if (self->command != info_list && self->command != info_write_config && load_config(self) != YOKE_OK)
        return info_fail();
    bool crashed = false;
    int status = info_guarded(self->command, &self->options, &crashed);
    return crashed && self->command == info_self_test ? EXIT_FAILURE : status;
}

int main(int argc, char **argv)
{
    request self = {0};
    int status = parse(&self, argc, argv);
    if (status == GO_ON)
        status = run(&self);
    yoke_config_destroy(self.options.config);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("yoke-info: cannot write the output");
        return EXIT_FAILURE;
    }
    return status;
}
