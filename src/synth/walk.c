#include "synth/walk.h"

#include "synth/sequel.h"
#include "synth/settle.h"

walker walker_new(const layout *l, const cohort *people) {
  walker w = {.asker = {.board = board_new(l)}, .cohort = people, .end_step = l->n_steps};
  for (size_t lane = 0; lane < BATCH; lane++) w.guards[lane] = guard_new(l, people->rules);
  return w;
}

static lane_list lanes_where(const board *b, const float *flags) {
  lane_list lanes = {0};
  for (size_t lane = 0; lane < b->n_lanes; lane++) lanes_add_if(&lanes, lane, flags[lane] != 0);
  return lanes;
}

static void settle_subjects(walker *w) {
  const board *b = &w->asker.board;
  const lane_list all = lanes_up_to(b->n_lanes);
  cell_values values;
  for (size_t j = 0; j < walker_layout(w)->n_subject_columns; j++) {
    settle_mask(w, j, &all, false);
    settle_value(w, j, lanes_where(b, board_row(b, IN_SEEN)), 0, NULL, &values);
    board_note_subject(b, j);
    for (size_t lane = 0; walker_draws(w, j) && lane < all.n; lane++) {
      w->cohort->values[j][w->subject[lane]] = values.value[lane];
    }
  }
}

static void settle_varying(walker *w) {
  const layout *l = walker_layout(w);
  const board *b = &w->asker.board;
  const lane_list all = lanes_up_to(b->n_lanes);
  cell_values values;
  for (size_t j = l->n_subject_columns + 1; j < l->clock.ending; j++) {
    settle_mask(w, j, &all, l->clock.never_empty && j + 1 == l->clock.ending);
    board_note_mask(b, j, w->visit);
  }
  for (size_t j = l->n_subject_columns + 1; j < l->clock.ending; j++) {
    settle_value(w, j, lanes_where(b, track_row(b, j, TRACK_OBSERVED)), 0, NULL, &values);
    board_note_value(b, j);
    keep_drawn(w, j, values.value);
  }
}

static bool start_visit(walker *w, double *longest) {
  const board *b = &w->asker.board;
  const size_t j = walker_layout(w)->n_subject_columns;
  if (w->new_visit && !(w->drawn = w->new_visit(w))) return false;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    if (w->drawn) w->drawn[lane] = w->positions[lane].time;
    if (w->guards[lane]) w->guards[lane]->value[j] = w->positions[lane].time;
  }
  clock_arrive(b, w->positions, w->visit, longest);
  board_arrive(b, w->visit);
  return true;
}

static bool walk_visits(walker *w) {
  const layout *l = walker_layout(w);
  const board *b = &w->asker.board;
  const cohort *people = w->cohort;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const size_t subject = w->subject[lane];
    w->positions[lane] =
        clock_enter(&l->clock, people->values[l->clock.entry][subject],
                    people->values[l->n_subject_columns - 1][subject], people->follow_up[subject]);
    if (w->guards[lane]) guard_start_subject(w->guards[lane], people, subject);
  }
  for (;; w->visit++) {
    double longest[BATCH];
    if (!start_visit(w, longest)) return false;
    settle_varying(w);
    for (size_t lane = 0; w->guards[0] && lane < b->n_lanes; lane++)
      guard_end_visit(w->guards[lane]);
    settle_sequel(w, longest);
    if (b->n_lanes == 0) return true;
  }
}

bool walk_batch(walker *w, size_t batch) {
  const layout *l = walker_layout(w);
  const size_t n = w->cohort->n_subjects, n_batches = cohort_batches(w->cohort);
  w->batch = batch;
  w->first_subject = batch * n / n_batches;
  board_clear(&w->asker.board, (batch + 1) * n / n_batches - w->first_subject);
  for (size_t lane = 0; lane < BATCH; lane++) w->subject[lane] = w->first_subject + lane;
  for (size_t lane = 0; w->cohort->order && lane < w->asker.board.n_lanes; lane++) {
    w->subject[lane] = (size_t)w->cohort->order[w->subject[lane]];
  }
  w->visit = 0;
  settle_subjects(w);
  const bool has_visits =
      layout_has_visits(l) && l->columns[l->n_subject_columns].first_step < w->end_step;
  return !has_visits || walk_visits(w);
}
