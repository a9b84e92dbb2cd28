#ifndef LONGSYNTH_LANES_H
#define LONGSYNTH_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Subjects are walked a batch at a time, in step, each in a lane of the processor's vectors. */
enum { BATCH = 64 };

typedef struct {
  size_t n;
  uint8_t at[BATCH + 1];
} lane_list;

/* Has no branch, as the condition is often a coin toss. */
static inline void lanes_add_if(lane_list *list, size_t lane, bool condition) {
  list->at[list->n] = (uint8_t)lane;
  list->n += condition;
}

static inline lane_list lanes_up_to(size_t n) {
  lane_list list = {.n = n};
  for (size_t lane = 0; lane < BATCH; lane++) list.at[lane] = (uint8_t)lane;
  return list;
}

#endif
