#include "config/select.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/error.h"
#include "base/format.h"
#include "config/environment.h"

typedef struct selection {
    const yk_rules *rules;
    const yk_found *devices;
    yk_verdict *verdicts;
    size_t count;
} selection;

/* The first reason stands. */
YK_PRINTF(2, 3) static void leave_out(yk_verdict *verdict, const char *format, ...)
{
    if (!verdict->selected)
        return;
    verdict->selected = false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason, sizeof verdict->reason, format, arguments);
    va_end(arguments);
}

static bool same_address(const yk_name *a, const yk_name *b)
{
    return a->text[0] && strcmp(a->text, b->text) == 0;
}

/* How well a key under DEVICES fits the device, as yk_match scores; its UUID or PCI address fits best. */
static size_t match_device(const char *key, const yk_found *device)
{
    yk_name uuid = yk_uuid(key), pci_address = yk_pci_address(key);
    if (same_address(&uuid, &device->uuid) || same_address(&pci_address, &device->pci_address))
        return 2 * (size_t)YK_EXACT_MATCH;
    return yk_match(key, device->name.text);
}

bool yk_term_names(const char *term, const yk_found *device)
{
    if (yk_kinds_named(term))
        return (yk_kinds_named(term) & device->kind) != 0;
    char place[48];
    snprintf(place, sizeof place, "%zu:%zu", device->platform_index, device->index);
    bool is_place = strchr(term, ':') && term[strspn(term, "0123456789:*")] == '\0';
    if (is_place)
        return yk_match(term, place) > 0;
    return match_device(term, device) > 0 || yk_match(term, device->platform_name.text) > 0;
}

void yk_find_entries(const yk_rules *rules, const yk_found *device, yk_verdict *verdict)
{
    size_t best = 0;
    verdict->platform = NULL;
    verdict->rule = NULL;
    for (size_t i = 0; i < rules->platform_count; i++) {
        size_t score = yk_match(rules->platforms[i].name, device->platform_name.text);
        if (score > best) {
            best = score;
            verdict->platform = &rules->platforms[i];
        }
    }
    best = 0;
    for (size_t i = 0; verdict->platform && i < verdict->platform->device_count; i++) {
        size_t score = match_device(verdict->platform->devices[i].name, device);
        if (score > best) {
            best = score;
            verdict->rule = &verdict->platform->devices[i];
        }
    }
}

static bool lists_address(json_object *list, yk_name (*spell)(const char *), const yk_name *address)
{
    for (size_t i = 0; i < yk_item_count(list); i++) {
        yk_name listed = spell(json_object_get_string(yk_item(list, i)));
        if (same_address(&listed, address))
            return true;
    }
    return false;
}

static void apply_conditions(const yk_device_rule *rule, const yk_found *device, yk_verdict *verdict)
{
    if (!(rule->kinds & device->kind))
        leave_out(verdict, "it is not of the entry's TYPE");
    if (rule->uuids && !lists_address(rule->uuids, yk_uuid, &device->uuid))
        leave_out(verdict, "it does not have the entry's UUID");
    if (rule->pci_addresses && !lists_address(rule->pci_addresses, yk_pci_address, &device->pci_address))
        leave_out(verdict, "it is not at the entry's PCI_ADDRESS");
    if (rule->needs_fp64 && !device->fp64)
        leave_out(verdict, "it lacks FP64");
    if (device->memory < rule->min_memory)
        leave_out(verdict, "its %s are less than MIN_MEMORY, %s", yk_bytes(device->memory).text,
                  yk_bytes(rule->min_memory).text);
    for (size_t i = 0; rule->extensions && i < yk_item_count(rule->extensions); i++) {
        yk_name extension = yk_trim(json_object_get_string(yk_item(rule->extensions, i)));
        if (!device->extensions || !yk_list_has(device->extensions, extension.text))
            leave_out(verdict, "it lacks the extension %s", extension.text);
    }
}

static bool on_named_platform(const selection *all, const yk_found *device)
{
    const char *name = all->rules->platform;
    if (!name || !yk_same_word(name, "first"))
        return !name || yk_match(name, device->platform_name.text) > 0;
    const yk_found *first = all->devices;
    while (first < device && first->empty_platform)
        first++;
    return first->platform_index == device->platform_index;
}

static void judge_alone(const selection *all, const yk_found *device, yk_verdict *verdict)
{
    *verdict = (yk_verdict){.selected = true};
    yk_find_entries(all->rules, device, verdict);
    if (device->empty_platform)
        leave_out(verdict, "%s", device->problem.text);
    if (!on_named_platform(all, device))
        leave_out(verdict, "PLATFORM is \"%s\"", yk_trim(all->rules->platform).text);
    if (!(all->rules->kinds & device->kind))
        leave_out(verdict, "it is not of the DEVICE_TYPE");
    if (!verdict->platform)
        leave_out(verdict, "no entry under PLATFORMS matches its platform");
    else if (!verdict->rule)
        leave_out(verdict, "no entry under DEVICES matches it");
    else
        apply_conditions(verdict->rule, device, verdict);
}

