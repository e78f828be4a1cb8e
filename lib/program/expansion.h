/* Replacing a source's #include lines by the files that clang enters there. Where clang cannot tell, the
 * driver is left to read them. Any thread may call these, outside yk_driver_lock. */
#ifndef YK_PROGRAM_EXPANSION_H
#define YK_PROGRAM_EXPANSION_H

#include "program/build.h"

/* As yk_source_init, and it expands the text unless what that includes depends on macros. */
yoke_status yk_source_read(const char *text, const char *path, const char *options, yk_source *out);

/* The same for a text of Yoke's own, which needs no clang. */
yoke_status yk_source_read_own(const char *text, const char *options, yk_source *out);

/* Sets the recipe's expansion: to that of its source, or else to one that it makes in `room`. Free that also
 * on failure. */
yoke_status yk_recipe_expand(const yoke_device *device, yk_recipe *recipe, yk_expansion *room);

/* Gives the text with its files put in, for the caller to free. That is NULL if the devices would read
 * different ones, or if a build would fail to read them. It fails only if memory runs out. */
yoke_status yk_expand_for_all(const yoke_manager *manager, const char *text, const char *options, char **out);

/* Whether the files are as they were then. */
bool yk_expansion_is_current(const yk_expansion *expansion);

#endif
