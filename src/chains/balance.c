#include "chains/balance.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>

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

/* Returns the largest relative change. Keeping a little of the old value stops periodic chains
 * from cycling. */
static double sweep(const move_table *arrivals, const double *exit, bool forwards, double *law) {
  double change = 0;
  for (size_t i = 0; i < arrivals->n; i++) {
    const size_t x = forwards ? i : arrivals->n - 1 - i;
    double inflow = 0;
    EACH_MOVE(e, arrivals, x) inflow += law[arrivals->to[e]] * arrivals->rate[e];
    const double balanced = inflow / exit[x], step = balanced - law[x];
    change = at_least(fabs(step) / (law[x] + 1e-300), change);
    law[x] = 0.95 * balanced + 0.05 * law[x];
  }
  return change;
}

bool balance_by_sweeps(const move_table *arrivals, const double *exit, size_t max_sweeps,
                       wide *weight) {
  double *law = NEW(double, arrivals->n);
  for (size_t x = 0; x < arrivals->n; x++) law[x] = 1;
  for (size_t done = 1; done <= max_sweeps; done++) {
    R_CheckUserInterrupt();
    if (sweep(arrivals, exit, done % 2, law) > 1e-13) continue;
    for (size_t x = 0; x < arrivals->n; x++) {
      if (!isfinite(law[x])) return false;
      weight[x] = wide_make(law[x], 0);
    }
    return true;
  }
  return false;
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