/* One platform never shows a device twice, but its parts may share an address. All CPU devices are the host's
 * processor. */
static bool same_hardware(const selection *all, size_t i, size_t j)
{
    const yk_found *a = &all->devices[i], *b = &all->devices[j];
    if (all->rules->allow_duplicates || a->platform_index == b->platform_index)
        return false;
    return (a->kind == YK_KIND_CPU && b->kind == YK_KIND_CPU) || (a->handle && a->handle == b->handle) ||
           same_address(&a->uuid, &b->uuid) || same_address(&a->pci_address, &b->pci_address);
}

/* Numbers the devices that are still in, apart for each entry or all together. A device seen twice keeps its
 * number. */
static void number_devices(const selection *all, bool by_entry)
{
    for (size_t i = 0; i < all->count; i++) {
        yk_verdict *verdict = &all->verdicts[i];
        size_t next = 0, twin = SIZE_MAX;
        for (size_t j = 0; j < i; j++) {
            const yk_verdict *earlier = &all->verdicts[j];
            if (!earlier->selected || (by_entry && earlier->rule != verdict->rule))
                continue;
            next = earlier->ordinal < next ? next : earlier->ordinal + 1;
            if (twin == SIZE_MAX && same_hardware(all, i, j))
                twin = earlier->ordinal;
        }
        verdict->ordinal = twin == SIZE_MAX ? next : twin;
    }
}

/* Keeps the n-th, or with `at_most` the first n, by the entries' own keys or by those of the top level. */
static void apply_limit(const selection *all, bool by_entry, bool at_most)
{
    static const char *const keys[2][2] = {{"SELECT_SPECIFIC_DEVICE", "MAX_DEVICES"}, {"SELECT", "COUNT"}};
    number_devices(all, by_entry);
    for (yk_verdict *verdict = all->verdicts; verdict < all->verdicts + all->count; verdict++) {
        if (!verdict->selected)
            continue;
        uint64_t limits[2][2] = {{all->rules->specific_device, all->rules->max_devices},
                                 {verdict->rule->select, verdict->rule->count}};
        uint64_t limit = limits[by_entry][at_most];
        if (limit != YK_UNSET && (at_most ? verdict->ordinal >= limit : verdict->ordinal != limit))
            leave_out(verdict, "%s is %" PRIu64 ", and it is number %zu, counting from 0",
                      keys[by_entry][at_most], limit, verdict->ordinal);
    }
}

static void drop_unusable(const selection *all)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->devices[i].problem.text[0])
            leave_out(&all->verdicts[i], "%s", all->devices[i].problem.text);
}

static void narrow(const selection *all, const char *narrowing)
{
    for (size_t i = 0; i < all->count; i++) {
        bool named = false, any_term = false;
        yk_name term;
        for (const char *rest = narrowing; yk_next_term(&rest, &term);) {
            any_term = any_term || term.text[0];
            named = named || (term.text[0] && yk_term_names(term.text, &all->devices[i]));
        }
        if (any_term && !named)
            leave_out(&all->verdicts[i], "YOKE_DEVICES is \"%s\"", yk_trim(narrowing).text);
    }
}

static bool more_capable(const yk_found *a, const yk_found *b)
{
    return a->fp64 != b->fp64 ? a->fp64 : a->compute_units > b->compute_units;
}

/* Of two views of one device, the more capable stays, or else the earlier. */
static void drop_duplicates(const selection *all)
{
    for (size_t i = 0; i < all->count; i++)
        all->verdicts[i].ordinal = 0; /* 1 once it is certain to stay */
    for (;;) {
        size_t best = SIZE_MAX;
        for (size_t i = 0; i < all->count; i++)
            if (all->verdicts[i].selected && !all->verdicts[i].ordinal &&
                (best == SIZE_MAX || more_capable(&all->devices[i], &all->devices[best])))
                best = i;
        if (best == SIZE_MAX)
            return;
        all->verdicts[best].ordinal = 1;
        for (size_t i = 0; i < all->count; i++)
            if (same_hardware(all, best, i))
                leave_out(&all->verdicts[i], "it is the same hardware as %zu:%zu",
                          all->devices[best].platform_index, all->devices[best].index);
    }
}

size_t yk_select(const yk_rules *rules, const char *narrowing, const yk_machine *machine,
                 yk_verdict *verdicts)
{
    selection all = {rules, machine->devices, verdicts, machine->count};
    for (size_t i = 0; i < all.count; i++)
        judge_alone(&all, &all.devices[i], &verdicts[i]);
    /* A device that cannot be used keeps its number as "the n-th", but takes no place among "at most n". */
    apply_limit(&all, true, false);
    if (rules->specific_device == YK_UNSET)
        drop_unusable(&all);
    apply_limit(&all, true, true);
    apply_limit(&all, false, false);
    drop_unusable(&all);
    apply_limit(&all, false, true);
    narrow(&all, narrowing);
    drop_duplicates(&all);
    size_t selected = 0;
    for (size_t i = 0; i < all.count; i++)
        selected += verdicts[i].selected;
    return selected;
}
