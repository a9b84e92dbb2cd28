#ifndef LONGSYNTH_CHAINS_MOVES_H
#define LONGSYNTH_CHAINS_MOVES_H

#include <stddef.h>

/* The moves of a chain between different states, by rows. State x goes to to[e] at rate[e], for e
 * from start[x] to start[x + 1] - 1, with `to` rising. The diagonal is never stored: every
 * algorithm rebuilds it by adding rates, so that tiny ones are not lost in 1 - P(x, x). */
typedef struct {
  size_t n;
  const int *start, *to;
  const double *rate;
} move_table;

#define EACH_MOVE(e, moves, x)                                                                     \
  for (int(e) = (moves)->start[x]; (e) < (moves)->start[(x) + 1]; (e)++)

static inline size_t moves_count(const move_table *moves) { return (size_t)moves->start[moves->n]; }

/* Matrix entries in any order, with states counted from 1. */
typedef struct {
  size_t count;
  const int *from, *to;
  const double *value;
} entry_list;

/* Adds up repeated entries, drops zeros, and adds diagonal entries to `diagonal`. */
move_table moves_gather(size_t n, const entry_list *entries, double *diagonal);

/* The index of the move from x to y, or -1. */
int moves_find(const move_table *moves, int x, int y);

/* The total rate out of each state. */
void moves_exit_rates(const move_table *moves, double *exit);

/* For each move, the rate of the move back. NULL if some move has none. */
double *moves_return_rates(const move_table *moves);

/* For a reversible chain, I - P scaled by the root of the stationary law is the symmetric matrix
 * with `exit` on its diagonal and minus `links.rate` off it. */
typedef struct {
  move_table links;
  const double *exit;
} laplacian;

/* Its `links.rate` is NULL if some move has no move back. */
laplacian moves_laplacian(const move_table *moves);

#endif
