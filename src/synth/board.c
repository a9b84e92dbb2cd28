#include "synth/board.h"

#include "base/memory.h"
#include "synth/dynamics.h"
#include "synth/filter.h"

#include <math.h>

#define SIMD_TEMPLATE "synth/board_template.h"
#include "base/simd_each.h"

_Static_assert(NUMBER_STATE + STATE_SIZE == NUMBER_END, "The filter's state fills its slots.");

board board_new(const layout *l) {
  return (board){.layout = l,
                 .slots = NEW_TABLE(float, l->board_size, BATCH),
                 .last_values = NEW_TABLE(double, l->n_columns, BATCH)};
}

void board_fill(const board *b, size_t slot, double value) {
  float *row = board_row(b, slot);
  for (size_t lane = 0; lane < BATCH; lane++) row[lane] = (float)value;
}

void board_clear(board *b, size_t n_lanes) {
  const layout *l = b->layout;
  b->n_lanes = n_lanes;
  memset(b->slots, 0, l->board_size * BATCH * sizeof(float));
  board_fill(b, SLOT_ONE, 1);
  for (size_t j = l->n_subject_columns; j < l->n_columns; j++) {
    board_fill(b, l->columns[j].track + TRACK_EARLY, 1);
  }
}

void board_move_lane(const board *b, size_t from, size_t to) {
  const layout *l = b->layout;
  for (float *row = b->slots; row < board_row(b, l->board_size); row += BATCH) row[to] = row[from];
  for (size_t j = 0; j < l->n_columns; j++) {
    b->last_values[j * BATCH + to] = b->last_values[j * BATCH + from];
  }
}

void board_arrive(const board *b, size_t visit) {
  const layout *l = b->layout;
  board_fill(b, CLOCK_IS_FIRST, visit == 0);
  board_fill(b, CLOCK_IS_SECOND, visit == 1);
  board_fill(b, CLOCK_LOG_VISIT, log((double)visit + 1));
  board_fill(b, CLOCK_INVERSE_VISIT, 1 / ((double)visit + 1));
  SIMD_PICK(arrive)(b, visit);
  if (b->only_counts) return;
  for (size_t j = l->n_subject_columns; j < l->n_columns; j++) {
    if (j != l->clock.ending && j != l->clock.tail) SIMD_PICK(age_column)(b, l->columns + j);
  }
  filter_arrive(b);
}

void board_focus_mask(const board *b, size_t j) {
  const column *c = b->layout->columns + j;
  if (j < b->layout->n_subject_columns || b->only_counts) return;
  SIMD_PICK(focus)(b, c);
  filter_expect(b, c->mask_slice);
}

void board_focus_value(const board *b, size_t j) {
  const column *c = b->layout->columns + j;
  if (j < b->layout->n_subject_columns || b->only_counts) return;
  SIMD_PICK(focus)(b, c);
  if (!c->is_category) filter_expect(b, c->value_slice);
  if (column_is_rare_event(c)) SIMD_PICK(focus_company)(b, c);
}

void board_focus_cells(const board *b, size_t j, size_t first, size_t middle, size_t end) {
  const column *c = b->layout->columns + j;
  const size_t indicator = column_indicator(c, middle, end);
  if (j < b->layout->n_subject_columns || b->only_counts) return;
  SIMD_PICK(focus_cells)(b, c, first, middle, end);
  if (indicator != NONE && c->value_slice != NONE) filter_expect(b, c->value_slice + indicator);
}

void board_note_subject(const board *b, size_t j) {
  SIMD_PICK(note_subject)(b, b->layout->columns + j);
}

void board_note_mask(const board *b, size_t j, size_t visit) {
  const column *c = b->layout->columns + j;
  SIMD_PICK(note_mask)(b, c, visit);
  filter_learn(b, c->mask_slice, 0);
}

void board_note_value(const board *b, size_t j) {
  const column *c = b->layout->columns + j;
  SIMD_PICK(note_value)(b, c);
  for (size_t i = 0; c->value_slice != NONE && i < size_max(c->n_indicators, 1); i++) {
    filter_learn(b, c->value_slice + i, indicated_cell(c, i));
  }
}
