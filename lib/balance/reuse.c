#include "balance/reuse.h"

#include "balance/policy.h"
#include "base/span.h"

enum {
    MAX_PATIENCE = 1 << 20
};

/* Kernels that pull the same bytes to and fro make each other ever more reluctant. */
void yk_reuse_note_run(yk_reuse *reuse, const void *mover)
{
    size_t patience = yk_max(reuse->patience, 1);
    if (mover) {
        if (reuse->quiet_runs >= YK_LONG_QUIET * patience)
            reuse->patience = 1;
        else if (reuse->mover && reuse->mover != mover)
            reuse->patience = yk_min(YK_PATIENCE_GROWTH * patience, MAX_PATIENCE);
        reuse->mover = mover;
        reuse->quiet_runs = 0;
    }
    reuse->quiet_runs++;
    reuse->fetched_runs -= reuse->fetched_runs > 0;
}

void yk_reuse_note_rewrite(yk_reuse *reuse)
{
    reuse->quiet_runs = 0;
}

void yk_reuse_note_fetch(yk_reuse *reuse)
{
    reuse->fetched_runs = YK_FETCHED_RUNS;
}

double yk_reuse_share(const yk_reuse *reuse)
{
    return (double)yk_max(reuse->patience, 1) / (double)yk_max(reuse->quiet_runs, 1);
}

bool yk_reuse_is_settled(const yk_reuse *reuse)
{
    return reuse->quiet_runs > 0;
}
