#ifndef LONGSYNTH_TREES_KEYS_H
#define LONGSYNTH_TREES_KEYS_H

#include <stddef.h>
#include <stdint.h>

/* A row or a bin, with the number that it is sorted by. */
typedef struct {
  double key;
  uint32_t index;
} keyed;

/* A stable sort. `items` has room for 2 n, and no key is NaN. */
void keys_sort(keyed *items, size_t n);

#endif
