/* Printing a buffer's rows as text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/shapes.h"
#include "primitives/types.h"

enum {
    BATCH_BYTES = 1 << 20
};

typedef struct print_request {
    yoke_buffer *buffer;
    yoke_type type;
    size_t first_row, rows;
    FILE *stream;
} print_request;

static bool print_row(const print_request *print, size_t row, const char *bytes)
{
    bool written = fprintf(print->stream, "%zu:", row) >= 0;
    for (size_t at = 0; written && at < print->buffer->row_size; at += yk_type_size(print->type))
        written = fprintf(print->stream, " %s", yk_number_text(print->type, bytes + at).text) >= 0;
    return written && fputc('\n', print->stream) != EOF;
}

static yoke_status print_batches(const print_request *print, char *batch, size_t batch_rows)
{
    bool written = true;
    for (size_t i = 0; written && i < print->rows; i++) {
        size_t row = print->first_row + i;
        yoke_status status =
            i % batch_rows != 0
                ? YOKE_OK
                : yoke_buffer_read(print->buffer, row, yk_min(batch_rows, print->rows - i), batch);
        if (status)
            return status;
        written = print_row(print, row, batch + i % batch_rows * print->buffer->row_size);
    }
    if (!written || fflush(print->stream) != 0)
        return yk_fail(YOKE_ERROR_FILE, "cannot write: %s", strerror(errno));
    return YOKE_OK;
}

static yoke_status do_print(yk_call *call, const void *request)
{
    (void)call;
    const print_request *print = request;
    const yoke_buffer *buffer = print->buffer;
    yoke_status status = yk_check_elements(buffer, print->type);
    if (!status)
        status = yk_buffer_check_rows(buffer, print->first_row, print->rows);
    if (status)
        return status;
    size_t batch_rows = yk_max(1, yk_min(print->rows, BATCH_BYTES / buffer->row_size));
    char *batch = malloc(batch_rows * buffer->row_size);
    locale_t before = yk_use_c_locale();
    status = batch ? print_batches(print, batch, batch_rows) : yk_fail_memory();
    uselocale(before);
    free(batch);
    return status;
}

yoke_status yoke_print(yoke_buffer *buffer, yoke_type type, size_t first_row, size_t rows, FILE *stream)
{
    if (!stream)
        return yk_fail_null("stream");
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_print,
                      &(print_request){buffer, type, first_row, rows, stream});
}
