/* Running the example programs as a user does. */
#ifndef TESTS_CLIENTS_PROGRAMS_H
#define TESTS_CLIENTS_PROGRAMS_H

#include "support/support.h"
#include "table/table.h"

/* The output of the last command. */
extern char program_output[1 << 16];
extern char program_errors[1 << 16];

/* Later commands run on these devices. Returns their number. */
size_t use_devices(test_machine machine);

/* Runs a shell command in the test's own folder and returns its exit status. The examples are on its PATH,
 * and $TABLES is the folder of real data. */
int run_command(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define assert_runs(...) ck_assert_msg(run_command(__VA_ARGS__) == 0, "it failed: %.2000s", program_errors)

/* The command fails, prints no result, and its message contains `words`. */
void assert_refused(const char *command, const char *words);

/* A value of the JSON object that the last command printed; an array's elements are joined by blanks. */
double result_number(const char *key);
const char *result_text(const char *key);

/* Whether the real tables are there. It reports a skip if not. */
bool have_real_tables(void);

/* Write and read CSV files in the test's own folder. */
void save_table(const char *name, const table *data);
table load_table(const char *name);

/* Numbers in [0, 1). */
table random_table(size_t rows, size_t columns, uint64_t seed);

/* Checks case 0, 1 or 2 of the known k-means answers, and case 0 or 1 of the sparse grids'. `launcher` goes
 * before the command. */
void check_known_clustering(const char *launcher, size_t index);
void check_known_fit(const char *launcher, size_t index);

#endif
