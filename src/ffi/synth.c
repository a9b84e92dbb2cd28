#include "base/memory.h"
#include "ffi/entries.h"
#include "ffi/model.h"
#include "ffi/rules.h"
#include "synth/associations.h"
#include "synth/draw.h"
#include "synth/dynamics.h"
#include "synth/fit.h"
#include "synth/leaves.h"
#include "synth/sums.h"
#include "synth/tensor.h"

#include <limits.h>

static SEXP new_list(size_t n) { return Rf_allocVector(VECSXP, (R_xlen_t)n); }

SEXP ffi_tensor(SEXP layout_, SEXP cohort_, SEXP plan_, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  require(layout_has_visits(l), "columns");
  const cohort people = as_cohort(cohort_, l);
  const size_t n = length_of(field(plan_, "column"));
  const slice_plan plan = {.n_slices = n,
                           .n_slots = field_size(plan_, "n_slots", 1, INT_MAX),
                           .column = field_integers(plan_, "column", n, (int)l->n_subject_columns,
                                                    (int)l->n_columns - 1),
                           .kind = field_indices(plan_, "kind", n, N_SLICE_KINDS),
                           .cell = field_indices(plan_, "cell", n, INT_MAX)};
  const size_t n_visits = (size_t)people.start[people.n_subjects];
  int *row = NEW(int, n_visits), *slot = NEW(int, n_visits),
      *start = NEW(int, people.n_subjects + 1);
  const size_t n_rows = tensor_rows(l, &people, plan.n_slots, row, start, slot);

  SEXP out = PROTECT(NAMED_LIST("start", "slot", "value", "count"));
  put_integer_copy(out, 0, start, people.n_subjects + 1);
  put_integer_copy(out, 1, slot, n_rows);
  double *mean = put_matrix(out, 2, n_rows, n), *count = put_matrix(out, 3, n_rows, n);
  tensor_fill(l, &people, &plan, row, n_rows, mean, count);
  UNPROTECT(1);
  return out;
}

SEXP ffi_associate_columns(SEXP layout_, SEXP cohort_, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  const cohort people = as_cohort(cohort_, l);
  SEXP out = PROTECT(NAMED_LIST("value", "mask"));
  double *value = put_matrix(out, 0, l->n_columns, l->n_columns);
  associate_columns(l, &people, value, put_matrix(out, 1, l->n_columns, l->n_columns));
  UNPROTECT(1);
  return out;
}

/* A column of parameters for each of the layout's. */
SEXP ffi_fit_dynamics(SEXP layout_, SEXP cohort_, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  require(layout_has_visits(l), "columns");
  const cohort people = as_cohort(cohort_, l);
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, N_DYNAMICS, (int)l->n_columns));
  dynamics_fit(l, &people, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_fit_steps(SEXP layout_, SEXP cohort_, SEXP seed, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  const cohort people = as_cohort(cohort_, l);
  const fitted_steps fit = fit_steps(l, &people, as_seed(seed));
  SEXP out = PROTECT(new_list(l->n_steps));
  for (size_t i = 0; i < l->n_steps; i++)
    SET_VECTOR_ELT(out, (R_xlen_t)i,
                   step_to_r(fit.steps + i, fit.corrected + i, fit.priors + N_PARTS * i));
  UNPROTECT(1);
  return out;
}

typedef void (*sum_function)(const layout *, const cohort *, const conditional *, double **);

static SEXP sum_steps(SEXP layout_, SEXP steps_, SEXP cohort_, SEXP threads, sum_function sum,
                      size_t (*size_of)(const conditional *)) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  const conditional *steps = as_steps(steps_, l);
  const cohort people = as_cohort(cohort_, l);
  double **sums = NEW(double *, l->n_steps);
  SEXP out = PROTECT(new_list(l->n_steps));
  for (size_t i = 0; i < l->n_steps; i++) sums[i] = put_doubles(out, i, size_of(steps + i));
  sum(l, &people, steps, sums);
  UNPROTECT(1);
  return out;
}

SEXP ffi_sum_gradients(SEXP layout_, SEXP steps, SEXP cohort_, SEXP threads) {
  return sum_steps(layout_, steps, cohort_, threads, sum_gradients, gradient_size);
}

SEXP ffi_sum_curvatures(SEXP layout_, SEXP steps, SEXP cohort_, SEXP threads) {
  return sum_steps(layout_, steps, cohort_, threads, sum_curvatures, curvature_size);
}

SEXP ffi_sum_leaves(SEXP layout_, SEXP steps, SEXP cohort_, SEXP threads) {
  return sum_steps(layout_, steps, cohort_, threads, sum_leaves, leaves_statistics_size);
}

static double **as_sums(SEXP x, const layout *l, const conditional *steps,
                        size_t (*size_of)(const conditional *)) {
  double **sums = NEW(double *, l->n_steps);
  as_list(x, l->n_steps, "sums");
  for (size_t i = 0; i < l->n_steps; i++) {
    sums[i] = as_doubles(VECTOR_ELT(x, (R_xlen_t)i), size_of(steps + i), "sums");
  }
  return sums;
}

