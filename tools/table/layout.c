#include "layout.h"

#include <string.h>
#include <strings.h>

#include "line.h"

size_t layout_line_number(const layout *shape, const char *start)
{
    size_t number = 1;
    for (const char *at = shape->text; at < start; at = line_after(at))
        number++;
    return number;
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool starts_with(const char *text, const char *word)
{
    return strncasecmp(after_blanks(text), word, strlen(word)) == 0;
}

/* Leaves the line parsed by the separator that makes the most sense of it. */
static char parse_by_best_separator(line *parser, const char *text)
{
    char best = ',';
    size_t best_score = 0;
    for (const char *separator = ",;\t"; *separator; separator++) {
        line_parse(parser, text, *separator);
        size_t numbers = parser->found.numbers;
        size_t score = parser->found.words ? numbers : numbers + SIZE_MAX / 2;
        if (score > best_score) {
            best = *separator;
            best_score = score;
        }
    }
    line_parse(parser, text, best);
    return best;
}

/* Whether the fields are 0, 1, 2 and so on, as pandas heads columns that have no names. */
static bool counts_columns(const line *parser)
{
    for (size_t i = parser->found.indent; i < parser->found.width; i++)
        if (parser->values[i] != (double)(i - parser->found.indent))
            return false;
    return parser->found.numbers >= 2 && !parser->found.fractions;
}

/* Finds the first row from `at` on. With `guess`, returns the last line of text before it, if there is one.
 */
static const char *find_first_row(layout *shape, line *parser, const char *at, bool guess)
{
    const char *heading = NULL;
    for (; *at; at = line_after(at)) {
        shape->separator = parse_by_best_separator(parser, at);
        bool is_text = parser->found.words && !parser->found.numbers;
        bool heads_index = !heading && parser->found.indent == 1 && counts_columns(parser);
        if (guess && (is_text || heads_index))
            heading = at;
        else if (parser->found.width)
            break;
    }
    shape->first_row = at;
    return heading;
}

static bool declares_numbers(const char *attribute)
{
    const char *name = after_blanks(after_blanks(attribute) + strlen("@attribute"));
    const char *type = name + strcspn(name, " \t{\r\n");
    if (*name == '"' || *name == '\'') {
        type = name + 1 + strcspn(name + 1, (char[]){*name, '\r', '\n', '\0'});
        type += *type == *name;
    }
    /* A nominal attribute, such as {-1,1}, will do if its values are numbers. */
    return starts_with(type, "numeric") || starts_with(type, "real") || starts_with(type, "integer") ||
           starts_with(type, "{");
}

static yoke_status find_arff(layout *shape, line *parser, const char *at)
{
    for (; *at && !starts_with(at, "@data"); at = line_after(at)) {
        if (!starts_with(at, "@attribute"))
            continue;
        if (!declares_numbers(at))
            return yoke_set_error(YOKE_ERROR_FILE, "line %zu: the attribute is not numeric",
                                  layout_line_number(shape, at));
        shape->columns++;
    }
    if (!*at || !shape->columns)
        return yoke_set_error(YOKE_ERROR_FILE, "an ARFF file needs @attribute lines, then a @data line");
    find_first_row(shape, parser, line_after(at), false);
    if (starts_with(shape->first_row, "{"))
        return yoke_set_error(YOKE_ERROR_FILE, "line %zu: sparse ARFF is not supported; save it as dense",
                              layout_line_number(shape, shape->first_row));
    return YOKE_OK;
}

static void take_columns_from(layout *shape, const line *parser, const char *model)
{
    shape->model = model;
    shape->margin = parser->found.indent;
    shape->columns = parser->found.width - parser->found.indent;
}

/* Whether the parsed line is 0,1,2... above a row of fractions. */
static bool might_be_header(const layout *shape, line *parser)
{
    if (shape->columns < 3 || !counts_columns(parser))
        return false;
    line_parse(parser, line_after(shape->first_row), shape->separator);
    return parser->found.fractions == shape->columns;
}

static yoke_status find_csv(layout *shape, line *parser, const char *at, bool guess)
{
    const char *heading = find_first_row(shape, parser, at, guess);
    if (!*shape->first_row)
        return YOKE_OK;
    take_columns_from(shape, parser, shape->first_row);
    if (guess && !heading && might_be_header(shape, parser)) {
        size_t number = layout_line_number(shape, shape->first_row);
        return yoke_set_error(YOKE_ERROR_FILE,
                              "line %zu: 0, 1, 2... may be a header (pass --skip %zu) or data (--skip %zu)",
                              number, number, number - 1);
    }
    if (!heading)
        return YOKE_OK;
    /* A heading of one field is a title, unless "1,5" below it might be one number. */
    bool might_be_one = shape->separator == ',' && shape->columns == 2 && !parser->found.fractions;
    line_parse(parser, heading, shape->separator);
    if (parser->found.width > 1 || might_be_one) {
        take_columns_from(shape, parser, heading);
        shape->row_names = shape->margin == 1;
    }
    return YOKE_OK;
}

yoke_status layout_find(const char *text, size_t skip, layout *out)
{
    *out = (layout){.text = text};
    const char *at = text;
    for (size_t i = 0; skip != TABLE_FIND_START && i < skip && *at; i++)
        at = line_after(at);
    line parser;
    line_init(&parser, 0);
    find_first_row(out, &parser, at, false);
    bool arff = starts_with(out->first_row, "@relation") || starts_with(out->first_row, "@attribute");
    yoke_status status =
        arff ? find_arff(out, &parser, at) : find_csv(out, &parser, at, skip == TABLE_FIND_START);
    line_free(&parser);
    if (!status && !*out->first_row)
        return yoke_set_error(YOKE_ERROR_FILE,
                              "no line holds numbers separated by commas, semicolons or tabs");
    return status;
}
