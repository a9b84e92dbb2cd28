#ifndef LONGSYNTH_CHAINS_CLASSES_H
#define LONGSYNTH_CHAINS_CLASSES_H

#include "chains/moves.h"

/* Numbers the communicating classes from 1, and returns how many there are. */
size_t classes_find(const move_table *moves, int *class_of);

/* Marks the classes that some move leaves. */
void classes_mark_open(const move_table *moves, const int *class_of, int *is_open);

/* Folds the cycle lengths of each class into `period` by their greatest common divisor. Unless the
 * result is 1, `depth` gets each state's distance from the first of its class, plus 1. */
void classes_periods(const move_table *moves, const int *class_of, int *period, int *depth);

#endif
