#include "names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "team/basics.h"

static int compare(const void *first, const void *second)
{
    const profile *a = *(const profile *const *)first;
    const profile *b = *(const profile *const *)second;
    int order = strcasecmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

yoke_status names_create(const layout *shape, name_index *out)
{
    *out = (name_index){shape, calloc(shape->width, sizeof *out->sorted), 0};
    if (!out->sorted)
        return out_of_memory();
    for (size_t j = 0; j < shape->width; j++)
        if (shape->columns[j].name)
            out->sorted[out->count++] = &shape->columns[j];
    qsort(out->sorted, out->count, sizeof *out->sorted, compare);
    return YOKE_OK;
}

/* Unlike bsearch, this finds the first of several. */
static size_t first_not_before(const name_index *names, const char *name)
{
    size_t low = 0;
    for (size_t high = names->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcasecmp(names->sorted[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t names_find(const name_index *names, const char *name, size_t *place)
{
    size_t similar = 0;
    size_t equal = 0;
    for (size_t i = first_not_before(names, name);
         i < names->count && strcasecmp(names->sorted[i]->name, name) == 0; i++) {
        bool is_equal = strcmp(names->sorted[i]->name, name) == 0;
        if (is_equal ? equal++ == 0 : similar++ + equal == 0)
            *place = (size_t)(names->sorted[i] - names->shape->columns);
    }
    return equal > 0 ? equal : similar;
}

/* Reads 3, #3 or 3-5. */
static bool read_range(const char *text, size_t *first, size_t *last)
{
    text += *text == '#';
    if (!isdigit((unsigned char)*text))
        return false;
    char *end = NULL;
    *first = *last = strtoul(text, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        *last = strtoul(end + 1, &end, 10);
    return *end == '\0';
}

static yoke_status fail_as_unknown(const name_index *names, const char *option, const char *item)
{
    if (names->count == 0)
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "%s: \"%.80s\" is no number, and no header names the columns", option, item);
    char list[400] = "";
    for (size_t j = 0; j < names->shape->width && strlen(list) + 1 < sizeof list; j++)
        if (names->shape->columns[j].name)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", *list ? ", " : "",
                     names->shape->columns[j].name);
    return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: no column is named \"%.80s\"; there are %s%s", option,
                          item, list, strlen(list) + 1 < sizeof list ? "" : "...");
}

static yoke_status find_item(const name_index *names, const char *option, const char *item, yoke_segment *out)
{
    size_t first = 0;
    size_t last = 0;
    size_t place = 0;
    bool is_range = read_range(item, &first, &last);
    bool exists = is_range && first >= 1 && first <= last && last <= names->shape->width;
    size_t named = exists && *item == '#' ? 0 : names_find(names, item, &place);
    if (named > 1)
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "%s: %zu columns are named \"%.80s\"; give a number instead", option, named,
                              item);
    if (named && exists && (first != place + 1 || last != first))
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "%s: %.80s is a number, but also the name of column %zu; write #%.80s or #%zu",
                              option, item, place + 1, item, place + 1);
    if (!named && !is_range)
        return fail_as_unknown(names, option, item);
    if (!named && !exists)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s: there is no column %.80s; they go from 1 to %zu",
                              option, item, names->shape->width);
    *out = named ? (yoke_segment){place, 1} : (yoke_segment){first - 1, last - first + 1};
    return YOKE_OK;
}

static yoke_status append_items(const name_index *names, const char *option, const record *items,
                                bool *is_listed, place_list *out)
{
    if (items->count == 0)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s names no column", option);
    for (size_t i = 0; i < items->count; i++) {
        yoke_segment range = {0};
        TRY(find_item(names, option, record_text(items, i), &range));
        for (size_t place = range.first; place < range.first + range.count; place++) {
            if (is_listed[place])
                return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s names column %zu twice", option, place + 1);
            is_listed[place] = true;
            out->places[out->count++] = place;
        }
    }
    return YOKE_OK;
}

yoke_status names_read_list(const name_index *names, const char *option, const char *text, place_list *out)
{
    *out = (place_list){calloc(names->shape->width, sizeof *out->places), 0};
    bool *is_listed = calloc(names->shape->width, sizeof *is_listed);
    record items;
    record_init(&items, NULL, (dialect){.separator = ','});
    yoke_status status = out->places && is_listed ? YOKE_OK : out_of_memory();
    if (!status && text)
        status = record_split(&items, text, strlen(text));
    if (!status && text)
        status = append_items(names, option, &items, is_listed, out);
    record_destroy(&items);
    free(is_listed);
    return status;
}
