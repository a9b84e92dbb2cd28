/* On a set A, let T = L - g D, with L the matrix of the Dirichlet form and D the law p on a
 * diagonal. T has one negative pivot for each eigenvalue of (L, D) below g. The variance adds g p
 * p' to T, which multiplies its determinant by the secular term p(not A) + p' T^-1 k, where k is
 * the flow out of A. Elimination carries k and p apart and rebuilds each pivot from them, which
 * keeps tiny gaps accurate. */

#include "chains/set_gaps.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "chains/wide.h"

#include <R_ext/Utils.h>
#include <float.h>

static const double root_tolerance = 1e-13, clearly_less = 1 - 1e-11;

typedef struct {
  double shift;
  int negative; /* pivots */
  int below;    /* eigenvalues of the problem asked for */
  wide size;    /* of the determinant */
} trial;

typedef struct set_problem set_problem;
struct set_problem {
  const set_gap_request *request;
  const double *flows;
  trial (*factor)(set_problem *, double shift);
  bool (*has_one_sign)(const set_problem *); /* T^-1 p, for the latest factors */
  size_t first, size;
  double outside;                 /* the mass not in the set */
  double *pivot, *mass;           /* after elimination */
  double *inner, *leak, *reduced; /* subsets: flows within and out of the set, and a working copy */
  int *members;
  double *before, *after; /* intervals: the mass on either side of each state */
};

static set_problem open_problem(const set_gap_request *request, const double *flows,
                                trial (*factor)(set_problem *, double),
                                bool (*has_one_sign)(const set_problem *)) {
  return (set_problem){.request = request,
                       .flows = flows,
                       .factor = factor,
                       .has_one_sign = has_one_sign,
                       .pivot = NEW(double, request->n),
                       .mass = NEW(double, request->n)};
}

static double take_pivot(trial *result, double leak, double mass, double onward) {
  double pivot = leak + onward - result->shift * mass;
  if (pivot == 0) pivot = -at_least(DBL_EPSILON * (leak + onward), DBL_MIN);
  result->negative += pivot < 0;
  result->size = wide_times(result->size, fabs(pivot));
  return pivot;
}

static trial finish(const set_problem *set, trial result, double secular) {
  result.below = result.negative;
  if (!set->request->by_variance) return result;
  result.below -= secular < 0;
  result.size = wide_times(result.size, fabs(secular));
  return result;
}

static trial factor_subset(set_problem *set, double shift) {
  const size_t m = set->size;
  double leak[SET_GAPS_MAX_STATES], *mass = set->mass, secular = set->outside;
  trial result = {.shift = shift, .size = {1, 0}};
  for (size_t i = 0; i < m; i++) {
    leak[i] = set->leak[i];
    mass[i] = set->request->law[set->members[i]];
  }
  const double *from = set->inner;
  for (size_t j = 0; j < m; j++, from = set->reduced) {
    const double *row = from + j * m;
    double onward = 0;
    for (size_t i = j + 1; i < m; i++) onward += row[i];
    const double pivot = set->pivot[j] = take_pivot(&result, leak[j], mass[j], onward);
    secular += mass[j] * (leak[j] / pivot);
    for (size_t i = j + 1; i < m; i++) {
      const double share = row[i] / pivot;
      leak[i] += share * leak[j];
      mass[i] += share * mass[j];
      for (size_t k = i + 1; k < m; k++) set->reduced[i * m + k] = from[i * m + k] + share * row[k];
    }
  }
  return finish(set, result, secular);
}

static bool subset_has_one_sign(const set_problem *set) {
  const size_t m = set->size;
  double f[SET_GAPS_MAX_STATES];
  for (size_t j = m; j-- > 0;) {
    const double *row = (j ? set->reduced : set->inner) + j * m;
    double sum = set->mass[j];
    for (size_t i = j + 1; i < m; i++) sum += row[i] * f[i];
    f[j] = sum / set->pivot[j];
    if (!(f[j] < 0)) return false;
  }
  return true;
}

/* Lengthens the interval one state at a time, up to `most` states. With `until_below` it stops at
 * the first length that has an eigenvalue below the shift. `*length` gets the length reached. */
static trial grow_interval(set_problem *set, double shift, size_t most, bool until_below,
                           size_t *length) {
  const double *link = set->flows + set->first, *law = set->request->law + set->first;
  trial running = {.shift = shift, .size = {1, 0}}, result = running;
  double leak = link[0], mass = 0, inner = 0;
  size_t j = 0;
  for (; j < most && !(until_below && result.below > 0); j++) {
    mass = set->mass[j] = mass + law[j];
    const double pivot = set->pivot[j] = take_pivot(&running, leak, mass, link[j + 1]);
    const double leaving = leak / pivot, share = link[j + 1] / pivot;
    inner += mass * leaving;
    if (until_below || j + 1 == most) {
      const double outside = set->before[set->first] + set->after[set->first + j];
      result = finish(set, running, outside + inner + mass * share);
    }
    leak *= share;
    mass *= share;
  }
  *length = j;
  return result;
}

static trial factor_interval(set_problem *set, double shift) {
  size_t length = 0;
  return grow_interval(set, shift, set->size, false, &length);
}

static bool interval_has_one_sign(const set_problem *set) {
  double f = 0;
  for (size_t j = set->size; j-- > 0;) {
    f = (set->mass[j] + set->flows[set->first + j + 1] * f) / set->pivot[j];
    if (!(f < 0)) return false;
  }
  return true;
}

