/* Checksummed entries in the user's cache folder. The cache never causes a failure: what cannot be read is a
 * miss, and what cannot be written is dropped. Any thread or process may use it at any time. */
#ifndef YK_BASE_CACHE_H
#define YK_BASE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct yk_key {
    uint64_t low, high;
} yk_key;

/* The key of everything in `key` followed by `bytes`. Start from (yk_key){0}. */
yk_key yk_key_add(yk_key key, const void *bytes, size_t size);

/* The entry's bytes, followed by a NUL that `size` does not count, for the caller to free; NULL on a miss.
 * `kind` is a short word such as "binary" or "model". */
void *yk_cache_load(const char *kind, yk_key key, size_t *size);
void yk_cache_store(const char *kind, yk_key key, const void *bytes, size_t size);

#endif
