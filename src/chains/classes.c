#include "chains/classes.h"

#include "base/memory.h"

/* Tarjan's algorithm with its own stack, since a path may be millions of states deep. */
size_t classes_find(const move_table *moves, int *class_of) {
  const size_t n = moves->n;
  int *seen_at = NEW(int, n), *reach = NEW(int, n), *next = NEW(int, n);
  int *trail = NEW(int, n), *pending = NEW(int, n);
  int clock = 0, n_classes = 0, n_pending = 0;
  for (size_t root = 0; root < n; root++) {
    if (seen_at[root]) continue;
    trail[0] = (int)root;
    for (int depth = 0; depth >= 0;) {
      const int x = trail[depth];
      if (!seen_at[x]) {
        seen_at[x] = reach[x] = ++clock;
        next[x] = moves->start[x];
        pending[n_pending++] = x;
      }
      int e = next[x];
      for (; e < moves->start[x + 1] && seen_at[moves->to[e]]; e++) {
        const int y = moves->to[e];
        if (reach[y] < reach[x]) reach[x] = reach[y];
      }
      next[x] = e;
      if (e < moves->start[x + 1]) {
        trail[++depth] = moves->to[e];
        continue;
      }
      depth--;
      if (reach[x] != seen_at[x]) continue;
      n_classes++;
      for (int y = -1; y != x;) {
        y = pending[--n_pending];
        class_of[y] = n_classes;
        reach[y] = (int)n + 1;
      }
    }
  }
  return (size_t)n_classes;
}

void classes_mark_open(const move_table *moves, const int *class_of, int *is_open) {
  for (size_t x = 0; x < moves->n; x++) {
    EACH_MOVE(e, moves, x) is_open[class_of[x] - 1] |= class_of[moves->to[e]] != class_of[x];
  }
}

static int common_divisor(int a, int b) { return b ? common_divisor(b, a % b) : a; }

void classes_periods(const move_table *moves, const int *class_of, int *period, int *depth) {
  int *queue = NEW(int, moves->n);
  for (size_t root = 0; root < moves->n; root++) {
    int *divisor = period + class_of[root] - 1;
    if (depth[root]) continue;
    queue[0] = (int)root;
    depth[root] = 1;
    for (size_t head = 0, tail = 1; head < tail && *divisor != 1; head++) {
      const int x = queue[head];
      EACH_MOVE(e, moves, x) {
        const int y = moves->to[e];
        if (class_of[y] != class_of[x]) continue;
        if (!depth[y]) {
          depth[y] = depth[x] + 1;
          queue[tail++] = y;
        }
        *divisor = common_divisor(*divisor, depth[x] + 1 - depth[y]);
      }
    }
  }
}
