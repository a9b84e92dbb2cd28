#include "chains/balance.h"

#include "base/memory.h"

static const double balance_tolerance = 1e-11;

/* The weight that balances x's over a pair of opposite moves. */
static wide balancing(wide weight, double out, double back) {
  return wide_over(wide_times(weight, out), back);
}

/* Balances the moves of a breadth-first tree. False if one has no move back. */
static bool balance_tree(const move_table *moves, wide *weight) {
  int *queue = NEW(int, moves->n);
  bool *reached = NEW(bool, moves->n);
  weight[0] = wide_make(1, 0);
  reached[0] = true;
  size_t tail = 1;
  for (size_t head = 0; head < tail && tail < moves->n; head++) {
    const int x = queue[head];
    EACH_MOVE(e, moves, x) {
      const int y = moves->to[e];
      if (reached[y]) continue;
      const int mirror = moves_find(moves, y, x);
      if (mirror < 0 || !(moves->rate[e] > 0 && moves->rate[mirror] > 0)) return false;
      weight[y] = balancing(weight[x], moves->rate[e], moves->rate[mirror]);
      reached[y] = true;
      queue[tail++] = y;
    }
  }
  return tail == moves->n;
}

static inline bool is_balanced(wide here, double out, wide there, double back) {
  const double outflow = here.value * out, inflow = there.value * back;
  if (here.exponent == there.exponent && outflow > 1e-290 && outflow < 1e290) {
    return fabs(outflow - inflow) <= balance_tolerance * outflow;
  }
  return back > 0 && fabs(wide_ratio(balancing(here, out, back), there) - 1) <= balance_tolerance;
}

bool balance_detailed(const move_table *moves, wide *weight) {
  if (!balance_tree(moves, weight)) return false;
  int *cursors = moves_cursors(moves);
  for (size_t x = 0; x < moves->n; x++) {
    for (int e = cursors[x]; e < moves->start[x + 1]; e++) {
      const int mirror = moves_mirror(moves, cursors, x, e);
      if (mirror < 0) return false;
      if (!is_balanced(weight[x], moves->rate[e], weight[moves->to[e]], moves->rate[mirror])) {
        return false;
      }
    }
  }
  return true;
}

void balance_normalize(size_t n, const wide *weight, double *law, double *log_law) {
  wide top = weight[0];
  for (size_t x = 1; x < n; x++) {
    if (wide_ratio(weight[x], top) > 1) top = weight[x];
  }
  /* Kahan's sum, since a long double is only a double on some processors. */
  double sum = 0, lost = 0;
  for (size_t x = 0; x < n; x++) {
    const double term = wide_ratio(weight[x], top) - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  const wide total = wide_times(top, sum);
  for (size_t x = 0; x < n; x++) {
    const wide share = {weight[x].value / total.value, weight[x].exponent - total.exponent};
    law[x] = wide_in_units(share, 0);
    log_law[x] = law[x] > 1e-300 ? log(law[x]) : wide_log(share);
  }
}
