#include "synth/ask.h"

#include "base/memory.h"
#include "synth/conditional.h"

#include <math.h>

void ask_whether(const asker *a, size_t step, const lane_list *lanes, int *answer) {
  const question q = {.step = step, .lanes = lanes, .answer = answer};
  if (lanes->n > 0) a->answer(a->context, &a->board, &q);
}

/* Narrows the lanes' answers down from cells first to end - 1. */
static void ask_cells(const asker *a, size_t j, const question *q, const lane_list *lanes,
                      int first, int end) {
  if (lanes->n == 0) return;
  if (end - first == 1) {
    for (size_t i = 0; i < lanes->n; i++) q->answer[lanes->at[i]] = first;
    return;
  }
  const column *c = a->board.layout->columns + j;
  const int middle = (int)column_divide(c, (size_t)first, (size_t)end);
  lane_list open = {0}, parts[2] = {{0}, {0}};
  int is_upper[BATCH];
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    const int excluded = q->excluded[lane],
              top = q->n_allowed[lane] < end ? q->n_allowed[lane] : end;
    const bool lower_open = middle - first > (excluded == first);
    const bool upper_open = top - middle > (excluded == middle);
    lanes_add_if(&open, lane, lower_open & upper_open);
    is_upper[lane] = upper_open & (!lower_open | (q->answer[lane] >= middle));
  }
  board_focus_cells(&a->board, j, (size_t)first, (size_t)middle, (size_t)end);
  ask_whether(a, q->step + (size_t)middle - 1, &open, is_upper);
  for (size_t i = 0; i < lanes->n; i++) {
    lanes_add_if(parts, lanes->at[i], !is_upper[lanes->at[i]]);
    lanes_add_if(parts + 1, lanes->at[i], is_upper[lanes->at[i]]);
  }
  ask_cells(a, j, q, parts, first, middle);
  ask_cells(a, j, q, parts + 1, middle, end);
}

void ask_category(const asker *a, size_t j, step_kind kind, const lane_list *lanes,
                  const int *n_allowed, const int *excluded, int *cell) {
  const column *c = a->board.layout->columns + j;
  const question q = {column_step(c, kind), lanes, &c->margin, n_allowed, excluded, cell};
  ask_cells(a, j, &q, lanes, 0, (int)c->margin.n_cells);
}

static void ask_number(const asker *a, size_t j, step_kind kind, const lane_list *lanes,
                       const int *n_allowed, const int *excluded, int *cell) {
  const column *c = a->board.layout->columns + j;
  lane_list open = {0};
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    const bool has_choice = n_allowed[lane] - (excluded[lane] != NO_CELL) > 1;
    lanes_add_if(&open, lane, has_choice);
    if (!has_choice) cell[lane] = excluded[lane] == 0;
  }
  const question q = {column_step(c, kind), &open, &c->margin, n_allowed, excluded, cell};
  if (open.n > 0) a->answer(a->context, &a->board, &q);
}

/* Settles the lanes whose value repeats, and takes them off the list. */
static void ask_repeat(const asker *a, size_t j, lane_list *lanes, const double *limit,
                       const int *n_allowed, int *excluded, cell_values *values) {
  const board *b = &a->board;
  const column *c = b->layout->columns + j;
  const double *last = b->last_values + j * BATCH;
  const float *count = track_row(b, j, TRACK_COUNT), *last_cell = track_row(b, j, TRACK_CELL);
  const size_t step = column_step(c, STEP_REPEAT);
  lane_list able = {0}, changed = {0};
  int repeats[BATCH];
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    const bool is_able =
        count[lane] > 0 && n_allowed[lane] > 1 && (!limit || last[lane] <= limit[lane]);
    lanes_add_if(&able, lane, is_able);
    repeats[lane] = is_able & (values->value[lane] == last[lane]);
    if (is_able && margin_is_single(&c->margin, (size_t)last_cell[lane])) {
      excluded[lane] = (int)last_cell[lane];
    }
  }
  /* A repeat step with only its intercept has no use for these terms. */
  if (a->steps && !c->is_category && a->steps[step].terms.n != 1) {
    conditional_note_stay(a->steps + column_step(c, STEP_LATER), b, j, &able);
  }
  ask_whether(a, step, &able, repeats);
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    lanes_add_if(&changed, lane, !repeats[lane]);
    values->value[lane] = repeats[lane] ? last[lane] : values->value[lane];
    values->cell[lane] = repeats[lane] ? (int)last_cell[lane] : values->cell[lane];
  }
  *lanes = changed;
}

void ask_value(const asker *a, size_t j, const lane_list *lanes, const double *limit,
               cell_values *values) {
  const board *b = &a->board;
  const column *c = b->layout->columns + j;
  const margin *m = &c->margin;
  int n_allowed[BATCH], excluded[BATCH];
  if (limit) each_last_at_most(m->n_cells, m->lower, b->n_lanes, limit, n_allowed);
  for (size_t lane = 0; lane < BATCH; lane++) excluded[lane] = NO_CELL;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    n_allowed[lane] = limit ? n_allowed[lane] + 1 : (int)m->n_cells;
  }
  board_focus_value(b, j);
  lane_list changed = *lanes, first = {0}, later = {0};
  if (c->asks_repeat) ask_repeat(a, j, &changed, limit, n_allowed, excluded, values);
  const float *count = c->pooled ? NULL : track_row(b, j, TRACK_COUNT);
  for (size_t i = 0; count && i < changed.n; i++) {
    const bool is_first = count[changed.at[i]] == 0;
    lanes_add_if(&first, changed.at[i], is_first);
    lanes_add_if(&later, changed.at[i], !is_first);
  }
  for (step_kind kind = STEP_FIRST; kind <= STEP_LATER; kind++) {
    const lane_list *asked = kind == STEP_FIRST ? &first : c->pooled ? &changed : &later;
    (c->is_category ? ask_category : ask_number)(a, j, kind, asked, n_allowed, excluded,
                                                 values->cell);
  }
  for (size_t i = 0; a->stream && i < changed.n; i++) {
    const size_t lane = changed.at[i], cell = (size_t)values->cell[lane];
    values->value[lane] = margin_is_single(m, cell)
                              ? m->lower[cell]
                              : margin_draw(m, cell, limit ? limit[lane] : INFINITY, a->stream);
  }
}
