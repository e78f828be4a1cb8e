/* Checksummed entries in the user's cache folder. The cache never causes a failure: what cannot be read is a
 * miss, and what cannot be written is dropped. Any thread or process may use it at any time.
 * The folder is $YOKE_CACHE_DIR ("off" or empty: no cache), else yoke/ in the XDG cache folder. */
#ifndef YK_BASE_CACHE_H
#define YK_BASE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Beyond either limit, the least recently used entries are removed. */
enum {
    YK_CACHE_BYTES = 256 << 20,
    YK_CACHE_ENTRIES = 4096
};

typedef struct yk_key {
    uint64_t low, high;
} yk_key;

/* The key of everything in `key` followed by `bytes`. Start from (yk_key){0}. */
yk_key yk_key_add(yk_key key, const void *bytes, size_t size);

/* The same for a string; NULL counts as "". */
yk_key yk_key_add_text(yk_key key, const char *text);

static inline bool yk_key_equal(yk_key a, yk_key b)
{
    return a.low == b.low && a.high == b.high;
}

/* Whether an entry could be stored, for callers whose entries are costly to make. */
bool yk_cache_writable(void);

/* The entry's bytes, followed by a NUL that `size` does not count, for the caller to free; NULL on a miss.
 * `kind` is a short word such as "binary" or "model". */
void *yk_cache_load(const char *kind, yk_key key, size_t *size);
void yk_cache_store(const char *kind, yk_key key, const void *bytes, size_t size);

/* Keeps other processes that lock the same key waiting, for half a minute at most. Returns what
 * yk_cache_unlock takes, also if no lock could be had. */
int yk_cache_lock(yk_key key);
void yk_cache_unlock(int lock);

#endif
