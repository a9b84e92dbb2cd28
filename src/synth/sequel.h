#ifndef LONGSYNTH_SEQUEL_H
#define LONGSYNTH_SEQUEL_H

#include "synth/walk.h"

/* Settles what follows a visit's values. Subjects whose follow-up ends leave their lanes, and the
 * others move to the time of their next visit. `longest` is from clock_arrive(), and is used up. */
void settle_sequel(walker *w, double *longest);

#endif
