#include "chains/walks.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/threads.h"

#include <math.h>

enum { WALKS_PER_TASK = 16 };

typedef struct walk_job walk_job;
struct walk_job {
  const walk_request *request;
  void (*run)(const walk_job *job, size_t walk, random_stream *stream);
  double *cumulative; /* along each row of moves */
  size_t steps;
  const double *step_counts;
  const int *partner;
  int *states;
  double *results;
};

static int step(const walk_job *job, int x, random_stream *stream) {
  const move_table *moves = &job->request->moves;
  const double u = random_uniform(stream);
  int low = moves->start[x], high = moves->start[x + 1];
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (job->cumulative[middle] > u) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low < moves->start[x + 1] ? moves->to[low] : x;
}

static double chance_of(const walk_request *request, int x, int y) {
  if (x == y) return request->hold[x];
  const int move = moves_find(&request->moves, x, y);
  return move < 0 ? 0 : request->moves.rate[move];
}

static void run_task(void *data, size_t task, size_t worker) {
  (void)worker;
  const walk_job *job = data;
  const size_t end = size_min((task + 1) * WALKS_PER_TASK, job->request->n_walks);
  for (size_t walk = task * WALKS_PER_TASK; walk < end; walk++) {
    random_stream stream = random_open(job->request->seed, walk);
    job->run(job, walk, &stream);
  }
}

static void run_walks(walk_job job) {
  const move_table *moves = &job.request->moves;
  job.cumulative = NEW(double, moves_count(moves));
  for (size_t x = 0; x < moves->n; x++) {
    double total = 0;
    EACH_MOVE(e, moves, x) job.cumulative[e] = total += moves->rate[e];
  }
  threads_run(size_ceil(job.request->n_walks, WALKS_PER_TASK), run_task, &job);
}

static void trace(const walk_job *job, size_t walk, random_stream *stream) {
  int *states = job->states + walk * (job->steps + 1);
  states[0] = job->request->from[walk];
  for (size_t t = 0; t < job->steps; t++) states[t + 1] = step(job, states[t] - 1, stream) + 1;
}

static void come_back(const walk_job *job, size_t walk, random_stream *stream) {
  const int home = job->request->from[walk] - 1;
  int x = home;
  for (size_t left = (size_t)job->step_counts[walk]; left > 0; left--) x = step(job, x, stream);
  job->results[walk] = chance_of(job->request, x, home);
}

/* Whether a draw of z from x's row falls in the part that y's row shares. */
static int is_shared(const walk_job *job, int x, int y, int z, random_stream *stream) {
  const double other = chance_of(job->request, y, z);
  return other > 0 && random_uniform(stream) * chance_of(job->request, x, z) <= other;
}

static void couple(const walk_job *job, size_t walk, random_stream *stream) {
  enum { MAX_REDRAWS = 100000000 }; /* reached only if two rows differ by rounding alone */
  int x = job->request->from[walk] - 1, y = job->partner[walk] - 1;
  size_t t = 0;
  for (; x != y && t < job->steps; t++) {
    const int next_x = step(job, x, stream);
    int next_y = next_x;
    if (!is_shared(job, x, y, next_x, stream)) {
      int redraws = 0;
      do {
        next_y = step(job, y, stream);
      } while (is_shared(job, y, x, next_y, stream) && ++redraws < MAX_REDRAWS);
    }
    x = next_x;
    y = next_y;
  }
  job->results[walk] = x == y ? (double)t : INFINITY;
}

void walks_trace(const walk_request *request, size_t steps, int *states) {
  run_walks((walk_job){.request = request, .run = trace, .steps = steps, .states = states});
}

void walks_return(const walk_request *request, const double *steps, double *chance) {
  run_walks(
      (walk_job){.request = request, .run = come_back, .step_counts = steps, .results = chance});
}

void walks_couple(const walk_request *request, const int *partner, size_t horizon, double *met) {
  run_walks((walk_job){
      .request = request, .run = couple, .steps = horizon, .partner = partner, .results = met});
}
