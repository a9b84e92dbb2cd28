#include "synth/redraw.h"

enum { MAX_REDRAWS = 40 };

typedef struct {
  guard *guard;
  const position *position;
  size_t column;
  size_t broken; /* the rules that are broken without the value */
} verdict;

/* Rules see a gap as the time that it leads to. */
static bool is_allowed(const verdict *v, double value) {
  const layout *l = v->guard->layout;
  if (v->column == l->n_subject_columns) {
    position next = *v->position;
    next.place = clock_next_place(&l->clock, &next, value);
    value = clock_next_time(&l->clock, &next, value, 0);
  }
  v->guard->value[v->column] = value;
  return guard_broken(v->guard, v->column) <= v->broken;
}

static bool find_in_cell(const verdict *v, size_t cell, double limit, random_stream *stream,
                         double *value) {
  const margin *m = &v->guard->layout->columns[v->column].margin;
  if (cell >= m->n_cells || m->lower[cell] > limit) return false;
  const double tries[] = {margin_draw(m, cell, limit, stream), m->lower[cell],
                          at_most(m->upper[cell], limit)};
  for (size_t i = 0; i < (margin_is_single(m, cell) ? 1 : 3); i++) {
    if (!is_allowed(v, tries[i])) continue;
    *value = tries[i];
    return true;
  }
  return false;
}

static void find_nearest(const verdict *v, double limit, random_stream *stream, double *value,
                         int *cell) {
  const size_t from = (size_t)*cell;
  for (size_t away = 0; away < v->guard->layout->columns[v->column].margin.n_cells; away++) {
    const size_t sides[] = {from + away, away <= from ? from - away : NONE};
    for (size_t side = 0; side < 2; side++) {
      if (!find_in_cell(v, sides[side], limit, stream, value)) continue;
      *cell = (int)sides[side];
      return;
    }
  }
}

void redraw_values(const asker *a, guard *const *guards, const position *positions, size_t j,
                   const lane_list *lanes, const double *limit, cell_values *values) {
  verdict verdicts[BATCH];
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    verdicts[lane] = (verdict){guards[lane], positions + lane, j, guard_broken(guards[lane], j)};
  }
  lane_list pending = *lanes;
  for (size_t round = 0; round < MAX_REDRAWS && pending.n > 0; round++) {
    const lane_list asked = pending;
    ask_value(a, j, &asked, limit, values);
    pending.n = 0;
    for (size_t i = 0; i < asked.n; i++) {
      const size_t lane = asked.at[i];
      lanes_add_if(&pending, lane, !is_allowed(verdicts + lane, values->value[lane]));
    }
  }
  for (size_t i = 0; i < pending.n; i++) {
    const size_t lane = pending.at[i];
    find_nearest(verdicts + lane, limit ? limit[lane] : INFINITY, a->stream, values->value + lane,
                 values->cell + lane);
  }
}

bool redraw_mask(guard *g, size_t j, bool observed) {
  g->missing[j] = !observed;
  const size_t broken = guard_broken(g, j);
  if (broken == 0) return observed;
  g->missing[j] = observed;
  if (guard_broken(g, j) < broken) return !observed;
  g->missing[j] = !observed;
  return observed;
}
