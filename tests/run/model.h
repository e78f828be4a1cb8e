/* Random sequences of buffer calls, runs and changes of split, beside a model on the host. */
#ifndef TESTS_RUN_MODEL_H
#define TESTS_RUN_MODEL_H

#include "support/support.h"

/* Device keys under which two of the model's buffers fit whole, so that most runs evict; and one, so that the
 * others are cut or stream. */
#define ROOM_FOR_TWO "\"IN_PLACE\": false, \"MEMORY_BUDGET\": 50000"
#define ROOM_FOR_ONE "\"IN_PLACE\": false, \"MEMORY_BUDGET\": 36000"

/* Asserts that the two agree throughout. YOKE_TEST_ROUNDS makes the search longer. */
void play_against_model(yoke_manager *manager, uint64_t seed, bool holds_one_buffer);

#endif
