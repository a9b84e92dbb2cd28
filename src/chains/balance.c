#include "chains/balance.h"

#include "base/memory.h"

static const double balance_tolerance = 1e-11;

bool balance_detailed(const move_table *moves, wide *weight) {
  const double *back = moves_return_rates(moves);
  if (!back) return false;
  int *queue = NEW(int, moves->n);
  weight[0] = wide_make(1, 0);
  size_t tail = 1;
  for (size_t head = 0; head < tail; head++) {
    const int x = queue[head];
    EACH_MOVE(e, moves, x) {
      if (!(moves->rate[e] > 0 && back[e] > 0)) return false;
      const int y = moves->to[e];
      if (y < x && weight[y].value != 0) continue; /* y checks this pair */
      const wide balanced = wide_over(wide_times(weight[x], moves->rate[e]), back[e]);
      if (weight[y].value == 0) {
        weight[y] = balanced;
        queue[tail++] = y;
      } else if (!(fabs(wide_ratio(balanced, weight[y]) - 1) <= balance_tolerance)) {
        return false;
      }
    }
  }
  return tail == moves->n;
}

void balance_normalize(size_t n, const wide *weight, double *law, double *log_law) {
  wide top = weight[0];
  for (size_t x = 1; x < n; x++) {
    if (wide_ratio(weight[x], top) > 1) top = weight[x];
  }
  long double sum = 0;
  for (size_t x = 0; x < n; x++) sum += wide_ratio(weight[x], top);
  const wide total = wide_times(top, (double)sum);
  for (size_t x = 0; x < n; x++) {
    const wide share = {weight[x].value / total.value, weight[x].exponent - total.exponent};
    law[x] = wide_in_units(share, 0);
    log_law[x] = law[x] > 1e-300 ? log(law[x]) : wide_log(share);
  }
}
