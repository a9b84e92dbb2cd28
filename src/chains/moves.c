#include "chains/moves.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* NULL if the entries are in that order already, as those of a matrix are. */
static const int *order_by_target(size_t n, const entry_list *entries) {
  bool sorted = true;
  for (size_t i = 1; i < entries->count && sorted; i++)
    sorted = entries->to[i - 1] <= entries->to[i];
  if (sorted) return NULL;
  int *next = NEW(int, n + 1), *order = memory_take_unset(entries->count, sizeof(int));
  for (size_t i = 0; i < entries->count; i++) next[entries->to[i]]++;
  for (size_t x = 0; x < n; x++) next[x + 1] += next[x];
  for (size_t i = 0; i < entries->count; i++) order[next[entries->to[i] - 1]++] = (int)i;
  return order;
}

static inline bool is_move(const entry_list *entries, size_t i) {
  return entries->from[i] != entries->to[i] && entries->value[i] != 0;
}

size_t moves_tally(size_t n, const entry_list *entries, int *start) {
  memset(start, 0, (n + 1) * sizeof(int));
  for (size_t i = 0; i < entries->count; i++) start[entries->from[i]] += is_move(entries, i);
  for (size_t x = 0; x < n; x++) start[x + 1] += start[x];
  return (size_t)start[n];
}

static void merge_repeats(size_t n, int *start, int *to, double *rate) {
  for (int x = 0, e = 0, kept = 0; x < (int)n; start[++x] = kept) {
    for (; e < start[x + 1]; e++) {
      if (kept > start[x] && to[kept - 1] == to[e]) {
        rate[kept - 1] += rate[e];
      } else {
        to[kept] = to[e];
        rate[kept++] = rate[e];
      }
    }
  }
}

move_table moves_gather(size_t n, const entry_list *entries, int *start, int *to, double *rate,
                        double *diagonal) {
  const move_table moves = {n, start, to, rate};
  const int *order = order_by_target(n, entries);
  int *next = moves_cursors(&moves);
  for (size_t k = 0; k < entries->count; k++) {
    const size_t i = order ? (size_t)order[k] : k;
    const int x = entries->from[i] - 1;
    if (is_move(entries, i)) {
      to[next[x]] = entries->to[i] - 1;
      rate[next[x]++] = entries->value[i];
    } else {
      diagonal[x] += entries->value[i];
    }
  }
  merge_repeats(n, start, to, rate);
  return moves;
}

int moves_find(const move_table *moves, int x, int y) {
  for (int low = moves->start[x], high = moves->start[x + 1]; low < high;) {
    const int middle = low + (high - low) / 2;
    if (moves->to[middle] == y) return middle;
    if (moves->to[middle] > y) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return -1;
}

void moves_exit_rates(const move_table *moves, double *exit) {
  for (size_t x = 0; x < moves->n; x++) {
    double total = 0;
    EACH_MOVE(e, moves, x) total += moves->rate[e];
    exit[x] = total;
  }
}

double moves_energy(const move_table *moves, const double *law, const double *f, const double *g) {
  double total = 0;
  for (size_t x = 0; x < moves->n; x++) {
    double row = 0;
    EACH_MOVE(e, moves, x) {
      /* In this order, a huge change on a tiny flow does not overflow. */
      row += law[x] * moves->rate[e] * (f[x] - f[moves->to[e]]) * (g[x] - g[moves->to[e]]);
    }
    total += row;
  }
  return total / 2;
}

int *moves_cursors(const move_table *moves) {
  return memcpy(memory_take_unset(moves->n, sizeof(int)), moves->start, moves->n * sizeof(int));
}

/* For each move, the geometric mean of its rate and that of the move back. */
static double *symmetric_rates(const move_table *moves) {
  double *link = memory_take_unset(moves_count(moves), sizeof(double));
  int *cursors = moves_cursors(moves);
  for (size_t x = 0; x < moves->n; x++) {
    for (int e = cursors[x]; e < moves->start[x + 1]; e++) {
      const int mirror = moves_mirror(moves, cursors, x, e);
      if (mirror < 0) return NULL;
      const double out = moves->rate[e], back = moves->rate[mirror];
      link[e] = link[mirror] = out == back ? out : sqrt(out) * sqrt(back);
    }
  }
  return link;
}

laplacian moves_laplacian(const move_table *moves) {
  double *exit = NEW(double, moves->n);
  moves_exit_rates(moves, exit);
  return (laplacian){{moves->n, moves->start, moves->to, symmetric_rates(moves)}, exit};
}
