#include "synth/board.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* The log to within 0.005, which is all that a feature needs, at a fraction of the cost. */
static inline float rough_log(double x) {
  const float narrow = (float)clamp(x, 1e-30, 1e30);
  uint32_t bits;
  memcpy(&bits, &narrow, sizeof bits);
  const float fraction = (float)(bits & 0x7fffffU) * 0x1p-23F;
  const float exponent = (float)((int)(bits >> 23) - 127);
  return 0.6931472F * (exponent + fraction * (1.3465F - 0.3465F * fraction));
}

static inline float log_time(const layout *l, double time) {
  return rough_log(at_least(time, 0) / l->clock.unit + 0.05);
}

static inline void blend(float *mean, float x, float gain) { *mean += gain * (x - *mean); }

board board_new(const layout *l) {
  return (board){.layout = l,
                 .slots = NEW(float, l->board_size),
                 .histories = NEW(history, l->n_columns),
                 .expected = NEW(float, l->factors.n_slices),
                 .paired = NEW(double, l->factors.rank)};
}

void board_clear(board *b) {
  memset(b->slots, 0, b->layout->board_size * sizeof(float));
  memset(b->histories, 0, b->layout->n_columns * sizeof(history));
  b->slots[SLOT_ONE] = 1;
  b->time = 0;
  b->n_observed = 0;
}

/* The slot factor is interpolated, so that expected values move smoothly. */
static void set_expected(board *b, double progress, const double *subject_factors) {
  const factor_layout *f = &b->layout->factors;
  if (f->rank == 0) return;
  const double position = clamp(progress * (double)f->n_slots - 0.5, 0, (double)f->n_slots - 1);
  const size_t before = (size_t)position, after = size_min(before + 1, f->n_slots - 1);
  const double part = position - (double)before;
  for (size_t r = 0; r < f->rank; r++) {
    const double from = f->slots[before * f->rank + r], to = f->slots[after * f->rank + r];
    b->paired[r] = subject_factors[r] * (from + part * (to - from));
  }
  for (size_t j = 0; j < f->n_slices; j++) {
    b->expected[j] = (float)clamp(dense_dot(f->rank, f->slices + j * f->rank, b->paired), -20, 20);
  }
}

static void set_clock(board *b, const visit_position *visit, float progress) {
  const layout *l = b->layout;
  const clock_layout *clock = &l->clock;
  const size_t left = visit->n_visits - 1 - visit->index;
  float *s = b->slots;
  s[CLOCK_IS_FIRST] = visit->index == 0;
  s[CLOCK_IS_SECOND] = visit->index == 1;
  s[CLOCK_IS_LAST] = left == 0;
  s[CLOCK_LOG_VISIT] = rough_log((double)visit->index + 1);
  s[CLOCK_VISIT_SHARE] = (float)visit->index / (float)visit->n_visits;
  s[CLOCK_INVERSE_LEFT] = 1 / ((float)left + 1);
  s[CLOCK_PROGRESS] = progress;
  for (int i = 0; i < 3; i++) {
    s[CLOCK_PROGRESS_HINGES + i] = (float)at_least(progress - 0.25 * (i + 1), 0);
  }
  s[CLOCK_TIME] = clock->time.score[margin_cell(&clock->time, visit->time)];
  s[CLOCK_TIME_SQUARED] = s[CLOCK_TIME] * s[CLOCK_TIME];

  const double to_end = isnan(visit->follow_up) ? (double)left * clock->unit
                                                : at_least(visit->follow_up - visit->time, 0);
  s[CLOCK_END_NEAR] = (float)(clock->unit / (clock->unit + to_end));
  s[CLOCK_END_COMING] = (float)(2 * clock->span / (2 * clock->span + to_end));
  if (clock->event == NONE) return;
  const column *event = l->columns + clock->event;
  const float *kinds = s + event->track + (event->n_indicators ? TRACK_INDICATORS : TRACK_FRESH);
  for (size_t i = 0; i < size_min(size_max(event->n_indicators, 1), MAX_EVENTS); i++) {
    s[CLOCK_EVENTS + 2 * i] = kinds[i] * s[CLOCK_END_NEAR];
    s[CLOCK_EVENTS + 2 * i + 1] = kinds[i] * s[CLOCK_END_COMING];
  }
}

