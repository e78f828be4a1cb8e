/* The table of each device's share of the work. Yoke counts tiles; this counts rows. */
#include "team/basics.h"
#include "tiles.h"

enum {
    TEXT_BYTES = 1 << 14
};

static yoke_status print_devices(const tiles *set, const tile_kernel *kernel, FILE *stream)
{
    const yoke_manager *manager = set->crew->manager;
    yoke_kernel_stats stats;
    double total = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        TRY(yoke_kernel_get_stats(kernel->built, i, &stats));
        total += (double)stats.items;
    }
    fprintf(stream, "kernel %s\n%7s %14s %8s %11s %11s %11s  %s\n", kernel->name, "share", "rows a run",
            "runs", "kernel ms", "idle ms", "moved MiB", "device");
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        TRY(yoke_kernel_get_stats(kernel->built, i, &stats));
        double fraction = total > 0 ? (double)stats.items / total : 0;
        fprintf(stream, "%5.1f %% %14.0f %8zu %11.2f %11.2f %11.1f  %s\n", 100 * fraction,
                fraction * (double)tiles_own_points(set).count, (size_t)stats.runs,
                1e3 * stats.kernel_seconds, 1e3 * stats.idle_seconds, (double)stats.bytes_moved / (1 << 20),
                yoke_device_name(yoke_manager_device(manager, i)));
    }
    return YOKE_OK;
}

static yoke_status print_rank(const tiles *set, const tile_kernel *kernel, size_t rank, FILE *stream)
{
    char text[TEXT_BYTES] = "";
    if (rank == (size_t)set->crew->rank) {
        FILE *memory = fmemopen(text, sizeof text - 1, "w");
        if (!memory)
            return out_of_memory();
        yoke_status status = print_devices(set, kernel, memory);
        fclose(memory);
        TRY(status);
    }
    TRY(team_broadcast(set->crew, rank, text, sizeof text));
    if (set->crew->rank == 0)
        fprintf(stream, "rank %zu\n%s", rank, text);
    return YOKE_OK;
}

yoke_status tiles_print_shares(const tiles *set, const tile_kernel *kernel, FILE *stream)
{
    if (set->crew->ranks == 0)
        return print_devices(set, kernel, stream);
    for (size_t rank = 0; rank < team_size(set->crew); rank++)
        TRY(print_rank(set, kernel, rank, stream));
    return YOKE_OK;
}
