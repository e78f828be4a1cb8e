#include "config/rules.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "config/kernels.h"
#include "config/section.h"

const yk_device_rule yk_default_device_rule = {.platform = "*",
                                               .name = "*",
                                               .count = YK_UNSET,
                                               .select = YK_UNSET,
                                               .kinds = YK_KIND_ANY,
                                               .weight = -1,
                                               .memory_budget = YK_UNSET,
                                               .free_cores = YK_UNSET,
                                               .in_place = true};

unsigned yk_kinds_named(const char *word)
{
    static const struct {
        const char *brief, *full;
        unsigned kinds;
    } names[] = {{"cpu", "CL_DEVICE_TYPE_CPU", YK_KIND_CPU},
                 {"gpu", "CL_DEVICE_TYPE_GPU", YK_KIND_GPU},
                 {"accelerator", "CL_DEVICE_TYPE_ACCELERATOR", YK_KIND_ACCELERATOR},
                 {"all", "CL_DEVICE_TYPE_ALL", YK_KIND_ANY}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (yk_same_word(word, names[i].brief) || yk_same_word(word, names[i].full))
            return names[i].kinds;
    return 0;
}

static yoke_status read_budget(json_object *value, void *field)
{
    yoke_status status = yk_read_bytes(value, field);
    return status == YOKE_OK && *(uint64_t *)field == 0 ? yk_fail_expected("a size above 0", value) : status;
}

/* "" unless it is a string. */
static const char *word_of(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

static yoke_status read_limit(json_object *value, void *field)
{
    return yk_same_word(word_of(value), "DISABLED") ? YOKE_OK : yk_read_count(value, field);
}

static yoke_status read_weight(json_object *value, void *field)
{
    yoke_status status = yk_read_double(value, field);
    return status == YOKE_OK && *(double *)field < 0 ? yk_fail_expected("a number from 0 up", value) : status;
}

static yoke_status read_kinds(json_object *value, void *field)
{
    unsigned *kinds = field;
    *kinds = 0;
    for (size_t i = 0; i < yk_item_count(value); i++) {
        unsigned named = yk_kinds_named(word_of(yk_item(value, i)));
        if (!named)
            return yk_fail_expected("\"cpu\", \"gpu\", \"accelerator\" or \"all\"", yk_item(value, i));
        *kinds |= named;
    }
    return YOKE_OK;
}

static yoke_status read_words(json_object *value, yk_name (*spell)(const char *), const char *what,
                              json_object **field)
{
    for (size_t i = 0; i < yk_item_count(value); i++)
        if (!spell(word_of(yk_item(value, i))).text[0])
            return yk_fail_expected(what, yk_item(value, i));
    *field = value;
    return YOKE_OK;
}

static yoke_status read_uuids(json_object *value, void *field)
{
    return read_words(value, yk_uuid, "a UUID of 32 hex digits", field);
}

static yoke_status read_pci_addresses(json_object *value, void *field)
{
    return read_words(value, yk_pci_address, "a PCI address such as \"0000:3b:00.0\"", field);
}

static yoke_status read_extensions(json_object *value, void *field)
{
    return read_words(value, yk_trim, "an extension's name", field);
}

static yoke_status read_parts(json_object *value, void *field)
{
    uint64_t most = json_object_is_type(value, json_type_array) ? UINT16_MAX : YK_MAX_PARTS;
    bool valid = yk_item_count(value) >= 1 && yk_item_count(value) <= YK_MAX_PARTS;
    for (size_t i = 0; valid && i < yk_item_count(value); i++) {
        uint64_t number = 0;
        valid = yk_read_count(yk_item(value, i), &number) == YOKE_OK && number >= 1 && number <= most;
    }
    *(json_object **)field = value;
    return valid ? YOKE_OK : yk_fail_expected("1 to 62 parts, or a list of each part's compute units", value);
}

static yoke_status read_precision(json_object *value, void *field)
{
    bool single = yk_same_word(word_of(value), "float");
    if (!single && !yk_same_word(word_of(value), "double"))
        return yk_fail_expected("\"float\" or \"double\"", value);
    *(unsigned *)field = single ? 32 : 64;
    return YOKE_OK;
}

static yoke_status read_platform_name(json_object *value, void *field)
{
    if (json_object_is_type(value, json_type_object))
        return yk_fail(YOKE_ERROR_CONFIG, "takes one name; did you mean PLATFORMS?");
    return yk_read_string(value, field);
}

static yoke_status check_kernels(json_object *value, void *field)
{
    (void)field;
    yoke_status status = yk_expect_object(value);
    YK_EACH_MEMBER (kernel, value)
        if (status == YOKE_OK)
            status = yk_under_key(yk_kernel_section_check(kernel.value), kernel.key);
    return status;
}

/* Zeroed room for one rule for each member of `names`. */
static yoke_status make_room(json_object *names, size_t rule_size, void **out)
{
    yoke_status status = yk_expect_object(names);
    if (status != YOKE_OK)
        return status;
    size_t count = 0;
    YK_EACH_MEMBER (member, names) {
        if (strlen(member.key) >= YK_NAME_SIZE)
            return yk_fail(YOKE_ERROR_CONFIG, "the name \"%.40s...\" is longer than %d bytes", member.key,
                           YK_NAME_SIZE - 1);
        count++;
    }
    *out = calloc(count + 1, rule_size);
    return *out ? YOKE_OK : yk_fail_memory();
}

static yoke_status read_device(json_object *object, yk_device_rule *rule)
{
    static const yk_key_spec specs[] = {
        {"COUNT", yk_read_count_field, offsetof(yk_device_rule, count), 0},
        {"SELECT", yk_read_count_field, offsetof(yk_device_rule, select), 0},
        {"KERNELS", check_kernels, 0, 0},
        {"TYPE", read_kinds, offsetof(yk_device_rule, kinds), 0},
        {"UUID", read_uuids, offsetof(yk_device_rule, uuids), 0},
        {"PCI_ADDRESS", read_pci_addresses, offsetof(yk_device_rule, pci_addresses), 0},
        {"FP64", yk_read_bool_field, offsetof(yk_device_rule, needs_fp64), 0},
        {"EXTENSIONS", read_extensions, offsetof(yk_device_rule, extensions), 0},
        {"MIN_MEMORY", yk_read_bytes_field, offsetof(yk_device_rule, min_memory), 0},
        {"WEIGHT", read_weight, offsetof(yk_device_rule, weight), 0},
        {"MEMORY_BUDGET", read_budget, offsetof(yk_device_rule, memory_budget), 0},
        {"SUB_DEVICES", read_parts, offsetof(yk_device_rule, parts), 0},
        {"FREE_CORES", yk_read_count_field, offsetof(yk_device_rule, free_cores), 0},
        {"IN_PLACE", yk_read_bool_field, offsetof(yk_device_rule, in_place), 0},
        {0}};
    yoke_status status = yk_read_section(object, specs, false, rule);
    if (status == YOKE_OK && rule->count != YK_UNSET && rule->select != YK_UNSET)
        return yk_fail(YOKE_ERROR_CONFIG, "COUNT and SELECT cannot be given together");
    return status;
}

static yk_device_rule *add_device(yk_platform_rule *platform, const char *name)
{
    yk_device_rule *rule = &platform->devices[platform->device_count++];
    *rule = yk_default_device_rule;
    rule->platform = platform->name;
    rule->name = name;
    return rule;
}

static yoke_status read_devices(json_object *names, void *field)
{
    yk_platform_rule *platform = field;
    void *room = NULL;
    yoke_status status = make_room(names, sizeof(yk_device_rule), &room);
    platform->devices = room;
    YK_EACH_MEMBER (member, names)
        if (status == YOKE_OK)
            status = yk_under_key(read_device(member.value, add_device(platform, member.key)), member.key);
    return status;
}

/* Without an `object` it takes the defaults. */
static yoke_status add_platform(yk_rules *rules, const char *name, json_object *const *object)
{
    static const yk_key_spec specs[] = {
        {"DEVICES", read_devices, 0, 0},
        {"CONTEXT_PER_DEVICE", yk_read_bool_field, offsetof(yk_platform_rule, context_per_device), 0},
        {0}};
    yk_platform_rule *platform = &rules->platforms[rules->platform_count++];
    *platform = (yk_platform_rule){.name = name, .context_per_device = rules->context_per_device};
    yoke_status status = object ? yk_read_section(*object, specs, false, platform) : YOKE_OK;
    if (status != YOKE_OK || platform->devices)
        return yk_under_key(status, name);
    platform->devices = malloc(sizeof *platform->devices);
    if (!platform->devices)
        return yk_fail_memory();
    add_device(platform, "*");
    return YOKE_OK;
}

static yoke_status read_platforms(json_object *names, void *field)
{
    yk_rules *rules = field;
    void *room = NULL;
    yoke_status status = make_room(names, sizeof(yk_platform_rule), &room);
    rules->platforms = room;
    YK_EACH_MEMBER (member, names)
        if (status == YOKE_OK)
            status = add_platform(rules, member.key, &member.value);
    return status;
}

/* Devices listed anywhere but under PLATFORMS would be passed over, and all devices selected. */
static yoke_status check_for_stray_devices(json_object *root)
{
    YK_EACH_MEMBER (member, root) {
        bool stray = yk_same_word(member.key, "DEVICES") && yk_first_member(member.value).key;
        stray = stray || yk_first_member(yk_find_key(member.value, "DEVICES").value).key;
        YK_EACH_MEMBER (inner, member.value)
            stray = stray || yk_first_member(yk_find_key(inner.value, "DEVICES").value).key;
        if (stray)
            return yk_fail(YOKE_ERROR_CONFIG, "%.80s: DEVICES belongs under PLATFORMS and a platform's name",
                           member.key);
    }
    return YOKE_OK;
}

static yoke_status read_top_level(json_object *root, yk_rules *rules)
{
    static const yk_key_spec specs[] = {
        {"CONTEXT_PER_DEVICE", yk_read_bool_field, offsetof(yk_rules, context_per_device), 2},
        {"PLATFORMS", read_platforms, 0, 2},
        {"PLATFORM", read_platform_name, offsetof(yk_rules, platform), 1},
        {"DEVICE_TYPE", read_kinds, offsetof(yk_rules, kinds), 1},
        {"MAX_DEVICES", read_limit, offsetof(yk_rules, max_devices), 1},
        {"SELECT_SPECIFIC_DEVICE", read_limit, offsetof(yk_rules, specific_device), 3},
        {"ALLOW_DUPLICATES", yk_read_bool_field, offsetof(yk_rules, allow_duplicates), 2},
        {"VERBOSE", yk_read_bool_field, offsetof(yk_rules, verbose), 0},
        {"OCL_MANAGER_VERBOSE", yk_read_bool_field, offsetof(yk_rules, manager_verbose), 0},
        {"SHOW_BUILD_LOG", yk_read_bool_field, offsetof(yk_rules, show_build_log), 0},
        {"LOAD_BALANCING_VERBOSE", yk_read_bool_field, offsetof(yk_rules, balancing_verbose), 0},
        {"INTERNAL_PRECISION", read_precision, offsetof(yk_rules, precision_bits), 0},
        {0}};
    yoke_status status = yk_read_section(root, specs, true, rules);
    if (status == YOKE_OK)
        status = yk_kernel_section_check(root);
    if (status == YOKE_OK && rules->max_devices != YK_UNSET && rules->specific_device != YK_UNSET)
        return yk_fail(YOKE_ERROR_CONFIG, "MAX_DEVICES and SELECT_SPECIFIC_DEVICE cannot be given together");
    if (status == YOKE_OK && !rules->platforms)
        status = check_for_stray_devices(root);
    if (status != YOKE_OK || rules->platforms)
        return status;
    rules->platforms = malloc(sizeof *rules->platforms);
    return rules->platforms ? add_platform(rules, "*", NULL) : yk_fail_memory();
}

yoke_status yk_rules_create(const yoke_config *config, yk_rules **out)
{
    yk_rules *rules = malloc(sizeof *rules);
    if (!rules)
        return yk_fail_memory();
    *rules = (yk_rules){.kinds = YK_KIND_ANY, .max_devices = YK_UNSET, .specific_device = YK_UNSET};
    yoke_status status = yk_under_key(read_top_level(config->root, rules), config->origin);
    if (status == YOKE_OK)
        *out = rules;
    else
        yk_rules_destroy(rules);
    return status;
}

void yk_rules_destroy(yk_rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->platform_count; i++)
        free(rules->platforms[i].devices);
    free(rules->platforms);
    free(rules);
}
