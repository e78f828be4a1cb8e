#include "record.h"

#include <ctype.h>
#include <string.h>

#include "team/basics.h"

enum {
    OPTIONS = CSV_REPALL_NL | CSV_EMPTY_IS_NULL,
    MAX_SPANNED_BYTES = 1 << 20 /* a quote that is open for longer is a stray one */
};

void record_init(record *out, const source *from, dialect form)
{
    *out = (record){.view.from = from, .form = form};
    csv_init(&out->csv, OPTIONS);
    csv_set_blk_size(&out->csv, 1 << 16);
}

void record_destroy(record *row)
{
    csv_free(&row->csv);
    free(row->view.text);
    free(row->text);
    free(row->starts);
}

static bool make_room(record *row, size_t length)
{
    if (row->text_size + length >= row->text_capacity) {
        size_t capacity = 2 * (row->text_size + length) + 256;
        char *text = realloc(row->text, capacity);
        if (!text)
            return false;
        row->text = text;
        row->text_capacity = capacity;
    }
    if (row->count == row->start_capacity) {
        size_t capacity = 2 * row->count + 16;
        size_t *starts = reallocarray(row->starts, capacity, sizeof *starts);
        if (!starts)
            return false;
        row->starts = starts;
        row->start_capacity = capacity;
    }
    return true;
}

/* libcsv gives NULL for nothing between two separators, and keeps blanks within quotes. */
static void take_field(void *data, size_t length, void *context)
{
    record *row = context;
    const char *text = data ? data : "";
    if ((!data && row->form.separator == ' ') || row->count > MAX_COLUMNS)
        return;
    while (length > 0 && isblank((unsigned char)text[length - 1]))
        length--;
    for (; length > 0 && isblank((unsigned char)*text); length--)
        text++;
    if (!make_room(row, length)) {
        row->lacks_memory = true;
        return;
    }
    row->starts[row->count++] = row->text_size;
    memcpy(row->text + row->text_size, text, length);
    row->text_size += length;
    row->text[row->text_size++] = '\0';
    if (length > 0)
        row->width = row->count;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((record *)context)->has_ended = true;
}

static void clear(record *row)
{
    row->count = row->width = row->text_size = 0;
    row->has_ended = row->lacks_memory = false;
}

static void begin(record *row, const char *text, size_t length, unsigned char options)
{
    size_t plain = strcspn(text, "'\"\r\n");
    csv_set_opts(&row->csv, OPTIONS);
    csv_fini(&row->csv, NULL, NULL, NULL);
    csv_set_opts(&row->csv, options);
    csv_set_delim(&row->csv, (unsigned char)row->form.separator);
    csv_set_quote(&row->csv, row->form.is_arff && plain < length && text[plain] == '\'' ? '\'' : '"');
    clear(row);
}

static bool feed(record *row, const char *text, size_t length)
{
    return csv_parse(&row->csv, text, length, take_field, end_record, row) == length;
}

/* libcsv knows one separator, so between blanks each tab becomes one. */
static bool feed_line(record *row, const char *text, size_t length)
{
    for (const char *tab; row->form.separator == ' ' && (tab = memchr(text, '\t', length));) {
        size_t before = (size_t)(tab - text);
        if (!feed(row, text, before) || !feed(row, " ", 1))
            return false;
        text += before + 1;
        length -= before + 1;
    }
    return feed(row, text, length);
}

static yoke_status check_size(const record *row)
{
    if (row->lacks_memory)
        return out_of_memory();
    if (row->count > MAX_COLUMNS)
        return yoke_set_error(YOKE_ERROR_FILE, "a row has more than the limit of %d columns", MAX_COLUMNS);
    return YOKE_OK;
}

yoke_status record_split(record *row, const char *text, size_t length)
{
    begin(row, text, length, OPTIONS);
    if (!feed_line(row, text, length))
        return out_of_memory();
    csv_fini(&row->csv, take_field, NULL, row);
    return check_size(row);
}

/* Only quotes that keep to the rules may take in more lines. A stray one would swallow rows. */
static yoke_status read_strictly(record *row, line text)
{
    size_t limit = smaller(text.next + MAX_SPANNED_BYTES, row->view.from->size);
    begin(row, text.text, text.length, OPTIONS | CSV_STRICT);
    while (feed_line(row, text.text, text.length) && feed(row, "\n", 1) && !row->has_ended &&
           text.next < limit)
        TRY(window_line(&row->view, text.next, &text));
    row->next = text.next;
    return check_size(row);
}

static yoke_status read_fields(record *row, size_t position, line text)
{
    TRY(read_strictly(row, text));
    if (row->has_ended)
        return YOKE_OK;
    TRY(window_line(&row->view, position, &text));
    row->next = text.next;
    return record_split(row, text.text, text.length);
}

/* A spreadsheet's failed cells, such as #DIV/0!, start no comment. */
static bool has_comment_mark(const char *text)
{
    return text[0] == '%' || (text[0] == '#' && !isupper((unsigned char)text[1]));
}

yoke_status record_read(record *row, size_t position)
{
    line text;
    TRY(window_line(&row->view, position, &text));
    const char *first = text.text + strspn(text.text, " \t");
    row->starts_quoted = *first == '"';
    row->is_comment = has_comment_mark(first);
    if (!row->is_comment)
        return read_fields(row, position, text);
    size_t width = *first == '#' ? row->form.width_after_hash : row->form.width_after_percent;
    row->next = text.next;
    if (width > 0 && !isblank((unsigned char)first[1])) {
        TRY(record_split(row, text.text, text.length));
        row->is_comment = row->count != width;
    }
    if (row->is_comment)
        clear(row);
    return YOKE_OK;
}

char *record_text(const record *row, size_t index)
{
    static char nothing[1];
    return index < row->count ? row->text + row->starts[index] : nothing;
}

field record_field(const record *row, size_t index)
{
    return field_read(record_text(row, index), row->form.separator != ' ');
}

void record_close_gaps(record *row)
{
    size_t kept = 0;
    for (size_t i = 0; i < row->count; i++)
        if (*record_text(row, i))
            row->starts[kept++] = row->starts[i];
    row->count = row->width = kept;
}
