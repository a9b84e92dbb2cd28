#ifndef LONGSYNTH_BOARD_H
#define LONGSYNTH_BOARD_H

#include "synth/layout.h"

/* The board is all that is known about a subject so far, as one array of features. Fitting and
 * drawing fill it with the same code. Saved models refer to its slots by number, so a change here
 * is a change of `format_version` in R/synth-model.R. Values appear as latent scores. */

enum { MAX_INDICATORS = 12, MAX_EVENTS = 4 };

typedef enum {
  SLOT_ONE,
  SLOT_SIDE, /* when halving cells: -1 or 1 if the last value is in the lower or upper half */
  /* How likely the trend for a changed value finds the last one, and how far off it lies. */
  SLOT_STAY_ODDS,
  SLOT_STAY_DISTANCE,

  /* Where the current visit lies. */
  CLOCK_IS_FIRST,
  CLOCK_IS_SECOND,
  CLOCK_IS_LAST,
  CLOCK_LOG_VISIT,
  CLOCK_VISIT_SHARE,
  CLOCK_INVERSE_LEFT,
  CLOCK_PROGRESS,
  CLOCK_PROGRESS_HINGES, /* three */
  CLOCK_TIME = CLOCK_PROGRESS_HINGES + 3,
  CLOCK_TIME_SQUARED,
  CLOCK_END_NEAR,
  CLOCK_END_COMING,
  CLOCK_EVENTS, /* the two above, times each kind of event */
  CLOCK_END = CLOCK_EVENTS + 2 * MAX_EVENTS,

  /* How the visits still to come fit into the time that is left. */
  ROOM_NEXT_IS_LAST = CLOCK_END,
  ROOM_LOG_LEFT,
  ROOM_LOG,
  ROOM_LOG_SLACK,
  ROOM_PACE,
  ROOM_LOG_PACE,
  ROOM_PACE_IF_FEW,
  ROOM_END,

  /* How much was measured. */
  PATTERN_NONE_YET = ROOM_END,
  PATTERN_COUNT,
  PATTERN_LAST_COUNT,
  PATTERN_MEAN_COUNT,
  PATTERN_END,

  /* Terms for the column being asked about. */
  MASK_EXPECTED = PATTERN_END,
  MASK_AGE_SQUARED,
  MASK_RECENCY,
  MASK_OVERDUE,
  MASK_UNSEEN_FOR,
  MASK_SHARE_EARLY,
  MASK_END,

  VALUE_EXPECTED = MASK_END, /* by the GCP factors; one per indicator */
  VALUE_SCALAR = VALUE_EXPECTED + MAX_INDICATORS,
  VALUE_EXPECTED_SHIFT = VALUE_SCALAR,
  VALUE_EXPECTED_EARLY,
  VALUE_EXPECTED_RECENT,
  VALUE_SURPRISE_LATE,
  VALUE_RECENCY,
  VALUE_AGE_SQUARED,
  VALUE_LAST_RECENT,
  VALUE_LAST_AGED,
  VALUE_LAST_EARLY,
  VALUE_LAST_SQUARED,
  VALUE_LAST_CUBED,
  VALUE_OFFSET_SIZE,
  VALUE_OFFSET_RECENT,
  VALUE_OFFSET_AGED,
  VALUE_OFFSET_ROUGH,
  VALUE_ROUGH_EARLY,
  VALUE_END,

  FIRST_TRACK = VALUE_END
} board_slot;

/* Each column's own part of the board. */
typedef enum {
  /* From the latest visit that has been asked about; 0 if it had no value. */
  TRACK_OBSERVED,
  TRACK_FRESH,
  TRACK_FRESH_SQUARED,
  TRACK_CHANGE, /* for a subject column: its score times the clock's progress */
  TRACK_JUMP,

  /* When it was measured. */
  TRACK_WAS_OBSERVED,
  TRACK_SHARE,
  TRACK_RECENT_SHARE,
  TRACK_SEEN,
  TRACK_AGE, /* log time since the last value */
  TRACK_LAST_AGE,
  TRACK_MEAN_AGE,
  TRACK_INVERSE_COUNT,
  TRACK_REPEATED,
  TRACK_REPEAT_SHARE,
  TRACK_RARITY,

  /* Its values so far. */
  TRACK_LAST,
  TRACK_BEFORE_LAST,
  TRACK_FIRST,
  TRACK_MEAN,
  TRACK_FAST_MEAN,
  TRACK_SLOW_MEAN,
  TRACK_MIN,
  TRACK_MAX,
  TRACK_LAST_JUMP,
  TRACK_ROUGHNESS,
  TRACK_RECENT_ROUGHNESS,
  TRACK_MEAN_EXPECTED,
  TRACK_MEAN_EARLY, /* the mean over the count: other columns matter less as a record grows */

  /* The last value's indicators; then their running means or, for a subject column, their products
   * with the clock's progress. */
  TRACK_INDICATORS
} track_slot;

typedef struct {
  size_t cell; /* of the last value */
  double value, time;
  float count, asked, jump_sum, recent_jump, expected;
} history;

typedef struct {
  const layout *layout;
  float *slots;
  history *histories; /* per column */
  float *expected;    /* per slice: the subject's factors' departure from the mean */
  double *paired;     /* rank */
  double time;
  float n_observed;
} board;

/* Main thread only. */
board board_new(const layout *l);

void board_clear(board *b);

/* Moves on to a visit, once its time is known. `limit` is the latest time allowed. */
typedef struct {
  size_t index, n_visits;
  double time, entry, follow_up, limit;
} visit_position;
void board_arrive(board *b, const visit_position *visit, const double *subject_factors);

/* Fill the terms for one column, before its questions. */
void board_focus_mask(board *b, size_t column);
void board_focus_value(board *b, size_t column);

/* Record the answers. */
void board_note_mask(board *b, size_t column, bool observed);
void board_note_value(board *b, size_t column, size_t cell, double value);
void board_note_absent(board *b, size_t column);

#endif
