#ifndef LONGSYNTH_FEATURES_H
#define LONGSYNTH_FEATURES_H

#include "synth/layout.h"

/* The board slots that a step may use, SLOT_ONE first. Main thread only. */
index_list step_features(const layout *l, step_role role);

#endif
