#include "table.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "layout.h"
#include "line.h"

enum {
    MAX_PARTS = 16,
    LEAST_PART_BYTES = 1 << 20
};

/* Whole lines, read by one thread. */
typedef struct part {
    const layout *shape;
    const char *begin;
    const char *end;
    table rows; /* its own stretch of the table, with room for a row from each line */
    const char *bad_line;
    const char *comma_line; /* the first with a comma in a number */
    bool has_decimal_commas;
    bool has_decimal_points;
} part;

yoke_status table_create(size_t rows, size_t columns, table *out)
{
    *out = (table){rows, columns, NULL};
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (rows && columns && (double)rows * (double)columns * sizeof(double) < memory)
        out->values = calloc(rows * columns, sizeof(double));
    if (!out->values)
        return yoke_set_error(YOKE_ERROR_MEMORY, "no memory for %zu rows of %zu columns", rows, columns);
    return YOKE_OK;
}

/* Reads up to the first NUL byte, which no table has. */
static yoke_status read_text(const char *path, char **text)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file)
        return yoke_set_error(YOKE_ERROR_FILE, "%s", strerror(errno));
    size_t capacity = 0;
    errno = 0;
    ssize_t length = getdelim(text, &capacity, '\0', file);
    yoke_status status = YOKE_OK;
    if (length <= 0 || ferror(file))
        status = yoke_set_error(YOKE_ERROR_FILE, "%s", errno ? strerror(errno) : "the file is empty");
    else if ((*text)[length - 1] == '\0')
        status = yoke_set_error(YOKE_ERROR_FILE, "the file is binary or UTF-16; save it as CSV in UTF-8");
    if (file != stdin)
        fclose(file);
    return status;
}

static bool is_row(const layout *shape, const line *parser)
{
    size_t width = shape->margin + shape->columns;
    return parser->found.width == width && (!parser->found.flaw || parser->found.flaw > width) &&
           (shape->row_names || parser->found.indent == shape->margin) && !parser->found.out_of_memory;
}

static void *read_part(void *context)
{
    part own = *(part *)context; /* a copy, so that threads share no cache line */
    line parser;
    line_init(&parser, own.shape->margin);
    for (const char *at = own.begin, *next; at < own.end; at = next) {
        next = line_parse(&parser, at, own.shape->separator);
        if (!parser.found.width && !parser.found.out_of_memory)
            continue;
        if (!is_row(own.shape, &parser)) {
            own.bad_line = at;
            break;
        }
        memcpy(table_row(&own.rows, own.rows.rows++), parser.values + parser.margin,
               own.rows.columns * sizeof(double));
        if (parser.found.commas && !own.comma_line)
            own.comma_line = at;
        own.has_decimal_commas |= parser.found.decimal_commas > 0;
        own.has_decimal_points |= parser.found.fractions > 0;
    }
    line_free(&parser);
    *(part *)context = own;
    return NULL;
}

static yoke_status explain_line(const layout *shape, const line *parser, size_t number)
{
    size_t flaw = parser->found.flaw;
    size_t width = shape->margin + shape->columns;
    if (parser->found.out_of_memory)
        return yoke_set_error(YOKE_ERROR_MEMORY, "line %zu: out of memory", number);
    if (flaw && *parser->found.flaw_text)
        return yoke_set_error(YOKE_ERROR_FILE, "line %zu, column %zu: \"%s\" is not a finite number", number,
                              flaw, parser->found.flaw_text);
    if (flaw && flaw <= width)
        return yoke_set_error(YOKE_ERROR_FILE, "line %zu, column %zu: the value is missing", number, flaw);
    size_t values = parser->found.width - (shape->row_names ? shape->margin : parser->found.indent);
    if (!shape->model)
        return yoke_set_error(YOKE_ERROR_FILE, "line %zu has %zu values, but %zu attributes are declared",
                              number, values, shape->columns);
    return yoke_set_error(YOKE_ERROR_FILE, "line %zu has %zu values, but line %zu has %zu", number, values,
                          layout_line_number(shape, shape->model), shape->columns);
}

