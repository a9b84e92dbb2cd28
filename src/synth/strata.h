#ifndef LONGSYNTH_STRATA_H
#define LONGSYNTH_STRATA_H

#include "base/random.h"
#include "synth/lanes.h"

/* When up to BATCH subjects are asked the same question, their draws are spread evenly, and evenly
 * again among those whose forecasts are low, middling or high. A subject's own draws stay
 * independent and follow the model, but a copy strays less from the model by chance. */

void stratified_uniforms(size_t n, const double *forecast, random_stream *stream, double *uniform);

/* By systematic sampling (Madow, 1949): the count of yeses is within one of its mean. */
void stratified_trials(size_t n, const double *chance, random_stream *stream, bool *yes);

#endif
