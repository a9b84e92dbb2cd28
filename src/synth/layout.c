#include "synth/layout.h"

#include "base/memory.h"
#include "synth/board.h"

#include <math.h>

void layout_finish(layout *l) {
  l->board_size = FIRST_TRACK;
  l->n_steps = 0;
  for (size_t j = 0; j < l->n_columns; j++) {
    column *c = l->columns + j;
    const size_t n_cells = c->margin.n_cells;
    c->by_halves = c->nominal || n_cells <= 2;
    c->n_indicators = c->nominal && n_cells > 2 ? size_min(n_cells, MAX_INDICATORS) : 0;
    /* Indicators of the last value already tell each halving how often values repeat. */
    c->asks_repeat = n_cells > (c->nominal ? MAX_INDICATORS : 2);
    c->track = l->board_size;
    l->board_size += TRACK_INDICATORS + 2 * c->n_indicators;
    c->first_step = l->n_steps;
    l->n_steps += STEP_FIRST + column_draw_steps(c) * (j < l->n_subject_columns ? 1 : 2);
    c->end_step = l->n_steps;
  }
}

static void set_halving_priors(const margin *m, size_t first, size_t end, step_role *roles) {
  if (end - first < 2) return;
  const size_t middle = margin_divide(m, first, end);
  roles[middle - 1].prior =
      log((m->below[end] - m->below[middle]) / (m->below[middle] - m->below[first]));
  set_halving_priors(m, first, middle, roles);
  set_halving_priors(m, middle, end, roles);
}

step_role *layout_roles(const layout *l) {
  step_role *roles = NEW(step_role, l->n_steps);
  for (size_t j = 0; j < l->n_columns; j++) {
    const column *c = l->columns + j;
    for (step_kind kind = STEP_MISSING; kind <= STEP_LATER; kind++) {
      const size_t first = column_step(c, kind);
      if (first >= c->end_step) break;
      const bool draws = kind >= STEP_FIRST;
      for (size_t i = 0; i < (draws ? column_draw_steps(c) : 1); i++) {
        roles[first + i] = (step_role){j, kind, !draws || c->by_halves, 0};
      }
      if (draws && c->by_halves)
        set_halving_priors(&c->margin, 0, c->margin.n_cells, roles + first);
    }
  }
  return roles;
}
