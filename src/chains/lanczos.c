#include "chains/lanczos.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/scalar.h"
#include "chains/eigen.h"

#include <R_ext/Utils.h>

/* An eigenvalue's error is about the square of its relative residual. */
static const double residual_tolerance = 1e-6, rounding_level = 1e-14;

typedef struct {
  size_t n;
  void (*apply)(const void *matrix, const double *x, double *out);
  const void *matrix;
  double scale; /* brings the eigenvalues near 1, and the wanted one to the bottom */
  const double *root;
  double *before, *now, *next;
} recurrence;

static void apply_laplacian(const void *data, const double *x, double *out) {
  const laplacian *matrix = data;
  const int *start = matrix->links.start, *to = matrix->links.to;
  const double *link = matrix->links.rate;
  for (size_t i = 0; i < matrix->links.n; i++) {
    double even = matrix->exit[i] * x[i], odd = 0;
    int e = start[i];
    const int end = start[i + 1];
    for (; e + 3 < end; e += 4) {
      even -= link[e] * x[to[e]] + link[e + 1] * x[to[e + 1]];
      odd -= link[e + 2] * x[to[e + 2]] + link[e + 3] * x[to[e + 3]];
    }
    for (; e < end; e++) odd -= link[e] * x[to[e]];
    out[i] = even + odd;
  }
}

/* The Laplacian as I - P between two scalings, which saves finding the move back for each move. */
typedef struct {
  laplacian rates;
  const double *root;
  double *work;
} scaled_rates;

static void apply_scaled_rates(const void *data, const double *x, double *out) {
  const scaled_rates *matrix = data;
  const size_t n = matrix->rates.links.n;
  for (size_t i = 0; i < n; i++) matrix->work[i] = x[i] / matrix->root[i];
  apply_laplacian(&matrix->rates, matrix->work, out);
  for (size_t i = 0; i < n; i++) out[i] *= matrix->root[i];
}

static void apply_green(const void *green, const double *x, double *out) {
  green_apply(green, x, out);
}

/* The start is the same on every run, so that a gap uses none of R's random numbers. */
static void restart(const recurrence *run) {
  random_stream stream = random_open(0, 0);
  for (size_t i = 0; i < run->n; i++) run->now[i] = random_uniform(&stream) - 0.5;
  dense_add_scaled(run->n, -dense_dot(run->n, run->now, run->root), run->root, run->now);
  dense_scale(run->n, 1 / sqrt(dense_dot(run->n, run->now, run->now)), run->now, run->now);
}

static recurrence open_recurrence(size_t n, void (*apply)(const void *, const double *, double *),
                                  const void *matrix, const double *root) {
  const recurrence run = {n,    apply,          matrix,         1,
                          root, NEW(double, n), NEW(double, n), NEW(double, n)};
  restart(&run);
  return run;
}

/* Fills entry k of the tridiagonal matrix. */
static void advance(recurrence *run, const tridiagonal *reduced, size_t k) {
  const size_t n = run->n;
  double *w = run->next;
  run->apply(run->matrix, run->now, w);
  if (run->scale != 1) dense_scale(n, run->scale, w, w);
  if (k > 0) dense_add_scaled(n, -reduced->off[k - 1], run->before, w);
  reduced->diagonal[k] = dense_dot(n, w, run->now);
  dense_add_scaled(n, -reduced->diagonal[k], run->now, w);
  /* This must come last: any part along the root that is left in would grow at every step. */
  dense_add_scaled(n, -dense_dot(n, w, run->root), run->root, w);
  reduced->off[k] = sqrt(dense_dot(n, w, w));
  if (reduced->off[k] > 0) dense_scale(n, 1 / reduced->off[k], w, w);
  run->next = run->before;
  run->before = run->now;
  run->now = w;
  R_CheckUserInterrupt();
}

/* Stores Ritz value `index` and its vector, and returns its residual. */
static double ritz(const tridiagonal *reduced, size_t index, double *value, double *vector) {
  eigen_pairs(reduced, index, 1, value, vector);
  return fabs(reduced->off[reduced->n - 1] * vector[reduced->n - 1]);
}

static double largest_size(size_t n, const double *x) {
  double largest = 0;
  for (size_t i = 0; i < n; i++) largest = isnan(x[i]) ? INFINITY : at_least(fabs(x[i]), largest);
  return largest;
}

static lanczos_result iterate(recurrence *run, double top_bound, const lanczos_request *request) {
  const size_t most = request->max_steps;
  tridiagonal reduced = {0, NEW(double, most), NEW(double, most)};
  double *weights = NEW(double, most), *top_weights = NEW(double, most);
  lanczos_result found = {0};
  size_t n_weights = 0;
  for (size_t due = 1; reduced.n < most && !(found.gap_settled && found.top_settled);) {
    advance(run, &reduced, reduced.n);
    reduced.n++;
    if (reduced.n < due && reduced.n < most && reduced.off[reduced.n - 1] > 1e-8) continue;
    due = reduced.n + 1 + reduced.n / 32;
    if (!found.gap_settled) {
      const double residual = ritz(&reduced, 0, &found.gap, weights);
      found.gap_settled = residual <= residual_tolerance * fabs(found.gap) + rounding_level;
      n_weights = reduced.n;
    }
    const double room = 2 - at_least(found.gap / run->scale, 0);
    found.top_settled = top_bound <= room;
    if (found.top_settled) continue;
    const double residual = ritz(&reduced, reduced.n - 1, &found.top, top_weights) / run->scale;
    found.top /= run->scale;
    found.top_settled = residual <= residual_tolerance * (2 - found.top) + rounding_level ||
                        (found.gap_settled && found.top + 100 * residual < room);
  }
  if (request->vector) {
    restart(run);
    for (size_t k = 0; k < n_weights; k++) {
      dense_add_scaled(run->n, weights[k], run->now, request->vector);
      advance(run, &reduced, k);
    }
  }
  return found;
}

lanczos_result lanczos_direct(const laplacian *matrix, bool from_rates, double top_bound,
                              const lanczos_request *request) {
  const size_t n = matrix->links.n;
  const scaled_rates scaled = {*matrix, request->root, from_rates ? NEW(double, n) : NULL};
  recurrence run = from_rates ? open_recurrence(n, apply_scaled_rates, &scaled, request->root)
                              : open_recurrence(n, apply_laplacian, matrix, request->root);
  const double fastest = largest_size(run.n, matrix->exit);
  if (fastest < 0.1 || fastest > 10) run.scale = 1 / fastest;
  lanczos_result found = iterate(&run, top_bound, request);
  found.gap /= run.scale;
  return found;
}

lanczos_result lanczos_inverse(const green_operator *green, const lanczos_request *request) {
  recurrence run = open_recurrence(green->shape.n, apply_green, green, request->root);
  green_apply(green, run.now, run.next);
  const double size = largest_size(run.n, run.next);
  if (size > 1e300) return (lanczos_result){.gap = 0, .gap_settled = true};
  run.scale = -1 / size;
  const lanczos_result found = iterate(&run, 0, request);
  return (lanczos_result){.gap = run.scale / found.gap, .gap_settled = found.gap_settled};
}
