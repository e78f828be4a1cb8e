/* The header of a dense ARFF file. The attributes give the names; their values are read as any table's. */
#include "layout.h"

#include <string.h>
#include <strings.h>

#include "team/basics.h"

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows the keyword, or NULL if the line starts otherwise. */
static const char *after_keyword(line text, const char *keyword)
{
    const char *first = after_blanks(text.text);
    if (strncasecmp(first, keyword, strlen(keyword)) != 0)
        return NULL;
    return after_blanks(first + strlen(keyword));
}

/* Moves `*position` to the next line that is neither blank nor a comment, or to the end. */
static yoke_status next_statement(record *row, size_t *position, line *out)
{
    for (;; *position = out->next) {
        TRY(window_line(&row->view, *position, out));
        const char *first = after_blanks(out->text);
        bool is_empty = first == out->text + out->length || *first == '%' || *first == '#';
        if (!is_empty || *position >= row->view.from->size)
            return YOKE_OK;
    }
}

static char *copy_name(const char *text)
{
    if (*text != '"' && *text != '\'')
        return strndup(text, strcspn(text, " \t{\r\n"));
    return strndup(text + 1, strcspn(text + 1, (char[]){*text, '\r', '\n', '\0'}));
}

/* Counts the attributes, names the columns if there are some yet, and finds where the rows start. */
static yoke_status read_attributes(layout *shape, record *row, size_t *count, size_t *start)
{
    *count = 0;
    line text;
    for (size_t position = shape->start; position < shape->end; position = text.next) {
        TRY(next_statement(row, &position, &text));
        const char *rest = after_keyword(text, "@data");
        if (rest && *count > 0) {
            *start = position + (size_t)(rest - text.text);
            return YOKE_OK;
        }
        const char *name = after_keyword(text, "@attribute");
        if (name && *count < shape->width && !(shape->columns[*count].name = copy_name(name)))
            return out_of_memory();
        if (!name && !after_keyword(text, "@") && position < shape->end)
            return yoke_set_error(YOKE_ERROR_FILE, "line %zu is no ARFF declaration, but stands before @data",
                                  source_line_number(row->view.from, position));
        *count += name != NULL;
    }
    return yoke_set_error(YOKE_ERROR_FILE, "an ARFF file needs @attribute lines, then a @data line");
}

yoke_status arff_find(layout *shape, record *row, bool *found)
{
    size_t position = shape->start;
    line text;
    TRY(next_statement(row, &position, &text));
    *found = after_keyword(text, "@relation") || after_keyword(text, "@attribute");
    if (!*found)
        return YOKE_OK;
    size_t count = 0;
    TRY(read_attributes(shape, row, &count, &position));
    TRY(layout_create_columns(shape, count));
    TRY(read_attributes(shape, row, &count, &position));
    shape->has_names = true;
    shape->is_guessed = false;
    shape->start = position;
    TRY(next_statement(row, &position, &text));
    if (*after_blanks(text.text) == '{')
        return yoke_set_error(YOKE_ERROR_FILE, "line %zu: sparse ARFF is not supported; save it as dense",
                              source_line_number(row->view.from, position));
    return YOKE_OK;
}
