#include "gcp/batch.h"

#include "base/cholesky.h"

#include <math.h>

#define SIMD_TEMPLATE "gcp/batch_template.h"
#include "base/simd_each.h"

void batch_solve(size_t n, double *a, double *b) { SIMD_PICK(solve)(n, a, b); }

bool invert_in_place(size_t n, size_t stride, double *a) { return SIMD_PICK(invert)(n, stride, a); }
