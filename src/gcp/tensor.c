#include "gcp/tensor.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "base/threads.h"

#include <limits.h>
#include <string.h>

double tensor_cells(const gcp_tensor *tensor) {
  double cells = 1;
  for (size_t mode = 0; mode < tensor->n_modes; mode++) cells *= (double)tensor->size[mode];
  return cells;
}

static inline double from_whole(int x) { return x == INT_MIN ? (double)NAN : (double)x; }

double tensor_value(const gcp_tensor *tensor, size_t at) {
  return tensor->value ? tensor->value[at] : from_whole(tensor->whole[at]);
}

void side_rows(const gcp_tensor *tensor, const gcp_side *side, size_t first, size_t n,
               uint32_t (*rows)[TILE_OUTER]) {
  for (size_t m = 0, run = 1; m < side->n_modes; m++) {
    if (side->index[m]) {
      for (size_t t = 0; t < n; t++) rows[m][t] = (uint32_t)side->index[m][first + t] - 1;
      continue;
    }
    const size_t size = tensor->size[side->mode[m]];
    for (size_t t = 0, row = first / run % size, left = run - first % run; t < n; t++) {
      rows[m][t] = (uint32_t)row;
      if (--left) continue;
      left = run;
      row = row + 1 < size ? row + 1 : 0;
    }
    run *= size;
  }
}

gcp_tile tile_new(void) {
  return (gcp_tile){.x = memory_take_unset(TILE_CELLS, sizeof(double)),
                    .weight = memory_take_unset(TILE_CELLS, sizeof(double)),
                    .choice = memory_take_unset(TILE_CELLS, sizeof(double))};
}

void tile_place(gcp_tile *tile, size_t outer, size_t n_outer, size_t inner, size_t n_inner) {
  tile->outer = outer;
  tile->n_outer = n_outer;
  tile->inner = inner;
  tile->n_inner = n_inner;
  tile->width = size_pad(n_outer, simd_lanes());
}

static void read_doubles(const gcp_tensor *tensor, const gcp_tile *tile, const double *from,
                         double *to) {
  const size_t across = tensor->outer.stride, down = tensor->inner.stride;
  const size_t n_outer = tile->n_outer, n_inner = tile->n_inner, width = tile->width;
  from += tile->outer * across + tile->inner * down;
  if (across == 1) {
    for (size_t q = 0; q < n_inner; q++) {
      /* Runs are too short for the processor to see the next ones coming. */
      for (size_t p = 0; q + 2 < n_inner && p < n_outer; p += 8) {
        __builtin_prefetch(from + (q + 2) * down + p);
      }
      memcpy(to + q * width, from + q * down, n_outer * sizeof(double));
    }
    return;
  }
  /* Eight runs at a time fill whole cache lines. */
  size_t p = 0;
  for (; p + 8 <= n_outer; p += 8) {
    for (size_t q = 0; q < n_inner; q++) {
#pragma GCC unroll 8
      for (size_t k = 0; k < 8; k++) to[q * width + p + k] = from[(p + k) * across + q * down];
    }
  }
  for (; p < n_outer; p++) {
    for (size_t q = 0; q < n_inner; q++) to[q * width + p] = from[p * across + q * down];
  }
}

static bool choice_varies(const gcp_tensor *tensor) {
  return tensor->choice && tensor->outer.choice_stride;
}

void tile_read(const gcp_tensor *tensor, gcp_tile *tile) {
  const gcp_side *outer = &tensor->outer, *inner = &tensor->inner;
  if (tensor->value) read_doubles(tensor, tile, tensor->value, tile->x);
  if (tensor->weight) read_doubles(tensor, tile, tensor->weight, tile->weight);
  for (size_t q = 0; q < tile->n_inner; q++) {
    const size_t run = q * tile->width, n = tile->n_outer;
    if (tensor->whole) {
      const int *from =
          tensor->whole + tile->outer * outer->stride + (tile->inner + q) * inner->stride;
      for (size_t p = 0; p < n; p++) tile->x[run + p] = from_whole(from[p * outer->stride]);
    }
    if (choice_varies(tensor)) {
      const uint8_t *from = tensor->choice + tile->outer * outer->choice_stride +
                            (tile->inner + q) * inner->choice_stride;
      for (size_t p = 0; p < n; p++) tile->choice[run + p] = from[p * outer->choice_stride];
    }
    for (size_t p = n; p < tile->width; p++) {
      tile->x[run + p] = NAN;
      tile->weight[run + p] = tile->choice[run + p] = 0;
    }
  }
}

