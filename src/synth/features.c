#include "synth/features.h"

#include "base/memory.h"

/* Products of subject columns with states are listed only while they are this few. */
enum { MAX_STATE_PRODUCTS = 24 };

/* Counts terms, and stores them too once the list has room. */
typedef struct {
  term_list list;
  const layout *layout;
  step_role role;
  const column *own;
  index_list sources;
} collector;

static void add_product(collector *c, size_t left, size_t right, term_kind kind) {
  if (c->list.left) {
    c->list.left[c->list.n] = (int)left;
    c->list.right[c->list.n] = (int)right;
    c->list.kind[c->list.n] = (int)kind;
  }
  c->list.n++;
}

static void add(collector *c, size_t slot, term_kind kind) { add_product(c, slot, SLOT_ONE, kind); }

static void add_run(collector *c, size_t first, size_t end, term_kind kind) {
  for (size_t slot = first; slot < end; slot++) add(c, slot, kind);
}

static size_t indicator(const column *of, size_t i, indicator_slot slot) {
  return of->track + CATEGORY_INDICATORS + PER_INDICATOR * i + slot;
}

/* Adds each subject source, times a slot. */
static void add_subjects(collector *c, size_t times, term_kind kind) {
  for (size_t i = 0; i < c->sources.n; i++) {
    if ((size_t)c->sources.at[i] >= c->layout->n_subject_columns) continue;
    const column *source = c->layout->columns + c->sources.at[i];
    if (source->may_miss) add_product(c, source->track + SUBJECT_OBSERVED, times, kind);
    for (size_t k = 0; k < size_min(source->n_indicators, MAX_INDICATORS); k++) {
      add_product(c, source->track + SUBJECT_INDICATORS + k, times, kind);
    }
    /* Categories beyond the indicators are told apart by their order. */
    if (!source->is_category || source->margin.n_cells > MAX_INDICATORS) {
      add_product(c, source->track + SUBJECT_SCORE, times, kind);
    }
  }
}

static void add_clusters(collector *c, size_t times) {
  for (size_t i = 0; i < c->sources.n; i++) {
    const column *source = c->layout->columns + c->sources.at[i];
    for (size_t k = MAX_INDICATORS; k < source->n_indicators; k++) {
      add_product(c, source->track + SUBJECT_INDICATORS + k, times, TERM_CLUSTER);
    }
  }
}

static void add_subject_squares(collector *c) {
  for (size_t i = 0; i < c->sources.n; i++) {
    const column *source = c->layout->columns + c->sources.at[i];
    if ((size_t)c->sources.at[i] >= c->layout->n_subject_columns || source->is_category) continue;
    add_product(c, source->track + SUBJECT_SCORE, source->track + SUBJECT_SCORE, TERM_BASELINE);
  }
}

typedef void (*source_function)(collector *c, const column *source);

static void add_visit_sources(collector *c, source_function add_source) {
  for (size_t i = 0; i < c->sources.n; i++) {
    const size_t j = (size_t)c->sources.at[i];
    if (j >= c->layout->n_subject_columns) add_source(c, c->layout->columns + j);
  }
}

/* Lets the subject's columns act differently in each state of a category. */
static void add_state_products(collector *c, const column *state) {
  for (size_t i = 0; i < state->n_indicators; i++) {
    add_subjects(c, indicator(state, i, INDICATOR_LAST), TERM_EFFECT);
  }
}

static void add_all_state_products(collector *c) { add_visit_sources(c, add_state_products); }

static void add_own_state_products(collector *c) { add_state_products(c, c->own); }

/* Effects are hardly shrunk, so many of them would only add noise. */
static void add_if_few(collector *c, void (*add_terms)(collector *)) {
  collector count = {.layout = c->layout, .own = c->own, .sources = c->sources};
  add_terms(&count);
  if (count.list.n <= MAX_STATE_PRODUCTS) add_terms(c);
}

static void add_indicators(collector *c, const column *source, indicator_slot slot,
                           term_kind kind) {
  for (size_t i = 0; i < source->n_indicators; i++) add(c, indicator(source, i, slot), kind);
}

static void add_mask_source(collector *c, const column *source) {
  if (source->may_miss) {
    add(c, source->track + TRACK_OBSERVED, source < c->own ? TERM_NOW : TERM_PATTERN);
    add_run(c, source->track + TRACK_WAS_OBSERVED, source->track + TRACK_RECENT_SHARE,
            TERM_PATTERN);
  }
  add_indicators(c, source, INDICATOR_LAST, TERM_HISTORY);
  if (!source->is_category) add(c, source->track + NUMBER_LEVEL, TERM_HISTORY);
}

