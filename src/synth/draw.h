#ifndef LONGSYNTH_DRAW_H
#define LONGSYNTH_DRAW_H

#include "synth/conditional.h"

typedef enum { LAYER_SUBJECTS, LAYER_VISITS } model_layer;

/* Fills in one layer of `people`. The visit layer reads the subject columns and visit counts. */
void draw_layer(const layout *l, const conditional *steps, model_layer layer, uint64_t seed,
                const cohort *people);

#endif
