#include "icd/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/format.h"
#include "config/environment.h"
#include "run/alone.h"

/* Of all kernels of one name. */
typedef struct row {
    char name[128], why_alone[256];
    uint64_t runs, bytes_moved;
    double seconds, items[YK_MAX_DEVICES];
} row;

/* The manager's lock guards these. */
static _Atomic(yoke_manager *) manager;
static yoke_kernel **living;
static size_t living_count, living_capacity;
static row *rows;
static size_t row_count, row_capacity;

static bool is_wanted;

static row *row_for(const char *name)
{
    for (size_t i = 0; i < row_count; i++)
        if (strncmp(rows[i].name, name, sizeof rows->name - 1) == 0)
            return &rows[i];
    if (!YK_RESERVE(rows, row_capacity, row_count + 1))
        return NULL;
    rows[row_count] = (row){0};
    snprintf(rows[row_count].name, sizeof rows->name, "%s", name);
    return &rows[row_count++];
}

static void count_in(const yoke_kernel *kernel)
{
    const yk_history *history = kernel->history.state;
    row *sum = history && history->runs ? row_for(kernel->name) : NULL;
    if (!sum)
        return;
    sum->runs += history->runs;
    sum->seconds += history->seconds;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        sum->items[i] += (double)history->stats[i].items;
        sum->bytes_moved += history->stats[i].bytes_moved;
    }
    if (!sum->why_alone[0])
        yk_why_alone(kernel, sum->why_alone, sizeof sum->why_alone);
}

static int longest_first(const void *a, const void *b)
{
    double difference = ((const row *)b)->seconds - ((const row *)a)->seconds;
    return (difference > 0) - (difference < 0);
}

static void print_row(const row *it, int name_width, FILE *stream)
{
    double items = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        items += it->items[i];
    fprintf(stream, "%-*s %8" PRIu64 " %11.2f %11s", name_width, it->name, it->runs, 1e3 * it->seconds,
            yk_bytes(it->bytes_moved).text);
    for (size_t i = 0; i < manager->device_count; i++)
        fprintf(stream, " %7.1f %%", items > 0 ? 100 * it->items[i] / items : 0);
    fprintf(stream, it->why_alone[0] ? "  %s\n" : "\n", it->why_alone);
}

static void print_table(FILE *stream)
{
    int name_width = (int)strlen("kernel");
    for (size_t i = 0; i < row_count; i++)
        name_width = (int)yk_max((size_t)name_width, strlen(rows[i].name));
    fprintf(stream, "yoke-run: the kernels of process %d\n", (int)getpid());
    for (size_t i = 0; i < manager->device_count; i++)
        fprintf(stream, "device %zu: %s\n", i, manager->devices[i].name);
    fprintf(stream, "%-*s %8s %11s %11s", name_width, "kernel", "runs", "ms", "moved");
    for (size_t i = 0; i < manager->device_count; i++)
        fprintf(stream, " device %2zu", i);
    fputs("  why a run stayed on one device\n", stream);
    if (rows)
        qsort(rows, row_count, sizeof *rows, longest_first);
    for (size_t i = 0; i < row_count; i++)
        print_row(&rows[i], name_width, stream);
}

/* It writes once, so that the tables of several ranks do not mingle. It begins no work, and waits for none.
 */
static void print_at_exit(void)
{
    if (!manager || yk_check_not_forked() != YOKE_OK)
        return;
    if (!yk_lock_try_enter(manager->lock)) {
        fputs("yoke-run: there is no report, since the program ended with work still queued\n", stderr);
        return;
    }
    for (; living_count > 0; living_count--)
        count_in(living[living_count - 1]);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    locale_t users = yk_use_c_locale();
    if (stream)
        print_table(stream);
    uselocale(users);
    yk_lock_leave(manager->lock);
    fflush(stdout);
    if (stream && fclose(stream) == 0)
        fputs(text, stderr);
    free(text);
}

static void read_wish(void)
{
    if (yk_environment_flag("YOKE_REPORT", &is_wanted) == YOKE_OK && is_wanted)
        atexit(print_at_exit);
}

bool yk_report_is_wanted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_wish);
    return is_wanted;
}

void yk_report_add(yoke_kernel *kernel)
{
    if (!yk_report_is_wanted() || yk_lock_enter(kernel->manager->lock) != YOKE_OK)
        return;
    manager = kernel->manager;
    if (YK_RESERVE(living, living_capacity, living_count + 1))
        living[living_count++] = kernel;
    yk_lock_leave(manager->lock);
}

void yk_report_forget(yoke_kernel *kernel)
{
    if (!kernel || !yk_report_is_wanted() || yk_lock_enter(kernel->manager->lock) != YOKE_OK)
        return;
    for (size_t i = 0; i < living_count; i++) {
        if (living[i] != kernel)
            continue;
        count_in(kernel);
        living[i] = living[--living_count];
    }
    yk_lock_leave(kernel->manager->lock);
}
