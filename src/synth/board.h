#ifndef LONGSYNTH_BOARD_H
#define LONGSYNTH_BOARD_H

#include "synth/lanes.h"
#include "synth/layout.h"

/* The board is all that is known so far about a batch of subjects: a row of BATCH numbers per slot.
 * Fitting and drawing fill it with the same code. Saved models refer to its slots by number, so a
 * change here is a change of `format_version` in R/synth-model.R. Numbers appear as latent scores,
 * and times in typical gaps. */

typedef enum {
  SLOT_ONE,

  /* What the walk hands in. */
  IN_SEEN, /* 1 or 0 */
  IN_CELL,
  IN_SCORE,
  IN_VALUE,
  IN_RARITY,
  IN_REPEATED,
  IN_GAP,
  IN_TO_END, /* of follow-up if that is known, and otherwise of all visits */

  /* Terms for the question being asked. */
  ASK_SIDE,      /* when dividing cells: -1 or 1 if the last value is in the lower or upper part */
  ASK_HABIT,     /* the log of how much more often than others the subject has said yes */
  ASK_STAY_ODDS, /* how likely the trend for a changed value finds the last one... */
  ASK_STAY_DISTANCE, /* ...and how far off it lies */
  ASK_EXPECTED,      /* by the subject's GCP factors... */
  ASK_EXPECTED_NEWS, /* ...and by this visit's surprises along them; both level off */
  ASK_EXPECTED_FULL, /* the first, without levelling off */
  ASK_COMPANY,       /* how many of the rare events that it depends on have come at this visit... */
  ASK_PAST_COMPANY,  /* ...and how much more often than usual they have so far; both level off */
  ASK_RECENCY,       /* from 1 just after the last value down to 0 */
  ASK_OVERDUE,
  ASK_DUE, /* 1 if as much time has passed as between the last two values */
  ASK_UNSEEN,
  ASK_OFFSET, /* of the last value from the recent ones */
  ASK_OFFSET_SIZE,
  ASK_LAST_SQUARED,
  ASK_EXTRAS, /* three, for the tree (synth/design.h) */

  /* Where the current visit lies. */
  CLOCK_IS_FIRST = ASK_EXTRAS + 3,
  CLOCK_IS_SECOND,
  CLOCK_LOG_VISIT,
  CLOCK_INVERSE_VISIT,
  CLOCK_PROGRESS,        /* the share of all visits that are made sooner after entry */
  CLOCK_PROGRESS_HINGES, /* three */
  CLOCK_ELAPSED = CLOCK_PROGRESS_HINGES + 3,
  CLOCK_TIME,
  CLOCK_END_NEAR,
  CLOCK_END_COMING,
  CLOCK_END,

  /* The time that is left for another visit. */
  ROOM_IS_NONE = CLOCK_END,
  ROOM_LOG,
  ROOM_SCORE, /* as a gap */
  ROOM_END,
  ROOM_STOP_ODDS = ROOM_END, /* of all subjects who reach this visit */

  /* The subject's rounds. */
  ROUND_NOW,      /* 1 if this visit is at one */
  ROUND_NEARNESS, /* from 1 at a round to -1 halfway between two */
  ROUND_NONE_YET,
  ROUND_WAIT,       /* for the next, as a gap */
  ROUND_WAIT_SHARE, /* and as a share of the period */
  ROUND_IN_ROOM,
  ROUND_END,

  /* How much was measured, and how much it surprised. */
  PATTERN_NONE_YET,
  PATTERN_COUNT,
  PATTERN_LAST_COUNT,
  PATTERN_MEAN_COUNT,
  PATTERN_SHOCK,
  PATTERN_MEAN_SHOCK,
  PATTERN_END,
  PATTERN_N_SHOCKS = PATTERN_END,

  FIRST_TRACK
} board_slot;

/* Each column has a part of the board of its own: its track. Indicators are less their means. */
typedef enum { SUBJECT_OBSERVED, SUBJECT_SCORE, SUBJECT_INDICATORS } subject_slot;

