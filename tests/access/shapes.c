/* The usual shapes of access, against bytes that were worked out from each kernel's text. */
#include <stdlib.h>
#include <string.h>

#include "access/derived.h"
#include "support/support.h"

#define LINE(items, group_items)                                                                             \
    {                                                                                                        \
        1, 0, {items}, {0},                                                                                  \
        {                                                                                                    \
            group_items                                                                                      \
        }                                                                                                    \
    }
#define PLANE(cut, width, height)                                                                            \
    {                                                                                                        \
        2, cut, {width, height}, {0},                                                                        \
        {                                                                                                    \
            0                                                                                                \
        }                                                                                                    \
    }
#define SPACE(cut)                                                                                           \
    {                                                                                                        \
        3, cut, {4, 3, 2}, {0},                                                                              \
        {                                                                                                    \
            0                                                                                                \
        }                                                                                                    \
    }
#define SAME NULL

/* What some items do with `a`. Sure writes are SAME as the writes. */
static const struct shape {
    const char *body;
    yk_grid grid;
    int n;
    yk_span items;
    const char *reads, *writes, *sure;
    yk_sharing sharing;
    size_t block;
} shapes[] = {
    /* Rows, offsets and order. */
    {"a[x] = b[x];", LINE(32, 0), 0, {8, 16}, "", "32-64", SAME, YK_EXCLUSIVE, 1},
    {"a[x] += 1;", LINE(32, 8), 0, {8, 16}, "32-64", "32-64", SAME, YK_EXCLUSIVE, 8},
    {"a[x + n] = 1;", LINE(32, 0), 5, {8, 16}, "", "52-84", SAME, YK_EXCLUSIVE, 1},
    {"a[x] = 1;", {1, 0, {16}, {10}, {4}}, 0, {14, 18}, "", "56-72", SAME, YK_EXCLUSIVE, 4},
    {"a[n - 1 - x] = 1;", LINE(32, 0), 32, {0, 8}, "", "96-128", SAME, YK_EXCLUSIVE, 1},
    {"for (int j = 0; j < n; j++) a[x * n + j] = j;",
     LINE(16, 0),
     5,
     {2, 4},
     "",
     "40-80",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (uint j = n; j-- > 0;) a[x * n + j] = j;",
     LINE(16, 0),
     5,
     {2, 4},
     "",
     "40-80",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (global float *p = a + x * n, *end = p + n; p != end; p++) *p = 0;",
     LINE(16, 0),
     5,
     {2, 4},
     "",
     "40-80",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (global float *p = a + x * n; p < a + (x + 1) * n; p++) *p = 0;",
     LINE(16, 0),
     5,
     {2, 4},
     "",
     "40-80",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (int j = 4 * x; j < min(4 * x + 4, n); j++) a[j] = 1;",
     LINE(8, 0),
     30,
     {6, 8},
     "",
     "96-120",
     "",
     YK_EXCLUSIVE,
     1},
    {"a[3 * x] = 1; a[3 * x + 2] = 2; a[3 * x + 1] = 3;",
     LINE(16, 0),
     0,
     {1, 3},
     "",
     "12-36",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"a[x / n * n + x % n] = 1;", LINE(32, 0), 5, {8, 16}, "", "32-64", SAME, YK_EXCLUSIVE, 1},
    {"a[mad24(x, n, 1)] = 1;", LINE(16, 0), 2, {1, 3}, "", "12-16 20-24", SAME, YK_EXCLUSIVE, 1},
    /* Neighbours. */
    {"if (x > 0 && x < n - 1) b[x] = a[x - 1] + a[x + 1];",
     LINE(32, 0),
     32,
     {0, 8},
     "0-36",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"b[x] = a[max(x - 1, 0)] + a[min(x + 1, n - 1)];",
     LINE(32, 0),
     32,
     {24, 32},
     "92-128",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (int d = -2; d <= 2; d++) b[x] += a[clamp(x + d, 0, n - 1)];",
     LINE(32, 0),
     32,
     {8, 16},
     "24-72",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"b[x] = x ? a[x - 1] : 0;", LINE(32, 0), 0, {0, 8}, "0-28", "", SAME, YK_EXCLUSIVE, 1},
    {"size_t left = get_global_id(0) - 1; if (left < n) b[x] = a[left];",
     LINE(32, 0),
     20,
     {16, 32},
     "60-80",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"b[x] = a[(x + 1) % n];", LINE(32, 0), 32, {24, 32}, "0-4 100-128", "", SAME, YK_EXCLUSIVE, 1},
    {"b[x] = a[x ^ n];", LINE(32, 0), 4, {8, 16}, "32-64", "", SAME, YK_EXCLUSIVE, 1},
    {"b[x] = a[x / 4];", LINE(32, 0), 0, {8, 16}, "8-16", "", SAME, YK_EXCLUSIVE, 1},
    {"int low = x - 2 > 0 ? x - 2 : 0; for (int j = low; j <= x; j++) b[x] += a[4 * g + x - j];",
     LINE(32, 4),
     0,
     {8, 16},
     "32-44 48-60",
     "",
     SAME,
     YK_EXCLUSIVE,
     4},
    /* Columns and other strides. */
    {"for (int j = 0; j < 3; j++) a[j * n + x] = 1;",
     LINE(16, 0),
     16,
     {4, 8},
     "",
     "16-32 80-96 144-160",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"if (x < n) for (int j = 0; j < 2; j++) a[j * n + x] = 1;",
     LINE(16, 8),
     13,
     {8, 16},
     "",
     "32-52 84-104",
     SAME,
     YK_EXCLUSIVE,
     8},
    {"for (int j = x; j < n; j += get_global_size(0)) a[j] = 1;",
     LINE(16, 0),
     38,
     {4, 8},
     "",
     "16-32 80-96 144-152",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (size_t j = g * 8 + l; j < n; j += get_num_groups(0) * 8) b[x] += a[j] + a[j + 4];",
     LINE(8, 4),
     32,
     {4, 8},
     "32-64 96-128",
     "",
     SAME,
     YK_EXCLUSIVE,
     4},
    {"a[x] = a[n + x] = 1;", LINE(16, 0), 16, {4, 8}, "", "16-32 80-96", SAME, YK_EXCLUSIVE, 1},
    /* Work-groups. */
    {"if (l == 0) a[g] = 1;", LINE(32, 8), 0, {8, 24}, "", "4-12", SAME, YK_EXCLUSIVE, 8},
    {"if (x % 4 == 0) a[x / 4] = 1;", LINE(32, 0), 0, {8, 16}, "", "8-16", "", YK_EXCLUSIVE, 4},
    {"a[g * 8 + 7 - l] = 1;", LINE(32, 8), 0, {8, 16}, "", "32-64", SAME, YK_EXCLUSIVE, 8},
    {"a[g * get_local_size(0) + l] = 1;", LINE(32, 0), 0, {8, 16}, "", "32-64", SAME, YK_EXCLUSIVE, 1},
    {"if (l == 0) a[g] = 1;", LINE(32, 0), 0, {8, 16}, "", "0-128", "", YK_ORDERED, 1},
    {"for (int s = 4; s > 0; s /= 2) { if (l < s) a[g * 8 + l] += a[g * 8 + l + s]; "
     "barrier(CLK_GLOBAL_MEM_FENCE); }",
     LINE(32, 8),
     0,
     {8, 16},
     "32-64",
     "32-48",
     "",
     YK_EXCLUSIVE,
     8},
    {"bool inside; for (int j = 0; j < n; j++) { inside = false; if (l > j && l < 7 - j) inside = true;"
     "if (j == n - 1) break; } if (inside) a[4 * g + l - 2] = 1;",
     LINE(32, 8),
     2,
     {8, 16},
     "",
     "16-32",
     "",
     YK_EXCLUSIVE,
     8},
    /* Grids. */
    {"a[y * n + x] = 1;", PLANE(1, 8, 4), 8, {1, 3}, "", "32-96", SAME, YK_EXCLUSIVE, 1},
    {"a[y * n + x] = 1;", PLANE(0, 8, 3), 8, {2, 4}, "", "8-16 40-48 72-80", SAME, YK_EXCLUSIVE, 1},
    {"a[y * n + x] = 1;", PLANE(1, 6, 4), 8, {1, 3}, "", "32-56 64-88", SAME, YK_EXCLUSIVE, 1},
    {"if (x < n && y < 3) a[y * n + x] = 1;",
     {2, 1, {8, 4}, {0}, {4, 2}},
     6,
     {2, 4},
     "",
     "48-72",
     SAME,
     YK_EXCLUSIVE,
     2},
    {"b[0] = a[max(y - 1, 0) * n + x] + a[y * n + min(x + 1, n - 1)] + a[min(y + 1, 5) * n + x];",
     PLANE(1, 8, 6),
     8,
     {2, 4},
     "32-160",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"int2 at = (int2)(x, y); at += (int2)(0, 1); a[at.y * n + at.x] = 1;",
     PLANE(1, 8, 4),
     8,
     {1, 3},
     "",
     "64-128",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"a[(z * 3 + y) * 4 + x] = 1;", SPACE(2), 0, {1, 2}, "", "48-96", SAME, YK_EXCLUSIVE, 1},
    {"a[(z * 3 + y) * 4 + x] = 1;", SPACE(1), 0, {1, 2}, "", "16-32 64-80", SAME, YK_EXCLUSIVE, 1},
    {"a[(z * 3 + y) * 4 + x] = 1;",
     SPACE(0),
     0,
     {0, 3},
     "",
     "0-12 16-28 32-44 48-60 64-76 80-92",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)"
     "if (j <= x && x - j < 2 && k <= y && y - k < 2) b[0] = a[(y - k) * 16 + 2 * (x - j)];",
     PLANE(1, 8, 8),
     8,
     {0, 8},
     "0-76",
     "",
     SAME,
     YK_EXCLUSIVE,
     1},
    /* Padded launches and partly written outputs. */
    {"if (x >= n) return; a[x] = 1;", LINE(32, 8), 27, {24, 32}, "", "96-108", SAME, YK_EXCLUSIVE, 8},
    {"if (b[x] > 0) a[x] = 1;", LINE(32, 0), 0, {8, 16}, "", "32-64", "", YK_EXCLUSIVE, 1},
    {"if (b[x] > 0 || x == 3) a[x] = 1; else a[x] = 2;",
     LINE(32, 0),
     0,
     {8, 16},
     "",
     "32-64",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"a[2 * x] = 1;", LINE(32, 0), 0, {1, 3}, "", "8-12 16-20", SAME, YK_EXCLUSIVE, 1},
    {"for (int j = 0; j < 4; j++) { if (b[j] > 0) break; a[4 * x + j] = 1; }",
     LINE(8, 0),
     0,
     {1, 2},
     "",
     "16-32",
     "",
     YK_EXCLUSIVE,
     1},
    {"for (int j = 0, k = 0; j < 4; j++) if (b[j] > 0) a[8 * x + k++] = 1;",
     LINE(8, 0),
     0,
     {1, 2},
     "",
     "32-48",
     "",
     YK_EXCLUSIVE,
     1},
    {"for (int j = 4 * x, k = 0; j < 4 * x + 4; k++) if (b[k] > 0) a[j++] = 1;",
     LINE(8, 0),
     0,
     {1, 2},
     "",
     "16-32",
     "",
     YK_EXCLUSIVE,
     1},
    {"((global float3 *)a)[x] = (float3)(x);", LINE(8, 0), 0, {1, 2}, "", "16-32", "", YK_EXCLUSIVE, 1},
    {"if (n) a[x] = 1;", LINE(32, 0), 0, {8, 16}, "", "", SAME, YK_EXCLUSIVE, 1},
    {"global float *from = n ? b : a, *to = n ? a : b; to[x] = from[x + 1];",
     LINE(32, 0),
     1,
     {8, 16},
     "",
     "32-64",
     "",
     YK_EXCLUSIVE,
     1},
    {"global float *to = b; if (x >= n) { to = a; x -= n; } to[x] = 1;",
     LINE(32, 0),
     12,
     {8, 16},
     "",
     "0-16",
     "",
     YK_EXCLUSIVE,
     1},
    /* Functions. */
    {"put(row(a, x, n), 1);", LINE(8, 0), 2, {1, 3}, "", "12-16 20-24", SAME, YK_EXCLUSIVE, 1},
    {"b[x] = fract(b[x], a + x);", LINE(32, 0), 0, {8, 16}, "", "32-64", SAME, YK_EXCLUSIVE, 1},
    {"b[x] = frexp((double2)x, (global int2 *)a + x).y;",
     LINE(8, 0),
     0,
     {1, 3},
     "",
     "8-24",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"b[x] = sincos((float3)x, (global float3 *)a + x).y;",
     LINE(8, 0),
     0,
     {1, 3},
     "",
     "16-48",
     "",
     YK_EXCLUSIVE,
     1},
    {"vstore3(vload3(x, a + 1), x, b);", LINE(8, 0), 0, {1, 3}, "16-40", "", SAME, YK_EXCLUSIVE, 1},
    {"vstore_half4((float4)1, x, (global half *)a);",
     LINE(8, 0),
     0,
     {1, 3},
     "",
     "8-24",
     SAME,
     YK_EXCLUSIVE,
     1},
    {"event_t e = async_work_group_copy(tile, a + g * n, n, 0); wait_group_events(1, &e);",
     LINE(16, 4),
     6,
     {4, 8},
     "24-48",
     "",
     SAME,
     YK_EXCLUSIVE,
     4},
    {"event_t e = async_work_group_strided_copy(a + g, tile, 2, n, 0); wait_group_events(1, &e);",
     LINE(16, 4),
     4,
     {4, 8},
     "",
     "4-8 20-24",
     SAME,
     YK_EXCLUSIVE,
     4},
    /* Items that meet. */
    {"atomic_inc((global int *)a + (index[x] & 15));",
     LINE(32, 0),
     0,
     {8, 16},
     "0-64",
     "0-64",
     "",
     YK_MERGED,
     1},
    {"atomic_inc((global int *)a + x);", LINE(32, 0), 0, {8, 16}, "32-64", "32-64", "", YK_EXCLUSIVE, 1},
    {"a[index[x]] = x;", LINE(32, 0), 0, {8, 16}, "", "0-1024", "", YK_SCATTERED, 1},
    {"if (b[x] > 0) a[0] = 1;", LINE(32, 0), 0, {8, 16}, "", "0-4", "", YK_SCATTERED, 1},
    {"a[0] = x;", LINE(32, 0), 0, {8, 16}, "", "0-4", SAME, YK_ORDERED, 1},
    {"a[x + (x % 2 ? 0 : 1) - (x % 2 ? 1 : 0)] = x;",
     LINE(32, 0),
     0,
     {8, 16},
     "",
     "28-68",
     "",
     YK_SCATTERED,
     1},
    {"if (x == 0) a[0] = b[0];", LINE(32, 0), 0, {0, 8}, "", "0-4", SAME, YK_EXCLUSIVE, 1},
    {"a[x] = a[x + 1];", LINE(32, 0), 0, {8, 16}, "36-68", "32-64", SAME, YK_ORDERED, 1},
    {"a[index[x]] += 1;", LINE(32, 0), 0, {8, 16}, "0-1024", "0-1024", "", YK_ORDERED, 1},
    {"for (int j = index[x]; j < index[x + 1]; j++) a[j] *= 2;",
     LINE(32, 0),
     0,
     {8, 16},
     "0-1024",
     "0-1024",
     "",
     YK_SCATTERED,
     1},
    {"a[x * n + index[x]] += 1;", LINE(32, 0), 4, {8, 16}, "0-1024", "0-1024", "", YK_SCATTERED, 1},
    {"if (l == 0) a[index[g]] = 1;", LINE(32, 8), 0, {8, 16}, "", "0-1024", "", YK_SCATTERED, 8},
    {"if (l == 0) a[index[g]] = 1;", LINE(32, 0), 0, {8, 16}, "", "0-1024", "", YK_ORDERED, 1},
    /* What cannot be followed. */
    {"global float *kept[] = {a, b}; kept[x % 2][x] = 1;",
     LINE(32, 0),
     0,
     {8, 16},
     "",
     "0-1024",
     "",
     YK_SCATTERED,
     1},
    {"a[(uchar)(x + 240)] = 1;", LINE(32, 0), 0, {8, 16}, "", "0-1024", "", YK_SCATTERED, 1},
    {"__asm__ volatile(\"anything\");", LINE(32, 0), 0, {8, 16}, "0-1024", "0-1024", "", YK_ORDERED, 1},
    {"if (n) goto in; for (; x < 9; x++) { b[x] = 0; in: a[x] = 1; }",
     LINE(32, 0),
     0,
     {8, 16},
     "0-1024",
     "0-1024",
     "",
     YK_ORDERED,
     1},
};

