#ifndef LONGSYNTH_PRODUCTS_H
#define LONGSYNTH_PRODUCTS_H

#include "synth/likelihood.h"

/* Looks for interactions that a fitted trend lacks: products of two of its strongest plain terms,
 * by score tests. A tree needs many leaves, and many subjects, for what one product says. */

typedef struct {
  float *slopes[N_PARTS]; /* per row */
} product_workspace;

/* Main thread only. */
product_workspace product_workspace_new(size_t max_rows);

/* Appends up to MAX_PRODUCTS to the design and its terms, and says whether there were any.
 * `variance` is each feature's. */
bool add_products(design *d, term_list *terms, const trend *t, const double *variance,
                  likelihood_workspace *likelihood, const product_workspace *work);

#endif
