#include "line.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

void line_init(line *parser, size_t margin)
{
    *parser = (line){.margin = margin};
    csv_init(&parser->csv, CSV_APPEND_NULL);
    csv_set_blk_size(&parser->csv, 1 << 16);
}

void line_free(line *parser)
{
    csv_free(&parser->csv);
    free(parser->values);
}

static bool means_missing(const char *field)
{
    static const char *const marks[] = {"", "?", "NA", "N/A", "#N/A", "NaN", "null"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasecmp(field, marks[i]) == 0)
            return true;
    return false;
}

static bool might_separate_thousands(const char *field, const char *comma)
{
    field += strspn(field, "+-");
    return *field != '0' && comma - field <= 3 && strlen(comma + 1) == 3;
}

/* NaN unless the whole field is one finite number. */
static double read_number(line *parser, char *field, size_t length)
{
    char *end = NULL;
    double value = strtod(field, &end);
    if (*end == ',') {
        char *comma = end;
        *comma = '.';
        value = strtod(field, &end);
        *comma = ',';
        parser->found.commas++;
        parser->found.decimal_commas += !might_separate_thousands(field, comma);
    } else {
        parser->found.fractions += memchr(field, '.', (size_t)(end - field)) != NULL;
    }
    return end > field && end == field + length && isfinite(value) ? value : NAN;
}

static bool make_room(line *parser)
{
    if (parser->found.fields < parser->capacity)
        return true;
    size_t capacity = 2 * parser->capacity + 16;
    double *values = reallocarray(parser->values, capacity, sizeof *values);
    if (!values)
        return false;
    parser->values = values;
    parser->capacity = capacity;
    return true;
}

static void take_field(void *text, size_t length, void *context)
{
    line *parser = context;
    if (!make_room(parser)) {
        parser->found.out_of_memory = true;
        return;
    }
    while (length > 0 && isblank(((unsigned char *)text)[length - 1])) /* libcsv keeps blanks within quotes */
        ((char *)text)[--length] = '\0';
    double value = read_number(parser, text, length);
    parser->values[parser->found.fields++] = value;
    if (length > 0)
        parser->found.width = parser->found.fields;
    else if (parser->found.width == 0)
        parser->found.indent++;
    if (!isnan(value)) {
        parser->found.numbers++;
        return;
    }
    bool missing = means_missing(text);
    parser->found.words += !missing;
    if (!parser->found.flaw && parser->found.fields > parser->margin) {
        parser->found.flaw = parser->found.fields;
        snprintf(parser->found.flaw_text, sizeof parser->found.flaw_text, "%s", missing ? "" : (char *)text);
    }
}

const char *line_after(const char *text)
{
    text += strcspn(text, "\r\n");
    text += *text == '\r';
    return text + (*text == '\n');
}

/* A spreadsheet's failed cells, such as #DIV/0!, start no comment. */
static bool is_comment(const char *text)
{
    text += strspn(text, " \t");
    return text[0] == '%' || (text[0] == '#' && !isupper((unsigned char)text[1]));
}

const char *line_parse(line *parser, const char *text, char separator)
{
    size_t length = strcspn(text, "\r\n");
    memset(&parser->found, 0, sizeof parser->found);
    if (!is_comment(text)) {
        csv_set_delim(&parser->csv, (unsigned char)separator);
        if (csv_parse(&parser->csv, text, length, take_field, NULL, parser) == length)
            csv_fini(&parser->csv, take_field, NULL, parser);
        else
            parser->found.out_of_memory = true;
    }
    return line_after(text + length);
}
