#ifndef LONGSYNTH_DRAW_H
#define LONGSYNTH_DRAW_H

#include "synth/conditional.h"

/* Fills the subject columns. */
void draw_subjects(const layout *l, const conditional *steps, uint64_t seed, const cohort *people);

/* How many visits there will be is not known until they are drawn, so they wait here. */
typedef struct drawn_visits drawn_visits;

/* Sets each subject's count of visits. */
drawn_visits *draw_visits(const layout *l, const conditional *steps, uint64_t seed,
                          const cohort *people, int *counts);

/* Writes the visits to the cohort's columns, once it has them and its `start`. The gap's column
 * takes the times. The ending and the tail have a value per subject. */
void store_visits(const drawn_visits *drawn, const cohort *people);

#endif