static void add_repeat_source(collector *c, const column *source) {
  if (source->may_miss) add(c, source->track + TRACK_OBSERVED, TERM_PATTERN);
  if (source->is_category || source > c->own) return;
  add(c, source->track + NUMBER_SHOCK, TERM_NOW);
  add(c, source->track + TRACK_REPEATED, TERM_NOW);
}

/* Added up one by one, rare events would breed each other without limit. */
static bool is_company(const collector *c, const column *source) {
  return column_is_rare_event(c->own) && column_is_rare_event(source);
}

static void add_first_source(collector *c, const column *source) {
  if (is_company(c, source) && source > c->own) return;
  const bool is_before = source < c->own;
  if (source->may_miss) add(c, source->track + TRACK_OBSERVED, TERM_PATTERN);
  add_indicators(c, source, INDICATOR_LAST, is_before ? TERM_CATEGORY : TERM_HISTORY);
  if (source->is_category) return;
  add(c, source->track + NUMBER_LEVEL, is_before ? TERM_NOW : TERM_HISTORY);
  if (is_before)
    add_product(c, source->track + NUMBER_LEVEL, source->track + NUMBER_LEVEL, TERM_HISTORY);
  if (is_before) add(c, source->track + NUMBER_SURPRISE, TERM_HISTORY);
}

/* Surprises go together in proportion to their spreads. A source's level matters for as long as the
 * column's own history leaves its level open. */
static void add_later_source(collector *c, const column *source) {
  const bool is_number = !c->own->is_category, is_before = source < c->own;
  const size_t open = c->own->track + (is_number ? NUMBER_OPEN : TRACK_EARLY);
  const size_t spread = is_number ? c->own->track + NUMBER_SD : SLOT_ONE;
  if (is_company(c, source) && !is_before) return;
  if (source->may_miss) add(c, source->track + TRACK_OBSERVED, TERM_PATTERN);
  add_indicators(c, source, INDICATOR_LAST, is_before ? TERM_CATEGORY : TERM_HISTORY);
  if (source->n_indicators == 1 && !is_company(c, source))
    add(c, indicator(source, 0, INDICATOR_MEAN), TERM_HISTORY);
  if (source->is_category) return;
  const term_kind together = is_number ? TERM_SURPRISE : TERM_NOW;
  add_product(c, source->track + NUMBER_Z, spread, is_before ? together : TERM_HISTORY);
  add(c, source->track + NUMBER_LEVEL, TERM_HISTORY);
  add_product(c, source->track + NUMBER_LEVEL, open, TERM_HISTORY);
  add(c, source->track + NUMBER_MEAN, TERM_HISTORY);
  if (!is_before || !is_number) return;
  add(c, source->track + NUMBER_BEFORE_LAST, TERM_HISTORY);
  add(c, source->track + NUMBER_SURPRISE, TERM_HISTORY);
  add(c, source->track + NUMBER_SHOCK, TERM_ROUGH);
}

/* For what follows the visit: the ending, its tail, or the next time. */
static void add_sequel_source(collector *c, const column *source) {
  const term_kind kind =
      c->role.column == c->layout->clock.ending || c->role.column == c->layout->clock.tail
          ? TERM_EFFECT
          : TERM_NOW;
  if (source->may_miss) {
    add(c, source->track + TRACK_OBSERVED, TERM_PATTERN);
    add(c, source->track + TRACK_SHARE, TERM_PATTERN);
    add(c, source->track + TRACK_AGE, TERM_PATTERN);
  }
  add_indicators(c, source, INDICATOR_LAST, TERM_CATEGORY);
  if (source->is_category) return;
  add(c, source->track + NUMBER_LEVEL, kind);
  /* The wait for the second commonest ending, often death, may go unlike that for the first. */
  const column *ending = c->layout->columns + c->layout->clock.ending;
  if (c->role.column == c->layout->clock.tail && ending->n_indicators > 2) {
    add_product(c, source->track + NUMBER_LEVEL, indicator(ending, 2, INDICATOR_LAST), kind);
  }
  add_product(c, source->track + NUMBER_LEVEL, source->track + NUMBER_LEVEL, TERM_HISTORY);
  add(c, source->track + NUMBER_SURPRISE, TERM_HISTORY);
  add(c, source->track + NUMBER_MEAN, TERM_HISTORY);
}

