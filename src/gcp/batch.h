#ifndef LONGSYNTH_GCP_BATCH_H
#define LONGSYNTH_GCP_BATCH_H

#include <stdbool.h>
#include <stddef.h>

/* Solves simd_lanes() small systems A x = b at once, one in each lane, and leaves x in `b`. Each A
 * is positive semidefinite and packed as in base/cholesky.h; it is overwritten. Directions in which
 * it is singular get 0. */
void batch_solve(size_t n, double *a, double *b);

/* Inverts one matrix whose rows are padded with zeros to `stride`, a whole number of vectors. False
 * if it is not positive definite. */
bool invert_in_place(size_t n, size_t stride, double *a);

#endif
