#ifndef LONGSYNTH_FFI_ARGS_H
#define LONGSYNTH_FFI_ARGS_H

#include <Rinternals.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Checked access to R values. Models come from files, so nothing is trusted: a wrong type, length
 * or index is an R error that names the field. */

#define ANY_LENGTH ((size_t)-1)

void require(bool holds, const char *name);

static inline size_t length_of(SEXP x) { return (size_t)Rf_xlength(x); }

double *as_doubles(SEXP x, size_t n, const char *name);
size_t as_size(SEXP x, size_t least, size_t most, const char *name);
SEXP as_list(SEXP x, size_t n, const char *name);

/* These take a named element of a list. */
SEXP field(SEXP list, const char *name);
double *field_doubles(SEXP list, const char *name, size_t n);
double *field_finite(SEXP list, const char *name, size_t n);
int *field_integers(SEXP list, const char *name, size_t n, int least, int most);
int *field_indices(SEXP list, const char *name, size_t n, size_t bound); /* 0 to bound - 1 */
size_t field_size(SEXP list, const char *name, size_t least, size_t most);
double field_number(SEXP list, const char *name, double least, double most);
bool field_flag(SEXP list, const char *name);

/* Row offsets: rising from 0. Stores the number of groups. */
const int *as_starts(SEXP x, size_t *n_groups);

/* From the two integers of R's draw_seed(). */
uint64_t as_seed(SEXP x);

void use_threads(SEXP threads);

/* A list with these names, ending in "". Unprotected. */
#define NAMED_LIST(...) Rf_mkNamed(VECSXP, (const char *[]){__VA_ARGS__, ""})

/* Put a new zeroed vector into a protected list, and return its data. */
double *put_doubles(SEXP list, size_t at, size_t n);
double *put_matrix(SEXP list, size_t at, size_t n_rows, size_t n_columns);
void put_copy(SEXP list, size_t at, const double *from, size_t n);
void put_integer_copy(SEXP list, size_t at, const int *from, size_t n);

#endif
