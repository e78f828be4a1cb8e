/* How a buffer has been used, which tells whether moving its bytes will pay. A move is paid once and may
 * serve many runs. Bytes that have lain still for n runs are expected to lie still for n more. */
#ifndef YK_BALANCE_REUSE_H
#define YK_BALANCE_REUSE_H

#include <stdbool.h>
#include <stddef.h>

/* All zero for a new buffer. Its fields are private. */
typedef struct yk_reuse {
    size_t quiet_runs;
    size_t patience;
    const void *mover;
    unsigned fetched_runs;
} yk_reuse;

/* A run used the buffer. `mover` stands for its kernel if it moved a fair part of the bytes to other devices,
 * and is else NULL. */
void yk_reuse_note_run(yk_reuse *reuse, const void *mover);

/* A fair part of the bytes was replaced in one place, so all other copies had to go. */
void yk_reuse_note_rewrite(yk_reuse *reuse);

/* The program has mapped a fair part of the bytes to read them, which is free only where they lie on the
 * host. */
void yk_reuse_note_fetch(yk_reuse *reuse);

/* Whether it is expected to do that again after the next run. */
static inline bool yk_reuse_is_fetched(const yk_reuse *reuse)
{
    return reuse->fetched_runs > 0;
}

/* The part of a move's cost that one run should bear. */
double yk_reuse_share(const yk_reuse *reuse);

/* Whether a run has used the bytes since they were last replaced or moved. */
bool yk_reuse_is_settled(const yk_reuse *reuse);

#endif
