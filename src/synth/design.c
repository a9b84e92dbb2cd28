#include "synth/design.h"

#include "base/memory.h"
#include "base/simd.h"
#include "base/threads.h"

#include <stdlib.h>

enum { MAX_SPANS = 512, SUBJECTS_PER_SPAN = 8 };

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
  size_t n_spans, first_span; /* runs of subjects, and the first in the current batch */
  size_t *span_rows;          /* spans x steps: first the counts, then where each span's rows go */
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
  if (r->source->features[q->step].n == 0) return q->seen;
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

static void walk_span(void *data, size_t index, size_t worker) {
  const design_source *source = data;
  const size_t n = source->cohort->n_subjects, span = source->first_span + index;
  recorder *r = source->recorders[worker];
  r->next_row = source->span_rows + span * source->layout->n_steps;
  for (size_t i = span * n / source->n_spans; i < (span + 1) * n / source->n_spans; i++) {
    r->subject = (int)i;
    walk_subject(&r->walker, i);
  }
}

design_source *design_source_new(const layout *l, const cohort *people, const index_list *features,
                                 const struct conditional *steps) {
  design_source *source = NEW(design_source, 1);
  const size_t n_spans = size_min(MAX_SPANS, size_ceil(people->n_subjects, SUBJECTS_PER_SPAN));
  *source = (design_source){.layout = l,
                            .cohort = people,
                            .features = features,
                            .n_spans = n_spans,
                            .span_rows = NEW_TABLE(size_t, n_spans, l->n_steps),
                            .designs = NEW(design, l->n_steps),
                            .recorders = NEW(recorder *, threads_for(n_spans)),
                            .tasks = NEW(task, l->n_steps)};
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    recorder *r = source->recorders[worker] = NEW(recorder, 1);
    *r = (recorder){.walker = walker_new(l, people, record, r), .source = source};
  }
  threads_run(n_spans, walk_span, source);
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    source->recorders[worker]->walker.steps = steps;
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

static size_t design_bytes(const design_source *source, size_t step, size_t n_rows) {
  const size_t stride = design_stride(source->features[step].n);
  return size_pad(n_rows * (stride * sizeof(float) + sizeof(outcome) + sizeof(int)), 64);
}

/* The end of the longest run of spans whose designs take about `capacity` bytes for all steps. */
static size_t spans_that_fit(const design_source *source, size_t capacity) {
  const size_t n_steps = source->layout->n_steps;
  size_t span = source->first_span;
  for (size_t used = 0; span < source->n_spans; span++) {
    for (size_t step = 0; step < n_steps; step++) {
      used += design_bytes(source, step, source->span_rows[span * n_steps + step]);
    }
    if (used > capacity && span > source->first_span) break;
  }
  return span;
}

/* Sizes the designs for the spans up to `end`, and gives each span its rows in them. */
static void assign_rows(design_source *source, size_t end) {
  const size_t n_steps = source->layout->n_steps;
  for (size_t step = 0; step < n_steps; step++) {
    const size_t n_features = source->features[step].n;
    design *d = source->designs + step;
    *d = (design){.n_features = n_features, .stride = design_stride(n_features)};
    for (size_t span = source->first_span; span < end; span++) {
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
    const size_t bytes = design_bytes(source, step, d->n_rows);
    if (used + bytes > capacity) break;
    d->x = (float *)(arena + used);
    d->outcomes = (outcome *)(d->x + d->n_rows * d->stride);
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
  if (source->features[step].n > 0) source->use(source->job, step, source->designs + step, worker);
}

void design_each(design_source *source, design_parts parts, design_function use, void *job) {
  const size_t n_steps = source->layout->n_steps;
  /* Parts are kept within the processor's cache; whole designs take a walk per batch of steps. */
  const size_t budget = (size_t)(parts == DESIGN_WHOLE ? 160 : 24) << 20;
  size_t total = 0, largest = 0;
  for (size_t step = 0; step < n_steps; step++) {
    const size_t bytes = design_bytes(source, step, design_rows(source, step));
    total += bytes;
    largest = size_max(largest, bytes);
  }
  const size_t capacity = size_min(total, size_max(budget, largest));
  char *arena = memory_take_unset(capacity, 1);
  source->use = use;
  source->job = job;
  while (source->first_span < source->n_spans) {
    const size_t end_span = spans_that_fit(source, parts == DESIGN_WHOLE ? SIZE_MAX : budget);
    assign_rows(source, end_span);
    for (size_t first = 0, end; first < n_steps; first = end) {
      end = place_designs(source, first, arena, capacity);
      for (size_t worker = 0; worker < threads_for(source->n_spans); worker++) {
        source->recorders[worker]->walker.first_step = first;
        source->recorders[worker]->walker.end_step = end;
      }
      threads_run(end_span - source->first_span, walk_span, source);
      qsort(source->tasks, end - first, sizeof(task), larger_first);
      threads_run(end - first, use_design, source);
    }
    source->first_span = end_span;
  }
}