static void set_room(board *b, const visit_position *visit) {
  const layout *l = b->layout;
  const margin *gaps = &l->columns[l->n_subject_columns].margin;
  const double left = (double)(visit->n_visits - 1 - visit->index);
  const double room = at_least(visit->limit - visit->time, 0), pace = room / (left + 0.5);
  float *s = b->slots;
  s[ROOM_NEXT_IS_LAST] = left == 1;
  s[ROOM_LOG_LEFT] = rough_log(left + 1);
  s[ROOM_LOG] = log_time(l, room);
  s[ROOM_LOG_SLACK] = log_time(l, room - left * gaps->lower[0]);
  s[ROOM_PACE] = gaps->score[margin_cell(gaps, pace)];
  s[ROOM_LOG_PACE] = log_time(l, pace);
  s[ROOM_PACE_IF_FEW] = s[ROOM_PACE] * s[CLOCK_INVERSE_LEFT];
}

void board_arrive(board *b, const visit_position *visit, const double *subject_factors) {
  const layout *l = b->layout;
  const size_t elapsed = margin_cell(&l->clock.elapsed, visit->time - visit->entry);
  const float progress = (float)clock_progress(&l->clock, elapsed);
  b->time = visit->time;
  set_clock(b, visit, progress);
  set_room(b, visit);
  set_expected(b, progress, subject_factors);

  float *s = b->slots;
  if (visit->index > 0) {
    s[PATTERN_LAST_COUNT] = s[PATTERN_COUNT];
    blend(s + PATTERN_MEAN_COUNT, s[PATTERN_COUNT], 1 / (float)visit->index);
  }
  s[PATTERN_NONE_YET] = 1;
  s[PATTERN_COUNT] = b->n_observed = 0;

  for (size_t j = 0; j < l->n_subject_columns; j++) {
    const column *c = l->columns + j;
    float *track = s + c->track, *indicators = track + TRACK_INDICATORS;
    track[TRACK_CHANGE] = track[TRACK_FRESH] * progress;
    track[TRACK_MEAN_EARLY] = track[TRACK_FRESH] / (float)size_max(visit->index, 1);
    for (size_t i = 0; i < c->n_indicators; i++) {
      indicators[c->n_indicators + i] = indicators[i] * progress;
    }
  }
  for (size_t j = l->n_subject_columns + 1; j < l->n_columns; j++) {
    const history *h = b->histories + j;
    s[l->columns[j].track + TRACK_AGE] = log_time(l, b->time - (h->count ? h->time : visit->entry));
  }
}

static float expected_at(const board *b, size_t slice) {
  return slice == NONE ? 0 : b->expected[slice];
}

/* From 1 just after the last value down to 0. */
static float recency(const board *b, const history *h) {
  const double unit = b->layout->clock.unit;
  return h->count ? (float)(unit / (unit + at_least(b->time - h->time, 0))) : 0;
}

void board_focus_mask(board *b, size_t column_index) {
  const column *c = b->layout->columns + column_index;
  const history *h = b->histories + column_index;
  float *s = b->slots;
  const float *track = s + c->track;
  s[MASK_EXPECTED] = expected_at(b, c->mask_slice);
  s[MASK_AGE_SQUARED] = track[TRACK_AGE] * track[TRACK_AGE];
  s[MASK_RECENCY] = recency(b, h);
  s[MASK_OVERDUE] = h->count > 1 ? fabsf(track[TRACK_AGE] - track[TRACK_LAST_AGE]) : 0;
  s[MASK_UNSEEN_FOR] = h->count ? 0 : s[CLOCK_LOG_VISIT];
  s[MASK_SHARE_EARLY] = track[TRACK_SHARE] / (h->asked + 1);
}

void board_focus_value(board *b, size_t column_index) {
  const column *c = b->layout->columns + column_index;
  const history *h = b->histories + column_index;
  float *s = b->slots;
  const float *track = s + c->track;
  const float expected = s[VALUE_EXPECTED] = expected_at(b, c->value_slice);
  for (size_t i = 1; i < c->n_indicators; i++) {
    s[VALUE_EXPECTED + i] = c->value_slice == NONE ? 0 : b->expected[c->value_slice + i];
  }
  const float last = track[TRACK_LAST], mean = track[TRACK_MEAN];
  const float offset = last - track[TRACK_SLOW_MEAN], age = track[TRACK_AGE];
  const float early = track[TRACK_INVERSE_COUNT], recent = recency(b, h);
  s[VALUE_EXPECTED_SHIFT] = expected - h->expected;
  s[VALUE_EXPECTED_EARLY] = expected * early;
  s[VALUE_EXPECTED_RECENT] = expected * recent;
  s[VALUE_SURPRISE_LATE] = (mean - track[TRACK_MEAN_EXPECTED]) * s[CLOCK_VISIT_SHARE];
  s[VALUE_RECENCY] = recent;
  s[VALUE_AGE_SQUARED] = age * age;
  s[VALUE_LAST_RECENT] = last * recent;
  s[VALUE_LAST_AGED] = last * age;
  s[VALUE_LAST_EARLY] = last * early;
  s[VALUE_LAST_SQUARED] = last * last;
  s[VALUE_LAST_CUBED] = last * last * last;
  s[VALUE_OFFSET_SIZE] = fabsf(offset);
  s[VALUE_OFFSET_RECENT] = offset * recent;
  s[VALUE_OFFSET_AGED] = offset * age;
  s[VALUE_OFFSET_ROUGH] = offset * track[TRACK_RECENT_ROUGHNESS];
  s[VALUE_ROUGH_EARLY] = track[TRACK_ROUGHNESS] * early;
}

