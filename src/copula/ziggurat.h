#ifndef LONGSYNTH_ZIGGURAT_H
#define LONGSYNTH_ZIGGURAT_H

#include "base/random.h"

#include <stddef.h>

/* Standard normal numbers in bulk, by the ziggurat method (Marsaglia and Tsang, 2000). */

enum { ZIGGURAT_LAYERS = 256 };

/* Layers of equal area, from the bottom up: each one's half-width, and the density there. */
typedef struct {
  double width[ZIGGURAT_LAYERS + 1], height[ZIGGURAT_LAYERS + 1];
} ziggurat;

void ziggurat_build(ziggurat *z);
void ziggurat_fill(const ziggurat *z, random_stream *stream, size_t n, double *out);

#endif
