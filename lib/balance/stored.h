/* What a balancer has learnt, as JSON:
 * {"version": 2, "workers": [{"runs": 3, "profiles": [PROFILE, PROFILE]}, ...]}, where a profile is
 * {"transfer_scale": 1.2, "points": [[items, seconds], ...]}, first without contention and then with it. */
#ifndef YK_BALANCE_STORED_H
#define YK_BALANCE_STORED_H

#include "balance/balancer.h"
#include "base/cache.h"

/* Takes the models from `text`; false, with nothing changed, unless it holds sound ones for every worker. */
bool yk_balancer_parse(yoke_balancer *balancer, const char *text, size_t size);

/* Through the cache folder, which never fails. */
void yk_balancer_load(yoke_balancer *balancer, yk_key key);
void yk_balancer_save(const yoke_balancer *balancer, yk_key key);

#endif
