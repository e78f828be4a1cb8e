/* A group-by: each customer's total over all sales, however many there are of either.
 * `groupby SALES CUSTOMERS` makes up the sales, and prints the ten greatest totals. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

enum {
    TOP = 10
};

static const char source[] = "kernel void sell(global uint *customers, global ulong *cents, uint known)\n"
                             "{ ulong i = get_global_id(0);\n"
                             "  customers[i] = i * 2654435761 / 256 % known;\n"
                             "  cents[i] = i * i % 9973; }";

static yoke_buffer *customers, *cents, *top_cents, *top_places, *top_customers;

/* Sorting brings each customer's sales together. Their totals then replace the sales. */
static int group_by_customer(size_t *groups)
{
    return yoke_sort_pairs(customers, YOKE_U32, YOKE_ASCENDING, cents) ||
           yoke_reduce_by_key(customers, cents, customers, cents, YOKE_U64, YOKE_SUM, groups) ||
           yoke_buffer_resize(customers, *groups) || yoke_buffer_resize(cents, *groups);
}

static int print_greatest(yoke_manager *manager)
{
    static uint32_t who[TOP];
    static uint64_t totals[TOP];
    size_t count = 0;
    if (yoke_stretched_wrap(manager, TOP, sizeof *totals, totals, &top_cents) ||
        yoke_stretched_wrap(manager, TOP, sizeof *who, who, &top_customers) ||
        yoke_stretched_create(manager, TOP, sizeof(uint64_t), &top_places) ||
        yoke_top_k(top_cents, top_places, cents, YOKE_U64, YOKE_DESCENDING, NULL, &count) ||
        yoke_gather(top_customers, customers, top_places, YOKE_U64))
        return 1;
    for (size_t i = 0; i < count; i++)
        printf("customer %" PRIu32 ": %" PRIu64 "\n", who[i], totals[i]);
    return 0;
}

int main(int argc, char **argv)
{
    long sales = argc == 3 ? strtol(argv[1], NULL, 10) : 0, known = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (sales < 1 || known < 1 || known > UINT32_MAX) {
        fputs("usage: groupby SALES CUSTOMERS\n", stderr);
        return 2;
    }
    size_t rows = (size_t)sales, groups = 0;
    yoke_manager *manager = NULL;
    yoke_kernel *sell = NULL;
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "sell", NULL, &sell) ||
                 yoke_stretched_create(manager, rows, sizeof(uint32_t), &customers) ||
                 yoke_stretched_create(manager, rows, sizeof(uint64_t), &cents);
    yoke_arg args[] = {yoke_buffer_arg(customers), yoke_buffer_arg(cents),
                       yoke_value(&(uint32_t){(uint32_t)known}, sizeof(uint32_t))};
    failed = failed || yoke_run(sell, rows, args, 3) || group_by_customer(&groups) || print_greatest(manager);
    if (failed)
        fprintf(stderr, "groupby: %s\n", yoke_last_error());
    else
        printf("%zu customers\n", groups);

    yoke_buffer *buffers[] = {customers, cents, top_cents, top_places, top_customers};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(sell);
    yoke_manager_destroy(manager);
    return failed;
}
