#include "gcp/adam.h"

#include "base/dense.h"
#include "base/random.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "gcp/sample.h"

#include <string.h>

enum { MAX_CUTS = 4, CHUNK_ROWS = 512 };
static const double mean_decay = 0.9, square_decay = 0.999;

/* The problem, on a sample of its tensor. */
typedef struct {
  gcp_sample sample;
  gcp_problem problem;
} sampled_problem;

static void sampled_open(sampled_problem *sampled, const gcp_problem *whole, const double *factors,
                         size_t n, bool stratified) {
  sampled->sample = sample_new(whole->tensor, n, stratified);
  sampled->problem = *whole;
  sampled->problem.tensor = &sampled->sample.tensor;
  sampled->problem.complete = false;
  problem_open(&sampled->problem, factors);
}

typedef struct {
  const gcp_problem *problem;
  double *factors, *gradient, *mean, *square;
  double *reach; /* per component of the mode being moved: the size of a full step */
  size_t mode;
  double mean_weight, square_weight; /* the sums of the decaying weights so far */
} adam_state;

static void move_rows(void *data, size_t chunk, size_t worker) {
  (void)worker;
  const adam_state *state = data;
  const gcp_shape *shape = &state->problem->shape;
  const int *bounded = state->problem->bounded[state->mode];
  const size_t end = size_min((chunk + 1) * CHUNK_ROWS, mode_rows(shape, state->mode));
  for (size_t i = chunk * CHUNK_ROWS; i < end; i++) {
    size_t at = mode_start(shape, state->mode) + i * shape->stride;
    for (size_t r = 0; r < shape->rank; r++, at++) {
      const double slope = state->gradient[at], x = state->factors[at];
      /* The tiny terms keep the averages of an unsampled row from decaying into slow denormals. */
      const double mean = state->mean[at] += (1 - mean_decay) * (slope - state->mean[at]) + 1e-280;
      const double square = state->square[at] +=
          (1 - square_decay) * (slope * slope - state->square[at]) + 1e-280;
      const double moved = x - state->reach[r] * mean / sqrt(square);
      state->factors[at] =
          bounded && bounded[i]
              ? at_least(moved, state->problem->barrier ? x / 2 + 1e-3 * state->reach[r] : 0)
              : moved;
    }
  }
}

static void take_step(adam_state *state, double rate) {
  const gcp_problem *problem = state->problem;
  const gcp_shape *shape = &problem->shape;
  state->mean_weight += (1 - mean_decay) * (1 - state->mean_weight);
  state->square_weight += (1 - square_decay) * (1 - state->square_weight);
  rate *= sqrt(state->square_weight) / state->mean_weight;
  for (state->mode = 0; state->mode < shape->n_modes; state->mode++) {
    if (!mode_in(problem->free, state->mode)) continue;
    const size_t n = mode_rows(shape, state->mode);
    for (size_t r = 0; r < shape->rank; r++) {
      const double norm = problem->grams.norms[state->mode * shape->stride + r];
      state->reach[r] = rate * sqrt(norm / (double)n);
    }
    threads_run(size_ceil(n, CHUNK_ROWS), move_rows, state);
  }
}

void adam_solve(gcp_problem *problem, double *factors, const adam_plan *plan, solver_run *run) {
  const size_t n = shape_length(&problem->shape), bytes = n * sizeof(double);
  random_stream seeds = random_open(plan->seed, 0);
  problem_balance(problem, factors);
  sampled_problem batch, judges;
  sampled_open(&batch, problem, factors, plan->batch, plan->stratified);
  sampled_open(&judges, problem, factors, plan->judges, plan->stratified);
  sample_draw(&judges.sample, random_bits(&seeds));
  adam_state state = {.problem = &batch.problem,
                      .factors = factors,
                      .gradient = NEW(double, n),
                      .mean = NEW(double, n),
                      .square = NEW(double, n),
                      .reach = NEW(double, problem->shape.rank)};
  double *kept = memcpy(NEW(double, n), factors, bytes), rate = plan->rate;
  double best = problem_evaluate(&judges.problem, factors, 0, &(gcp_pass){0});
  bool going = run_record(run, best, SIZE_MAX);
  for (size_t cuts = 0; going;) {
    for (size_t step = 0; step < plan->epoch; step++) {
      sample_draw(&batch.sample, random_bits(&seeds));
      gcp_pass pass = {.modes = problem->free, .part[PART_GRADIENT] = state.gradient};
      problem_evaluate(&batch.problem, factors, problem->free, &pass);
      take_step(&state, rate);
    }
    const double objective =
        problem_evaluate(&judges.problem, factors, problem->free, &(gcp_pass){0});
    const double enough = run->tolerance * at_least(best - run->least, 0) + run->negligible;
    if (!(objective < best - enough)) {
      rate /= 4;
      cuts++;
    }
    if (objective < best) {
      best = objective;
      memcpy(kept, factors, bytes);
    } else {
      memcpy(factors, kept, bytes);
      memset(state.mean, 0, bytes);
      memset(state.square, 0, bytes);
      state.mean_weight = state.square_weight = 0;
    }
    run->converged = cuts == MAX_CUTS;
    going = run_record(run, best, SIZE_MAX);
  }
}
