#include "ffi/model.h"

#include "base/memory.h"
#include "ffi/trees.h"
#include "synth/leaves.h"

#include <limits.h>
#include <math.h>

static margin as_margin(SEXP x) {
  const size_t n = length_of(field(x, "share"));
  const double *lower = field_finite(x, "lower", n), *upper = field_finite(x, "upper", n);
  const double *share = field_finite(x, "share", n);
  require(n > 0, "share");
  for (size_t i = 0; i < n; i++) {
    require(share[i] > 0 && share[i] <= 1, "share");
    require(lower[i] <= upper[i] && (i == 0 || lower[i - 1] < lower[i]), "lower");
  }
  return margin_new(n, lower, upper, share, field_flag(x, "whole"));
}

static index_list field_list(SEXP x, const char *name, size_t bound) {
  const size_t n = length_of(field(x, name));
  return (index_list){n, field_indices(x, name, n, bound)};
}

/* An index, or NONE for an empty vector. */
static size_t field_optional(SEXP x, const char *name, size_t bound) {
  const index_list list = field_list(x, name, bound);
  return list.n ? (size_t)list.at[0] : NONE;
}

static factor_layout as_factors(SEXP x, size_t n_subject_columns) {
  if (Rf_isNull(x)) return (factor_layout){0};
  factor_layout f = {.rank = field_size(x, "rank", 1, n_subject_columns)};
  f.n_slices = length_of(field(x, "slices")) / f.rank;
  f.n_slots = size_max(1, length_of(field(x, "slots")) / f.rank);
  f.slices = field_finite(x, "slices", f.n_slices * f.rank);
  f.slots = field_finite(x, "slots", f.n_slots * f.rank);
  return f;
}

static clock_layout as_clock(SEXP x, size_t n_subject_columns) {
  const clock_layout clock = {.entry = field_size(x, "entry", 0, n_subject_columns - 1),
                              .event = field_optional(x, "event", n_subject_columns),
                              .time = as_margin(field(x, "time")),
                              .elapsed = as_margin(field(x, "elapsed")),
                              .end = *field_finite(x, "end", 1),
                              .unit = *field_finite(x, "unit", 1),
                              .span = *field_finite(x, "span", 1),
                              .never_empty = field_flag(x, "never_empty")};
  require(clock.unit > 0 && clock.span > 0, "clock");
  return clock;
}

const layout *as_layout(SEXP x) {
  layout *l = NEW(layout, 1);
  SEXP columns = as_list(field(x, "columns"), ANY_LENGTH, "columns");
  l->n_columns = length_of(columns);
  l->n_subject_columns = field_size(x, "n_subject_columns", 1, l->n_columns);
  l->min_subjects = field_size(x, "min_subjects", 1, INT_MAX);
  l->factors = as_factors(field(x, "factors"), l->n_subject_columns);
  if (layout_has_visits(l)) l->clock = as_clock(field(x, "clock"), l->n_subject_columns);
  l->columns = NEW(column, l->n_columns);
  for (size_t j = 0; j < l->n_columns; j++) {
    SEXP c = VECTOR_ELT(columns, (R_xlen_t)j);
    l->columns[j] = (column){.margin = as_margin(field(c, "margin")),
                             .nominal = field_flag(c, "nominal"),
                             .may_miss = field_flag(c, "may_miss"),
                             .value_sources = field_list(c, "value_sources", l->n_columns),
                             .mask_sources = field_list(c, "mask_sources", l->n_columns),
                             .value_slice = field_optional(c, "value_slice", l->factors.n_slices),
                             .mask_slice = field_optional(c, "mask_slice", l->factors.n_slices)};
  }
  layout_finish(l);
  for (const column *c = l->columns; c < l->columns + l->n_columns; c++) {
    require(c->value_slice == NONE || c->value_slice + c->n_indicators <= l->factors.n_slices,
            "value_slice");
  }
  return l;
}

static const char *const part_names[N_PARTS] = {"location", "scale"};

conditional *as_steps(SEXP x, const layout *l) {
  const step_role *roles = layout_roles(l);
  conditional *steps = NEW(conditional, l->n_steps);
  as_list(x, l->n_steps, "steps");
  for (size_t i = 0; i < l->n_steps; i++) {
    SEXP step = VECTOR_ELT(x, (R_xlen_t)i);
    conditional *c = steps + i;
    c->features = field_list(step, "features", l->board_size);
    for (size_t part = 0; part < (roles[i].yes_or_no ? 1 : N_PARTS); part++) {
      const double *from = field_finite(field(step, "trend"), part_names[part], c->features.n);
      c->trend.part[part] = NEW(float, design_stride(c->features.n));
      for (size_t j = 0; j < c->features.n; j++) c->trend.part[part][j] = (float)from[j];
    }
    c->tree =
        as_tree(field(step, "tree"), TREE_PLAIN, c->features.n + N_EXTRAS, (1 << STEP_DEPTH) - 1);
    c->leaves = field_finite(step, "leaves", (c->tree.n_splits + 1) * leaf_size(c));
  }
  return steps;
}

cohort as_cohort(SEXP x, const layout *l, size_t n_columns) {
  cohort people = {.values = NEW(double *, l->n_columns)};
  people.start = as_starts(field(x, "start"), &people.n_subjects);
  const size_t n_visits = (size_t)people.start[people.n_subjects];
  SEXP values = as_list(field(x, "values"), n_columns, "values");
  for (size_t j = 0; j < n_columns; j++) {
    const size_t n = j < l->n_subject_columns ? people.n_subjects : n_visits;
    people.values[j] = as_doubles(VECTOR_ELT(values, (R_xlen_t)j), n, "values");
  }
  if (layout_has_visits(l)) people.follow_up = field_doubles(x, "follow_up", people.n_subjects);
  if (n_columns > l->n_subject_columns) people.time = field_finite(x, "time", n_visits);
  return people;
}

SEXP step_to_r(const conditional *c, double *const *penalties) {
  SEXP out = PROTECT(NAMED_LIST("features", "trend", "penalty", "tree", "leaves"));
  put_integer_copy(out, 0, c->features.at, c->features.n);
  SEXP coefficients = SET_VECTOR_ELT(out, 1, NAMED_LIST(part_names[LOCATION], part_names[SCALE]));
  SEXP penalty = SET_VECTOR_ELT(out, 2, NAMED_LIST(part_names[LOCATION], part_names[SCALE]));
  for (size_t part = 0; part < N_PARTS; part++) {
    const size_t n = c->trend.part[part] ? c->features.n : 0;
    double *to = put_doubles(coefficients, part, n);
    for (size_t j = 0; j < n; j++) to[j] = c->trend.part[part][j];
    put_copy(penalty, part, penalties[part], n);
  }
  SET_VECTOR_ELT(out, 3, tree_to_r(&c->tree, TREE_PLAIN));
  put_copy(out, 4, c->leaves, (c->tree.n_splits + 1) * leaf_size(c));
  UNPROTECT(1);
  return out;
}
