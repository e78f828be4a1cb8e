/* A cache entry reads back as it was stored. Any other bytes in its file are a miss. */
#include <glob.h>
#include <string.h>

#include "base/cache.h"
#include "fuzz/fuzz.h"

static const yk_key key = {1, 2};

static void overwrite_entry(const char *mode, const uint8_t *data, size_t size)
{
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/fuzz-*", getenv("YOKE_CACHE_DIR"));
    require(glob(pattern, 0, NULL, &found) == 0, "the entry is a file in YOKE_CACHE_DIR");
    FILE *file = fopen(found.gl_pathv[0], mode);
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "the entry can be changed");
    globfree(&found);
}

/* Whether there is an entry, which must then be these bytes. */
static bool loads(const uint8_t *data, size_t size)
{
    size_t loaded_size = 0;
    char *loaded = yk_cache_load("fuzz", key, &loaded_size);
    bool hit = loaded != NULL;
    require(!hit || (loaded_size == size && memcmp(loaded, data, size) == 0 && loaded[size] == '\0'),
            "a hit is what was stored");
    free(loaded);
    return hit;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yk_cache_store("fuzz", key, data, size);
    require(loads(data, size), "a stored entry is found");
    overwrite_entry("r+", data + size / 2, size - size / 2);
    loads(data, size);
    overwrite_entry("w", data, size);
    require(!loads(data, size), "a file without its checksum is a miss");
    return 0;
}