/* The `sums` are over `growth` times the subjects that the steps' shapes were fitted to. */
SEXP ffi_update_trends(SEXP layout_, SEXP steps_, SEXP sums, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  const conditional *steps = as_steps(steps_, l);
  const double growth = field_number(sums, "growth", 0, 1e9);
  prior *priors = NEW_TABLE(prior, N_PARTS, l->n_steps);
  for (size_t i = 0; i < N_PARTS * l->n_steps; i++) {
    SEXP step = VECTOR_ELT(steps_, (R_xlen_t)(i / N_PARTS));
    const size_t n = steps[i / N_PARTS].terms.n;
    priors[i] = (prior){.n = n,
                        .part = (trend_part)(i % N_PARTS),
                        .kind = field_indices(step, "kind", n, N_TERM_KINDS),
                        .variance = field_finite(step, "variance", n),
                        .penalty = NEW(double, n),
                        .n_subjects = *field_finite(step, "subjects", 1) * growth};
  }
  update_trends(l->n_steps, steps, as_sums(field(sums, "gradients"), l, steps, gradient_size),
                as_sums(field(sums, "curvatures"), l, steps, curvature_size), priors);
  SEXP out = PROTECT(new_list(l->n_steps));
  for (size_t i = 0; i < l->n_steps; i++) SET_VECTOR_ELT(out, (R_xlen_t)i, trend_to_r(steps + i));
  UNPROTECT(1);
  return out;
}

SEXP ffi_update_leaves(SEXP layout_, SEXP steps_, SEXP sums) {
  const layout *l = as_layout(layout_);
  conditional *steps = as_steps(steps_, l);
  double *const *statistics = as_sums(sums, l, steps, leaves_statistics_size);
  SEXP out = PROTECT(new_list(l->n_steps));
  for (size_t i = 0; i < l->n_steps; i++) {
    conditional *c = steps + i;
    put_copy(out, i, c->leaves, (c->tree.n_splits + 1) * leaf_size(c));
    c->leaves = REAL(VECTOR_ELT(out, (R_xlen_t)i));
    leaves_update(c, statistics[i], l->min_subjects);
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_draw_subjects(SEXP layout_, SEXP steps_, SEXP n, SEXP seed, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  const cohort people = {.n_subjects = as_size(n, 0, INT_MAX, "n"),
                         .values = NEW(double *, l->n_columns)};
  SEXP out = PROTECT(new_list(l->n_subject_columns));
  for (size_t j = 0; j < l->n_subject_columns; j++) {
    people.values[j] = put_doubles(out, j, people.n_subjects);
  }
  draw_subjects(l, as_steps(steps_, l), as_seed(seed), &people);
  UNPROTECT(1);
  return out;
}

/* Returns the `start` of each subject's visits, and the `values` of store_visits(). */
SEXP ffi_draw_visits(SEXP layout_, SEXP steps_, SEXP subjects, SEXP seed, SEXP threads) {
  use_threads(threads);
  const layout *l = as_layout(layout_);
  require(layout_has_visits(l), "columns");
  cohort people = as_subjects(subjects, l);
  people.rules = as_rule_set(field(subjects, "rules"), l);
  const size_t n = people.n_subjects, gap = l->n_subject_columns;
  people.order = field_indices(subjects, "order", n, n);
  int *counts = NEW(int, n), *start = NEW(int, n + 1);
  const drawn_visits *drawn = draw_visits(l, as_steps(steps_, l), as_seed(seed), &people, counts);
  for (size_t i = 0; i < n; i++) {
    require(counts[i] <= INT_MAX - start[i], "n");
    start[i + 1] = start[i] + counts[i];
  }
  people.start = start;

  const size_t end = layout_drawn_end(l);
  SEXP out = PROTECT(NAMED_LIST("start", "values"));
  put_integer_copy(out, 0, start, n + 1);
  SEXP values = SET_VECTOR_ELT(out, 1, new_list(end - gap));
  for (size_t j = gap; j < end; j++) {
    people.values[j] = put_doubles(values, j - gap, j < l->clock.ending ? (size_t)start[n] : n);
  }
  store_visits(drawn, &people);
  UNPROTECT(1);
  return out;
}

/* The column that each step belongs to, from 1. */
SEXP ffi_step_columns(SEXP layout_) {
  const layout *l = as_layout(layout_);
  const step_role *roles = layout_roles(l);
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)l->n_steps);
  for (size_t i = 0; i < l->n_steps; i++) INTEGER(out)[i] = (int)roles[i].column + 1;
  return out;
}

/* For each column, what the walk takes it to be. */
SEXP ffi_column_kinds(SEXP layout_) {
  const layout *l = as_layout(layout_);
  SEXP out = PROTECT(NAMED_LIST("is_category", "is_rare_event"));
  int *is_category =
      LOGICAL(SET_VECTOR_ELT(out, 0, Rf_allocVector(LGLSXP, (R_xlen_t)l->n_columns)));
  int *is_rare_event =
      LOGICAL(SET_VECTOR_ELT(out, 1, Rf_allocVector(LGLSXP, (R_xlen_t)l->n_columns)));
  for (size_t j = 0; j < l->n_columns; j++) {
    is_category[j] = l->columns[j].is_category;
    is_rare_event[j] = column_is_rare_event(l->columns + j);
  }
  UNPROTECT(1);
  return out;
}
