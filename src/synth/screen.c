#include "synth/screen.h"

#include "base/memory.h"
#include "base/simd.h"

#include <string.h>

/* Subjects with a row whose upper bound is above `above` and whose lower bound is below `below`. */
static size_t count_subjects(const design *d, const uint32_t *order, float above, float below) {
  size_t count = 0;
  int last = -1;
  for (size_t k = 0; k < d->n_rows; k++) {
    const size_t i = order[k];
    if (d->subject[i] == last) continue;
    if (d->outcomes[i].upper > above && d->outcomes[i].lower < below) count++, last = d->subject[i];
  }
  return count;
}

/* These loops take SIMD_PAD features at a time, which compilers vectorise. */
static inline void add_run(const float *restrict x, const float *restrict origin,
                           float *restrict total) {
  for (int j = 0; j < SIMD_PAD; j++) total[j] += x[j] - origin[j];
}

static inline void mark_run(const float *restrict x, const float *restrict mean,
                            float *restrict most, float *restrict least) {
  for (int j = 0; j < SIMD_PAD; j++) {
    const float offset = x[j] - mean[j];
    most[j] = offset > most[j] ? offset : most[j];
    least[j] = offset < least[j] ? offset : least[j];
  }
}

/* Leaves in `above` and `below` how many subjects reach each side of each feature's mean. */
static void count_sides(const design *d, const uint32_t *order, float *work, float *above,
                        float *below) {
  const size_t stride = d->stride;
  float *mean = work, *most = work + stride, *least = work + 2 * stride;
  for (size_t i = 0; i < d->n_rows; i++) {
    for (size_t j = 0; j < stride; j += SIMD_PAD)
      add_run(d->x + i * stride + j, d->x + j, mean + j);
  }
  for (size_t j = 0; j < stride; j++) mean[j] = d->x[j] + mean[j] / (float)d->n_rows;
  for (size_t i = 0; i < d->n_rows; i++) {
    for (size_t j = 0; j < stride; j += SIMD_PAD) {
      mark_run(d->x + order[i] * stride + j, mean + j, most + j, least + j);
    }
    if (i + 1 < d->n_rows && d->subject[order[i + 1]] == d->subject[order[i]]) continue;
    for (size_t j = 0; j < stride; j++) {
      above[j] += most[j] > 1e-6F;
      below[j] += least[j] < -1e-6F;
      most[j] = least[j] = 0;
    }
  }
}

/* `keep` is 1 or 0 per feature. */
static void compact(design *d, const float *keep, term_list *terms, int *kept) {
  terms->n = 0;
  for (size_t j = 0; j < d->n_features; j++) {
    if (!keep[j]) continue;
    term_list_copy(terms, terms->n, terms, j);
    kept[terms->n++] = (int)j;
  }
  design_keep(d, terms->n, kept);
}

size_t screen_design(design *d, const uint32_t *order, bool yes_or_no, size_t min_subjects,
                     term_list *terms, const screen_workspace *work) {
  float *above = work->rows + 3 * d->stride, *below = above + d->stride;
  memset(work->rows, 0, 5 * d->stride * sizeof(float));
  const size_t n_subjects = count_subjects(d, order, -OPEN_END, OPEN_END);
  if (n_subjects < min_subjects) d->n_rows = 0;
  const bool one_sided = yes_or_no && (count_subjects(d, order, 0, OPEN_END) < min_subjects ||
                                       count_subjects(d, order, -OPEN_END, 0) < min_subjects);
  if (d->n_rows > 0 && !one_sided) count_sides(d, order, work->rows, above, below);
  for (size_t j = 0; j < d->n_features; j++) {
    above[j] = j == 0 || (above[j] >= (float)min_subjects && below[j] >= (float)min_subjects);
  }
  compact(d, above, terms, work->kept);
  return n_subjects;
}

screen_workspace screen_workspace_new(size_t max_stride) {
  return (screen_workspace){.rows = NEW(float, 5 * max_stride), .kept = NEW(int, max_stride)};
}
