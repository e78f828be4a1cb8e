/* Starting a simulated process. PoCL's devices lend their compiler to the simulated ones, so that kernels
 * have real signatures. The linker sends the library's use of the cache through here, so that models stay in
 * memory. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

#include "platform/manager.h"
#include "simulator/executor.h"
#include "simulator/hardware.h"

enum {
    MOST_MODELS = 8
};

static struct stored {
    yk_key key;
    char *text;
} models[MOST_MODELS];

void *real_load(const char *kind, yk_key key, size_t *size) __asm__("__real_yk_cache_load");
void *sim_load(const char *kind, yk_key key, size_t *size) __asm__("__wrap_yk_cache_load");
void real_store(const char *kind, yk_key key, const void *bytes,
                size_t size) __asm__("__real_yk_cache_store");
void sim_store(const char *kind, yk_key key, const void *bytes, size_t size) __asm__("__wrap_yk_cache_store");

static struct stored *place_for(yk_key key)
{
    struct stored *it = models;
    while (it->text && !yk_key_equal(it->key, key) && it + 1 < models + MOST_MODELS)
        it++;
    return it;
}

void *sim_load(const char *kind, yk_key key, size_t *size)
{
    if (strcmp(kind, "model") != 0)
        return real_load(kind, key, size);
    const char *text = place_for(key)->text;
    if (!text)
        return NULL;
    *size = strlen(text);
    return strdup(text);
}

void sim_store(const char *kind, yk_key key, const void *bytes, size_t size)
{
    if (strcmp(kind, "model") != 0) {
        real_store(kind, key, bytes, size);
        return;
    }
    struct stored *it = place_for(key);
    free(it->text);
    *it = (struct stored){key, strndup(bytes, size)};
}

static void forget_models(void)
{
    for (size_t i = 0; i < MOST_MODELS; i++) {
        free(models[i].text);
        models[i].text = NULL;
    }
}

void sim_must(yoke_status status)
{
    if (status == YOKE_OK)
        return;
    fprintf(stderr, "simulator: %s\n", yoke_last_error());
    exit(EXIT_FAILURE);
}

static yoke_manager *adopt_queues(size_t count)
{
    setenv("POCL_DEVICES", "basic basic basic basic basic basic basic basic basic", 1);
    setenv("YOKE_DEVICES", "cpu", 1);
    yoke_manager *real = NULL;
    sim_must(yoke_manager_create(NULL, &real));
    cl_command_queue queues[SIM_MOST_DEVICES];
    for (size_t i = 0; i < count; i++)
        queues[i] = yoke_device_queue(yoke_manager_device(real, i));
    yoke_manager *manager = NULL;
    sim_must(yoke_manager_adopt(queues, count, NULL, &manager));
    yoke_manager_destroy(real);
    return manager;
}

yoke_manager *sim_start(const sim_machine *machine, uint64_t seed, bool second)
{
    mallopt(M_PERTURB, 0); /* or gigabytes that nobody touches would be filled */
    if (!second)
        forget_models();
    sim_power_on(machine, seed, second);
    yoke_manager *manager = adopt_queues(machine->count);
    manager->cores = SIM_CORES_OF_HOST;
    manager->host_memory = (size_t)128 << 30;
    for (size_t i = 0; i < machine->count; i++)
        sim_set_traits(yoke_manager_device(manager, i), machine);
    return manager;
}
