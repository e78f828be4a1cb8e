/* Running the data-mining programs as a user does. */
#ifndef TESTS_CLIENTS_PROGRAMS_H
#define TESTS_CLIENTS_PROGRAMS_H

#include "support/support.h"

/* The output of the last command. */
extern char program_output[1 << 16];
extern char program_errors[1 << 16];

/* Later commands run on these devices. Returns their number. */
size_t use_devices(test_machine machine);

/* Runs a shell command in the test's own folder and returns its exit status. The programs are on its PATH,
 * and $TABLES is the folder of real data. */
int run_command(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define assert_runs(...) ck_assert_msg(run_command(__VA_ARGS__) == 0, "it failed: %.2000s", program_errors)

/* The command fails, prints no result, and its message contains `words`. */
void assert_refused(const char *command, const char *words);

void assert_contains(const char *text, const char *words);

/* A value of the JSON object that the last command printed; an array's elements are joined by blanks. */
double result_number(const char *key);
const char *result_text(const char *key);

/* Whether the real tables are there. It reports a skip if not. */
bool have_real_tables(void);

typedef struct matrix {
    size_t rows, columns;
    double *values; /* free() them */
} matrix;

static inline double *matrix_row(const matrix *data, size_t row)
{
    return data->values + row * data->columns;
}

matrix zero_matrix(size_t rows, size_t columns);

/* A row_maker of table.h, whose context is a matrix. */
void copy_matrix_row(const void *context, size_t row, double *columns);

/* Write and read plain CSV files in the test's own folder. */
void save_matrix(const char *name, const matrix *data);
matrix load_matrix(const char *name);

/* Numbers in [0, 1). */
matrix random_matrix(size_t rows, size_t columns, uint64_t seed);

/* Checks case 0, 1 or 2 of the known k-means answers, and case 0 or 1 of the sparse grids'. `launcher` goes
 * before the command. */
void check_known_clustering(const char *launcher, size_t index);
void check_known_fit(const char *launcher, size_t index);

#endif
