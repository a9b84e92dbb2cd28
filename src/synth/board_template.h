/* Template: the arithmetic of synth/board.h. */

#include "synth/kalman_template.h"

#define TRACK(slot) SLOT(track + (slot))
#define STATE_STRIDE (BATCH / FLOAT_LANES)

/* A shock is the size of a surprise in standard deviations, less the usual size. */
#define USUAL_SHOCK 0.8F

INLINE FN(kalman_model) FN(model_of)(const column *c) {
  const double *parameters = c->dynamics ? c->dynamics : dynamics_default;
  FLOATS p[N_DYNAMICS];
  for (size_t k = 0; k < N_DYNAMICS; k++) p[k] = FN(fill_float)((float)parameters[k]);
  return FN(kalman_model_of)(p);
}

INLINE FN(kalman_forecast)
    FN(predict)(const FN(kalman_model) * model, const float *slots, size_t track, size_t lane) {
  return FN(kalman_predict)(model, &TRACK(NUMBER_STATE), STATE_STRIDE, TRACK(TRACK_AGE),
                            SLOT(CLOCK_ELAPSED), SLOT(CLOCK_PROGRESS));
}

TARGET static void FN(arrive)(const board *b, size_t visit) {
  float *slots = b->slots;
  const float gain = visit ? 1 / (float)visit : 0,
              span = (float)(b->layout->clock.span / b->layout->clock.unit);
  EACH_VECTOR(b) {
    for (int i = 0; i < 3; i++) {
      SLOT(CLOCK_PROGRESS_HINGES + i) =
          FN(clamp_float)(SLOT(CLOCK_PROGRESS) - 0.25F * (float)(i + 1), 0, 1);
    }
    SLOT(CLOCK_END_NEAR) = 1 / (1 + SLOT(IN_TO_END));
    SLOT(CLOCK_END_COMING) = span / (span + SLOT(IN_TO_END));
    SLOT(ROOM_LOG) = FN(age_of)(SLOT(IN_TO_END));
    SLOT(PATTERN_LAST_COUNT) = SLOT(PATTERN_COUNT);
    SLOT(PATTERN_MEAN_COUNT) += gain * (SLOT(PATTERN_COUNT) - SLOT(PATTERN_MEAN_COUNT));
    SLOT(PATTERN_NONE_YET) = FN(fill_float)(1);
    SLOT(PATTERN_COUNT) = FN(fill_float)(0);
    SLOT(PATTERN_SHOCK) *= 0.5F;
    SLOT(PATTERN_SHOCK) += 1e-12F;
  }
}

TARGET static void FN(age_column)(const board *b, const column *c) {
  float *slots = b->slots;
  const size_t track = c->track;
  EACH_VECTOR(b) TRACK(TRACK_AGE) = FN(age_of)(TRACK(TRACK_SINCE) += SLOT(IN_GAP));
  if (c->is_category) return;
  const FN(kalman_model) model = FN(model_of)(c);
  EACH_VECTOR(b) {
    const FN(kalman_forecast) f = FN(predict)(&model, slots, track, lane);
    TRACK(NUMBER_FORECAST) = TRACK(NUMBER_LEVEL) = FN(clamp_float)(f.mean, -4, 4);
    TRACK(NUMBER_OPEN) = 1 - f.series[SERIES_ONE];
    TRACK(NUMBER_OPEN_TIME) = f.time - f.series[SERIES_TIME];
    TRACK(NUMBER_SD) = FN(exp_float)(TRACK(NUMBER_LOG_SD) = FN(log_float)(f.variance) / 2);
  }
}

TARGET static void FN(focus)(const board *b, const column *c) {
  float *slots = b->slots;
  const size_t track = c->track;
  EACH_VECTOR(b) {
    const FLOATS count = TRACK(TRACK_COUNT), unseen = FN(indicate)(count == 0);
    SLOT(ASK_UNSEEN) = unseen;
    SLOT(ASK_RECENCY) = (1 - unseen) / (1 + TRACK(TRACK_SINCE));
    SLOT(ASK_OVERDUE) =
        FN(indicate)(count > 1) * FN(abs_float)(TRACK(TRACK_AGE) - TRACK(TRACK_LAST_AGE));
    SLOT(ASK_DUE) = FN(indicate)(count > 1) * FN(clamp_float)(1 - 6 * SLOT(ASK_OVERDUE), 0, 1);
    if (c->is_category) continue;
    SLOT(ASK_OFFSET) = TRACK(NUMBER_LAST) - TRACK(NUMBER_SLOW_MEAN);
    SLOT(ASK_OFFSET_SIZE) = FN(abs_float)(SLOT(ASK_OFFSET));
    SLOT(ASK_LAST_SQUARED) = TRACK(NUMBER_LAST) * TRACK(NUMBER_LAST);
  }
}

