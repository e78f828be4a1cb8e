/* yoke-run: starts a program with Yoke's as its only OpenCL platform. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drivers.h"
#include "run/locate.h"

/* As those of env, which leaves the lower ones to the program. */
enum {
    OWN_FAILURE = 125,
    CANNOT_RUN = 126,
    NOT_FOUND = 127
};

static int usage(FILE *stream, int status)
{
    fputs("Usage: yoke-run [--report] PROGRAM [ARG...]\n"
          "Runs an unmodified OpenCL program on one device that is all the selected devices together.\n"
          "YOKE_CONFIG and YOKE_DEVICES select them.\n\n"
          "  --report   end with a table of the kernels, on standard error\n"
          "  --version  print the release\n",
          stream);
    return status;
}

static int fail(const char *what, int status)
{
    fprintf(stderr, "yoke-run: %s: %s\n", what, strerror(errno));
    return status;
}

/* Under another yoke-run, the loader's variables name only Yoke, and the list is there already. */
static bool list_drivers(void)
{
    driver_list list;
    char *names = NULL;
    size_t size = 0;
    FILE *stream = drivers_find(&list) ? open_memstream(&names, &size) : NULL;
    for (size_t i = 0; stream && i < list.count; i++)
        fprintf(stream, "%s%s", i ? ":" : "", list.drivers[i].library);
    bool is_listed = stream && fclose(stream) == 0 && setenv("YOKE_DRIVERS", names, 0) == 0;
    free(names);
    drivers_close(&list);
    return is_listed;
}

/* ocl-icd takes a library in place of its folder of vendors. Khronos' loader and CUDA's find no folder there,
 * and take the library from the other variable. */
static bool name_to_loaders(const char *library)
{
    return setenv("OCL_ICD_VENDORS", library, 1) == 0 && setenv("OCL_ICD_FILENAMES", library, 1) == 0;
}

int main(int argc, char **argv)
{
    static const struct option known[] = {{"report", no_argument, NULL, 'r'},
                                          {"version", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    bool reports = false;
    for (int option; (option = getopt_long(argc, argv, "+h", known, NULL)) != -1; reports = true) {
        if (option == 'v')
            return puts("yoke-run " PACKAGE_VERSION) < 0 ? OWN_FAILURE : EXIT_SUCCESS;
        if (option != 'r')
            return option == 'h' ? usage(stdout, EXIT_SUCCESS) : usage(stderr, OWN_FAILURE);
    }
    if (optind == argc)
        return usage(stderr, OWN_FAILURE);
    char library[PATH_MAX];
    if (!locate_driver(library))
        return fail("cannot find " DRIVER " beside this program or in " DRIVER_FOLDER, OWN_FAILURE);
    if (!list_drivers() || !name_to_loaders(library) || (reports && setenv("YOKE_REPORT", "1", 1) != 0))
        return fail("cannot set the environment", OWN_FAILURE);
    execvp(argv[optind], argv + optind);
    return fail(argv[optind], errno == ENOENT ? NOT_FOUND : CANNOT_RUN);
}
