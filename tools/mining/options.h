/* Command-line options. One table drives both getopt_long and --help. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <yoke/yoke.h>

/* Exactly one of the four pointers says where the value goes. */
typedef struct setting {
    const char *name;
    const char *value; /* its name in the help, or the choices: "single|double" */
    const char *help;
    char letter;
    bool *flag;
    size_t *count;
    double *number; /* finite and not negative */
    const char **text;
    bool only_fits; /* it has no meaning for a saved model */
} setting;

/* Both take two lists that each end with a setting without a name. The other arguments start at argv[optind].
 * `*fitting_option` gets the name of one that was given and only fits, if any was. */
yoke_status options_parse(const setting *first, const setting *second, int argc, char **argv,
                          const char **fitting_option);
void options_print(const setting *first, const setting *second);

/* Reads digits and returns what follows them; NULL if there are none, or too many. */
const char *options_read_count(const char *text, size_t *out);

#endif
