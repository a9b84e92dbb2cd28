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
  size_t batch;
} recorder;

typedef struct {
  size_t step, bytes;
} task;

struct design_source {
  const layout *layout;
  const cohort *cohort;
  const term_list *terms;
  size_t n_spans, first_span; /* runs of batches, and the first that is being recorded */
  size_t *span_rows;          /* spans x steps: first the counts, then where each span's rows go */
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

static void record(void *context, const board *b, const question *q) {
  recorder *r = context;
  const term_list *terms = r->source->terms + q->step;
  if (q->step < r->walker.first_step || q->step >= r->walker.end_step || terms->n == 0) return;
  const size_t row = r->next_row[q->step];
  r->next_row[q->step] += q->lanes->n;
  const design *d = r->source->designs + q->step;
  if (!d->x) return;
  SIMD_PICK(record_terms)(terms, b, q->lanes, d->stride, d->x + row * d->stride);
  const size_t first = batch_start(r->source->cohort, r->batch);
  for (size_t i = 0; i < q->lanes->n; i++) {
    const size_t lane = q->lanes->at[i];
    d->outcomes[row + i] = question_outcome(q, lane);
    d->subject[row + i] = (int)(r->batch * BATCH + r->walker.subject[lane] - first);
  }
}

static void walk_span(void *data, size_t index, size_t worker) {
  const design_source *source = data;
  const size_t n = cohort_batches(source->cohort), span = source->first_span + index;
  recorder *r = source->recorders[worker];
  r->next_row = source->span_rows + span * source->layout->n_steps;
  for (r->batch = span * n / source->n_spans; r->batch < (span + 1) * n / source->n_spans;
       r->batch++) {
    walk_batch(&r->walker, r->batch);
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

static size_t design_bytes(const design_source *source, size_t step, size_t n_rows) {
  const size_t stride = design_stride(source->terms[step].n);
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
    const size_t n_features = source->terms[step].n;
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
  if (source->terms[step].n > 0) source->use(source->job, step, source->designs + step, worker);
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
