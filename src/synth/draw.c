#include "synth/draw.h"

#include "base/memory.h"
#include "base/threads.h"

/* One visit of a batch's subjects. */
typedef struct visit_block {
  struct visit_block *next;
  size_t n_lanes;
  int subject[BATCH];
  double values[];
} visit_block;

typedef struct {
  walker walker;
  random_stream stream;
  struct drawn_visits *job;
  visit_block **link; /* where the next block is entered */
} drawer;

/* Workers cannot allocate, so they share out a pool. A batch that finds it empty is drawn again,
 * from the same stream, once there is a new one. */
struct drawn_visits {
  const layout *layout;
  const cohort *cohort;
  uint64_t seed;
  drawer **drawers;
  visit_block **first; /* per batch; NULL until it is drawn */
  int *counts;
  char *pool;
  size_t pool_size, pool_used;
};

static void answer(void *context, const board *b, const question *q) {
  drawer *d = context;
  conditional_draw(d->walker.asker.steps + q->step, b, q, &d->stream);
}

static size_t block_size(const layout *l, size_t n_lanes) {
  return size_pad(sizeof(visit_block) +
                      (layout_drawn_end(l) - l->n_subject_columns) * n_lanes * sizeof(double),
                  64);
}

static double *new_visit(const walker *w) {
  drawer *d = w->asker.context;
  drawn_visits *job = d->job;
  const size_t n_lanes = w->asker.board.n_lanes, size = block_size(job->layout, n_lanes);
  const size_t at = __atomic_fetch_add(&job->pool_used, size, __ATOMIC_RELAXED);
  if (at + size > job->pool_size) return NULL;
  visit_block *block = *d->link = (visit_block *)(job->pool + at);
  block->next = NULL;
  block->n_lanes = n_lanes;
  d->link = &block->next;
  for (size_t lane = 0; lane < n_lanes; lane++) {
    block->subject[lane] = (int)w->subject[lane];
    job->counts[w->subject[lane]] = (int)w->visit + 1;
  }
  return block->values;
}

static void draw_batch(void *data, size_t batch, size_t worker) {
  const drawn_visits *job = data;
  drawer *d = job->drawers[worker];
  if (job->first[batch]) return;
  d->stream = random_open(job->seed, batch);
  d->link = job->first + batch;
  if (!walk_batch(&d->walker, batch)) job->first[batch] = NULL;
}

static drawn_visits *new_job(const layout *l, const conditional *steps, uint64_t seed,
                             const cohort *people, bool of_visits) {
  const size_t n_batches = cohort_batches(people);
  const size_t subject_steps = l->columns[l->n_subject_columns - 1].end_step;
  drawn_visits *job = NEW(drawn_visits, 1);
  *job = (drawn_visits){.layout = l,
                        .cohort = people,
                        .seed = seed,
                        .drawers = NEW(drawer *, threads_for(n_batches)),
                        .first = NEW(visit_block *, n_batches)};
  for (size_t worker = 0; worker < threads_for(n_batches); worker++) {
    drawer *d = job->drawers[worker] = NEW(drawer, 1);
    *d = (drawer){.walker = walker_new(l, people), .job = job};
    d->walker.asker = (asker){d->walker.asker.board, steps, answer, d, &d->stream};
    d->walker.first_step = of_visits ? subject_steps : 0;
    d->walker.end_step = of_visits ? l->n_steps : subject_steps;
    d->walker.new_visit = new_visit;
  }
  return job;
}

void draw_subjects(const layout *l, const conditional *steps, uint64_t seed, const cohort *people) {
  threads_run(cohort_batches(people), draw_batch, new_job(l, steps, seed, people, false));
}

/* For a batch that makes the usual number of visits, and some over. */
static size_t batch_size(const layout *l, size_t n_lanes) {
  const margin *m = &l->clock.visits;
  double mean = 0;
  for (size_t i = 0; i < m->n_cells; i++) mean += margin_share(m, i) * m->upper[i];
  return (size_t)(1.15 * mean * (double)block_size(l, n_lanes)) +
         (size_t)m->upper[m->n_cells - 1] * block_size(l, 1);
}

drawn_visits *draw_visits(const layout *l, const conditional *steps, uint64_t seed,
                          const cohort *people, int *counts) {
  const size_t n_batches = cohort_batches(people);
  drawn_visits *job = new_job(l, steps, seed, people, true);
  job->counts = counts;
  for (size_t left = n_batches, share = batch_size(l, size_min(BATCH, people->n_subjects));
       left > 0; share *= 2) {
    job->pool_size = left * share;
    job->pool = memory_take_unset(left, share);
    job->pool_used = 0;
    threads_run(n_batches, draw_batch, job);
    left = 0;
    for (size_t batch = 0; batch < n_batches; batch++) left += !job->first[batch];
  }
  return job;
}

static void store_batch(void *data, size_t batch, size_t worker) {
  (void)worker;
  const drawn_visits *job = data;
  const layout *l = job->layout;
  const int *start = job->cohort->start;
  for (size_t j = l->n_subject_columns; j < layout_drawn_end(l); j++) {
    double *to = job->cohort->values[j];
    int visit = 0;
    for (const visit_block *block = job->first[batch]; block; block = block->next, visit++) {
      const double *from = block->values + (j - l->n_subject_columns) * block->n_lanes;
      for (size_t lane = 0; lane < block->n_lanes; lane++) {
        const int subject = block->subject[lane];
        if (j < l->clock.ending) {
          to[start[subject] + visit] = from[lane];
        } else if (visit + 1 == job->counts[subject]) {
          to[subject] = from[lane];
        }
      }
    }
  }
}

void store_visits(const drawn_visits *drawn, const cohort *people) {
  drawn_visits job = *drawn;
  job.cohort = people;
  threads_run(cohort_batches(people), store_batch, &job);
}
