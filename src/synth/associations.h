#ifndef LONGSYNTH_ASSOCIATIONS_H
#define LONGSYNTH_ASSOCIATIONS_H

#include "synth/layout.h"

/* How strongly each pair of columns goes together, on a sample of the rows. A column is viewed as
 * its score or as indicators of its commonest categories, and as whether it is missing. Entry
 * [source + target * n_columns] is the largest absolute correlation, in standard errors, of any
 * view of the source with the target's `value` or `mask`. Both come in as zeros. */
void associate_columns(const layout *l, const cohort *people, double *value, double *mask);

#endif