typedef enum {
  TRACK_OBSERVED = SUBJECT_OBSERVED, /* at the latest visit that has been asked about */
  TRACK_WAS_OBSERVED,
  TRACK_SHARE,
  TRACK_RECENT_SHARE,
  TRACK_OBSERVED_BEFORE, /* at each of the two visits before that, for rounds that recur */
  TRACK_OBSERVED_EARLIER,
  TRACK_AGE, /* the log of TRACK_SINCE */
  TRACK_LAST_AGE,
  TRACK_MEAN_AGE,
  TRACK_EARLY, /* one over one more than the count */
  TRACK_REPEATED,
  TRACK_REPEAT_SHARE,
  TRACK_RARITY,
  TRACK_COUNT,
  TRACK_SINCE, /* the last value, or entry */
  TRACK_CELL,
  TRACK_END
} track_slot;

enum { CATEGORY_INDICATORS = TRACK_END };
typedef enum { INDICATOR_LAST, INDICATOR_MEAN, PER_INDICATOR } indicator_slot;

typedef enum {
  /* What the column's dynamics (synth/dynamics.h) expect at this visit. */
  NUMBER_FORECAST = TRACK_END,
  NUMBER_OPEN,
  NUMBER_OPEN_TIME,
  NUMBER_LOG_SD,
  NUMBER_SD,

  /* From the latest visit that has been asked about. The first is the forecast until a value is
   * seen, and the others are 0 without one. */
  NUMBER_LEVEL,
  NUMBER_SURPRISE,
  NUMBER_Z,
  NUMBER_SHOCK,

  /* Its values so far. */
  NUMBER_LAST,
  NUMBER_BEFORE_LAST,
  NUMBER_FIRST,
  NUMBER_MEAN,
  NUMBER_SLOW_MEAN,
  NUMBER_MIN,
  NUMBER_MAX,
  NUMBER_ROUGHNESS,
  NUMBER_RECENT_ROUGHNESS,

  NUMBER_SHOCK_SUM,
  NUMBER_RECENT_SHOCK,
  NUMBER_STATE, /* the filter's */
  NUMBER_END = NUMBER_STATE + 15
} number_slot;

/* After the tracks, each GCP component has these (synth/filter.h). */
typedef enum { FACTOR_MEAN, FACTOR_NEWS, FACTOR_KNOWN, FACTOR_TIME, PER_FACTOR } factor_slot;

typedef struct {
  const layout *layout;
  size_t n_lanes;   /* in use; the others hold finite numbers that mean nothing */
  bool only_counts; /* keeps no more than decides which questions are asked */
  float *slots;
  double *last_values; /* a row per column */
} board;

/* Main thread only. */
board board_new(const layout *l);

static inline float *board_row(const board *b, size_t slot) { return b->slots + slot * BATCH; }

static inline float *track_row(const board *b, size_t j, size_t slot) {
  return board_row(b, b->layout->columns[j].track + slot);
}

/* In a vector kernel with `slots` and `lane`, that part of a slot's row. */
#define SLOT(slot) (*(FLOATS *)(slots + (size_t)(slot)*BATCH + lane))
#define EACH_VECTOR(b) for (size_t lane = 0, n_ = (b)->n_lanes; lane < n_; lane += FLOAT_LANES)

void board_clear(board *b, size_t n_lanes);
void board_fill(const board *b, size_t slot, double value);
void board_move_lane(const board *b, size_t from, size_t to);

/* Moves on to a visit, once the clock's slots are set. */
void board_arrive(const board *b, size_t visit);

/* Fill the terms for one column, before its questions; for a category, before each. */
void board_focus_mask(const board *b, size_t j);
void board_focus_value(const board *b, size_t j);
void board_focus_cells(const board *b, size_t j, size_t first, size_t middle, size_t end);

/* Record the answers that the IN slots hold. */
void board_note_subject(const board *b, size_t j);
void board_note_mask(const board *b, size_t j, size_t visit);
void board_note_value(const board *b, size_t j);

#endif
