#include "gcp/penalty.h"

#include <math.h>
#include <string.h>

/* Before the powers of the other norms. */
static double column_cost(const gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                          const double *norms, size_t mode, size_t r) {
  const double *column = factors + mode_start(shape, mode) + r;
  double roughness = 0;
  for (size_t i = 1; penalty->smooth[mode] > 0 && i < mode_rows(shape, mode); i++) {
    const double step = column[i * shape->stride] - column[(i - 1) * shape->stride];
    roughness += step * step;
  }
  return penalty->ridge[mode * shape->rank + r] * norms[mode * shape->stride + r] +
         penalty->smooth[mode] * roughness;
}

double penalty_price(gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                     const double *norms) {
  const size_t n_modes = shape->n_modes, stride = shape->stride;
  memset(penalty->local_ridge, 0, n_modes * stride * sizeof(double));
  double total = 0;
  for (size_t mode = 0; mode < n_modes; mode++) {
    const double *power = penalty->power + mode * n_modes;
    for (size_t r = 0; r < shape->rank; r++) {
      double scale = 1;
      for (size_t m = 0; m < n_modes; m++) {
        if (power[m] != 0) scale *= pow(norms[m * stride + r], power[m]);
      }
      const double cost = scale * column_cost(penalty, shape, factors, norms, mode, r);
      total += cost;
      penalty->local_ridge[mode * stride + r] += scale * penalty->ridge[mode * shape->rank + r];
      penalty->local_smooth[mode * stride + r] = scale * penalty->smooth[mode];
      for (size_t m = 0; cost > 0 && m < n_modes; m++) {
        if (power[m] != 0) {
          penalty->local_ridge[m * stride + r] += power[m] * cost / norms[m * stride + r];
        }
      }
    }
  }
  return total;
}

double penalty_of_row(const gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                      size_t mode, size_t i) {
  const size_t stride = shape->stride;
  const double *row = factors + mode_start(shape, mode) + i * stride;
  const double *before = i > 0 ? row - stride : row;
  double total = 0;
  for (size_t r = 0; r < shape->rank; r++) {
    total += penalty->local_ridge[mode * stride + r] * row[r] * row[r] +
             penalty->local_smooth[mode * stride + r] * (row[r] - before[r]) * (row[r] - before[r]);
  }
  return total;
}

void penalty_add_gradient(const gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                          size_t mode, double *gradient) {
  const size_t stride = shape->stride, first = mode_start(shape, mode);
  const size_t end = mode_start(shape, mode + 1);
  const double *ridge = penalty->local_ridge + mode * stride;
  const double *smooth = penalty->local_smooth + mode * stride;
  for (size_t at = first; at < end; at += stride) {
    for (size_t r = 0; r < shape->rank; r++) gradient[at + r] += 2 * ridge[r] * factors[at + r];
    for (size_t r = 0; penalty->smooth[mode] > 0 && at > first && r < shape->rank; r++) {
      const double pull = 2 * smooth[r] * (factors[at + r] - factors[at + r - stride]);
      gradient[at + r] += pull;
      gradient[at + r - stride] -= pull;
    }
  }
}

/* Stores in `scale` what to multiply component r's column of each mode by. */
static void balance_component(const gcp_penalty *penalty, const gcp_shape *shape,
                              const double *factors, const double *norms, size_t r, double *scale) {
  bool any_ridge = false;
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    any_ridge |= penalty->ridge[mode * shape->rank + r] > 0;
  }
  /* Modes that share the scale end with equal sizes, and the others with size 1. */
  double log_size[GCP_MAX_MODES], total = 0, n_sharing = 0;
  bool shares[GCP_MAX_MODES];
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    const bool ridged = penalty->ridge[mode * shape->rank + r] > 0;
    log_size[mode] = log(ridged ? column_cost(penalty, shape, factors, norms, mode, r)
                                : norms[mode * shape->stride + r]);
    shares[mode] = ridged || !any_ridge;
    total += log_size[mode];
    n_sharing += shares[mode];
  }
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    const double target = shares[mode] ? total / n_sharing : 0;
    scale[mode * shape->stride + r] = isfinite(total) ? exp((target - log_size[mode]) / 2) : 1;
  }
}

void penalty_balance(const gcp_penalty *penalty, const gcp_shape *shape, const double *norms,
                     double *factors) {
  const void *mark = memory_mark();
  const size_t stride = shape->stride;
  double *scale = NEW_TABLE(double, shape->n_modes, stride);
  for (size_t r = 0; r < shape->rank; r++) {
    balance_component(penalty, shape, factors, norms, r, scale);
  }
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    for (size_t at = mode_start(shape, mode); at < mode_start(shape, mode + 1); at += stride) {
      for (size_t r = 0; r < shape->rank; r++) factors[at + r] *= scale[mode * stride + r];
    }
  }
  memory_release(mark);
}
