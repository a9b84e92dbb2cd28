#include "ffi/model.h"

#include "base/memory.h"
#include "ffi/trees.h"
#include "synth/dynamics.h"
#include "synth/leaves.h"

#include <float.h>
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

static float *field_floats(SEXP x, const char *name, size_t n, size_t room) {
  const double *from = field_finite(x, name, n);
  float *to = NEW(float, room);
  for (size_t i = 0; i < n; i++) to[i] = (float)from[i];
  return to;
}

static factor_layout as_factors(SEXP x) {
  if (Rf_isNull(x)) return (factor_layout){0};
  factor_layout f = {.rank = field_size(x, "rank", 1, 1000)};
  f.n_slices = length_of(field(x, "slices")) / f.rank;
  f.n_slots = size_max(1, length_of(field(x, "slots")) / f.rank);
  f.slices = field_floats(x, "slices", f.n_slices * f.rank, f.n_slices * f.rank);
  f.slots = field_floats(x, "slots", f.n_slots * f.rank, f.n_slots * f.rank);
  f.offset = field_finite(x, "offset", f.n_slices);
  f.weight = field_finite(x, "weight", f.n_slices);
  f.kind = field_indices(x, "kind", f.n_slices, N_SLICE_KINDS);
  return f;
}

static schedule_layout as_schedule(SEXP x) {
  if (Rf_isNull(x)) return (schedule_layout){0};
  const size_t n = length_of(field(x, "time"));
  return (schedule_layout){n, field_finite(x, "time", n), field_finite(x, "spread", n),
                           field_flag(x, "from_entry")};
}

static clock_layout as_clock(SEXP x, const layout *l) {
  const size_t gap = l->n_subject_columns;
  if (!layout_has_visits(l))
    return (clock_layout){.ending = NONE, .tail = NONE, .round = NONE, .offset = NONE};
  const clock_layout clock = {.entry = field_size(x, "entry", 0, gap - 1),
                              .event = field_optional(x, "event", gap),
                              .ending = field_size(x, "ending", gap + 1, l->n_columns - 1),
                              .tail = field_optional(x, "tail", l->n_columns),
                              .round = field_optional(x, "round", l->n_columns),
                              .offset = field_optional(x, "offset", l->n_columns),
                              .time = as_margin(field(x, "time")),
                              .elapsed = as_margin(field(x, "elapsed")),
                              .visits = as_margin(field(x, "visits")),
                              .schedule = as_schedule(field(x, "schedule")),
                              .end = *field_finite(x, "end", 1),
                              .least_gap = *field_finite(x, "least_gap", 1),
                              .unit = *field_finite(x, "unit", 1),
                              .span = *field_finite(x, "span", 1),
                              .period = field_number(x, "period", 0, DBL_MAX),
                              .reach = field_number(x, "reach", 0, DBL_MAX),
                              .tail_end = *field_finite(x, "tail_end", 1),
                              .tail_per_time = *field_finite(x, "tail_per_time", 1),
                              .never_empty = field_flag(x, "never_empty")};
  const size_t sequels[] = {clock.tail, clock.round, clock.offset};
  size_t next = clock.ending + 1;
  for (size_t i = 0; i < 3; i++) require(sequels[i] == NONE || sequels[i] == next++, "ending");
  require(next == l->n_columns && clock.unit > 0 && clock.span > 0, "clock");
  require(clock.round == NONE || (clock.offset != NONE && clock.reach > 0 && clock.period > 0),
          "round");
  require(clock.visits.lower[0] >= 1 && clock.visits.upper[clock.visits.n_cells - 1] <= 1e6,
          "visits");
  return clock;
}

static const double *finite_if_any(SEXP x, const char *name, size_t n) {
  return length_of(field(x, name)) > 0 ? field_finite(x, name, n) : NULL;
}

static column as_column(SEXP x, const layout *l) {
  return (column){.margin = as_margin(field(x, "margin")),
                  .nominal = field_flag(x, "nominal"),
                  .may_miss = field_flag(x, "may_miss"),
                  .pooled = field_flag(x, "pooled"),
                  .value_sources = field_list(x, "value_sources", l->n_columns),
                  .mask_sources = field_list(x, "mask_sources", l->n_columns),
                  .value_slice = field_optional(x, "value_slice", l->factors.n_slices),
                  .mask_slice = field_optional(x, "mask_slice", l->factors.n_slices),
                  .dynamics = finite_if_any(x, "dynamics", N_DYNAMICS),
                  .shifts = finite_if_any(x, "shifts", N_SHIFTS)};
}

