#include "gcp/metric.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/threads.h"
#include "gcp/batch.h"

#include <R_ext/Lapack.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { MAX_TASKS = 16 };

/* Multiplies a held entry's diagonal, so that the system leaves it where it is told. */
static const double stiffness = 1e12;

/* Per worker: a batch's matrices and right sides, and one diagonal. */
static size_t scratch_size(const gcp_shape *shape) {
  return (packed_size(shape->rank) + 2 * shape->stride) * SIMD_PAD;
}

gcp_metric metric_new(const gcp_problem *problem, double damping) {
  const gcp_shape *shape = &problem->shape;
  return (gcp_metric){.problem = problem,
                      .totals = NEW_TABLE(double, shape_rows(shape), N_TOTALS),
                      .damping = damping,
                      .scratch = NEW_TABLE(double, threads_for(MAX_TASKS), scratch_size(shape)),
                      .inverse = NEW(double, gram_size(shape))};
}

void metric_request(gcp_metric *metric, bool own, gcp_pass *pass) {
  if (metric->problem->complete) return;
  const gcp_shape *shape = &metric->problem->shape;
  if (own && !metric->hessians) {
    metric->hessians = memory_take_unset(shape_rows(shape) * shape->triangle, sizeof(double));
  }
  metric->own = own;
  pass->part[PART_TOTALS] = metric->totals;
  pass->part[PART_HESSIAN] = own ? metric->hessians : NULL;
}

bool metric_needs_own(const gcp_problem *problem, const gcp_pass *pass) {
  if (problem->complete || (problem->tensor->absent_zero && problem_is_quadratic(problem))) {
    return false;
  }
  /* The share of the cells that the curvature is in effect spread over. */
  const double spread = pass->curvature * pass->curvature / pass->curvature_squares;
  return !(spread > 0.4 * tensor_cells(problem->tensor));
}

/* One mode's blocks. */
typedef struct {
  const gcp_metric *metric;
  const metric_system *system;
  size_t mode, n, span;
  const double *gram;
  double cells_per_row;
} mode_blocks;

static mode_blocks blocks_of(const gcp_metric *metric, size_t mode, const metric_system *system) {
  const gcp_problem *problem = metric->problem;
  const size_t n = mode_rows(&problem->shape, mode);
  return (mode_blocks){.metric = metric,
                       .system = system,
                       .mode = mode,
                       .n = n,
                       .gram = problem->grams.others + mode * gram_size(&problem->shape),
                       .cells_per_row = tensor_cells(problem->tensor) / (double)n};
}

static double mean_curvature(const mode_blocks *blocks, size_t i) {
  const gcp_problem *problem = blocks->metric->problem;
  if (problem->complete) return 2;
  const size_t row = problem->shape.first[blocks->mode] + i;
  return blocks->metric->totals[row * N_TOTALS + TOTAL_CURVATURE] / blocks->cells_per_row;
}

static const double *own_block(const mode_blocks *blocks, size_t i) {
  const gcp_shape *shape = &blocks->metric->problem->shape;
  if (!blocks->metric->own) return NULL;
  return blocks->metric->hessians + (shape->first[blocks->mode] + i) * shape->triangle;
}

static void block_diagonal(const mode_blocks *blocks, const double *own, double level,
                           double *diagonal) {
  const gcp_problem *problem = blocks->metric->problem;
  const size_t stride = problem->shape.stride, lanes = problem->shape.lanes;
  const double *ridge = problem->penalty.local_ridge + blocks->mode * stride;
  for (size_t r = 0; r < problem->shape.rank; r++) {
    const double shared = level * blocks->gram[r * stride + r];
    diagonal[r] = (own ? own[r] : shared) + blocks->metric->damping * shared + 2 * ridge[r];
    if (own) own += (r + lanes) & ~(lanes - 1);
  }
}

void metric_diagonal(const gcp_metric *metric, size_t mode, size_t i, double *diagonal) {
  const mode_blocks blocks = blocks_of(metric, mode, NULL);
  block_diagonal(&blocks, own_block(&blocks, i), mean_curvature(&blocks, i), diagonal);
}

/* Packs a block, with its entries `spacing` apart. */
static void pack_block(const mode_blocks *blocks, const double *own, double level,
                       const double *diagonal, size_t spacing, double *to) {
  const gcp_shape *shape = &blocks->metric->problem->shape;
  const size_t lanes = shape->lanes;
  const double *from = own ? own : blocks->gram, scale = own ? 1 : level;
  for (size_t r = 0; r < shape->rank; r++, to += spacing) {
    for (size_t s = 0; s < r; s++, to += spacing) *to = scale * from[s];
    *to = diagonal[r];
    from += own ? (r + lanes) & ~(lanes - 1) : shape->stride;
  }
}

/* Entry `at`'s right side, stiffening its diagonal if it is held. */
static inline double right_side(const metric_system *system, size_t at, double *diagonal) {
  if (!system->held || isnan(system->held[at])) return system->right[at];
  *diagonal *= stiffness;
  return *diagonal * system->held[at];
}

static inline void put_solution(const metric_system *system, size_t at, double x) {
  system->solution[at] = !system->held || isnan(system->held[at]) ? x : system->held[at];
}

