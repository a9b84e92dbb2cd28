#include "chains/paths.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>
#include <stdbool.h>

/* One number for each exponent. They share the paths, so several cost little more than one. */
typedef double by_exponent __attribute__((vector_size(PATHS_EXPONENTS * sizeof(double))));

typedef struct {
  by_exponent length, load;
} road;

/* The last move of the path to a state. */
typedef struct {
  double flow; /* `unreached` at first, and infinite once the path is final */
  int via, parent;
} arrival;

static const double unreached = -1;

/* A search meets states in no order that the processor can foresee. */
enum { AHEAD = 12 };

typedef struct {
  const move_table *flows;
  road *roads;                     /* one for each move */
  double *demand;                  /* this and the rest have one for each state */
  by_exponent *distance, *carried; /* along its path, and to it and beyond */
  arrival *arrivals;
  int *queue;
} router;

static router open_router(const move_table *flows, const double *exponents) {
  const size_t n = flows->n, count = moves_count(flows);
  const router net = {
      flows,           NEW(road, count), NEW(double, n), NEW(by_exponent, n), NEW(by_exponent, n),
      NEW(arrival, n), NEW(int, n + 1)};
  for (size_t k = 0; k < PATHS_EXPONENTS; k++) {
    const double power = -2 * exponents[k];
    for (size_t e = 0; e < count; e++) {
      net.roads[e].length[k] = power == 0    ? 1
                               : power == -1 ? 1 / flows->rate[e]
                                             : pow(flows->rate[e], power);
    }
  }
  for (size_t x = 0; x < n; x++) net.arrivals[x].flow = unreached;
  return net;
}

/* Offers x's moves to their targets, and queues the new ones. Whether a move is taken is too random
 * to predict, so nothing branches on it. */
static inline size_t offer_moves(const router *net, int x, size_t tail) {
  const int *to = net->flows->to;
  const double *rate = net->flows->rate;
  for (int e = net->flows->start[x], end = net->flows->start[x + 1]; e < end; e++) {
    arrival *there = net->arrivals + to[e];
    const arrival known = *there;
    const int taken = -(rate[e] > known.flow);
    net->queue[tail] = to[e];
    tail += known.flow < 0;
    *there = (arrival){at_least(rate[e], known.flow), (e & taken) | (known.via & ~taken),
                       (x & taken) | (known.parent & ~taken)};
  }
  return tail;
}

/* Searches level by level until the `wanted` states with a demand are reached. Among equally short
 * paths it takes the last move of most flow. Returns the number of states reached. */
static size_t grow_tree(const router *net, int source, size_t *wanted) {
  size_t tail = 1;
  net->queue[0] = source;
  net->arrivals[source].flow = INFINITY;
  for (size_t head = 0; head<tail && * wanted> 0;) {
    const size_t level_end = tail;
    for (; head < level_end; head++) {
      const int later = net->flows->start[net->queue[size_min(head + AHEAD, tail - 1)]];
      __builtin_prefetch(net->flows->to + later);
      __builtin_prefetch(net->flows->rate + later);
      tail = offer_moves(net, net->queue[head], tail);
    }
    for (size_t i = level_end; i < tail; i++) {
      net->arrivals[net->queue[i]].flow = INFINITY;
      *wanted -= net->demand[net->queue[i]] > 0;
    }
  }
  return tail;
}

static inline const road *road_to(const router *net, size_t place) {
  return net->roads + net->arrivals[net->queue[place]].via;
}

/* Loads the moves with the demands from `source`, and clears these. False if some are cut off. */
static bool route(const router *net, int source, size_t wanted) {
  const size_t reached = grow_tree(net, source, &wanted);
  net->distance[source] = net->carried[source] = (by_exponent){0};
  for (size_t i = 1; i < reached; i++) {
    const int y = net->queue[i];
    __builtin_prefetch(road_to(net, size_min(i + AHEAD, reached - 1)));
    const arrival last = net->arrivals[y];
    net->distance[y] = net->distance[last.parent] + net->roads[last.via].length;
    net->carried[y] = net->demand[y] * net->distance[y];
  }
  for (size_t i = reached; i-- > 0;) {
    const int y = net->queue[i];
    if (i > AHEAD) __builtin_prefetch(road_to(net, i - AHEAD));
    if (i > 0) {
      net->roads[net->arrivals[y].via].load += net->carried[y];
      net->carried[net->arrivals[y].parent] += net->carried[y];
    }
    net->demand[y] = 0;
    net->arrivals[y].flow = unreached;
  }
  R_CheckUserInterrupt();
  return wanted == 0;
}

static double congestion(const router *net) {
  double least = INFINITY;
  for (size_t k = 0; k < PATHS_EXPONENTS; k++) {
    double worst = 0;
    for (size_t e = 0; e < moves_count(net->flows); e++) {
      if (net->roads[e].load[k] == 0) continue;
      const double ratio = net->roads[e].load[k] / net->roads[e].length[k] / net->flows->rate[e];
      worst = isnan(ratio) ? INFINITY : at_least(ratio, worst);
    }
    least = at_most(worst, least);
  }
  return least;
}

double paths_to_all(const move_table *flows, const double *exponents, size_t n_sources,
                    const int *sources, const double *supply, const double *law) {
  const router net = open_router(flows, exponents);
  for (size_t i = 0; i < n_sources; i++) {
    size_t wanted = 0;
    for (size_t y = 0; y < flows->n; y++) {
      net.demand[y] = (int)y == sources[i] ? 0 : supply[i] * law[y];
      wanted += net.demand[y] > 0;
    }
    if (!route(&net, sources[i], wanted)) return INFINITY;
  }
  return congestion(&net);
}

double paths_for_demands(const move_table *flows, const double *exponents,
                         const move_table *demands) {
  const router net = open_router(flows, exponents);
  for (size_t x = 0; x < flows->n; x++) {
    size_t wanted = 0;
    EACH_MOVE(e, demands, x) wanted += (net.demand[demands->to[e]] = demands->rate[e]) > 0;
    if (!route(&net, (int)x, wanted)) return INFINITY;
  }
  return congestion(&net);
}