const layout *as_layout(SEXP x) {
  layout *l = NEW(layout, 1);
  SEXP columns = as_list(field(x, "columns"), ANY_LENGTH, "columns");
  l->n_columns = length_of(columns);
  l->n_subject_columns = field_size(x, "n_subject_columns", 1, l->n_columns);
  l->min_subjects = field_size(x, "min_subjects", 1, INT_MAX);
  l->factors = as_factors(field(x, "factors"));
  l->clock = as_clock(field(x, "clock"), l);
  l->columns = NEW(column, l->n_columns);
  for (size_t j = 0; j < l->n_columns; j++) {
    l->columns[j] = as_column(VECTOR_ELT(columns, (R_xlen_t)j), l);
  }
  layout_finish(l);
  for (const column *c = l->columns; c < l->columns + l->n_columns; c++) {
    require(c->value_slice == NONE || c->value_slice + c->n_indicators <= l->factors.n_slices,
            "value_slice");
  }
  const column *ending = layout_has_visits(l) ? l->columns + l->clock.ending : NULL;
  require(!ending || (ending->is_category && ending->margin.n_cells > 1), "ending");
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
    const size_t n = length_of(field(step, "left"));
    require(n > 0, "left");
    c->terms = (term_list){n, field_indices(step, "left", n, l->board_size),
                           field_indices(step, "right", n, l->board_size), NULL};
    for (size_t part = 0; part < (roles[i].yes_or_no ? 1 : N_PARTS); part++) {
      c->trend.part[part] =
          field_floats(field(step, "trend"), part_names[part], n, design_stride(n));
    }
    c->tree = as_tree(field(step, "tree"), TREE_PLAIN, n + N_EXTRAS, (1 << STEP_DEPTH) - 1);
    c->leaves = field_finite(step, "leaves", (c->tree.n_splits + 1) * leaf_size(c));
    route_prepare(&c->tree, &c->terms, c->tests = NEW(node_test, tree_nodes(&c->tree)));
  }
  return steps;
}

cohort as_subjects(SEXP x, const layout *l) {
  cohort people = {.values = NEW(double *, l->n_columns)};
  SEXP values = as_list(field(x, "values"), ANY_LENGTH, "values");
  require(length_of(values) >= l->n_subject_columns, "values");
  people.n_subjects = length_of(VECTOR_ELT(values, 0));
  for (size_t j = 0; j < l->n_subject_columns; j++) {
    people.values[j] = as_doubles(VECTOR_ELT(values, (R_xlen_t)j), people.n_subjects, "values");
  }
  if (layout_has_visits(l)) people.follow_up = field_doubles(x, "follow_up", people.n_subjects);
  return people;
}

cohort as_cohort(SEXP x, const layout *l) {
  cohort people = as_subjects(x, l);
  size_t n_subjects;
  people.start = as_starts(field(x, "start"), &n_subjects);
  require(n_subjects == people.n_subjects, "start");
  for (size_t i = 0; i < n_subjects; i++) require(people.start[i] < people.start[i + 1], "start");
  const size_t n_visits = (size_t)people.start[n_subjects];
  SEXP values = as_list(field(x, "values"), l->n_columns, "values");
  for (size_t j = l->n_subject_columns; j < l->n_columns; j++) {
    people.values[j] = as_doubles(VECTOR_ELT(values, (R_xlen_t)j), n_visits, "values");
  }
  if (layout_has_visits(l)) people.time = field_finite(x, "time", n_visits);
  return people;
}

SEXP trend_to_r(const conditional *c) {
  SEXP out = PROTECT(NAMED_LIST(part_names[LOCATION], part_names[SCALE]));
  for (size_t part = 0; part < N_PARTS; part++) {
    const size_t n = c->trend.part[part] ? c->terms.n : 0;
    double *to = put_doubles(out, part, n);
    for (size_t j = 0; j < n; j++) to[j] = c->trend.part[part][j];
  }
  UNPROTECT(1);
  return out;
}

SEXP step_to_r(const conditional *c, const conditional *corrected, const prior *fitted) {
  SEXP out = PROTECT(NAMED_LIST("left", "right", "trend", "tree", "leaves", "kind", "variance",
                                "subjects", "corrected"));
  put_integer_copy(out, 0, c->terms.left, c->terms.n);
  put_integer_copy(out, 1, c->terms.right, c->terms.n);
  SET_VECTOR_ELT(out, 2, trend_to_r(c));
  SET_VECTOR_ELT(out, 3, tree_to_r(&c->tree, TREE_PLAIN));
  put_copy(out, 4, c->leaves, (c->tree.n_splits + 1) * leaf_size(c));
  put_integer_copy(out, 5, c->terms.kind, c->terms.n);
  put_copy(out, 6, fitted->variance, c->terms.n);
  put_copy(out, 7, &fitted->n_subjects, 1);
  SET_VECTOR_ELT(out, 8, trend_to_r(corrected));
  UNPROTECT(1);
  return out;
}
