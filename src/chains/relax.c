#include "chains/relax.h"

#include "base/cholesky.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>
#include <string.h>

static const double least_weight = 1e-300, least_meaningful = 1e-280, settled_change = 1e-12;

typedef struct level level;
struct level {
  move_table arrivals;
  double *rate; /* that of `arrivals`, on the levels where it changes */
  double *exit, *law;
  double *lumped; /* the law as the finer level gave it */
  level *coarser;
  int *lump, *lumped_move; /* what each state and move is there; -1 for a move within a lump */
};

static void find_exits(const level *here) {
  const move_table *arrivals = &here->arrivals;
  memset(here->exit, 0, arrivals->n * sizeof(double));
  for (size_t e = 0; e < moves_count(arrivals); e++)
    here->exit[arrivals->to[e]] += arrivals->rate[e];
}

static level finest_level(const move_table *arrivals, double *law) {
  const level finest = {.arrivals = *arrivals, .exit = NEW(double, arrivals->n), .law = law};
  find_exits(&finest);
  return finest;
}

/* Keeping a little of the old value stops periodic chains from cycling. */
static void sweep(const level *here, bool forwards) {
  const move_table *arrivals = &here->arrivals;
  double *law = here->law;
  for (size_t i = 0; i < arrivals->n; i++) {
    const size_t x = forwards ? i : arrivals->n - 1 - i;
    double inflow = 0;
    EACH_MOVE(e, arrivals, x) inflow += law[arrivals->to[e]] * arrivals->rate[e];
    law[x] = clamp(inflow * (0.95 / here->exit[x]) + 0.05 * law[x], least_weight, 1e290);
  }
}

/* Scales `law` to sum to one and stores it in `after`, which may be `before`. Returns its largest
 * relative change. */
static double record_change(size_t n, double *law, const double *before, double *after) {
  double total = 0, change = 0;
  for (size_t x = 0; x < n; x++) total += law[x];
  for (size_t x = 0; x < n; x++) {
    law[x] = at_least(law[x] / total, least_weight);
    change = at_least(fabs(law[x] - before[x]) / (law[x] + least_meaningful), change);
    after[x] = law[x];
  }
  R_CheckUserInterrupt();
  return change;
}

enum { ROUND = 5 };

/* Reduced-rank extrapolation: sets `law` to the blend of a round's iterates whose relative change
 * is least. That removes the few slow modes that bottlenecks leave. */
static void extrapolate(size_t n, const double *iterates, double *law) {
  double products[ROUND * (ROUND + 1) / 2] = {0}, blend[ROUND], total = 0;
  for (size_t x = 0; x < n; x++) {
    const double scale = 1 / (law[x] + least_meaningful);
    double change[ROUND];
    for (size_t i = 0; i < ROUND; i++) {
      change[i] = (iterates[(i + 1) * n + x] - iterates[i * n + x]) * scale;
      for (size_t j = 0; j <= i; j++) products[packed_at(i, j)] += change[i] * change[j];
    }
  }
  for (size_t i = 0; i < ROUND; i++) {
    products[packed_at(i, i)] *= 1 + 1e-12;
    blend[i] = 1;
  }
  if (!cholesky_factor(ROUND, products)) return;
  cholesky_solve(ROUND, products, blend);
  for (size_t i = 0; i < ROUND; i++) total += blend[i];
  for (size_t x = 0; x < n; x++) {
    double step = 0;
    for (size_t i = 0; i < ROUND; i++) step += blend[i] * (iterates[(i + 1) * n + x] - law[x]);
    law[x] += clamp(step / total, -law[x] / 2, law[x]);
  }
}

bool relax_by_sweeps(const move_table *arrivals, size_t max_sweeps, double *law) {
  const size_t n = arrivals->n;
  const level finest = finest_level(arrivals, law);
  double *iterates = NEW_TABLE(double, max_sweeps ? ROUND + 1 : 0, n);
  for (size_t done = 0; done < max_sweeps; done += 2 * (size_t)ROUND) {
    memcpy(iterates, law, n * sizeof(double));
    double change = 0;
    for (size_t i = 0; i < ROUND; i++) {
      sweep(&finest, true);
      sweep(&finest, false);
      change = record_change(n, law, iterates + i * n, iterates + (i + 1) * n);
      if (change <= settled_change) return true;
    }
    if (change > 0.1) continue;
    extrapolate(n, iterates, law);
    /* So long a leap shows a mode too slow for a small change to mean a small error. */
    if (record_change(n, law, iterates + ROUND * n, iterates) > 1000 * change) return false;
  }
  return false;
}

/* Pairs each state with a free one that sends it much, or else adds it to the lump that sends it
 * most. Lumps count from 1 here. Returns how many there are. */
