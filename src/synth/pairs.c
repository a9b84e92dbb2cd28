#include "synth/pairs.h"

#include "base/memory.h"
#include "base/threads.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

void pairs_covered(const pair_table *table, double *covered) {
  const size_t n = table->n, p = table->p, words = size_ceil(n, 64);
  uint64_t *gaps = NEW_TABLE(uint64_t, p, words);
  for (size_t j = 0; j < p; j++) {
    for (size_t i = 0; i < n; i++)
      gaps[j * words + i / 64] |= (uint64_t)(isnan(table->values[j * n + i]) != 0) << (i % 64);
  }
  for (size_t b = 0; b < p; b++) {
    for (size_t a = 0; a < p; a++) {
      size_t at = 0;
      while (at < words && !(gaps[b * words + at] & ~gaps[a * words + at])) at++;
      covered[a + b * p] = a != b && at == words;
    }
  }
}

/* `order` has the `n` rows in which a has a value. Its greatest come first. */
static bool is_ordered(size_t n, const double *a, const double *b, const int *order) {
  for (size_t i = n; i-- > 0;) {
    if (a[order[i] - 1] > b[order[i] - 1]) return false;
  }
  return true;
}

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static bool is_function(size_t n, const double *a, const double *b, const int *order,
                        size_t max_runs) {
  size_t runs = 1;
  for (size_t i = 1; i < n; i++) {
    const int row = order[i] - 1, before = order[i - 1] - 1;
    if (same(b[row], b[before])) continue;
    if (same(a[row], a[before]) || ++runs > max_runs) return false;
  }
  return runs > 1;
}

typedef struct {
  const pair_table *table;
  const size_t *n_values;
  double *ordered, *determines;
} pairs_job;

/* Two rare codes agree in most rows. The row with b's greatest value, beside one with its least,
 * mostly shows at once that a cannot tell them apart. */
static void relate_to(void *data, size_t second, size_t worker) {
  (void)worker;
  const pairs_job *job = data;
  const size_t n = job->table->n, p = job->table->p;
  const double *b = job->table->values + second * n;
  const int *own = job->table->order + second * n;
  const int low = own[0] - 1, high = own[size_max(job->n_values[second], 1) - 1] - 1;
  for (size_t first = 0; first < p; first++) {
    if (first == second) continue;
    const double *a = job->table->values + first * n;
    const int *order = job->table->order + first * n;
    const bool is_refuted = same(a[low], a[high]) && !same(b[low], b[high]);
    job->ordered[first + second * p] = is_ordered(job->n_values[first], a, b, order);
    job->determines[first + second * p] =
        !is_refuted && is_function(n, a, b, order, (size_t)job->table->max_runs[first]);
  }
}

void pairs_related(const pair_table *table, double *ordered, double *determines) {
  size_t *n_values = NEW(size_t, table->p);
  for (size_t j = 0; j < table->p; j++) {
    for (size_t i = 0; i < table->n; i++) n_values[j] += !isnan(table->values[j * table->n + i]);
  }
  pairs_job job = {.table = table, .n_values = n_values};
  job.ordered = ordered;
  job.determines = determines;
  threads_run(table->p, relate_to, &job);
}