static void add_clock(collector *c) {
  const layout *l = c->layout;
  const column *gap = l->columns + l->n_subject_columns;
  add_run(c, CLOCK_IS_FIRST, CLOCK_END, TERM_CLOCK);
  add_product(c, CLOCK_TIME, CLOCK_TIME, TERM_CLOCK);
  if (l->clock.round != NONE) add_run(c, ROUND_NOW, ROUND_WAIT, TERM_CLOCK);
  add_run(c, c->role.kind == STEP_MISSING ? PATTERN_NONE_YET : PATTERN_COUNT, PATTERN_SHOCK,
          TERM_PATTERN);
  add(c, PATTERN_SHOCK, TERM_ROUGH);
  add(c, PATTERN_MEAN_SHOCK, c->role.yes_or_no ? TERM_ROUGH : TERM_SPREAD);
  if (c->own != gap) add_indicators(c, gap, INDICATOR_LAST, TERM_CLOCK);
  if (c->own != gap && !gap->is_category) {
    add(c, gap->track + NUMBER_LAST, TERM_CLOCK);
    add_product(c, gap->track + NUMBER_LAST, gap->track + NUMBER_LAST, TERM_CLOCK);
    add(c, gap->track + NUMBER_SLOW_MEAN, TERM_CLOCK);
  }
  const column *offset = l->clock.offset == NONE ? NULL : l->columns + l->clock.offset;
  if (offset && offset != c->own && !offset->is_category) {
    add(c, offset->track + NUMBER_LAST, TERM_NOW);
    add_product(c, offset->track + NUMBER_LAST, offset->track + NUMBER_LAST, TERM_NOW);
  }
  const column *event = l->clock.event == NONE ? NULL : l->columns + l->clock.event;
  for (size_t i = 0; event && i < size_max(size_min(event->n_indicators, MAX_INDICATORS), 1); i++) {
    const size_t kind =
        event->track + (event->n_indicators ? SUBJECT_INDICATORS + i : SUBJECT_SCORE);
    add_product(c, kind, CLOCK_END_NEAR, TERM_EFFECT);
    add_product(c, kind, CLOCK_END_COMING, TERM_EFFECT);
  }
}

static void add_expected(collector *c, size_t slice, size_t open) {
  if (slice == NONE) return;
  add_run(c, ASK_EXPECTED, ASK_EXPECTED_NEWS + 1, TERM_FACTORS);
  if (!c->role.yes_or_no) add(c, ASK_EXPECTED_FULL, TERM_FACTORS);
  if (open != NONE) add_product(c, ASK_EXPECTED, open, TERM_FACTORS);
}

static void add_own_mask(collector *c) {
  const size_t track = c->own->track;
  add_run(c, track + TRACK_OBSERVED, track + TRACK_SHARE, TERM_OWN);
  add(c, track + TRACK_SHARE, TERM_CENTRE);
  add_run(c, track + TRACK_RECENT_SHARE, track + TRACK_REPEATED, TERM_OWN);
  add_run(c, ASK_RECENCY, ASK_UNSEEN + 1, TERM_OWN);
  add_product(c, track + TRACK_AGE, track + TRACK_AGE, TERM_OWN);
  add_product(c, ASK_UNSEEN, CLOCK_LOG_VISIT, TERM_OWN);
  add_product(c, track + TRACK_SHARE, CLOCK_INVERSE_VISIT, TERM_OWN);
  add_indicators(c, c->own, INDICATOR_LAST, TERM_HISTORY);
  if (!c->own->is_category) {
    add(c, track + NUMBER_LAST, TERM_HISTORY);
    add(c, ASK_LAST_SQUARED, TERM_HISTORY);
    add(c, track + NUMBER_SHOCK, TERM_ROUGH);
  }
  add_expected(c, c->own->mask_slice, NONE);
}

