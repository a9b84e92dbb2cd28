#include "synth/design.h"

#include "base/memory.h"
#include "base/simd.h"
#include "base/threads.h"

#include <stdlib.h>

enum { MAX_SPANS = 16, BATCH_BYTES = 96 << 20 };

typedef struct {
  walker walker;
  const design_source *source;
  size_t *next_row; /* per step */
  int subject;
} recorder;

typedef struct {
  size_t step, bytes;
} task;

struct design_source {
  const layout *layout;
  const cohort *cohort;
  const index_list *features;
  size_t n_spans;
  size_t *span_rows; /* spans x steps: first the counts, then each span's first row */
  design *designs;
  recorder **recorders;
  task *tasks;
  design_function use;
  void *job;
};

outcome question_outcome(const question *q) {
  if (!q->margin) return (outcome){q->seen ? 0 : -OPEN_END, q->seen ? OPEN_END : 0, OPEN_END, 0, 0};
  const double *cut = q->margin->cut;
  const bool excludes = q->excluded != NONE;
  return (outcome){(float)cut[q->seen], (float)cut[q->seen + 1], (float)cut[q->n_allowed],
                   excludes ? (float)cut[q->excluded] : 0,
                   excludes ? (float)cut[q->excluded + 1] : 0};
}

size_t design_stride(size_t n_features) { return size_pad(n_features + N_EXTRAS, SIMD_PAD); }

static size_t record(void *context, const float *slots, const question *q) {
  recorder *r = context;
  if (q->step < r->walker.first_step || q->step >= r->walker.end_step) return q->seen;
  const size_t row = r->next_row[q->step]++;
  const design *d = r->source->designs + q->step;
  if (!d->x) return q->seen;
  const int *features = r->source->features[q->step].at;
  float *x = d->x + row * d->stride;
#pragma GCC unroll 4
  for (size_t i = 0; i < d->n_features; i++) x[i] = slots[features[i]];
  for (size_t i = d->n_features; i < d->stride; i++) x[i] = 0;
  d->outcomes[row] = question_outcome(q);
  d->subject[row] = r->subject;
  return q->seen;
}

static void walk_span(void *data, size_t span, size_t worker) {
  const design_source *source = data;
  const size_t n = source->cohort->n_subjects;
  recorder *r = source->recorders[worker];
  r->next_row = source->span_rows + span * source->layout->n_steps;
  for (size_t i = span * n / source->n_spans; i < (span + 1) * n / source->n_spans; i++) {
    r->subject = (int)i;
    walk_subject(&r->walker, i);
  }
}

design_source *design_source_new(const layout *l, const cohort *people,
                                 const index_list *features) {
  design_source *source = NEW(design_source, 1);
  const size_t n_spans = size_min(MAX_SPANS, people->n_subjects);
  *source = (design_source){.layout = l,
                            .cohort = people,
                            .features = features,
                            .n_spans = n_spans,
                            .span_rows = NEW(size_t, n_spans * l->n_steps),
                            .designs = NEW(design, l->n_steps),
                            .recorders = NEW(recorder *, threads_for(n_spans)),
                            .tasks = NEW(task, l->n_steps)};
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    recorder *r = source->recorders[worker] = NEW(recorder, 1);
    *r = (recorder){.walker = walker_new(l, people, record, r), .source = source};
  }
  threads_run(n_spans, walk_span, source);
  for (size_t step = 0; step < l->n_steps; step++) {
    design *d = source->designs + step;
    *d = (design){.n_features = features[step].n, .stride = design_stride(features[step].n)};
    for (size_t span = 0; span < n_spans; span++) {
      size_t *rows = source->span_rows + span * l->n_steps + step;
      const size_t count = *rows;
      *rows = d->n_rows;
      d->n_rows += count;
    }
  }
  return source;
}

size_t design_rows(const design_source *source, size_t step) {
  return source->designs[step].n_rows;
}

static size_t design_bytes(const design *d) {
  return size_pad(d->n_rows * (d->stride * sizeof(float) + sizeof(outcome) + sizeof(int)), 64);
}

static int larger_first(const void *a, const void *b) {
  const size_t left = ((const task *)a)->bytes, right = ((const task *)b)->bytes;
  return (left < right) - (left > right);
}

static void use_design(void *data, size_t index, size_t worker) {
  const design_source *source = data;
  const size_t step = source->tasks[index].step;
  source->use(source->job, step, source->designs + step, worker);
}

/* Lays out as many designs from `first` on as fit, and returns the step after the last. */
static size_t place_batch(design_source *source, size_t first, char *arena, size_t capacity) {
  size_t step = first;
  for (size_t used = 0; step < source->layout->n_steps; step++) {
    design *d = source->designs + step;
    const size_t bytes = design_bytes(d);
    if (used + bytes > capacity) break;
    d->x = (float *)(arena + used);
    d->outcomes = (outcome *)(d->x + d->n_rows * d->stride);
    d->subject = (int *)(d->outcomes + d->n_rows);
    source->tasks[step - first] = (task){step, bytes};
    used += bytes;
  }
  return step;
}

void design_each(design_source *source, design_function use, void *job) {
  const size_t n_steps = source->layout->n_steps;
  size_t total = 0, largest = 0;
  for (size_t step = 0; step < n_steps; step++) {
    total += design_bytes(source->designs + step);
    largest = size_max(largest, design_bytes(source->designs + step));
  }
  const size_t capacity = size_min(total, size_max(BATCH_BYTES, largest));
  char *arena = memory_take_unset(capacity, 1);
  source->use = use;
  source->job = job;
  for (size_t first = 0, end; first < n_steps; first = end) {
    end = place_batch(source, first, arena, capacity);
    for (size_t worker = 0; worker < threads_for(source->n_spans); worker++) {
      source->recorders[worker]->walker.first_step = first;
      source->recorders[worker]->walker.end_step = end;
    }
    threads_run(source->n_spans, walk_span, source);
    qsort(source->tasks, end - first, sizeof(task), larger_first);
    threads_run(end - first, use_design, source);
  }
}