TARGET static void FN(focus_company)(const board *b, const column *c) {
  const layout *l = b->layout;
  float *slots = b->slots, usual = 0;
  EACH_VECTOR(b) SLOT(ASK_COMPANY) = SLOT(ASK_PAST_COMPANY) = FN(fill_float)(0);
  for (size_t i = 0; i < c->value_sources.n; i++) {
    const column *source = l->columns + c->value_sources.at[i];
    if (source <= l->columns + l->n_subject_columns || !column_is_rare_event(source)) continue;
    const size_t track = source->track + CATEGORY_INDICATORS;
    const float is_before = source < c;
    usual += (float)margin_share(&source->margin, 1);
    EACH_VECTOR(b) {
      SLOT(ASK_COMPANY) += is_before * FN(indicate)(TRACK(INDICATOR_LAST) > 0);
      SLOT(ASK_PAST_COMPANY) += TRACK(INDICATOR_MEAN);
    }
  }
  if (usual == 0) return;
  EACH_VECTOR(b) {
    const FLOATS ratio = 1 + SLOT(ASK_PAST_COMPANY) / usual;
    SLOT(ASK_COMPANY) /= 1 + SLOT(ASK_COMPANY);
    SLOT(ASK_PAST_COMPANY) = ratio / (3 + FN(abs_float)(ratio));
  }
}

TARGET static void FN(focus_cells)(const board *b, const column *c, size_t first, size_t middle,
                                   size_t end) {
  float *slots = b->slots;
  const size_t track = c->track, indicator = column_indicator(c, middle, end);
  const float share = (float)(c->margin.below[end] - c->margin.below[middle]);
  EACH_VECTOR(b) {
    const FLOATS cell = TRACK(TRACK_CELL);
    const FLAGS within = (TRACK(TRACK_COUNT) > 0) & (cell >= (float)first) & (cell < (float)end);
    SLOT(ASK_SIDE) = FN(indicate)(within) * (2 * FN(indicate)(cell >= (float)middle) - 1);
    if (indicator == NONE) continue;
    const FLOATS excess = TRACK(CATEGORY_INDICATORS + PER_INDICATOR * indicator + INDICATOR_MEAN);
    const FLOATS odds = (share + excess) * (1 - share) / (share * (1 - share - excess) + 1e-9F);
    SLOT(ASK_HABIT) = FN(log_float)(FN(clamp_float)(odds, 1e-3F, 1e3F));
  }
}

TARGET static void FN(note_subject)(const board *b, const column *c) {
  float *slots = b->slots;
  const size_t track = c->track;
  EACH_VECTOR(b) {
    const FLOATS seen = TRACK(SUBJECT_OBSERVED) = SLOT(IN_SEEN);
    TRACK(SUBJECT_SCORE) = seen * SLOT(IN_SCORE);
    for (size_t i = 0; i < c->n_indicators; i++) {
      const size_t cell = indicated_cell(c, i);
      TRACK(SUBJECT_INDICATORS + i) = seen * (FN(indicate)(SLOT(IN_CELL) == (float)cell) -
                                              (float)margin_share(&c->margin, cell));
    }
  }
}

TARGET static void FN(note_mask)(const board *b, const column *c, size_t visit) {
  float *slots = b->slots;
  const size_t track = c->track;
  const float part = 1 / (float)(b->layout->clock.ending - b->layout->n_subject_columns - 1);
  EACH_VECTOR(b) {
    const FLOATS seen = SLOT(IN_SEEN), count = TRACK(TRACK_COUNT) + seen;
    SLOT(PATTERN_NONE_YET) *= 1 - seen;
    SLOT(PATTERN_COUNT) += part * seen;
    const FLOATS was = TRACK(TRACK_OBSERVED);
    TRACK(TRACK_OBSERVED) = seen;
    if (!c->may_miss) continue;
    TRACK(TRACK_OBSERVED_EARLIER) = TRACK(TRACK_OBSERVED_BEFORE);
    TRACK(TRACK_OBSERVED_BEFORE) = TRACK(TRACK_WAS_OBSERVED);
    TRACK(TRACK_WAS_OBSERVED) = was;
    TRACK(TRACK_SHARE) = FN(log_float)((count + 0.5F) / ((float)visit + 1.5F - count));
    TRACK(TRACK_RECENT_SHARE) += 0.3F * (seen - 0.5F - TRACK(TRACK_RECENT_SHARE));
  }
}

#define BLEND(slot, x, gain) (TRACK(slot) += (gain) * ((x)-TRACK(slot)))
#define SET_IF(test, slot, x) (TRACK(slot) = FN(select_float)((test), (x), TRACK(slot)))

