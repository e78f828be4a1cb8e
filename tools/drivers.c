#include "drivers.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable_or(const char *name, const char *fallback)
{
    const char *text = getenv(name);
    return text && *text ? text : fallback;
}

static bool add(driver_list *list, const char *library, size_t length, const char *source)
{
    driver *grown = reallocarray(list->drivers, list->count + 1, sizeof *grown);
    if (!grown)
        return false;
    list->drivers = grown;
    driver *added = &grown[list->count++];
    *added = (driver){.from_filenames = strcmp(source, "OCL_ICD_FILENAMES") == 0};
    snprintf(added->library, sizeof added->library, "%.*s", (int)length, library);
    snprintf(added->source, sizeof added->source, "%s", source);
    return true;
}

/* A file that cannot be read is passed over, as the loader does. */
static bool add_icd_file(driver_list *list, const char *path)
{
    char line[PATH_MAX];
    FILE *file = fopen(path, "r");
    if (!file)
        return true;
    bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return !has_line || add(list, line, strcspn(line, "\r\n"), path);
}

static bool is_icd_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".icd") == 0;
}

static bool add_in_folder(driver_list *list, const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return add_icd_file(list, path);
}

static bool add_folder(driver_list *list, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool added = true;
    for (int i = 0; i < count; i++) {
        if (added && is_icd_name(entries[i]->d_name))
            added = add_in_folder(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return added;
}

/* OCL_ICD_VENDORS names a folder, an .icd file or a library. */
static bool add_vendors(driver_list *list)
{
    const char *folder = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *vendors = variable_or("OCL_ICD_VENDORS", folder);
    struct stat status;
    if (vendors == folder || (stat(vendors, &status) == 0 && S_ISDIR(status.st_mode)))
        return add_folder(list, vendors);
    if (!is_icd_name(vendors))
        return add(list, vendors, strlen(vendors), "OCL_ICD_VENDORS");
    size_t before = list->count;
    if (!strchr(vendors, '/') && !add_in_folder(list, folder, vendors))
        return false;
    return list->count > before || add_icd_file(list, vendors);
}

bool drivers_find(driver_list *list)
{
    *list = (driver_list){0};
    const char *names = variable_or("OCL_ICD_FILENAMES", "");
    for (names += strspn(names, ":"); *names; names += strspn(names, ":")) {
        size_t length = strcspn(names, ":");
        if (!add(list, names, length, "OCL_ICD_FILENAMES"))
            return false;
        names += length;
    }
    return add_vendors(list);
}

bool drivers_open(driver_list *list)
{
    if (!drivers_find(list))
        return false;
    snprintf(list->folder, sizeof list->folder, "%s/yoke-info-XXXXXX", variable_or("TMPDIR", "/tmp"));
    if (mkdtemp(list->folder))
        return true;
    list->folder[0] = '\0';
    return false;
}

/* Removes the driver's .icd file from the folder, and with `library` writes it anew. */
static bool register_driver(const driver_list *list, size_t index, const char *library)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%04zu.icd", list->folder, index);
    unlink(path);
    FILE *file = library ? fopen(path, "w") : NULL;
    if (file)
        fprintf(file, "%s\n", library);
    return !library || (file && fclose(file) == 0);
}

bool drivers_apply(const driver_list *list)
{
    char *filenames = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&filenames, &size);
    if (!stream)
        return false;
    bool done = true;
    for (size_t i = 0; i < list->count && done; i++) {
        const driver *each = &list->drivers[i];
        if (each->enabled && each->from_filenames)
            fprintf(stream, ":%s", each->library);
        done = register_driver(list, i, each->enabled && !each->from_filenames ? each->library : NULL);
    }
    done = fclose(stream) == 0 && done && setenv("OCL_ICD_VENDORS", list->folder, 1) == 0 &&
           (size > 0 ? setenv("OCL_ICD_FILENAMES", filenames + 1, 1) : unsetenv("OCL_ICD_FILENAMES")) == 0;
    free(filenames);
    return done;
}

void drivers_close(driver_list *list)
{
    if (list->folder[0]) {
        for (size_t i = 0; i < list->count; i++)
            register_driver(list, i, NULL);
        rmdir(list->folder);
    }
    free(list->drivers);
}