static void solve_rows(void *data, size_t task, size_t worker) {
  const mode_blocks *blocks = data;
  const metric_system *system = blocks->system;
  const gcp_shape *shape = &blocks->metric->problem->shape;
  const size_t rank = shape->rank, stride = shape->stride, lanes = shape->lanes;
  const size_t start = mode_start(shape, blocks->mode);
  const size_t end = size_min((task + 1) * blocks->span, blocks->n);
  double *diagonal = blocks->metric->scratch + worker * scratch_size(shape);
  double *right = diagonal + stride * lanes;
  double *matrix = right + stride * lanes;
  for (size_t first = task * blocks->span; first < end; first += lanes) {
    for (size_t lane = 0; lane < lanes; lane++) {
      const size_t i = size_min(first + lane, end - 1), at = start + i * stride;
      const double *own = own_block(blocks, i), level = mean_curvature(blocks, i);
      block_diagonal(blocks, own, level, diagonal);
      for (size_t r = 0; r < rank; r++) {
        right[r * lanes + lane] = right_side(system, at + r, diagonal + r);
      }
      pack_block(blocks, own, level, diagonal, lanes, matrix + lane);
    }
    batch_solve(rank, matrix, right);
    for (size_t lane = 0; lane < lanes && first + lane < end; lane++) {
      const size_t at = start + (first + lane) * stride;
      for (size_t r = 0; r < rank; r++) put_solution(system, at + r, right[r * lanes + lane]);
    }
  }
}

/* Gram blocks are multiples of one matrix or, with a ridge, nearly so. Its inverse serves all. */
static bool solve_shared(const mode_blocks *blocks) {
  const gcp_metric *metric = blocks->metric;
  const gcp_shape *shape = &metric->problem->shape;
  const size_t rank = shape->rank, stride = shape->stride, start = mode_start(shape, blocks->mode);
  if (metric->own || blocks->system->held) return false;
  double level = 0, *diagonal = metric->scratch;
  for (size_t i = 0; i < blocks->n; i++) level += mean_curvature(blocks, i);
  level /= (double)blocks->n;
  block_diagonal(blocks, NULL, level, diagonal);
  dense_scale(rank * stride, level, blocks->gram, metric->inverse);
  for (size_t r = 0; r < rank; r++) metric->inverse[r * stride + r] = diagonal[r];
  if (!(level > 0) || !invert_in_place(rank, stride, metric->inverse)) return false;
  double *rows = blocks->system->solution + start;
  rows_times(shape, blocks->n, blocks->system->right + start, metric->inverse, 0, rows);
  const double *ridge = metric->problem->penalty.local_ridge + blocks->mode * stride;
  const double ridge_share = 2 * dense_sum(rank, ridge) / dense_sum(rank, diagonal);
  for (size_t i = 0; !metric->problem->complete && i < blocks->n; i++, rows += stride) {
    const double multiple = ridge_share + (1 - ridge_share) * mean_curvature(blocks, i) / level;
    dense_scale(stride, multiple > 1e-100 ? 1 / multiple : 0, rows, rows);
  }
  return true;
}

/* Smoothing ties each entry to the one a row later, so the system is a band matrix. */
static bool solve_band(const mode_blocks *blocks) {
  const gcp_problem *problem = blocks->metric->problem;
  const size_t rank = problem->shape.rank, stride = problem->shape.stride, height = rank + 1;
  const size_t start = mode_start(&problem->shape, blocks->mode), size = blocks->n * rank;
  if (size * height > INT_MAX) return false;
  const double *smooth = problem->penalty.local_smooth + blocks->mode * stride;
  const void *mark = memory_mark();
  double *band = NEW_TABLE(double, size, height), *right = NEW(double, size);
  double *diagonal = blocks->metric->scratch, *matrix = diagonal + stride;
  for (size_t i = 0; i < blocks->n; i++) {
    const double *own = own_block(blocks, i), level = mean_curvature(blocks, i);
    const double neighbours = (i > 0) + (i + 1 < blocks->n);
    block_diagonal(blocks, own, level, diagonal);
    for (size_t r = 0; r < rank; r++) {
      diagonal[r] = (diagonal[r] + 2 * neighbours * smooth[r]) * (1 + 1e-13) + 1e-290;
      right[i * rank + r] = right_side(blocks->system, start + i * stride + r, diagonal + r);
    }
    pack_block(blocks, own, level, diagonal, 1, matrix);
    for (size_t r = 0; r < rank; r++) {
      double *column = band + (i * rank + r) * height;
      for (size_t s = r; s < rank; s++) column[s - r] = matrix[packed_at(s, r)];
      column[rank] = -2 * smooth[r];
    }
  }
  const int n = (int)size, bandwidth = (int)rank, leading = (int)height, one = 1;
  int info = 0;
  F77_CALL(dpbsv)("L", &n, &bandwidth, &one, band, &leading, right, &n, &info FCONE);
  for (size_t i = 0; info == 0 && i < blocks->n; i++) {
    for (size_t r = 0; r < rank; r++) {
      put_solution(blocks->system, start + i * stride + r, right[i * rank + r]);
    }
  }
  memory_release(mark);
  return info == 0;
}

void metric_solve(const gcp_metric *metric, size_t mode, const metric_system *system) {
  mode_blocks blocks = blocks_of(metric, mode, system);
  if (metric->problem->penalty.smooth[mode] > 0 ? solve_band(&blocks) : solve_shared(&blocks)) {
    return;
  }
  const size_t rank = metric->problem->shape.rank, work = blocks.n * (rank + 4) * (rank + 4);
  const size_t n_tasks = work < 20000 ? 1 : work < 200000 ? 2 : MAX_TASKS;
  blocks.span = size_pad(size_ceil(blocks.n, n_tasks), SIMD_PAD);
  threads_run(n_tasks, solve_rows, &blocks);
}