static int pair_states(const level *here, int *lump) {
  const move_table *arrivals = &here->arrivals;
  int n_lumps = 0;
  for (size_t x = 0; x < arrivals->n; x++) {
    if (lump[x]) continue;
    int strongest = 0, partner = -1;
    double most = -1, most_free = -1;
    EACH_MOVE(e, arrivals, x) {
      const int y = arrivals->to[e];
      const double inflow = here->law[y] * arrivals->rate[e];
      if (inflow > most) most = inflow, strongest = y;
      if (!lump[y] && inflow > most_free) most_free = inflow, partner = y;
    }
    if (partner >= 0 && most_free >= most / 4) lump[partner] = ++n_lumps, strongest = partner;
    lump[x] = lump[strongest] ? lump[strongest] : ++n_lumps;
  }
  return n_lumps;
}

/* Gives the coarser level the law and the rates that this one's law implies. */
static void lump_level(const level *here) {
  const level *coarse = here->coarser;
  const move_table *arrivals = &here->arrivals;
  memset(coarse->law, 0, coarse->arrivals.n * sizeof(double));
  memset(coarse->rate, 0, moves_count(&coarse->arrivals) * sizeof(double));
  for (size_t x = 0; x < arrivals->n; x++) coarse->law[here->lump[x]] += here->law[x];
  memcpy(coarse->lumped, coarse->law, coarse->arrivals.n * sizeof(double));
  for (size_t e = 0; e < moves_count(arrivals); e++) {
    if (here->lumped_move[e] < 0) continue;
    const int y = arrivals->to[e];
    coarse->rate[here->lumped_move[e]] +=
        here->law[y] / coarse->law[here->lump[y]] * arrivals->rate[e];
  }
  find_exits(coarse);
}

static void add_coarser_levels(level *here) {
  const move_table *arrivals = &here->arrivals;
  const size_t count = moves_count(arrivals);
  int *lump = here->lump = NEW(int, arrivals->n);
  const size_t n = (size_t)pair_states(here, lump);
  if (n == 1 || n == arrivals->n) return;
  int *into = NEW(int, count), *out_of = here->lumped_move = NEW(int, count);
  double *ones = NEW(double, count);
  for (size_t x = 0; x < arrivals->n; x++) {
    EACH_MOVE(e, arrivals, x) into[e] = lump[x], out_of[e] = lump[arrivals->to[e]], ones[e] = 1;
  }
  level *coarse = here->coarser = NEW(level, 1);
  *coarse = (level){.exit = NEW(double, n), .law = NEW(double, n), .lumped = NEW(double, n)};
  const entry_list entries = {count, into, out_of, ones};
  int *start = NEW(int, n + 1);
  const size_t most = moves_tally(n, &entries, start);
  coarse->rate = NEW(double, most);
  coarse->arrivals = moves_gather(n, &entries, start, NEW(int, most), coarse->rate, coarse->exit);
  for (size_t e = 0; e < count; e++)
    here->lumped_move[e] = moves_find(&coarse->arrivals, into[e] - 1, out_of[e] - 1);
  for (size_t x = 0; x < arrivals->n; x++) lump[x]--;
  lump_level(here);
  add_coarser_levels(coarse);
}

/* A correction that is constant on lumps falls short, so a small one is stretched by `boost`. */
static void correct_level(const level *here, double boost) {
  const level *coarse = here->coarser;
  double *factor = coarse->lumped, before = 0, after = 0;
  for (size_t i = 0; i < coarse->arrivals.n; i++) before += factor[i], after += coarse->law[i];
  for (size_t i = 0; i < coarse->arrivals.n; i++) {
    const double ratio = coarse->law[i] / factor[i] * (before / after);
    factor[i] = ratio * (1 + boost * clamp(ratio - 1, -0.1, 0.1));
  }
  for (size_t x = 0; x < here->arrivals.n; x++) {
    here->law[x] = at_least(here->law[x] * factor[here->lump[x]], least_weight);
  }
}

/* A level with few enough moves is visited twice, and only such levels are worth sweeping. */
static void cycle(const level *here, size_t moves_above, double boost) {
  const size_t count = moves_count(&here->arrivals);
  const bool is_swept = 3 * count <= moves_above || !here->coarser;
  for (int visits = is_swept && here->lumped ? 2 : 1; visits > 0; visits--) {
    if (is_swept) sweep(here, true);
    if (here->coarser) {
      lump_level(here);
      cycle(here->coarser, is_swept ? count : moves_above, boost);
      correct_level(here, is_swept ? boost : 0);
    }
    if (is_swept) sweep(here, false);
  }
}

bool relax_by_lumping(const move_table *arrivals, size_t max_cycles, double *law) {
  enum { CYCLES_PER_LUMPING = 40 };
  double *before = NEW(double, arrivals->n);
  bool settled = false;
  for (size_t done = 0; done < max_cycles && !settled;) {
    const void *mark = memory_mark();
    level finest = finest_level(arrivals, law);
    add_coarser_levels(&finest);
    do {
      /* Boosting may overshoot, so it is dropped if it has not worked by half time. */
      cycle(&finest, (size_t)-1, 2 * done < max_cycles ? 0.5 : 0);
      settled = record_change(arrivals->n, law, before, before) <= settled_change;
    } while (++done % CYCLES_PER_LUMPING != 0 && !settled);
    memory_release(mark);
  }
  return settled;
}
