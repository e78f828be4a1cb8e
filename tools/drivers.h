/* The drivers that the OpenCL loader would load, and ways to make it load only some. */
#ifndef TOOLS_DRIVERS_H
#define TOOLS_DRIVERS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct driver {
    char library[PATH_MAX];
    char source[PATH_MAX]; /* its .icd file, or the variable that names it */
    bool from_filenames;   /* that variable is OCL_ICD_FILENAMES */
    bool enabled;
} driver;

typedef struct driver_list {
    driver *drivers;
    size_t count;
    char folder[PATH_MAX]; /* temporary; it holds an .icd file for each enabled driver */
} driver_list;

/* Each returns false and leaves errno on failure. Close the list also then. */
bool drivers_find(driver_list *list);
bool drivers_open(driver_list *list);        /* finds them, and makes the folder */
bool drivers_apply(const driver_list *list); /* sets the environment to load just the enabled ones */
void drivers_close(driver_list *list);

#endif
