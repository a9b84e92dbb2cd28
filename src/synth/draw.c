#include "synth/draw.h"

#include "base/memory.h"
#include "base/threads.h"
#include "synth/strata.h"

enum { SUBJECTS_PER_TASK = 16 };

typedef struct {
  walker walker;
  random_stream stream;
  uint64_t group_key;
  uint32_t member;
  float *x;
} drawer;

typedef struct {
  size_t n_subjects;
  uint64_t seed;
  drawer **drawers;
} draw_job;

static size_t answer(void *context, const float *slots, const question *q) {
  drawer *d = context;
  const uint64_t key = d->group_key + ((uint64_t)q->step << 32) + d->walker.visit;
  const double uniform = stratified_uniform(d->member, key, &d->stream);
  return conditional_draw(d->walker.steps + q->step, slots, q, d->x, uniform);
}

static void draw_subjects(void *data, size_t task, size_t worker) {
  const draw_job *job = data;
  drawer *d = job->drawers[worker];
  const size_t end = size_min((task + 1) * SUBJECTS_PER_TASK, job->n_subjects);
  for (size_t subject = task * SUBJECTS_PER_TASK; subject < end; subject++) {
    d->stream = random_open(job->seed, subject);
    random_stream group = random_open(~job->seed, subject / STRATA);
    d->group_key = random_bits(&group);
    d->member = (uint32_t)(subject % STRATA);
    walk_subject(&d->walker, subject);
  }
}

void draw_layer(const layout *l, const conditional *steps, model_layer layer, uint64_t seed,
                const cohort *people) {
  const size_t n_tasks = size_ceil(people->n_subjects, SUBJECTS_PER_TASK);
  const size_t subject_steps = l->columns[l->n_subject_columns - 1].end_step;
  draw_job job = {people->n_subjects, seed, NEW(drawer *, threads_for(n_tasks))};
  size_t n_features = 0;
  for (size_t step = 0; step < l->n_steps; step++) {
    n_features = size_max(n_features, steps[step].features.n);
  }
  for (size_t worker = 0; worker < threads_for(n_tasks); worker++) {
    drawer *d = job.drawers[worker] = NEW(drawer, 1);
    *d = (drawer){.walker = walker_new(l, people, answer, d),
                  .x = NEW(float, design_stride(n_features))};
    d->walker.steps = steps;
    d->walker.stream = &d->stream;
    d->walker.first_step = layer == LAYER_SUBJECTS ? 0 : subject_steps;
    d->walker.end_step = layer == LAYER_SUBJECTS ? subject_steps : l->n_steps;
  }
  threads_run(n_tasks, draw_subjects, &job);
}
