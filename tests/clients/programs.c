#include "clients/programs.h"

#include <json.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char program_output[1 << 16];
char program_errors[1 << 16];

size_t use_devices(test_machine machine)
{
    /* Khronos's loader cuts this list up where it lies, which would hide platforms from the commands. */
    char drivers[4096];
    snprintf(drivers, sizeof drivers, "%s", getenv("OCL_ICD_FILENAMES") ? getenv("OCL_ICD_FILENAMES") : "");
    yoke_manager *manager = test_manager(machine, NULL);
    if (*drivers)
        setenv("OCL_ICD_FILENAMES", drivers, 1);
    size_t count = yoke_manager_device_count(manager);
    char *path = test_path("devices.json");
    assert_ok(yoke_config_save(yoke_manager_config(manager), path));
    setenv("YOKE_CONFIG", path, 1);
    free(path);
    yoke_manager_destroy(manager);
    return count;
}

static void read_back(const char *name, char *text, size_t size)
{
    char *path = test_path(name);
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
    free(path);
}

int run_command(const char *format, ...)
{
    char command[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    char *folder = test_path(".");
    setenv("FOLDER", folder, 1);
    setenv("COMMAND", command, 1);
    free(folder);
    int status =
        system("cd \"$FOLDER\" && PATH=$YOKE_TEST_BUILD/tools:$YOKE_TEST_BUILD/examples:$PATH && "
               "TABLES=$YOKE_TEST_SOURCE/../shared/data/tables && (eval \"$COMMAND\") >out 2>err </dev/null");
    read_back("out", program_output, sizeof program_output);
    read_back("err", program_errors, sizeof program_errors);
    ck_assert_msg(!strstr(program_errors, "Invalid "), "Oclgrind objects: %.2000s", program_errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void assert_refused(const char *command, const char *words)
{
    int status = run_command("%s", command);
    ck_assert_msg(status == 1 || status == 2, "%s: exit status %d: %.1000s", command, status, program_errors);
    ck_assert_msg(strstr(program_errors, words), "%s: \"%s\" is not in: %.1000s", command, words,
                  program_errors);
    ck_assert_str_eq(program_output, "");
}

void assert_contains(const char *text, const char *words)
{
    ck_assert_msg(strstr(text, words), "\"%s\" is not in: %.1000s", words, text);
}

const char *result_text(const char *key)
{
    static char text[1 << 14];
    json_object *result = json_tokener_parse(program_output);
    json_object *value = NULL;
    ck_assert_msg(json_object_object_get_ex(result, key, &value), "no %s in: %.1000s", key, program_output);
    bool is_array = json_object_is_type(value, json_type_array);
    snprintf(text, sizeof text, "%s", value && !is_array ? json_object_get_string(value) : "");
    for (size_t i = 0; is_array && i < json_object_array_length(value); i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? " " : "",
                 json_object_get_string(json_object_array_get_idx(value, i)));
    json_object_put(result);
    return text;
}

double result_number(const char *key)
{
    return strtod(result_text(key), NULL);
}

bool have_real_tables(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/../shared/data/tables", getenv("YOKE_TEST_SOURCE"));
    if (access(path, R_OK) == 0)
        return true;
    printf("SKIP: the real tables are not in %s\n", path);
    return false;
}

void save_matrix(const char *name, const matrix *data)
{
    char *path = test_path(name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (size_t i = 0; i < data->rows * data->columns; i++)
        fprintf(file, (i + 1) % data->columns ? "%.17g," : "%.17g\n", data->values[i]);
    ck_assert_int_eq(fclose(file), 0);
    free(path);
}

matrix zero_matrix(size_t rows, size_t columns)
{
    matrix data = {rows, columns, calloc(rows * columns + 1, sizeof(double))};
    ck_assert_ptr_nonnull(data.values);
    return data;
}

void copy_matrix_row(const void *context, size_t row, double *columns)
{
    const matrix *data = context;
    memcpy(columns, matrix_row(data, row), data->columns * sizeof *columns);
}

matrix load_matrix(const char *name)
{
    static char text[1 << 22];
    read_back(name, text, sizeof text);
    size_t rows = 0;
    size_t commas = 0;
    for (const char *at = text; *at; at++) {
        rows += *at == '\n';
        commas += *at == ',' && rows == 0;
    }
    matrix data = zero_matrix(rows, commas + 1);
    char *at = text;
    for (size_t i = 0; i < data.rows * data.columns; i++) {
        data.values[i] = strtod(at, &at);
        if (*at++ != ((i + 1) % data.columns ? ',' : '\n'))
            ck_abort_msg("%s: value %zu is no number", name, i + 1);
    }
    return data;
}

matrix random_matrix(size_t rows, size_t columns, uint64_t seed)
{
    matrix data = zero_matrix(rows, columns);
    for (size_t i = 0; i < rows * columns; i++)
        data.values[i] = (double)(test_random(&seed) >> 11) * 0x1p-53;
    return data;
}

/* From scikit-learn. */
void check_known_clustering(const char *launcher, size_t index)
{
    static const struct {
        const char *file;
        int k;
        double inertia;
        const char *sizes;
    } known[] = {
        {"gmm_train.csv", 3, 101.823288, "202 311 187"},
        {"ripleyGarcke.test.arff", 4, 20.957201, "249 252 248 251"},
        {"chess_5d_2000.arff", 16, 414.674116, "179 88 97 101 96 189 160 93 105 115 140 145 116 97 183 86"}};
    assert_runs("%s yoke-kmeans -k %d --init first --json \"$TABLES\"/%s", launcher, known[index].k,
                known[index].file);
    ck_assert_double_eq_tol(result_number("inertia"), known[index].inertia, 1e-6);
    ck_assert_str_eq(result_text("sizes"), known[index].sizes);
}

/* From SG++. */
void check_known_fit(const char *launcher, size_t index)
{
    static const struct {
        const char *train, *test, *options;
        double points, train_mse, test_mse, right;
    } known[] = {{"ripleyGarcke.train.arff", "ripleyGarcke.test.arff", "--level 4 --lambda 1e-3", 49,
                  0.3051859171, 0.3309850896, 890},
                 {"chess_5d_2000.arff", "chess_5d_2000.arff", "--level 5 --lambda 1e-5", 1471, 0.5387242226,
                  0.5387242226, 1581}};
    assert_runs("%s yoke-sparsegrid %s --no-scale --json --test \"$TABLES\"/%s \"$TABLES\"/%s", launcher,
                known[index].options, known[index].test, known[index].train);
    ck_assert_double_eq(result_number("grid_points"), known[index].points);
    ck_assert_double_eq_tol(result_number("train_mse"), known[index].train_mse, 1e-8);
    ck_assert_double_eq_tol(result_number("test_mse"), known[index].test_mse, 1e-8);
    ck_assert_double_eq(result_number("test_right"), known[index].right);
    ck_assert_str_eq(result_text("converged"), "true");
}
