#ifndef LONGSYNTH_REDRAW_H
#define LONGSYNTH_REDRAW_H

#include "synth/ask.h"
#include "synth/clock.h"
#include "synth/guard.h"

/* Keeps drawn answers to the rules. There is a guard and a position per lane. */

/* Draws until the rules allow each value. If the model makes that too unlikely, takes the nearest
 * cell that they allow; if there is none, the caller of the walk finds the rule broken. */
void redraw_values(const asker *a, guard *const *guards, const position *positions, size_t j,
                   const lane_list *lanes, const double *limit, cell_values *values);

/* Whether the value is observed, turned round if that breaks fewer rules. */
bool redraw_mask(guard *g, size_t j, bool observed);

#endif