/* Roughness is the log of a mean shock, pulled towards the usual one. */
TARGET static void FN(note_number)(const board *b, const column *c) {
  float *slots = b->slots;
  const size_t track = c->track;
  const FN(kalman_model) model = FN(model_of)(c);
  EACH_VECTOR(b) {
    const FLOATS seen = SLOT(IN_SEEN), score = SLOT(IN_SCORE), count = TRACK(TRACK_COUNT);
    const FN(kalman_forecast) f = FN(predict)(&model, slots, track, lane);
    FN(kalman_update)(&f, &TRACK(NUMBER_STATE), STATE_STRIDE, score, seen);
    const FLOATS surprise = TRACK(NUMBER_SURPRISE) = seen * (score - TRACK(NUMBER_FORECAST));
    const FLOATS z = TRACK(NUMBER_Z) = FN(clamp_float)(surprise / TRACK(NUMBER_SD), -4, 4);
    const FLOATS later = seen * FN(indicate)(count > 0), first = seen - later;
    const FLOATS shock = TRACK(NUMBER_SHOCK) = later * (FN(abs_float)(z) - USUAL_SHOCK);
    const FLOATS gain = seen / (count + 1);
    TRACK(NUMBER_LEVEL) += surprise;
    TRACK(NUMBER_SHOCK_SUM) += shock;
    BLEND(NUMBER_RECENT_SHOCK, shock, 0.3F * later);
    TRACK(NUMBER_ROUGHNESS) =
        FN(log_float)(1 + TRACK(NUMBER_SHOCK_SUM) / (USUAL_SHOCK * (count + seen + 2)));
    TRACK(NUMBER_RECENT_ROUGHNESS) =
        FN(log_float)(1.05F + TRACK(NUMBER_RECENT_SHOCK) / USUAL_SHOCK);
    SET_IF(seen > 0, NUMBER_BEFORE_LAST, FN(select_float)(first > 0, score, TRACK(NUMBER_LAST)));
    SET_IF(seen > 0, NUMBER_LAST, score);
    SET_IF(first > 0, NUMBER_FIRST, score);
    SET_IF((first > 0) | ((seen > 0) & (score < TRACK(NUMBER_MIN))), NUMBER_MIN, score);
    SET_IF((first > 0) | ((seen > 0) & (score > TRACK(NUMBER_MAX))), NUMBER_MAX, score);
    BLEND(NUMBER_MEAN, score, gain);
    BLEND(NUMBER_SLOW_MEAN, score, FN(max_float)(gain, 0.2F * seen));
    SLOT(PATTERN_SHOCK) += 0.25F * later * (shock - SLOT(PATTERN_SHOCK));
    SLOT(PATTERN_MEAN_SHOCK) +=
        later * (shock - SLOT(PATTERN_MEAN_SHOCK)) / ((SLOT(PATTERN_N_SHOCKS) += later) + 8);
  }
}

/* The mean starts from two values' worth of the cohort's. */
TARGET static void FN(note_category)(const board *b, const column *c) {
  float *slots = b->slots;
  for (size_t i = 0; i < c->n_indicators; i++) {
    const size_t cell = indicated_cell(c, i),
                 track = c->track + CATEGORY_INDICATORS + PER_INDICATOR * i;
    const float share = (float)margin_share(&c->margin, cell);
    EACH_VECTOR(b) {
      const FLOATS seen = SLOT(IN_SEEN), x = FN(indicate)(SLOT(IN_CELL) == (float)cell) - share;
      SET_IF(seen > 0, INDICATOR_LAST, x);
      BLEND(INDICATOR_MEAN, x, seen / (SLOT(c->track + TRACK_COUNT) + 3));
    }
  }
}

TARGET static void FN(note_value)(const board *b, const column *c) {
  float *slots = b->slots;
  const size_t track = c->track;
  if (!b->only_counts) (c->is_category ? FN(note_category) : FN(note_number))(b, c);
  EACH_VECTOR(b) {
    const FLOATS seen = SLOT(IN_SEEN), count = TRACK(TRACK_COUNT);
    const FLAGS is_seen = seen > 0, is_later = is_seen & (count > 0);
    const FLOATS early = TRACK(TRACK_EARLY) = 1 / (count + seen + 1);
    const FLOATS gain = FN(indicate)(is_later) * early;
    SET_IF(is_later, TRACK_LAST_AGE, TRACK(TRACK_AGE));
    BLEND(TRACK_MEAN_AGE, TRACK(TRACK_AGE), gain);
    SET_IF(is_seen, TRACK_CELL, SLOT(IN_CELL));
    TRACK(TRACK_SINCE) *= 1 - seen;
    SET_IF(is_seen, TRACK_AGE, FN(age_of)(FN(fill_float)(0)));
    TRACK(TRACK_COUNT) = count + seen;
    if (!c->asks_repeat) continue;
    SET_IF(is_later, TRACK_REPEATED, SLOT(IN_REPEATED));
    BLEND(TRACK_REPEAT_SHARE, SLOT(IN_REPEATED) - 0.5F, gain);
    SET_IF(is_seen, TRACK_RARITY, SLOT(IN_RARITY));
  }
}
