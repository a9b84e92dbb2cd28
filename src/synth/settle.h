#ifndef LONGSYNTH_SETTLE_H
#define LONGSYNTH_SETTLE_H

#include "synth/walk.h"

/* Settles one column j of a walk: reads it from the real subjects, or draws it. A real value is
 * read `ahead` visits from now. */

/* Leaves the answer in IN_SEEN. */
void settle_mask(walker *w, size_t j, const lane_list *all, bool must_fill);

/* Settles a value of at most `limit` in these lanes, and leaves it in the IN slots. The other lanes
 * get NA. */
void settle_value(walker *w, size_t j, lane_list lanes, size_t ahead, const double *limit,
                  cell_values *values);

/* Takes the lanes that have no value off the list. */
void read_cells(const walker *w, size_t j, lane_list *lanes, size_t ahead, cell_values *values);

/* Puts these lanes' values in the IN slots. */
void hand_in(const board *b, size_t j, const lane_list *lanes, const cell_values *values);

/* Stores a value per lane in the visit that is being drawn, if one is. */
void keep_drawn(const walker *w, size_t j, const double *value);

#endif
