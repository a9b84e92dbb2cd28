#include "synth/probe.h"

#include "base/cholesky.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "synth/sums.h"

#include <string.h>

/* A trial gives each real subject new visits. */
enum { ROUNDS = 3, LEAST_TRIALS = 3, LEAST_TRIAL_ROWS = 10000 };

static bool draws_outcome(const layout *l, step_role role) {
  if (role.kind < STEP_FIRST) return false;
  return role.column == l->clock.tail ||
         (role.column == l->clock.ending && l->columns[role.column].margin.n_cells > 2);
}

probe probe_new(const layout *l, step_role role, size_t n_terms) {
  probe p = {0};
  if (!layout_has_visits(l) || !draws_outcome(l, role)) return p;
  p.place = NEW(int, n_terms);
  p.fit.terms = term_list_new(n_terms);
  priors_new(p.fit.terms.kind, n_terms, p.priors);
  p.fit.trend = trend_new(n_terms, role.yes_or_no);
  for (size_t part = 0; part < N_PARTS; part++) p.factor[part] = NEW(double, packed_size(n_terms));
  return p;
}

void probe_fit(probe *p, const conditional *step, const prior *fitted, design *d,
               trend_workspace *work) {
  if (!p->place || step->terms.n == 1) return;
  term_list *terms = &p->fit.terms;
  for (size_t j = 0; j < step->terms.n; j++) {
    if (step->terms.kind[j] > TERM_EFFECT) continue;
    p->place[terms->n] = (int)j;
    term_list_copy(terms, terms->n++, &step->terms, j);
  }
  design_keep(d, terms->n, p->place);
  for (size_t part = 0; part < N_PARTS; part++) {
    p->priors[part].n_subjects = fitted->n_subjects;
    p->priors[part].rows_each = fitted->rows_each;
  }
  trend_start(d, work, &p->fit.trend, p->priors);
  trend_finish(d, work, &p->fit.trend, p->priors);
  trend_factor(d, work, &p->fit.trend, p->priors, p->factor);
}

/* A Newton step would take the probe to the trials' coefficients. The step goes the other way, by
 * at most one unit for a feature's standard deviation. */
static void correct(const probe *p, double *sums, size_t n_trials, const trend *t) {
  const size_t n = p->fit.terms.n;
  for (size_t part = 0; part < N_PARTS && t->part[part]; part++) {
    double *change = sums + SUM_GRADIENT + part * n, divisor = (double)n_trials;
    cholesky_solve(n, p->factor[part], change);
    for (size_t j = 0; j < n; j++) {
      divisor = at_least(fabs(change[j]) * sqrt(j ? p->priors->variance[j] : 1), divisor);
    }
    for (size_t j = 0; j < n; j++) t->part[part][p->place[j]] += (float)(change[j] / divisor);
  }
}

static conditional drawable_copy(const conditional *step) {
  conditional copy = *step;
  copy.trend = trend_new(step->terms.n, conditional_is_yes_or_no(step));
  for (size_t part = 0; part < N_PARTS && step->trend.part[part]; part++) {
    memcpy(copy.trend.part[part], step->trend.part[part], step->terms.n * sizeof(float));
  }
  route_prepare(&copy.tree, &copy.terms, copy.tests = NEW(node_test, tree_nodes(&copy.tree)));
  return copy;
}

conditional *probes_correct(const layout *l, const cohort *people, const probe *probes,
                            const conditional *steps, uint64_t seed) {
  conditional *copies = NEW(conditional, l->n_steps), *fits = NEW(conditional, l->n_steps);
  double **sums = NEW(double *, l->n_steps);
  bool has_probes = false;
  for (size_t i = 0; i < l->n_steps; i++) {
    copies[i] = drawable_copy(steps + i);
    fits[i] = probes[i].fit;
    has_probes |= fits[i].terms.n > 0;
  }
  const size_t n_rows = (size_t)people->start[people->n_subjects];
  const size_t n_trials = size_max(LEAST_TRIALS, size_ceil(LEAST_TRIAL_ROWS, n_rows));
  for (size_t round = 0; has_probes && round < ROUNDS; round++) {
    for (size_t i = 0; i < l->n_steps; i++) sums[i] = NEW(double, gradient_size(fits + i));
    for (size_t i = 0; i < n_trials; i++) {
      const void *mark = memory_mark();
      sum_trial_gradients(l, people, copies, &(trial_draw){fits, seed++}, sums);
      memory_release(mark);
    }
    for (size_t i = 0; i < l->n_steps; i++) {
      if (fits[i].terms.n > 0) correct(probes + i, sums[i], n_trials, &copies[i].trend);
    }
  }
  return copies;
}
