#include "nuts/sampler.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"

#include <time.h>

/* Dual averaging of the log step size (Hoffman and Gelman, 2014, section 3.2). */
typedef struct {
  double count, anchor, shortfall, mean_log_step;
} step_tuner;

typedef struct {
  trajectory path;
  step_tuner tuner;
  double step_size;
  size_t iteration, window_end;
  bool failed;
  double *variables;
} chain;

typedef struct {
  const sampler_settings *settings;
  const sampler_output *out;
  chain **chains;
} sampler_job;

enum { FIRST_WINDOW = 10 };

static void restart_tuner(chain *c) {
  c->step_size = trajectory_find_step(&c->path, c->step_size);
  c->tuner = (step_tuner){.anchor = log(2 * c->step_size)};
}

static void tune_step(chain *c, double shortfall) {
  step_tuner *t = &c->tuner;
  t->count++;
  t->shortfall += (shortfall - t->shortfall) / (t->count + 10);
  const double log_step = clamp(t->anchor - sqrt(t->count) / 0.1 * t->shortfall, -300, 300);
  t->mean_log_step += pow(t->count, -0.75) * (log_step - t->mean_log_step);
  c->step_size = exp(log_step);
}

/* The metric is refitted after windows that double in length. The last part of warm-up tunes only
 * the step size. */
static size_t last_window_end(const sampler_settings *s) {
  const size_t rest = size_max(s->n_warmup * 15 / 100, 2 * FIRST_WINDOW);
  return s->metric != METRIC_UNIT && s->n_warmup >= rest + FIRST_WINDOW ? s->n_warmup - rest : 0;
}

static size_t next_window_end(const sampler_settings *s, size_t start) {
  const size_t end = size_max(2 * start, FIRST_WINDOW), last = last_window_end(s);
  return end + end / 2 > last ? last : end;
}

static void adapt(const sampler_settings *s, chain *c, const transition *made) {
  tune_step(c, s->acceptance - made->acceptance);
  if (c->iteration < c->window_end) {
    nuts_metric_observe(&c->path.metric, c->path.current.position, c->path.current.gradient);
  }
  if (c->iteration + 1 == c->window_end) {
    nuts_metric_update(&c->path.metric, c->window_end == last_window_end(s));
    c->window_end = next_window_end(s, c->window_end);
    restart_tuner(c);
  }
  if (c->iteration + 1 == s->n_warmup) c->step_size = exp(c->tuner.mean_log_step);
}

static void record(const sampler_job *job, size_t index, const transition *made) {
  const sampler_settings *s = job->settings;
  const chain *c = job->chains[index];
  const target *t = &c->path.target;
  const phase_point *z = &c->path.current;
  const size_t row = index * s->n_draws + c->iteration - s->n_warmup;
  if (t->report) t->report(z->position, c->variables, t->data);
  const double *variables = t->report ? c->variables : z->position;
  for (size_t i = 0; i < t->n; i++)
    job->out->draws[i * s->n_draws * s->n_chains + row] = variables[i];
  const double records[N_RECORDS] = {z->log_density,        z->energy,
                                     made->acceptance,      (double)made->depth,
                                     (double)made->n_steps, made->divergent};
  for (size_t i = 0; i < N_RECORDS; i++) job->out->records[i][row] = records[i];
}

/* Runs a chain for a fraction of a second. Where it pauses has no effect on its draws. */
static void advance(void *data, size_t index, size_t worker) {
  (void)worker;
  const sampler_job *job = data;
  const sampler_settings *s = job->settings;
  chain *c = job->chains[index];
  const clock_t started = clock();
  if (c->iteration == 0) restart_tuner(c);
  for (size_t unclocked = 0; c->iteration < s->n_warmup + s->n_draws && !c->failed;) {
    const transition made = s->n_static_steps
                                ? trajectory_static(&c->path, c->step_size, s->n_static_steps)
                                : trajectory_nuts(&c->path, c->step_size, s->max_depth);
    if (c->iteration < s->n_warmup) {
      adapt(s, c, &made);
    } else {
      record(job, index, &made);
      c->failed = made.undefined;
    }
    c->iteration++;
    if ((unclocked += made.n_steps) < 100) continue;
    if (clock() - started > CLOCKS_PER_SEC / 5) break;
    unclocked = 0;
  }
}

const double *sampler_run(const target *targets, const double *starts,
                          const sampler_settings *settings, const sampler_output *out,
                          progress_function progress, void *progress_data) {
  const size_t n = targets->n, n_chains = settings->n_chains;
  sampler_job job = {settings, out, NEW(chain *, n_chains)};
  for (size_t i = 0; i < n_chains; i++) {
    chain *c = job.chains[i] = NEW(chain, 1);
    *c = (chain){.path = trajectory_new(targets[i], settings->metric, settings->max_depth,
                                        starts + i * n, random_open(settings->seed, i)),
                 .step_size = 1,
                 .window_end = next_window_end(settings, 0),
                 .variables = NEW(double, n)};
  }
  const size_t total = n_chains * (settings->n_warmup + settings->n_draws);
  for (size_t done = 0; done < total;) {
    progress((double)done / (double)total, progress_data);
    threads_run(n_chains, advance, &job);
    done = 0;
    for (size_t i = 0; i < n_chains; i++) {
      if (job.chains[i]->failed) return job.chains[i]->path.undefined_at;
      done += job.chains[i]->iteration;
    }
  }
  for (size_t i = 0; i < n_chains; i++) {
    out->step_sizes[i] = job.chains[i]->step_size;
    nuts_metric_export(&job.chains[i]->path.metric,
                       out->metrics + i * sampler_metric_size(settings, n));
  }
  return NULL;
}