static yoke_status fail_at(const layout *shape, const char *bad_line)
{
    line parser;
    line_init(&parser, shape->margin);
    line_parse(&parser, bad_line, shape->separator);
    size_t number = layout_line_number(shape, bad_line);
    yoke_status status = explain_line(shape, &parser, number);
    line_free(&parser);
    if (bad_line == shape->first_row && shape->model)
        return yoke_set_error(status, "%s (--skip N passes over N lines of titles and headers)",
                              yoke_last_error());
    return status;
}

static yoke_status check_parts(const part *parts, size_t count)
{
    const char *comma_line = NULL;
    bool commas = false;
    bool points = false;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].bad_line)
            return fail_at(parts->shape, parts[i].bad_line);
        comma_line = comma_line ? comma_line : parts[i].comma_line;
        commas |= parts[i].has_decimal_commas;
        points |= parts[i].has_decimal_points;
    }
    if (comma_line && (points || !commas))
        return yoke_set_error(YOKE_ERROR_FILE,
                              "line %zu: the comma in a number may mark decimals or thousands; "
                              "save the file with decimal points and no thousands separators",
                              layout_line_number(parts->shape, comma_line));
    return YOKE_OK;
}

/* A row takes two bytes for each value, or its line is too short to be one. */
static size_t most_rows(const part *lines)
{
    size_t rows = 0;
    for (const char *at = lines->begin, *next; at < lines->end; at = next) {
        next = line_after(at);
        rows += (size_t)(next - at) + 1 >= 2 * lines->shape->columns;
    }
    return rows;
}

static size_t cut_into_parts(const layout *shape, part *parts)
{
    size_t bytes = strlen(shape->first_row);
    size_t count = 1 + bytes / LEAST_PART_BYTES;
    count = count < MAX_PARTS ? count : MAX_PARTS;
    const char *at = shape->first_row;
    for (size_t i = 0; i < count; i++) {
        parts[i] = (part){.shape = shape, .begin = at};
        at = parts[i].end = line_after(shape->first_row + bytes * (i + 1) / count);
    }
    return count;
}

static void read_parts(part *parts, size_t count)
{
    pthread_t threads[MAX_PARTS];
    size_t started = 1;
    while (started < count && pthread_create(&threads[started], NULL, read_part, &parts[started]) == 0)
        started++;
    read_part(&parts[0]);
    for (size_t i = 1; i < count; i++)
        if (i < started)
            pthread_join(threads[i], NULL);
        else
            read_part(&parts[i]);
}

static yoke_status read_rows(const layout *shape, table *out)
{
    part parts[MAX_PARTS];
    size_t first_rows[MAX_PARTS + 1] = {0};
    size_t count = cut_into_parts(shape, parts);
    for (size_t i = 0; i < count; i++)
        first_rows[i + 1] = first_rows[i] + most_rows(&parts[i]);
    yoke_status status = table_create(first_rows[count] + 1, shape->columns, out);
    if (!out->values)
        return status;
    for (size_t i = 0; i < count; i++)
        parts[i].rows = (table){0, shape->columns, table_row(out, first_rows[i])};
    read_parts(parts, count);
    out->rows = 0;
    for (size_t i = 0; i < count; i++) {
        const table *rows = &parts[i].rows;
        memmove(table_row(out, out->rows), rows->values, rows->rows * rows->columns * sizeof(double));
        out->rows += rows->rows;
    }
    return check_parts(parts, count);
}

yoke_status table_read(const char *path, size_t skip, table *out)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *out = (table){0};
    char *text = NULL;
    layout shape = {0};
    yoke_status status = read_text(path, &text);
    if (!status && text)
        status = layout_find(strncmp(text, byte_order_mark, 3) == 0 ? text + 3 : text, skip, &shape);
    if (!status && text)
        status = read_rows(&shape, out);
    free(text);
    if (!status)
        return YOKE_OK;
    free(out->values);
    *out = (table){0};
    return yoke_set_error(status, "%s: %s", path, yoke_last_error());
}