size_t tile_parts(const gcp_tensor *tensor, const gcp_tile *tile) {
  return !tensor->choice ? 1 : choice_varies(tensor) ? tensor->n_losses : tile->n_inner;
}

size_t tile_part(const gcp_tensor *tensor, const gcp_tile *tile, size_t part, size_t *start,
                 loss_cells *cells) {
  const bool by_run = tensor->choice && !choice_varies(tensor);
  *start = by_run ? part * tile->width : 0;
  *cells = (loss_cells){.n = by_run ? tile->width : tile->width * tile->n_inner,
                        .x = tile->x + *start,
                        .weight = tensor->weight ? tile->weight + *start : NULL,
                        .choice = choice_varies(tensor) ? tile->choice : NULL,
                        .chosen = (double)part};
  return by_run ? tensor->choice[(tile->inner + part) * tensor->inner.choice_stride] : part;
}

typedef struct {
  const gcp_tensor *tensor;
  size_t span;
  gcp_tile *tiles;
  loss_survey *surveys;
} survey_job;

static void survey_span(void *data, size_t task, size_t worker) {
  const survey_job *job = data;
  const gcp_tensor *tensor = job->tensor;
  gcp_tile tile = job->tiles[worker];
  const size_t end = size_min((task + 1) * job->span, tensor->outer.length);
  /* With no products to form, the tile can take the shape that reads memory in order. */
  const size_t across = tensor->outer.stride == 1 ? TILE_CELLS : 8, down = TILE_CELLS / across;
  for (size_t p = task * job->span; p < end; p += across) {
    for (size_t q = 0; q < tensor->inner.length; q += down) {
      tile_place(&tile, p, size_min(across, end - p), q, size_min(down, tensor->inner.length - q));
      tile_read(tensor, &tile);
      for (size_t part = 0, start; part < tile_parts(tensor, &tile); part++) {
        loss_cells cells;
        const size_t loss = tile_part(tensor, &tile, part, &start, &cells);
        loss_add_survey(tensor->losses + loss, &cells,
                        job->surveys + task * tensor->n_losses + loss);
      }
    }
  }
}

void tensor_survey(const gcp_tensor *tensor, loss_survey *surveys) {
  const size_t length = tensor->outer.length, n_losses = tensor->n_losses;
  const size_t n_tasks = size_min(size_pad(length / 1024 + 1, 2), 64);
  survey_job job = {tensor, size_ceil(length, n_tasks), NEW(gcp_tile, threads_for(n_tasks)),
                    NEW_TABLE(loss_survey, n_tasks, n_losses)};
  for (size_t worker = 0; worker < threads_for(n_tasks); worker++) job.tiles[worker] = tile_new();
  const loss_survey empty = {.lowest = INFINITY, .highest = -INFINITY};
  for (size_t at = 0; at < n_tasks * n_losses; at++) job.surveys[at] = empty;
  threads_run(n_tasks, survey_span, &job);
  for (size_t loss = 0; loss < n_losses; loss++) {
    loss_survey *to = surveys + loss;
    *to = empty;
    for (size_t task = 0; task < n_tasks; task++) {
      const loss_survey *from = job.surveys + task * n_losses + loss;
      to->count += from->count;
      to->weight += from->weight;
      to->sum += from->sum;
      to->absolute += from->absolute;
      to->squares += from->squares;
      to->least += from->least;
      to->fractions += from->fractions;
      to->lowest = at_most(from->lowest, to->lowest);
      to->highest = at_least(from->highest, to->highest);
    }
  }
}