void board_note_mask(board *b, size_t column_index, bool observed) {
  const layout *l = b->layout;
  history *h = b->histories + column_index;
  float *track = b->slots + l->columns[column_index].track;
  track[TRACK_WAS_OBSERVED] = track[TRACK_OBSERVED];
  track[TRACK_OBSERVED] = observed;
  if (column_index <= l->n_subject_columns) return;
  const float seen = h->count + (float)observed, unseen = ++h->asked - seen;
  track[TRACK_SHARE] = rough_log((seen + 0.5F) / (unseen + 0.5F));
  blend(track + TRACK_RECENT_SHARE, (float)observed - 0.5F, 0.3F);
  if (!observed) return;
  b->slots[PATTERN_NONE_YET] = 0;
  b->slots[PATTERN_COUNT] = ++b->n_observed / (float)(l->n_columns - l->n_subject_columns - 1);
}

void board_note_absent(board *b, size_t column_index) {
  float *track = b->slots + b->layout->columns[column_index].track;
  for (int slot = TRACK_FRESH; slot <= TRACK_JUMP; slot++) track[slot] = 0;
}

static void note_first(float *track, float score) {
  for (int slot = TRACK_LAST; slot <= TRACK_MAX; slot++) track[slot] = score;
  track[TRACK_SEEN] = 1;
}

/* Roughness is a log mean step between values, pulled towards that of a typical column. */
static void note_later(float *track, history *h, float score, bool repeated) {
  const float typical = 0.4F, change = score - track[TRACK_LAST], jump = fabsf(change);
  const float per_step = 1 / h->count, per_value = 1 / (h->count + 1);
  track[TRACK_CHANGE] = change;
  track[TRACK_JUMP] = track[TRACK_LAST_JUMP] = jump;
  h->jump_sum += jump;
  blend(&h->recent_jump, jump - typical, 0.3F);
  track[TRACK_ROUGHNESS] = rough_log((h->jump_sum / typical + 1) * per_value);
  track[TRACK_RECENT_ROUGHNESS] = rough_log(h->recent_jump / typical + 1.05F);
  track[TRACK_REPEATED] = repeated;
  blend(track + TRACK_REPEAT_SHARE, (float)repeated - 0.5F, per_value);
  track[TRACK_LAST_AGE] = track[TRACK_AGE];
  blend(track + TRACK_MEAN_AGE, track[TRACK_AGE], per_step);
  track[TRACK_BEFORE_LAST] = track[TRACK_LAST];
  track[TRACK_LAST] = score;
  blend(track + TRACK_MEAN, score, per_value);
  blend(track + TRACK_FAST_MEAN, score, 0.5F);
  blend(track + TRACK_SLOW_MEAN, score, per_value > 0.2F ? per_value : 0.2F);
  track[TRACK_MIN] = score < track[TRACK_MIN] ? score : track[TRACK_MIN];
  track[TRACK_MAX] = score > track[TRACK_MAX] ? score : track[TRACK_MAX];
}

void board_note_value(board *b, size_t column_index, size_t cell, double value) {
  const layout *l = b->layout;
  const column *c = l->columns + column_index;
  history *h = b->histories + column_index;
  float *track = b->slots + c->track, *indicators = track + TRACK_INDICATORS;
  const float score = c->margin.score[cell], per_value = 1 / (h->count + 1);
  if (h->count) {
    note_later(track, h, score, value == h->value);
  } else {
    note_first(track, score);
  }
  track[TRACK_FRESH] = score;
  track[TRACK_FRESH_SQUARED] = score * score;
  track[TRACK_RARITY] = c->margin.rarity[cell];
  track[TRACK_INVERSE_COUNT] = per_value;
  track[TRACK_MEAN_EARLY] = track[TRACK_MEAN] * per_value;
  track[TRACK_AGE] = 0;
  for (size_t i = 0; i < c->n_indicators; i++) {
    indicators[i] = i == cell;
    blend(indicators + c->n_indicators + i, indicators[i], per_value);
  }
  h->expected = expected_at(b, c->value_slice);
  blend(track + TRACK_MEAN_EXPECTED, h->expected, per_value);
  h->cell = cell;
  h->value = value;
  h->time = b->time;
  h->count++;
}
