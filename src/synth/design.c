#include "synth/design.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>

#define SIMD_TEMPLATE "synth/design_template.h"
#include "base/simd_each.h"

enum { MAX_SPANS = 512 };

typedef struct {
  walker walker;
  const design_source *source;
  size_t *next_row; /* per step */
} recorder;

typedef struct {
  size_t step, bytes;
} task;

struct design_source {
  const layout *layout;
  const cohort *cohort;
  const term_list *terms;
  size_t n_spans;    /* runs of batches */
  size_t *span_rows; /* spans x steps: first the counts, then where each span's rows go */
  design *designs;
  recorder **recorders;
  task *tasks;
  design_function use;
  void *job;
};

size_t design_stride(size_t n_features) { return size_pad(n_features + N_EXTRAS, SIMD_PAD); }

void design_order(const design *d, uint32_t *order) {
  for (size_t first = 0, end = 0; first < d->n_rows; first = end) {
    size_t next[BATCH + 1] = {first};
    for (; end < d->n_rows && d->subject[end] / BATCH == d->subject[first] / BATCH; end++) {
      next[d->subject[end] % BATCH + 1]++;
    }
    for (size_t i = 0; i < BATCH; i++) next[i + 1] += next[i];
    for (size_t row = first; row < end; row++)
      order[next[d->subject[row] % BATCH]++] = (uint32_t)row;
  }
}

void design_keep(design *d, size_t n_kept, const int *kept) {
  if (n_kept == d->n_features) return;
  const size_t stride = design_stride(n_kept);
  for (size_t i = 0; i < d->n_rows; i++) {
    const float *from = d->x + i * d->stride;
    float *to = d->x + i * stride;
#pragma GCC unroll 4
    for (size_t j = 0; j < n_kept; j++) to[j] = from[kept[j]];
    for (size_t j = n_kept; j < stride; j++) to[j] = 0;
  }
  d->n_features = n_kept;
  d->stride = stride;
}

static void record(void *context, const board *b, const question *q) {
  recorder *r = context;
  const term_list *terms = r->source->terms + q->step;
  if (q->step < r->walker.first_step || q->step >= r->walker.end_step || terms->n == 0) return;
  const size_t row = r->next_row[q->step];
  r->next_row[q->step] += q->lanes->n;
  const design *d = r->source->designs + q->step;
  if (!d->x) return;
  SIMD_PICK(record_terms)(terms, b, q->lanes, d->stride, d->x + row * d->stride);
  for (size_t i = 0; i < q->lanes->n; i++) {
    const size_t lane = q->lanes->at[i];
    d->outcomes[row + i] = question_outcome(q, lane);
    d->subject[row + i] = walker_label(&r->walker, lane);
  }
}

static void walk_span(void *data, size_t span, size_t worker) {
  const design_source *source = data;
  const size_t n = cohort_batches(source->cohort), n_steps = source->layout->n_steps;
  recorder *r = source->recorders[worker];
  r->next_row = source->span_rows + span * n_steps;
  for (size_t batch = span * n / source->n_spans; batch < (span + 1) * n / source->n_spans;
       batch++) {
    walk_batch(&r->walker, batch);
  }
}

design_source *design_source_new(const layout *l, const cohort *people, const term_list *terms,
                                 const struct conditional *steps) {
  design_source *source = NEW(design_source, 1);
  const size_t n_spans = size_min(MAX_SPANS, cohort_batches(people));
  *source = (design_source){.layout = l,
                            .cohort = people,
                            .terms = terms,
                            .n_spans = n_spans,
                            .span_rows = NEW_TABLE(size_t, n_spans, l->n_steps),
                            .designs = NEW(design, l->n_steps),
                            .recorders = NEW(recorder *, threads_for(n_spans)),
                            .tasks = NEW(task, l->n_steps)};
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    recorder *r = source->recorders[worker] = NEW(recorder, 1);
    *r = (recorder){.walker = walker_new(l, people), .source = source};
    r->walker.asker.answer = record;
    r->walker.asker.context = r;
    r->walker.asker.board.only_counts = true;
  }
  threads_run(n_spans, walk_span, source);
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    source->recorders[worker]->walker.asker.steps = steps;
    source->recorders[worker]->walker.asker.board.only_counts = false;
  }
  return source;
}

