/* A grammar, in which $ and a letter stand for one of that letter's rules. Usual shapes are listed more than
 * once, since wild ones alone would leave little to prove. */
#include "access/random_kernel.h"

#include <string.h>

#include "support/support.h"

enum {
    MOST_DEPTH = 6, /* from here on, only a letter's first rules are used, which end the recursion */
    MOST_RULES = 64
};

const char random_kernel_prelude[] =
    "typedef struct { int first; short second; char third; } record;"
    "int fetch(global int *from, long at) { return from[at]; }"
    "void put(global int *to, int at, int limit) { if (at >= limit) return; to[at] = 1; }"
    "global int *row(global int *grid, int at, int width) { return grid + at * width; }\n";

static const struct {
    char letter;
    size_t simple;
    const char *rules[MOST_RULES];
} grammar[] = {
    {'B', 3, {"a", "b", "c"}},
    {'T', 6, {"int", "int", "uint", "size_t", "long", "uint"}},
    {'N', 4, {"uchar", "char", "ushort", "short"}},
    {'d', 4, {"0", "0", "1", "2"}},
    {'k', 9, {"1", "1", "2", "2", "3", "4", "5", "8", "16"}},
    {'<', 7, {"<", "<", "<=", ">", ">=", "==", "!="}},
    {'o', 10, {"+", "-", "*", "/", "%", "&", "|", "^", "+", "-"}},
    /* Small, and not negative. */
    {'t', 12, {"0", "$k", "$k", "n", "m", "x", "x", "y", "l", "(x + $k)", "(2 * x)", "get_local_size($d)"}},
    {'a',
     20,
     {"x",
      "x",
      "x",
      "y",
      "z",
      "l",
      "g",
      "v",
      "v",
      "w",
      "n",
      "m",
      "p",
      "r",
      "$k",
      "$k",
      "get_local_id($d)",
      "get_group_id($d)",
      "get_num_groups($d)",
      "get_global_offset($d)"}},
    {'e',
     3,
     {"$a",
      "$a",
      "$k",
      "$a",
      "($e $o $e)",
      "($e $o $k)",
      "($e $o $k)",
      "($e + $e)",
      "($e - $k)",
      "($e * $k)",
      "($e << 2)",
      "($e >> 1)",
      "($e >> 3)",
      "($e & ~3)",
      "($e & 7)",
      "($e & 12)",
      "(~$e)",
      "(-$e)",
      "($T)$e",
      "($N)$e",
      "($c ? $e : $e)",
      "($c)",
      "min((int)$e, (int)$e)",
      "max((int)$e, (int)$e)",
      "min((uint)$e, (uint)$e)",
      "clamp((int)$e, 0, n)",
      "abs((int)$e)",
      "(x < $a ? x : $a)",
      "(l - n > 0 ? l - n : 0)",
      "mad24((int)$a, (int)$k, (int)$e)",
      "index[(uint)$e % 64]",
      "index[x]",
      "($e + 0x7ffffff8)",
      "($a * 0x40000000u)",
      "($e >> ($a & 3))",
      "((int2)($e, $e) + (int2)(1, 2)).y",
      "select((int)$e, (int)$e, (int)$a)",
      "($e % (n + 1))"}},
    /* Indices. */
    {'i',
     12,
     {"x",
      "x",
      "x",
      "x + $k",
      "x - $k",
      "$k * x",
      "2 * x + 1",
      "g",
      "v",
      "v",
      "y * W + x",
      "x * H + y",
      "(z * H + y) * W + x",
      "(y + 1) * W + x - 1",
      "y * n + x",
      "n - 1 - x",
      "x * $k + v",
      "v * W + x",
      "x * n + v",
      "(x * 4 + v) * $k + w",
      "g * get_local_size(0) + l",
      "g * $k + l",
      "g * 2 * L + l + v * L",
      "x - l + (L - 1 - l)",
      "(x + $k) % W",
      "x / $k",
      "x / 4 * 4 + x % 4",
      "x % 4 * n + x / 4",
      "min((int)x + 1, n)",
      "(x > 0 ? x - 1 : 0)",
      "x ^ $k",
      "r",
      "index[x] * $k + v",
      "($N)(index[x] * 16 + v)",
      "index[x] + v",
      "index[g] * $k + index[x + 1]",
      "(x > 0 ? index[x - 1] : 0) + v",
      "(long)($T)((uint)$a + 0x7ffffff8u) - 0x7ffffff0",
      "(long)(uint)($a - 5) - 0xfffffff0L",
      "$i + $i",
      "clamp((int)x + (int)v - 1, 0, n)",
      "(x + W - 1) % W + y * W",
      "(x / 3) * n + v",
      "$i + $e",
      "$e",
      "$e",
      "$e"}},
    {'c', 7, {"x < n",        "x < n",
              "l == 0",       "x > 0",
              "y < m",        "v < n",
              "$a $< $k",     "$e $< $e",
              "$i < n",       "$i $< $t",
              "($c && $c)",   "($c || $c)",
              "!($c)",        "(($c) & ($c))",
              "x % $k == 0",  "(uint)($i) < m",
              "index[x] > 9", "(x < n && y < m)",
              "g < $k",       "l < $k",
              "x / 4 $< $k",  "2 * x + v $< n + $k"}},
    /* Accesses. */
    {'A',
     8,
     {"$B[$i] = $k;",
      "$B[$i] = x;",
      "$B[$i] = y;",
      "c[$i] = a[$i];",
      "c[$i] = a[$i] + b[$i];",
      "$B[$i] += 1;",
      "sum += $B[$i];",
      "atomic_add(&$B[$i], 2);",
      "atomic_max(&c[$i], n);",
      "sum += atomic_inc(&$B[$i]);",
      "vstore2((int2)1, $i, $B);",
      "sum += vload3($i, $B + $k).y;",
      "((global char *)$B)[$i] = 1;",
      "((global int4 *)$B)[$i] = 1;",
      "((global record *)$B)[$i].second = 1;",
      "((global record *)$B)[$i] = ((global record *)a)[$i];",
      "sum += fetch($B, $i);",
      "put($B, $i, n);",
      "row($B, $a, n)[$i] = 1;",
      "($c ? a : c)[$i] = 1;",
      "q[$i] = 1;",
      "sum += modf(1.5f, (global float *)$B + ($i));",
      "sum += remquo(7.0f, 2.0f, $B + ($i));",
      "{ global int *to = b; int j = $i; if ($c) { to = c; j -= $k; } to[j] = 1; }",
      "$B[x * $k + index[$i] % 4] += 1;",
      "{ int j = $i, low = j < $k ? $k : j; if (low <= n) $B[low - j] = 1; }",
      "{ int flag = 0; if ($c) flag = 1; else if ($c) flag = $e; if (flag) $B[$i] = 1; }",
      "{ int j = x + $e, k = y + $e; if (j < n && j >= l && k < m && k >= g) $B[k * W + j] = 1; }",
      "{ $T j = $i; $B[2 * j] = 1; $B[2 * j + 1] = 2; }",
      "{ $T j = $i; if ($c) c[j] = 1; else c[j] = 2; }",
      "{ $T j = $e; if (j >= 0 && j < n) $B[j] = 1; }",
      "{ $T j = $i; c[j] = 1; c[j + $k] = 1; c[j + W] = 1; }",
      "vstore_half(1.0f, $i, (global half *)$B);",
      "{ global int *kept[2] = {a, b}; kept[x & 1][$i] = 1; }"}},
    {'s',
     2,
     {"$A", "$A", "$A", "$A", "if ($c) { $s }", "if ($c) { $s }", "if ($c) { $s } else { $s }", "{ $s $s }",
      "if ($c) return;", "r = $e;", "r += $k;", "q += $k;", "if ($c) q = b;",
      "switch ($e) { case 0: $s case 2: $s break; default: $s }"}},
    /* The body of a loop, and one within that. */
    {'b',
     1,
     {"$s", "$s", "$A", "$A", "$s $s", "if ($c) break; $s", "if ($c) continue; $s", "$s if ($c) r++;",
      "for ($T w = 0; w < $k; w++) { $s }", "for (int w = max((int)v, -3); w < $k; w += 2) { $s }",
      "*q++ = 1;"}},
    {'S',
     1,
     {"$s",
      "$s",
      "$s",
      "$s",
      "for ($T v = 0; v < $k; v++) { $b }",
      "for ($T v = $t; v < $t; v += $k) { $b }",
      "for ($T v = x; v < n; v += get_global_size(0)) { $b }",
      "for ($T v = l; v <= m; v += L) { $b }",
      "for ($T v = $t; v > 0; v--) { $b }",
      "for (int v = $t; v >= (int)$t; v -= $k) { $b }",
      "for ($T v = 0; v != $k; v++) { $b }",
      "for ($T v = $t; v > 0; v >>= 1) { $b }",
      "for ($T v = 1; v < n; v *= 2) { $b }",
      "for (int v = index[x]; v < index[x + 1]; v++) { $b }",
      "for ($T v = index[g + 1] + l; v < index[g + 4]; v += $k) { $B[v] = 1; $b }",
      "for (int v = index[x + 2]; v >= index[x]; v--) { sum += $B[$k * v]; $b }",
      "for (int v = 0; v < index[y + 1]; v++) { sum += $B[index[x] + v]; $b }",
      "for ($T v = x * 3; v < min((int)x * 3 + 3, n); v++) { $b }",
      "{ int v = $t; do { $s } while (++v < (int)$t); }",
      "for (uint v = $k; v-- > 0;) { $b }",
      "for (int v = x; 2 * v + 1 < n; v += $k) { $b }",
      "for (int v = l; v < get_global_size(0); v += 3) { $b }",
      "for (uint v = x - 32u, left = 12; v < -(uint)$k; v += $k) { if (!left--) break; $b }",
      "for (int v = -2; v <= 2; v++) { $b }",
      "for (global int *at = $B + $t, *end = at + $k; at < end; at++) *at = 1;",
      "for ($T v = $e, left = 5; v $< $e && left; v += $e, left--) { $b }",
      "for ($N v = $e, left = 6; v $< ($N)$e; v += 50) { if (!left--) break; $b }",
      "{ int v = 0; for (; v < $k; v++) if ($c) break; $s }",
      "{ bool u = $c; for (int v = 0; v < $t; v++) { u = $c ? 1 : 0; if ($c) break; } if (u) { $s } }",
      "{ int u = 0; for (v = 0; v < $k; v++) { u = 0; if ($c) u = 1; if (v == m) break; } if (u) { $s } }",
      "{ for (int v = 0; v < $k; v++) if ($c) { q = $B + v; break; } $s q[$i] = 1; }",
      "for (int v = x ? index[x - 1] : 0; v < index[x]; v++) { $B[v] = 1; $b }",
      "for (int v = index[x], e = x + 1 < n ? index[x + 1] : $t; v < e; v++) { $B[v] = 1; $b }",
      "for (int v = index[x], left = 9; v != index[x + 1] && left; v++, left--) { $B[v] = 1; $b }",
      "for (uint v = 0, s = index[x], e = index[x + 2] - s; v < e; v++) { if (v > 9) break; $B[s + v] = 1; }",
      "{ int u = index[x]; while (u < index[x + 1]) { if (v++ > 9) break; if ($c) $B[u++] = 1; } }",
      "{ $T u = $t; for (; u $< $t; v++) { if (v > 9) break; if ($c) u -= $k; $B[u] = 1; } $B[u] = 2; }",
      "{ $N u = $e; for (; u < ($N)$e; v++) { if (v > 9) break; u += $c ? 50 : $k; } $B[u + 128] = 2; }",
      "{ int u = x + $t; while (u > (int)$t && $c) u -= $k; $B[u] = 1; }",
      "for (int v = 0; v < 4; v++) if ($c) { $A break; }"}},
    /* What a whole work-group does, before any of it returns. */
    {'G',
     1,
     {"", "", "", "", "", "", "", "",
      "event = async_work_group_copy(tile, $B + g * $k, $k, 0); wait_group_events(1, &event);",
      "event = async_work_group_copy($B + g * L, tile, L, 0); wait_group_events(1, &event);",
      "event = async_work_group_strided_copy($B + g, tile, $k, n + 1, 0); wait_group_events(1, &event);"}},
    {'K', 3, {"$G $S", "$G $S", "$G $S $S"}},
};

static const char *choose_rule(uint64_t *seed, char letter, unsigned depth)
{
    size_t symbol = 0;
    while (grammar[symbol].letter != letter)
        symbol++;
    size_t count = grammar[symbol].simple;
    while (depth < MOST_DEPTH && grammar[symbol].rules[count])
        count++;
    return grammar[symbol].rules[test_random(seed) % count];
}

static void expand(uint64_t *seed, const char *text, unsigned depth, FILE *stream)
{
    for (; *text; text++) {
        if (*text == '$')
            expand(seed, choose_rule(seed, *++text, depth), depth + 1, stream);
        else
            fputc(*text, stream);
    }
}

void print_random_kernel(uint64_t *seed, unsigned number, FILE *stream)
{
    fprintf(stream, "kernel void k%u", number);
    expand(seed,
           "(global int *a, global int *b, global int *c, global const int *index, int n, uint m, long p) { "
           "local int tile[64]; event_t event; global int *q = c; int sum = 0, v = 0, w = 0; $T r = 0; "
           "$T x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); "
           "$T W = get_global_size(0), H = get_global_size(1); "
           "$T l = get_local_id(0), g = get_group_id(0), L = get_local_size(0); $K }\n",
           0, stream);
}
