#ifndef LONGSYNTH_FILTER_H
#define LONGSYNTH_FILTER_H

#include "synth/board.h"

/* A subject's row of the GCP factors, as far as its values so far reveal it. The row starts at its
 * standard normal prior, and each value moves it by one step of an extended Kalman filter with a
 * diagonal covariance. A slice of NONE is skipped. */

void filter_arrive(const board *b);

/* Fills the ASK_EXPECTED slots. */
void filter_expect(const board *b, size_t slice);

/* Takes in what the IN slots hold. `cell` is the one that an indicator marks. */
void filter_learn(const board *b, size_t slice, size_t cell);

#endif
