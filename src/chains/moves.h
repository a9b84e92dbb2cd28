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

/* Counts the entries that are neither zero nor diagonal, and sets where each row of them starts. */
size_t moves_tally(size_t n, const entry_list *entries, int *start);

/* Sorts those entries into `to` and `rate`, and adds up repeated ones. Adds the diagonal entries to
 * `diagonal`. */
move_table moves_gather(size_t n, const entry_list *entries, int *start, int *to, double *rate,
                        double *diagonal);

/* The index of the move from x to y, or -1. */
int moves_find(const move_table *moves, int x, int y);

/* The total rate out of each state. */
void moves_exit_rates(const move_table *moves, double *exit);

/* The Dirichlet form of f and g. */
double moves_energy(const move_table *moves, const double *law, const double *f, const double *g);

/* A walk over the pairs of opposite moves. It takes each state x in turn, and its moves from
 * `cursors[x]` on, which lead to later states. */
int *moves_cursors(const move_table *moves);

/* The move back for move e of that walk, or -1. Rows are sorted, so moves into a state arrive in
 * the order of that state's own row. */
static inline int moves_mirror(const move_table *moves, int *cursors, size_t x, int e) {
  const int y = moves->to[e], mirror = cursors[y]++;
  return y > (int)x && mirror < moves->start[y + 1] && moves->to[mirror] == (int)x ? mirror : -1;
}

/* For a reversible chain, I - P scaled by the root of the stationary law is the symmetric matrix
 * with `exit` on its diagonal and minus `links.rate` off it. */
typedef struct {
  move_table links;
  const double *exit;
} laplacian;

/* Its `links.rate` is NULL if some move has no move back. */
laplacian moves_laplacian(const move_table *moves);

#endif
