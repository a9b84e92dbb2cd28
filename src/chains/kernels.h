#ifndef LONGSYNTH_CHAINS_KERNELS_H
#define LONGSYNTH_CHAINS_KERNELS_H

#include "chains/moves.h"

/* Vector kernels for chains. */

/* out += a x + b y. */
void kernel_add_two(size_t n, double a, const double *x, double b, const double *y, double *out);

/* One step of SIMD_PAD laws at once, stored state by state. */
void kernel_step(const move_table *moves, const double *hold, const double *laws, double *out);

/* The L^p(law) norm of x / law - 1, for p from 1 to infinity. */
double kernel_distance(size_t n, const double *x, const double *law, double p);

#endif
