/* yoke-bench: Yoke's speed beside raw OpenCL and its peers. */
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static const struct {
    const char *name;
    void (*run)(void);
    const char *what;
} groups[] = {
    {"launch", bench_launch, "the cost of a run, beside raw OpenCL"},
    {"transfer", bench_transfer, "uploads, downloads and streaming, beside raw OpenCL"},
    {"balance", bench_balance, "all devices together, beside each alone"},
    {"unlike", bench_unlike, "the balancer on its first runs, beside simpler ways to split"},
    {"several", bench_several, "the fixed cost of a step on 1 to 8 queues, beside hand-written OpenCL"},
    {"capacity", bench_capacity, "passes over one buffer that fills the devices, or is larger"},
    {"loops", bench_loops, "whole loops on all devices, beside each alone"},
    {"calls", bench_calls, "start-up and buffer calls, beside raw OpenCL"},
    {"yoke-run", bench_platform, "plain OpenCL on the Yoke platform, beside the same on one driver"},
    {"soak", bench_soak, "whether time grows over a million runs, or with scattered writes"},
#ifdef HAVE_CLIENTS
    {"clients", bench_clients, "a step of yoke-kmeans and of yoke-sparsegrid"},
#endif
    {"build", bench_build, "creating kernels, beside raw OpenCL"},
    {"primitives", bench_primitives, "sort, scan, reduce and the others, beside Boost.Compute"},
    {"recipes", bench_recipes, "PageRank, nearest neighbours and a sort on all devices, beside one"},
};

enum {
    GROUP_COUNT = sizeof groups / sizeof *groups,
    LEAST_COUNT = 4096, /* a row of top-k-rows */
    MOST_COUNT = 2000000000
};

static struct {
    bool json, small, reported;
    const char *only, *group;
    size_t count;
} options = {.only = "*"};

bool bench_small(void)
{
    return options.small;
}

size_t bench_count(size_t usual)
{
    return options.count ? options.count : usual;
}

static void set_count(const char *text)
{
    char *end = NULL;
    options.count = strtoull(text, &end, 10);
    if (*end || options.count < LEAST_COUNT || options.count > MOST_COUNT)
        bench_must(yoke_set_error(YOKE_ERROR_ARGUMENT, "--count takes a number from %d to %d, not \"%s\"",
                                  LEAST_COUNT, MOST_COUNT, text));
}

bool bench_wanted(const char *name)
{
    return fnmatch(options.only, name, 0) == 0;
}

static void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    putchar('"');
}

void bench_report(double value, const char *unit, const char *name, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(text, sizeof text, name, arguments);
    va_end(arguments);
    if (options.json) {
        printf("%s\n  {\"group\": \"%s\", \"name\": ", options.reported ? "," : "", options.group);
        print_json_string(text);
        printf(isfinite(value) ? ", \"value\": %.6g, \"unit\": " : ", \"value\": null, \"unit\": ", value);
        print_json_string(unit);
        putchar('}');
    } else {
        printf("%-10s %10.*f %-6s %s\n", options.group,
               value < 10     ? 3
               : value < 1000 ? 1
                              : 0,
               value, unit, text);
    }
    options.reported = true;
    fflush(stdout);
}

static void print_devices(void)
{
    yoke_manager *manager = bench_manager();
    fputs(options.json ? "{\"devices\": [" : "", stdout);
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        const char *name = yoke_device_name(yoke_manager_device(manager, i));
        if (options.json) {
            fputs(i ? ", " : "", stdout);
            print_json_string(name);
        } else {
            printf("device %zu: %s\n", i, name);
        }
    }
    fputs(options.json ? "], \"results\": [" : "", stdout);
    yoke_manager_destroy(manager);
}

static int usage(FILE *stream, int status)
{
    fputs("Usage: yoke-bench [--json] [--small] [--only PATTERN] [GROUP...]\n"
          "Measures Yoke on the devices that YOKE_CONFIG and YOKE_DEVICES select.\n\n"
          "  --json          print the figures as JSON\n"
          "  --small         use tiny sizes, to see that everything runs\n"
          "  --count N       so many elements in the groups primitives and recipes\n"
          "  --gib SIZE      a size for the group capacity; may be repeated\n"
          "  --only PATTERN  only the cases whose name matches this shell pattern\n\n"
          "Groups (default: all):\n",
          stream);
    for (size_t i = 0; i < GROUP_COUNT; i++)
        fprintf(stream, "  %-14s  %s\n", groups[i].name, groups[i].what);
    return status;
}

static bool choose_group(const char *name, bool *chosen)
{
    for (size_t i = 0; i < GROUP_COUNT; i++)
        if (strcmp(name, groups[i].name) == 0)
            return chosen[i] = true;
    fprintf(stderr, "yoke-bench: there is no group \"%s\"\n", name);
    return false;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {{"json", no_argument, NULL, 'j'},
                                          {"small", no_argument, NULL, 's'},
                                          {"only", required_argument, NULL, 'o'},
                                          {"gib", required_argument, NULL, 'g'},
                                          {"count", required_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'h' || option == '?')
            return option == 'h' ? usage(stdout, EXIT_SUCCESS) : usage(stderr, 2);
        options.json |= option == 'j';
        options.small |= option == 's';
        options.only = option == 'o' ? optarg : options.only;
        if (option == 'c')
            set_count(optarg);
        if (option == 'g')
            bench_capacity_add_size(optarg);
    }
    bool chosen[GROUP_COUNT] = {false};
    for (int i = optind; i < argc; i++)
        if (!choose_group(argv[i], chosen))
            return usage(stderr, 2);
    print_devices();
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        options.group = groups[i].name;
        if (chosen[i] || optind == argc)
            groups[i].run();
    }
    fputs(options.json ? "\n]}\n" : "", stdout);
    return EXIT_SUCCESS;
}
