/* Any bytes are refused with a message, or give a config whose printed form reads back as the same. */
#include <string.h>

#include <yoke/config.h>

#include "fuzz/fuzz.h"

static char *printed(const yoke_config *config)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    require(yoke_config_print(config, stream) == YOKE_OK, "a config that was read can be printed");
    fclose(stream);
    return text;
}

static void query(const yoke_config *config)
{
    const yoke_section section = {"P", "D", "K"};
    int64_t number = 0;
    const char *text = NULL;
    yoke_config_get_int(config, &section, "LOCAL_SIZE", 0, &number);
    yoke_config_get_string(config, &section, "OPTIMIZATION_FLAGS", "", &text);
    require(text != NULL, "a getter gives a value or its fallback");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yoke_config *config = NULL;
    yoke_status status = yoke_config_parse((const char *)data, size, &config);
    if (status) {
        require(status == YOKE_ERROR_CONFIG && !config && *yoke_last_error(), "a refusal is a config error");
        return 0;
    }
    query(config);
    char *first = printed(config);
    yoke_config_destroy(config);
    require(yoke_config_parse(first, strlen(first), &config) == YOKE_OK, "a printed config can be read");
    char *second = printed(config);
    require(strcmp(first, second) == 0, "printing and reading changes nothing");
    yoke_config_destroy(config);
    free(first);
    free(second);
    return 0;
}