size_t design_rows(const design_source *source, size_t step) {
  size_t rows = 0;
  for (size_t span = 0; span < source->n_spans; span++) {
    rows += source->span_rows[span * source->layout->n_steps + step];
  }
  return rows;
}

static size_t widest_stride(const design_source *source, size_t step) {
  return design_stride(source->terms[step].n + MAX_PRODUCTS);
}

static size_t design_bytes(const design_source *source, size_t step) {
  const size_t n_rows = source->designs[step].n_rows, stride = widest_stride(source, step);
  return size_pad(n_rows * (stride * sizeof(float) + sizeof(outcome) + sizeof(int)), 64);
}

/* Sizes the designs, and gives each span its rows in them. */
static void assign_rows(design_source *source) {
  const size_t n_steps = source->layout->n_steps;
  for (size_t step = 0; step < n_steps; step++) {
    const size_t n_features = source->terms[step].n;
    design *d = source->designs + step;
    *d = (design){.n_features = n_features, .stride = design_stride(n_features)};
    for (size_t span = 0; span < source->n_spans; span++) {
      size_t *rows = source->span_rows + span * n_steps + step;
      const size_t count = *rows;
      *rows = d->n_rows;
      d->n_rows += count;
    }
  }
}

/* Lays out as many designs from `first` on as fit, and returns the step after the last. */
static size_t place_designs(design_source *source, size_t first, char *arena, size_t capacity) {
  size_t step = first;
  for (size_t used = 0; step < source->layout->n_steps; step++) {
    design *d = source->designs + step;
    const size_t bytes = design_bytes(source, step);
    if (used + bytes > capacity) break;
    d->x = (float *)(arena + used);
    d->outcomes = (outcome *)(d->x + d->n_rows * widest_stride(source, step));
    d->subject = (int *)(d->outcomes + d->n_rows);
    source->tasks[step - first] = (task){step, bytes};
    used += bytes;
  }
  return step;
}

static int larger_first(const void *a, const void *b) {
  const size_t left = ((const task *)a)->bytes, right = ((const task *)b)->bytes;
  return (left < right) - (left > right);
}

static void use_design(void *data, size_t index, size_t worker) {
  const design_source *source = data;
  const size_t step = source->tasks[index].step;
  if (source->terms[step].n > 0) source->use(source->job, step, source->designs + step, worker);
}

void design_each(design_source *source, design_function use, void *job) {
  const layout *l = source->layout;
  /* Each arenaful takes a walk over all cells. */
  const size_t n_cells = (size_t)source->cohort->start[source->cohort->n_subjects] * l->n_columns;
  const size_t budget = size_max((size_t)128 << 20, 24 * n_cells);
  size_t total = 0, largest = 0;
  assign_rows(source);
  for (size_t step = 0; step < l->n_steps; step++) {
    total += design_bytes(source, step);
    largest = size_max(largest, design_bytes(source, step));
  }
  const size_t capacity = size_min(total, size_max(budget, threads_for(l->n_steps) * largest));
  char *arena = memory_take_unset(capacity, 1);
  source->use = use;
  source->job = job;
  for (size_t first = 0, end; first < l->n_steps; first = end) {
    end = place_designs(source, first, arena, capacity);
    for (size_t worker = 0; worker < threads_for(source->n_spans); worker++) {
      source->recorders[worker]->walker.first_step = first;
      source->recorders[worker]->walker.end_step = end;
    }
    threads_run(source->n_spans, walk_span, source);
    qsort(source->tasks, end - first, sizeof(task), larger_first);
    threads_run(end - first, use_design, source);
  }
}
