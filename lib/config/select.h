/* Choosing among a machine's devices. */
#ifndef YK_CONFIG_SELECT_H
#define YK_CONFIG_SELECT_H

#include "config/rules.h"

typedef struct yk_verdict {
    bool selected;
    const yk_platform_rule *platform; /* the entries that fit it best, or NULL */
    const yk_device_rule *rule;
    char reason[2 * YK_NAME_SIZE]; /* why it is left out, or a remark on a selected device */
    size_t ordinal;                /* used while selecting */
} yk_verdict;

/* Sets only the entries of the verdict. */
void yk_find_entries(const yk_rules *rules, const yk_found *device, yk_verdict *verdict);

/* Fills one verdict for each of the machine's devices and returns how many are selected. `narrowing` is the
 * text of YOKE_DEVICES, or NULL. */
size_t yk_select(const yk_rules *rules, const char *narrowing, const yk_machine *machine,
                 yk_verdict *verdicts);

/* The text of yoke_manager_explain, for the caller to free. */
yoke_status yk_explain(const yk_rules *rules, const char *narrowing, const yk_machine *machine,
                       const yk_verdict *verdicts, char **out);

/* Whether one term of YOKE_DEVICES names the device. */
bool yk_term_names(const char *term, const yk_found *device);

#endif
