/* The shifted entry of a kernel that cannot be called, made of the kernel's own definition. */
#ifndef YK_PROGRAM_REWRITE_H
#define YK_PROGRAM_REWRITE_H

#include "program/signature.h"
#include "program/text.h"

/* Copies `source` with each apparent definition of the kernel turned into its entry (see generate.h), and is
 * false if there is none. No line moves. Macros and #if are not evaluated, so only a build shows whether the
 * guess is right: after a wrong one the text does not compile, or has no entry. */
bool yk_rewrite_as_entry(const char *source, const yk_signature *signature, yk_text *out);

#endif
