#include "chains/kernels.h"

#include "base/scalar.h"

#define SIMD_TEMPLATE "chains/kernels_template.h"
#include "base/simd_each.h"

void kernel_add_two(size_t n, double a, const double *x, double b, const double *y, double *out) {
  SIMD_PICK(add_two)(n, a, x, b, y, out);
}

void kernel_step(const move_table *moves, const double *hold, const double *laws, double *out) {
  SIMD_PICK(step)(moves, hold, laws, out);
}

double kernel_distance(size_t n, const double *x, const double *law, double p) {
  if (p == 1) return SIMD_PICK(absolute_difference)(n, x, law);
  double sum = 0, largest = 0;
  if (p == 2) {
    for (size_t i = 0; i < n; i++) sum += (x[i] - law[i]) * ((x[i] - law[i]) / law[i]);
    return sqrt(sum);
  }
  for (size_t i = 0; i < n; i++) largest = at_least(fabs(x[i] / law[i] - 1), largest);
  if (isinf(p) || largest == 0) return largest;
  for (size_t i = 0; i < n; i++) sum += law[i] * pow(fabs(x[i] / law[i] - 1) / largest, p);
  return largest * pow(sum, 1 / p);
}
