/* A balancer's models as JSON: {"version": 1, "workers": [[[items, seconds], ...], ...]}. */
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