static yk_summary *summary;

static void summarize_all(void)
{
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    fputs("inline global float *row(global float *grid, int at, int width) { return grid + at * width; }\n"
          "__attribute__((noinline)) void put(global float *to, int at) { volatile int kept = at; to[kept] = "
          "1; }\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        fprintf(stream,
                "kernel void k%zu" TEST_PARAMETERS "{ local float tile[8];"
                "int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
                "int l = get_local_id(0), g = get_group_id(0); %s }\n",
                i, shapes[i].body);
    fclose(stream);
    summary = test_summary(source, NULL);
    free(source);
}

static void free_summary(void)
{
    yk_summary_free(summary);
}

static void assert_bytes(const struct shape *shape, const yk_footprint *footprint, unsigned mode,
                         const char *expected)
{
    const char *got = test_bytes(footprint, mode, shape->items);
    ck_assert_msg(strcmp(got, expected) == 0, "%s\nmode %u: \"%s\", not \"%s\"", shape->body, mode, got,
                  expected);
}

START_TEST(a_shape_has_its_bytes)
{
    const struct shape *shape = &shapes[_i];
    char name[16];
    yk_argument arguments[TEST_ARGUMENTS];
    snprintf(name, sizeof name, "k%d", _i);
    test_arguments(&shape->n, arguments);
    yk_derived *derived = test_derive(summary, name, shape->grid, arguments);
    const yk_footprint *footprint = &derived->touches[0].footprint;
    assert_bytes(shape, footprint, YK_MAY_READ, shape->reads);
    assert_bytes(shape, footprint, YK_MAY_WRITE, shape->writes);
    assert_bytes(shape, footprint, YK_MUST_WRITE, shape->sure == SAME ? shape->writes : shape->sure);
    ck_assert_msg(footprint->sharing == shape->sharing, "%s\nsharing %d", shape->body, footprint->sharing);
    ck_assert_uint_eq(footprint->block, shape->block);
    ck_assert_int_eq(derived->outside.cause, YK_CAUSE_NONE);
    yk_derived_release(derived);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shapes");
    TCase *cases = test_case(suite, "shapes");
    tcase_add_unchecked_fixture(cases, summarize_all, free_summary);
    tcase_add_loop_test(cases, a_shape_has_its_bytes, 0, COUNT_OF(shapes));
    return suite;
}
