#include "assess/pairs.h"

#include "base/memory.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

typedef struct {
  const column_pairs *pairs;
  size_t n_groups, lag;
  const int *start, *owner;
  double *out;
} sums_job;

static void sum_pair(void *job_, size_t pair, size_t worker) {
  (void)worker;
  const sums_job *job = job_;
  const column_pairs *pairs = job->pairs;
  const double *first = pairs->columns[pairs->first[pair]];
  const double *second = pairs->columns[pairs->second[pair]];
  for (size_t group = 0; group < job->n_groups; group++) {
    double sums[N_PAIR_SUMS] = {0};
    for (size_t i = (size_t)job->start[group]; i + job->lag < (size_t)job->start[group + 1]; i++) {
      const double x = first[i], y = second[i + job->lag];
      if (isnan(x + y) || job->owner[i] != job->owner[i + job->lag]) continue;
      sums[SUM_N]++;
      sums[SUM_X] += x;
      sums[SUM_Y] += y;
      sums[SUM_XX] += x * x;
      sums[SUM_YY] += y * y;
      sums[SUM_XY] += x * y;
    }
    for (size_t k = 0; k < N_PAIR_SUMS; k++) {
      job->out[(k * pairs->n_pairs + pair) * job->n_groups + group] = sums[k];
    }
  }
}

void pairs_sums(const column_pairs *pairs, size_t n_groups, const int *start, const int *owner,
                size_t lag, double *out) {
  sums_job job = {pairs, n_groups, lag, start, owner, out};
  threads_run(pairs->n_pairs, sum_pair, &job);
}

typedef struct {
  const column_pairs *pairs;
  size_t n_ranks, workspace_size;
  int *workspaces;
  double *out;
} kendall_job;

static double pairs_among(double n) { return n * (n - 1) / 2; }

/* Lists y in order of x. Afterwards the rows where x is r end at `ends[r]`. */
static void sort_by_rank(size_t n, const double *x, const double *y, size_t n_ranks, int *ends,
                         int *sorted) {
  for (size_t i = 0; i < n; i++) {
    if (!isnan(x[i] + y[i])) ends[(size_t)x[i] + 1]++;
  }
  for (size_t r = 1; r <= n_ranks; r++) ends[r] += ends[r - 1];
  for (size_t i = 0; i < n; i++) {
    if (!isnan(x[i] + y[i])) sorted[ends[(size_t)x[i]]++] = (int)y[i];
  }
}

/* A Fenwick tree counts the rows of lower x that lie below each y. */
static void kendall_pair(void *job_, size_t pair, size_t worker) {
  const kendall_job *job = job_;
  const column_pairs *pairs = job->pairs;
  const size_t size = job->n_ranks + 2;
  int *ends = job->workspaces + worker * job->workspace_size;
  int *tree = ends + size, *seen = tree + size, *sorted = seen + size;
  memset(ends, 0, 3 * size * sizeof *ends);
  sort_by_rank(pairs->n_rows, pairs->columns[pairs->first[pair]],
               pairs->columns[pairs->second[pair]], job->n_ranks, ends, sorted);
  const int n = ends[job->n_ranks];
  int top = 0;
  for (int i = 0; i < n; i++) top = sorted[i] > top ? sorted[i] : top;
  double score = 0, untied_x = pairs_among(n), untied_y = untied_x;
  for (size_t r = 1; r <= job->n_ranks; r++) {
    const int from = ends[r - 1], to = ends[r];
    untied_x -= pairs_among(to - from);
    for (int i = from; i < to; i++) {
      int below = 0;
      for (int at = sorted[i] - 1; at > 0; at &= at - 1) below += tree[at];
      score += below - (from - below - seen[sorted[i]]);
    }
    for (int i = from; i < to; i++) {
      untied_y -= seen[sorted[i]]++;
      for (int at = sorted[i]; at <= top; at += at & -at) tree[at]++;
    }
  }
  const double scale = sqrt(untied_x * untied_y);
  job->out[pair] = n < 3 ? NAN : scale > 0 ? score / scale : 0;
}

void pairs_kendall(const column_pairs *pairs, size_t n_ranks, double *out) {
  const size_t size = 3 * (n_ranks + 2) + pairs->n_rows;
  kendall_job job = {pairs, n_ranks, size, NEW_TABLE(int, threads_for(pairs->n_pairs), size), out};
  threads_run(pairs->n_pairs, kendall_pair, &job);
}
