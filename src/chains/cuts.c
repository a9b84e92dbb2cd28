#include "chains/cuts.h"

#include "base/memory.h"

#include <R_ext/Utils.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const double clearly_less = 1 - 1e-12;

/* Sets are offered twice. The first round finds the best set in each narrow bin of mass. The second
 * keeps the few others that neither this set nor one in a lighter bin beats. */
typedef struct {
  double max_mass;
  size_t first_bin, n_bins;
  cut *best;
  double *lighter; /* the least ratio in earlier bins; NULL in the first round */
  cut_list kept;
  size_t capacity;
} collector;

/* A positive double's leading bits rise with it: 64 bins to each power of two. */
static inline size_t bin_of(double mass) {
  uint64_t bits;
  memcpy(&bits, &mass, sizeof bits);
  return (size_t)(bits >> 46);
}

static void keep(collector *sets, cut set) {
  if (sets->kept.count == sets->capacity) {
    sets->capacity = 2 * sets->capacity + 64;
    cut *larger = memory_take_unset(sets->capacity, sizeof(cut));
    if (sets->kept.count) memcpy(larger, sets->kept.cuts, sets->kept.count * sizeof(cut));
    sets->kept.cuts = larger;
  }
  sets->kept.cuts[sets->kept.count++] = set;
}

static inline void offer(collector *sets, double mass, double flow, size_t code) {
  const size_t bin = bin_of(mass) - sets->first_bin;
  if (bin >= sets->n_bins || mass > sets->max_mass) return;
  cut *best = sets->best + bin;
  if (!sets->lighter) {
    if (flow < best->ratio * mass) *best = (cut){mass, flow / mass, (double)code};
  } else if (flow < clearly_less * sets->lighter[bin] * mass && mass < clearly_less * best->mass) {
    keep(sets, (cut){mass, flow / mass, (double)code});
  }
}

typedef void (*enumerator)(size_t n, const double *flows, const double *weight, collector *sets);

static cut_list collect(size_t n, const double *flows, const cut_request *request,
                        enumerator offer_all) {
  double least = request->max_mass;
  for (size_t x = 0; x < n; x++) {
    if (request->weight[x] > 0 && request->weight[x] < least) least = request->weight[x];
  }
  collector sets = {.max_mass = request->max_mass, .first_bin = bin_of(least)};
  sets.n_bins = bin_of(request->max_mass) - sets.first_bin + 1;
  sets.best = NEW(cut, sets.n_bins);
  for (size_t bin = 0; bin < sets.n_bins; bin++) sets.best[bin].ratio = INFINITY;
  offer_all(n, flows, request->weight, &sets);
  sets.lighter = NEW(double, sets.n_bins);
  double record = INFINITY;
  for (size_t bin = 0; bin < sets.n_bins; bin++) {
    sets.lighter[bin] = record;
    if (sets.best[bin].ratio >= record) continue;
    record = sets.best[bin].ratio;
    keep(&sets, sets.best[bin]);
  }
  if (request->whole_profile) offer_all(n, flows, request->weight, &sets);
  return sets.kept;
}

/* sums[s] is `base` plus inside[x] for each bit x of s, plus outside[x] for the other bits. */
static void subset_sums(size_t bits, double base, const double *inside, const double *outside,
                        double *sums) {
  sums[0] = base;
  for (size_t x = 0, filled = 1; x < bits; x++, filled *= 2) {
    for (size_t s = 0; s < filled; s++) {
      sums[filled + s] = sums[s] + inside[x];
      sums[s] += outside[x];
    }
  }
}

/* The flow from `set` to the rest of the states `from` to `to - 1`. */
static double flow_within(size_t n, const double *flows, size_t from, size_t to, size_t set) {
  double total = 0;
  for (size_t x = from; x < to; x++) {
    if (!(set >> x & 1)) continue;
    for (size_t y = from; y < to; y++) total += set >> y & 1 ? 0 : flows[x * n + y];
  }
  return total;
}

/* Fixes the high states, then tabulates all choices of the low ones in constant time each. */
static void offer_subsets(size_t n, const double *flows, const double *weight, collector *sets) {
  const size_t low = size_min((n + 1) / 2 + 1, size_min(n, 12)), n_low = (size_t)1 << low;
  const double none[CUTS_MAX_STATES] = {0};
  double *low_mass = NEW(double, n_low), *low_flow = NEW(double, n_low), *rest = NEW(double, n_low);
  subset_sums(low, 0, weight, none, low_mass);
  for (size_t s = 0; s < n_low; s++) low_flow[s] = flow_within(n, flows, 0, low, s);
  for (size_t high = 0; high < (size_t)1 << n; high += n_low) {
    double mass = 0, to_members[CUTS_MAX_STATES] = {0}, to_others[CUTS_MAX_STATES] = {0};
    for (size_t y = low; y < n; y++) {
      const bool member = high >> y & 1;
      if (member) mass += weight[y];
      for (size_t x = 0; x < low; x++) (member ? to_members : to_others)[x] += flows[y * n + x];
    }
    if (mass > sets->max_mass) continue;
    subset_sums(low, flow_within(n, flows, low, n, high), to_others, to_members, rest);
    for (size_t s = 0; s < n_low; s++)
      offer(sets, mass + low_mass[s], rest[s] + low_flow[s], high + s);
    R_CheckUserInterrupt();
  }
}

static void offer_intervals(size_t n, const double *link, const double *weight, collector *sets) {
  for (size_t first = 0; first < n; first++) {
    double mass = 0;
    for (size_t last = first; last < n && mass <= sets->max_mass; last++) {
      mass += weight[last];
      offer(sets, mass, link[first] + link[last + 1], first * n + last);
    }
    R_CheckUserInterrupt();
  }
}

double *cuts_dense_flows(const move_table *flows) {
  double *dense = NEW_TABLE(double, flows->n, flows->n);
  for (size_t x = 0; x < flows->n; x++) {
    EACH_MOVE(e, flows, x) dense[x * flows->n + (size_t)flows->to[e]] = flows->rate[e];
  }
  return dense;
}

cut_list cuts_of_subsets(const move_table *flows, const cut_request *request) {
  return collect(flows->n, cuts_dense_flows(flows), request, offer_subsets);
}

cut_list cuts_of_intervals(size_t n, const double *link, const cut_request *request) {
  return collect(n, link, request, offer_intervals);
}

/* A move crosses a range of prefixes. A segment tree adds it to the range without subtracting. */
void cuts_of_prefixes(const move_table *flows, const int *position, double *out) {
  const size_t n = flows->n;
  double *tree = NEW(double, 2 * n);
  for (size_t x = 0; x < n; x++) {
    EACH_MOVE(e, flows, x) {
      size_t from = n + (size_t)position[x], to = n + (size_t)position[flows->to[e]];
      for (; from < to; from /= 2, to /= 2) {
        if (from % 2) tree[from++] += flows->rate[e];
        if (to % 2) tree[--to] += flows->rate[e];
      }
    }
  }
  for (size_t node = 2; node < 2 * n; node++) tree[node] += tree[node / 2];
  memcpy(out, tree + n, n * sizeof(double));
}