static void add_own_repeat(collector *c) {
  const size_t track = c->own->track;
  add_run(c, track + TRACK_AGE, track + TRACK_REPEAT_SHARE, TERM_OWN);
  add(c, track + TRACK_REPEAT_SHARE, TERM_CENTRE);
  add(c, track + TRACK_RARITY, TERM_OWN);
  add(c, ASK_RECENCY, TERM_OWN);
  add_indicators(c, c->own, INDICATOR_LAST, TERM_OWN);
  if (c->own->is_category) return;
  add(c, ASK_STAY_ODDS, TERM_CENTRE);
  add(c, ASK_STAY_DISTANCE, TERM_OWN);
  add(c, track + NUMBER_LAST, TERM_OWN);
  add_run(c, ASK_OFFSET, ASK_LAST_SQUARED + 1, TERM_OWN);
  add_run(c, track + NUMBER_MIN, track + NUMBER_MAX + 1, TERM_OWN);
  add_run(c, track + NUMBER_ROUGHNESS, track + NUMBER_SHOCK_SUM, TERM_ROUGH);
}

static void add_own_category(collector *c) {
  const size_t track = c->own->track;
  add(c, ASK_SIDE, TERM_CENTRE);
  add(c, ASK_UNSEEN, TERM_OWN);
  add(c, track + TRACK_AGE, TERM_OWN);
  add(c, track + TRACK_EARLY, TERM_OWN);
  add_product(c, ASK_SIDE, track + TRACK_AGE, TERM_OWN);
  add_product(c, ASK_SIDE, track + TRACK_EARLY, TERM_OWN);
  if (c->own->n_indicators > 1) add_indicators(c, c->own, INDICATOR_LAST, TERM_CATEGORY);
  if (c->own->n_indicators > 1) add_indicators(c, c->own, INDICATOR_MEAN, TERM_HISTORY);
  add_if_few(c, add_own_state_products);
  if (c->role.indicator == NONE) return;
  add(c, ASK_HABIT, TERM_CENTRE);
  add(c, indicator(c->own, c->role.indicator, INDICATOR_MEAN), TERM_OWN);
  add_expected(c, c->own->value_slice, track + TRACK_EARLY);
}

static void add_own_number(collector *c) {
  const size_t track = c->own->track, last = track + NUMBER_LAST, age = track + TRACK_AGE;
  add_run(c, track + NUMBER_FORECAST, track + NUMBER_LOG_SD, TERM_CENTRE);
  add(c, track + NUMBER_LOG_SD, TERM_SPREAD);
  add_run(c, last, track + NUMBER_ROUGHNESS, TERM_OWN);
  add(c, track + NUMBER_ROUGHNESS, TERM_SPREAD);
  add(c, track + NUMBER_RECENT_ROUGHNESS, TERM_ROUGH);
  add(c, track + NUMBER_SHOCK, TERM_ROUGH);
  add(c, ASK_OFFSET_SIZE, TERM_ROUGH);
  add_run(c, age, track + TRACK_COUNT, TERM_CLOCK);
  add(c, ASK_RECENCY, TERM_CLOCK);
  add_product(c, age, age, TERM_CLOCK);
  add(c, ASK_LAST_SQUARED, TERM_OWN);
  add_product(c, ASK_LAST_SQUARED, last, TERM_OWN);
  add_product(c, track + NUMBER_FORECAST, track + TRACK_EARLY, TERM_OWN);
  add_product(c, track + NUMBER_FORECAST, CLOCK_PROGRESS, TERM_OWN);
  add_product(c, last, ASK_RECENCY, TERM_OWN);
  add_product(c, last, age, TERM_OWN);
  add_product(c, ASK_OFFSET, ASK_RECENCY, TERM_OWN);
  add_product(c, ASK_OFFSET, age, TERM_OWN);
  add_product(c, ASK_OFFSET, track + NUMBER_RECENT_ROUGHNESS, TERM_OWN);
  add_product(c, track + NUMBER_ROUGHNESS, track + TRACK_EARLY, TERM_ROUGH);
  add_expected(c, c->own->value_slice, track + NUMBER_OPEN);
}

/* In a mixed model, a subject column's effect on a level or slope shows in a later value as far as
 * the earlier ones leave that level or slope open. */
static void add_later(collector *c) {
  const size_t track = c->own->track;
  if (c->own->is_category) {
    add_subjects(c, SLOT_ONE, TERM_EFFECT);
    add_subjects(c, track + TRACK_EARLY, TERM_BASELINE);
    add_own_category(c);
  } else {
    add_subjects(c, SLOT_ONE, TERM_BASELINE);
    add_subjects(c, track + NUMBER_OPEN, TERM_EFFECT);
    add_subjects(c, track + NUMBER_OPEN_TIME, TERM_EFFECT);
    add_own_number(c);
  }
  add_subjects(c, CLOCK_PROGRESS, TERM_BASELINE);
}

