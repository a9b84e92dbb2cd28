#include "chains/moves.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Where each state's group begins when the entries are grouped by `key`. */
static int *group_starts(size_t n, size_t count, const int *key) {
  int *start = NEW(int, n + 1);
  for (size_t i = 0; i < count; i++) start[key[i]]++;
  for (size_t x = 0; x < n; x++) start[x + 1] += start[x];
  return start;
}

/* NULL if the entries are in that order already, as those of a matrix are. */
static const int *order_by_target(size_t n, const entry_list *entries) {
  bool sorted = true;
  for (size_t i = 1; i < entries->count && sorted; i++)
    sorted = entries->to[i - 1] <= entries->to[i];
  if (sorted) return NULL;
  int *next = group_starts(n, entries->count, entries->to), *order = NEW(int, entries->count);
  for (size_t i = 0; i < entries->count; i++) order[next[entries->to[i] - 1]++] = (int)i;
  return order;
}

move_table moves_gather(size_t n, const entry_list *entries, double *diagonal) {
  const int *order = order_by_target(n, entries);
  int *row_end = group_starts(n, entries->count, entries->from);
  int *to = memory_take_unset(entries->count, sizeof(int));
  double *rate = memory_take_unset(entries->count, sizeof(double));
  for (size_t k = 0; k < entries->count; k++) {
    const size_t i = order ? (size_t)order[k] : k;
    const int at = row_end[entries->from[i] - 1]++;
    to[at] = entries->to[i] - 1;
    rate[at] = entries->value[i];
  }
  int *start = NEW(int, n + 1), kept = 0;
  for (int x = 0, e = 0; x < (int)n; start[++x] = kept) {
    for (; e < row_end[x]; e++) {
      if (to[e] == x) {
        diagonal[x] += rate[e];
      } else if (kept > start[x] && to[kept - 1] == to[e]) {
        rate[kept - 1] += rate[e];
      } else if (rate[e] != 0) {
        to[kept] = to[e];
        rate[kept++] = rate[e];
      }
    }
  }
  return (move_table){n, start, to, rate};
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

double *moves_return_rates(const move_table *moves) {
  double *back = memory_take_unset(moves_count(moves), sizeof(double));
  /* Rows are sorted, so moves into a state arrive in the order of that state's own row. */
  int *next = memcpy(NEW(int, moves->n), moves->start, moves->n * sizeof(int));
  for (size_t x = 0; x < moves->n; x++) {
    for (int e = next[x]; e < moves->start[x + 1]; e++) {
      const int y = moves->to[e], mirror = next[y]++;
      if (y <= (int)x || mirror >= moves->start[y + 1] || moves->to[mirror] != (int)x) return NULL;
      back[e] = moves->rate[mirror];
      back[mirror] = moves->rate[e];
    }
  }
  return back;
}

laplacian moves_laplacian(const move_table *moves) {
  double *link = moves_return_rates(moves), *exit = NEW(double, moves->n);
  moves_exit_rates(moves, exit);
  for (size_t e = 0; link && e < moves_count(moves); e++) {
    if (link[e] != moves->rate[e]) link[e] = sqrt(link[e]) * sqrt(moves->rate[e]);
  }
  return (laplacian){{moves->n, moves->start, moves->to, link}, exit};
}