static double midpoint(double low, double high) {
  if (low == 0) return high / 16;
  return high > 4 * low ? sqrt(low) * sqrt(high) : (low + high) / 2;
}

/* Closes in on the least eigenvalue: by bisection until it is alone in the bracket, then by false
 * position on the determinant (the Illinois rule). */
static void narrow(set_problem *set, trial *low, trial *high) {
  int side = 0;
  double earlier_width = INFINITY;
  for (int step = 1; high->shift - low->shift > root_tolerance * high->shift + DBL_MIN; step++) {
    const double width = high->shift - low->shift;
    const bool stalled = step % 4 == 0 && width > earlier_width / 2;
    if (step % 4 == 0) earlier_width = width;
    double shift = low->shift + width / (1 + wide_ratio(high->size, low->size));
    shift =
        clamp(shift, low->shift * (1 + root_tolerance / 2), high->shift * (1 - root_tolerance / 2));
    if (high->below > 1 || stalled || shift == 0) shift = midpoint(low->shift, high->shift);
    const trial result = set->factor(set, shift);
    const int moved = result.below > 0 ? 1 : -1;
    trial *kept = moved > 0 ? low : high;
    *(moved > 0 ? high : low) = result;
    if (moved == side) kept->size = wide_times(kept->size, 0.5);
    side = moved;
  }
}

/* The set's gap if it is below `*record`, which it then replaces. An eigenvector that changes sign
 * does not count: the best f >= 0 then lives on a smaller set. */
static double challenge(set_problem *set, double *record) {
  trial high = set->factor(set, clearly_less * *record);
  if (high.below <= 0) return INFINITY;
  trial low = set->factor(set, 0);
  narrow(set, &low, &high);
  if (set->request->by_variance) {
    /* T's second eigenvalue may equal the gap, and then counts are sure only a little beyond it. */
    if (set->factor(set, high.shift * (1 + 1e-7)).negative > 1) return INFINITY;
    if (low.negative > 0 && !set->has_one_sign(set)) return INFINITY;
  }
  return *record = high.shift;
}

static bool is_connected(const unsigned *neighbours, unsigned set) {
  unsigned reached = set & -set;
  for (unsigned done = 0; done != reached;) {
    const int x = __builtin_ctz(reached & ~done);
    done |= 1U << x;
    reached |= neighbours[x] & set;
  }
  return reached == set;
}

static void load_subset(set_problem *set, unsigned bits) {
  const size_t n = set->request->n;
  int others[SET_GAPS_MAX_STATES];
  size_t m = 0, n_others = 0;
  set->outside = 0;
  for (size_t x = 0; x < n; x++) {
    if (bits >> x & 1) {
      set->members[m++] = (int)x;
    } else {
      others[n_others++] = (int)x;
      set->outside += set->request->law[x];
    }
  }
  set->size = m;
  for (size_t i = 0; i < m; i++) {
    const double *row = set->flows + (size_t)set->members[i] * n;
    double leak = 0;
    for (size_t k = 0; k < n_others; k++) leak += row[others[k]];
    set->leak[i] = leak;
    for (size_t k = i + 1; k < m; k++) set->inner[i * m + k] = row[set->members[k]];
  }
}

void set_gaps_of_subsets(const double *dense_flows, const set_gap_request *request, double *gap) {
  const size_t n = request->n;
  set_problem set = open_problem(request, dense_flows, factor_subset, subset_has_one_sign);
  set.inner = NEW_TABLE(double, n, n);
  set.leak = NEW(double, n);
  set.reduced = NEW_TABLE(double, n, n);
  set.members = NEW(int, n);
  unsigned neighbours[SET_GAPS_MAX_STATES] = {0};
  for (size_t x = 0; x < n; x++) {
    for (size_t y = 0; y < n; y++) neighbours[x] |= (unsigned)(dense_flows[x * n + y] > 0) << y;
  }
  double record = request->ceiling;
  for (size_t i = 0; i < request->n_sets; i++) {
    if (i % 4096 == 0) R_CheckUserInterrupt();
    gap[i] = INFINITY;
    if (!is_connected(neighbours, (unsigned)request->code[i])) continue;
    load_subset(&set, (unsigned)request->code[i]);
    gap[i] = challenge(&set, &record);
  }
}

void set_gaps_of_intervals(const double *link, const set_gap_request *request, double *gap) {
  const size_t n = request->n;
  set_problem set = open_problem(request, link, factor_interval, interval_has_one_sign);
  set.before = NEW(double, n);
  set.after = NEW(double, n);
  for (size_t x = 1; x < n; x++) {
    set.before[x] = set.before[x - 1] + request->law[x - 1];
    set.after[n - 1 - x] = set.after[n - x] + request->law[n - x];
  }
  /* The record only falls, so one pass from a state clears its short intervals for good. */
  size_t *cleared = NEW(size_t, n);
  double record = request->ceiling;
  for (size_t i = 0; i < request->n_sets; i++) {
    if (i % 1024 == 0) R_CheckUserInterrupt();
    gap[i] = INFINITY;
    set.first = (size_t)request->code[i] / n;
    set.size = (size_t)request->code[i] % n + 1 - set.first;
    if (set.size <= cleared[set.first]) continue;
    size_t length = 0;
    const trial last =
        grow_interval(&set, clearly_less * record, n - size_max(set.first, 1), true, &length);
    cleared[set.first] = length - (last.below > 0);
    if (set.size > cleared[set.first]) gap[i] = challenge(&set, &record);
  }
}