static void add_sequel(collector *c) {
  const layout *l = c->layout;
  const column *gap = l->columns + l->n_subject_columns, *ending = l->columns + l->clock.ending;
  add_visit_sources(c, add_sequel_source);
  add_if_few(c, add_all_state_products);
  for (size_t r = 0; r < l->factors.rank; r++) {
    add(c, l->factor_track + PER_FACTOR * r + FACTOR_MEAN, TERM_FACTORS);
  }
  add_run(c, ROOM_IS_NONE, ROOM_END, c->own == ending ? TERM_CENTRE : TERM_CLOCK);
  add_product(c, ROOM_SCORE, ROOM_SCORE, TERM_CLOCK);
  if (l->clock.round != NONE) {
    add_run(c, ROUND_WAIT, ROUND_END, TERM_CENTRE);
    add_product(c, ROUND_WAIT, ROUND_WAIT, TERM_CLOCK);
    const column *round = l->columns + l->clock.round;
    add_product(c, ROUND_NONE_YET, ROUND_IN_ROOM, TERM_CLOCK);
    for (size_t i = 0; c->own == gap && i < round->n_indicators; i++) {
      add(c, indicator(round, i, INDICATOR_LAST), TERM_CATEGORY);
      add_product(c, indicator(round, i, INDICATOR_LAST), ROUND_WAIT, TERM_CATEGORY);
    }
  }
  if (c->own == ending) add(c, ROOM_STOP_ODDS, TERM_CENTRE);
  if (c->own != gap && !gap->is_category) add(c, gap->track + NUMBER_FORECAST, TERM_CLOCK);
  if (c->role.column == l->clock.tail) add_indicators(c, ending, INDICATOR_LAST, TERM_CENTRE);
}

static void collect(collector *c) {
  const layout *l = c->layout;
  const size_t j = c->role.column;
  const step_kind kind = c->role.kind;
  const bool is_sequel = j == l->n_subject_columns || j >= l->clock.ending;
  const bool is_once = j < l->n_subject_columns || j == l->clock.ending || j == l->clock.tail;
  add(c, SLOT_ONE, TERM_FREE);
  if (kind == STEP_MISSING ? !c->own->may_miss : kind == STEP_REPEAT && !c->own->asks_repeat)
    return;
  add_subject_squares(c);
  const bool is_later_number = kind == STEP_LATER && !is_once && !c->own->is_category;
  add_clusters(c, is_later_number ? c->own->track + NUMBER_OPEN : SLOT_ONE);
  if (kind == STEP_LATER && !is_once) {
    add_later(c);
  } else {
    add_subjects(c, SLOT_ONE, kind >= STEP_FIRST ? TERM_EFFECT : TERM_BASELINE);
  }
  if (j < l->n_subject_columns) return;
  add_clock(c);
  if (kind == STEP_MISSING) add_own_mask(c);
  if (kind == STEP_REPEAT) add_own_repeat(c);
  if (kind == STEP_FIRST && (!c->own->is_category || c->role.indicator != NONE)) {
    add_expected(c, c->own->value_slice, NONE);
  }
  if (kind == STEP_MISSING || j == l->clock.ending) add_subjects(c, CLOCK_PROGRESS, TERM_BASELINE);
  static const source_function by_kind[] = {add_mask_source, add_repeat_source, add_first_source,
                                            add_later_source};
  if (is_sequel && kind >= STEP_FIRST) {
    add_sequel(c);
  } else if (!is_sequel) {
    if (kind >= STEP_FIRST && column_is_rare_event(c->own))
      add_run(c, ASK_COMPANY, ASK_PAST_COMPANY + 1, TERM_FACTORS);
    add_visit_sources(c, by_kind[kind]);
  }
}

term_list term_list_new(size_t room) {
  int *at = NEW_TABLE(int, 3, room);
  return (term_list){0, at, at + room, at + 2 * room};
}

term_list step_terms(const layout *l, step_role role) {
  const column *own = l->columns + role.column;
  collector c = {.layout = l,
                 .role = role,
                 .own = own,
                 .sources = role.kind == STEP_MISSING ? own->mask_sources : own->value_sources};
  collect(&c);
  c.list = term_list_new(c.list.n + MAX_PRODUCTS);
  collect(&c);
  return c.list;
}
