#include "synth/layout.h"

#include "base/memory.h"
#include "synth/board.h"

#include <math.h>

static size_t track_size(const layout *l, size_t j) {
  const column *c = l->columns + j;
  if (j < l->n_subject_columns) return SUBJECT_INDICATORS + c->n_indicators;
  return c->is_category ? CATEGORY_INDICATORS + PER_INDICATOR * c->n_indicators : NUMBER_END;
}

void layout_finish(layout *l) {
  l->board_size = FIRST_TRACK;
  l->n_steps = 0;
  size_t spare = SPARE_INDICATORS;
  for (size_t j = 0; j < l->n_columns; j++) {
    column *c = l->columns + j;
    const size_t n_cells = c->margin.n_cells;
    const bool is_drawn_once =
        j < l->n_subject_columns || j == l->clock.ending || j == l->clock.tail;
    c->pooled |= is_drawn_once;
    c->is_category = c->nominal || n_cells <= 2;
    c->n_indicators = n_cells <= 2 ? n_cells - 1 : c->nominal * size_min(n_cells, MAX_INDICATORS);
    if (j < l->n_subject_columns && c->nominal && n_cells > MAX_INDICATORS) {
      c->n_indicators = size_min(n_cells, MAX_INDICATORS + spare);
      spare -= c->n_indicators - MAX_INDICATORS;
    }
    /* Indicators of the last value already tell each division how often values repeat. */
    c->asks_repeat = !is_drawn_once && n_cells > (c->nominal ? MAX_INDICATORS : 2);
    if (!c->is_category && j != l->n_subject_columns && j < l->clock.ending)
      margin_bend(&c->margin, c->shifts);
    c->track = l->board_size;
    l->board_size += track_size(l, j);
    c->first_step = l->n_steps;
    c->end_step = l->n_steps = column_step(c, STEP_LATER) + column_draw_steps(c);
  }
  l->factor_track = l->board_size;
  l->board_size += PER_FACTOR * l->factors.rank;
}

static void describe_divisions(const column *c, size_t first, size_t end, step_role *roles) {
  if (end - first < 2) return;
  const size_t middle = column_divide(c, first, end);
  const double *below = c->margin.below;
  roles[middle - 1].prior = log((below[end] - below[middle]) / (below[middle] - below[first]));
  roles[middle - 1].indicator = column_indicator(c, middle, end);
  describe_divisions(c, first, middle, roles);
  describe_divisions(c, middle, end, roles);
}

step_role *layout_roles(const layout *l) {
  step_role *roles = NEW(step_role, l->n_steps);
  for (size_t j = 0; j < l->n_columns; j++) {
    const column *c = l->columns + j;
    /* A pooled column's later steps overwrite its first. */
    for (step_kind kind = STEP_MISSING; kind <= STEP_LATER; kind++) {
      step_role *own = roles + column_step(c, kind);
      const bool draws = kind >= STEP_FIRST;
      for (size_t i = 0; i < (draws ? column_draw_steps(c) : 1); i++) {
        own[i] = (step_role){j, kind, !draws || c->is_category, NONE, 0};
      }
      if (draws && c->is_category) describe_divisions(c, 0, c->margin.n_cells, own);
    }
  }
  return roles;
}
