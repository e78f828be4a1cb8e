/* The public counters of kernels and devices. */
#include <yoke/stats.h>

#include <inttypes.h>

#include "base/format.h"
#include "run/history.h"

static yoke_status enter_settled(yoke_manager *manager)
{
    yoke_status status = yk_lock_enter(manager->lock);
    if (!status)
        yk_lock_settle(manager->lock);
    return status;
}

/* Copies the counters of all devices to `stats`. */
static yoke_status collect(yoke_kernel *kernel, yoke_kernel_stats *stats, bool reset)
{
    if (!kernel)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the kernel whose counters are wanted is NULL");
    yoke_status status = enter_settled(kernel->manager);
    if (status)
        return status;
    yk_history *history = kernel->history.state;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        stats[i] = history ? history->stats[i] : (yoke_kernel_stats){0};
        if (history && reset)
            history->stats[i] = (yoke_kernel_stats){0};
    }
    yk_lock_leave(kernel->manager->lock);
    return YOKE_OK;
}

yoke_status yoke_kernel_get_stats(yoke_kernel *kernel, size_t device, yoke_kernel_stats *out)
{
    if (!out)
        return yk_fail_null("out");
    yoke_kernel_stats stats[YK_MAX_DEVICES];
    yoke_status status = collect(kernel, stats, false);
    if (status)
        return status;
    if (device >= kernel->manager->device_count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "there is no device %zu among %zu", device,
                       kernel->manager->device_count);
    *out = stats[device];
    return YOKE_OK;
}

yoke_status yoke_kernel_reset_stats(yoke_kernel *kernel)
{
    yoke_kernel_stats stats[YK_MAX_DEVICES];
    return collect(kernel, stats, true);
}

yoke_status yoke_kernel_print_stats(yoke_kernel *kernel, FILE *stream)
{
    if (!stream)
        return yk_fail_null("stream");
    yoke_kernel_stats stats[YK_MAX_DEVICES];
    yoke_status status = collect(kernel, stats, false);
    if (status)
        return status;
    const yoke_manager *manager = kernel->manager;
    double total = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        total += (double)stats[i].items;
    fprintf(stream, "kernel %s\n%7s %14s %8s %11s %11s %11s  %s\n", kernel->name, "share", "items", "runs",
            "kernel ms", "idle ms", "moved", "device");
    for (size_t i = 0; i < manager->device_count; i++)
        fprintf(stream, "%5.1f %% %14" PRIu64 " %8" PRIu64 " %11.2f %11.2f %11s  %s\n",
                total > 0 ? 100 * (double)stats[i].items / total : 0, stats[i].items, stats[i].runs,
                1e3 * stats[i].kernel_seconds, 1e3 * stats[i].idle_seconds,
                yk_bytes(stats[i].bytes_moved).text, manager->devices[i].name);
    return ferror(stream) ? yk_fail(YOKE_ERROR_FILE, "cannot write the table of counters") : YOKE_OK;
}

yoke_status yoke_device_get_stats(yoke_device *device, yoke_device_stats *out)
{
    if (!device || !out)
        return yk_fail_null(device ? "out" : "device");
    yoke_status status = enter_settled(device->manager);
    if (status)
        return status;
    *out =
        (yoke_device_stats){device->uploaded, device->downloaded, device->allocated, device->peak_allocated};
    yk_lock_leave(device->manager->lock);
    return YOKE_OK;
}
