#include "synth/features.h"

#include "base/memory.h"
#include "synth/board.h"

/* Counts features, and stores them too once `at` is set. */
typedef struct {
  size_t n;
  int *at;
} collector;

static void add_run(collector *list, size_t first, size_t end) {
  for (size_t slot = first; slot < end; slot++, list->n++) {
    if (list->at) list->at[list->n] = (int)slot;
  }
}

static void add(collector *list, size_t slot) { add_run(list, slot, slot + 1); }

static void add_indicators(collector *list, const column *c, size_t sets) {
  const size_t first = c->track + TRACK_INDICATORS;
  add_run(list, first, first + sets * c->n_indicators);
}

static void add_subject_source(collector *list, const column *source, bool with_time) {
  if (source->may_miss) add(list, source->track + TRACK_OBSERVED);
  add_indicators(list, source, with_time ? 2 : 1);
  if (source->n_indicators == source->margin.n_cells) return;
  /* Categories beyond the indicators are told apart by their order. */
  add(list, source->track + TRACK_FRESH);
  if (source->n_indicators) return;
  if (!source->by_halves) add(list, source->track + TRACK_FRESH_SQUARED);
  if (with_time) add(list, source->track + TRACK_CHANGE);
}

static void add_visit_source(collector *list, const column *source, step_kind kind) {
  if (source->may_miss) add(list, source->track + TRACK_OBSERVED);
  if (source->may_miss && kind == STEP_MISSING) {
    add(list, source->track + TRACK_WAS_OBSERVED);
    add(list, source->track + TRACK_SHARE);
  }
  add_indicators(list, source, 1);
  if (source->n_indicators) return;
  if (kind != STEP_REPEAT) add(list, source->track + TRACK_FAST_MEAN);
  if (kind == STEP_MISSING) return;
  if (kind != STEP_REPEAT) {
    add(list, source->track + TRACK_FRESH);
    add(list, source->track + TRACK_CHANGE);
  }
  if (kind != STEP_FIRST) add(list, source->track + TRACK_JUMP);
  if (kind == STEP_LATER) {
    add(list, source->track + TRACK_MEAN);
    add(list, source->track + TRACK_MEAN_EARLY);
  }
}

static void add_own_mask(collector *list, const column *c) {
  add(list, c->track + TRACK_OBSERVED);
  add_run(list, c->track + TRACK_WAS_OBSERVED, c->track + TRACK_REPEATED);
  add_indicators(list, c, 1);
  if (!c->n_indicators) {
    add(list, c->track + TRACK_LAST);
    add(list, c->track + TRACK_LAST_JUMP);
    add(list, c->track + TRACK_FRESH_SQUARED);
  }
  add_run(list, MASK_EXPECTED, MASK_END);
}

static void add_own_values(collector *list, const column *c, step_kind kind) {
  add_run(list, VALUE_EXPECTED, VALUE_EXPECTED + size_max(c->n_indicators, 1));
  if (kind == STEP_FIRST) return;
  if (kind == STEP_REPEAT) add_run(list, SLOT_STAY_ODDS, SLOT_STAY_DISTANCE + 1);
  add_run(list, c->track + TRACK_AGE, c->track + TRACK_LAST);
  add_indicators(list, c, 2);
  if (c->n_indicators) {
    if (kind == STEP_LATER) add(list, SLOT_SIDE);
    return;
  }
  add_run(list, c->track + TRACK_LAST, c->track + TRACK_INDICATORS);
  add_run(list, VALUE_SCALAR, VALUE_END);
}

static void collect(collector *list, const layout *l, step_role role) {
  const column *c = l->columns + role.column;
  const size_t gap = l->n_subject_columns;
  const index_list sources = role.kind == STEP_MISSING ? c->mask_sources : c->value_sources;
  add(list, SLOT_ONE);
  for (size_t i = 0; i < sources.n; i++) {
    const size_t source = (size_t)sources.at[i];
    if (source < gap) {
      add_subject_source(list, l->columns + source, role.column > gap && role.kind == STEP_LATER);
    } else {
      add_visit_source(list, l->columns + source, role.column == gap ? STEP_MISSING : role.kind);
    }
  }
  if (role.column < gap) return;

  /* A column's own expected value does not carry all that the factors say about it. */
  for (size_t j = gap - l->factors.rank; j < gap; j++) {
    add(list, l->columns[j].track + TRACK_FRESH);
    if (role.kind == STEP_LATER) add(list, l->columns[j].track + TRACK_MEAN_EARLY);
  }
  add_run(list, CLOCK_IS_FIRST, l->clock.event == NONE ? CLOCK_EVENTS : CLOCK_END);
  add_run(list, role.kind == STEP_MISSING ? PATTERN_NONE_YET : PATTERN_COUNT, PATTERN_END);
  if (role.column == gap) {
    add_run(list, ROOM_NEXT_IS_LAST, ROOM_END);
  } else {
    const size_t track = l->columns[gap].track;
    add_run(list, track + TRACK_FRESH, track + TRACK_CHANGE);
    add(list, track + TRACK_SLOW_MEAN);
  }
  if (role.kind == STEP_MISSING) {
    add_own_mask(list, c);
  } else {
    add_own_values(list, c, role.kind);
  }
}

index_list step_features(const layout *l, step_role role) {
  collector list = {0, NULL};
  collect(&list, l, role);
  list = (collector){0, NEW(int, list.n)};
  collect(&list, l, role);
  return (index_list){list.n, list.at};
}
