/* Running a program of examples/ on a machine, and what its references share. */
#ifndef TESTS_RECIPES_RECIPE_H
#define TESTS_RECIPES_RECIPE_H

#include <stdio.h>

#include "support/support.h"

typedef struct recipe_case {
    size_t devices;  /* 1 or 3, the latter with equal shares and memory of their own */
    size_t budget;   /* of each; 0 for ample */
    size_t sizes[2]; /* the program's arguments */
} recipe_case;

/* What the program prints. The caller frees it. */
char *recipe_output(const char *name, const recipe_case *on);

/* Fails at the first line that differs from the reference's. */
void recipe_check(const char *name, const recipe_case *on,
                  void (*reference)(FILE *text, size_t first_size, size_t second_size));

/* The 32 bits from which the recipes make up their data. */
uint32_t recipe_bits(size_t number);

void add_dbscan_tests(Suite *suite);
void add_groupby_tests(Suite *suite);
void add_knn_tests(Suite *suite);
void add_pagerank_tests(Suite *suite);
void add_tree_tests(Suite *suite);

#endif
