#include "chains/paths.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>
#include <stdbool.h>

typedef struct {
  const move_table *flows;
  double *length, *load;             /* of each move */
  double *demand, *distance;         /* of each state */
  int *depth, *via, *parent, *queue; /* the search tree; a depth of 0 is unreached */
} router;

static router open_router(const move_table *flows, double exponent) {
  const size_t n = flows->n, count = moves_count(flows);
  const router net = {flows,          NEW(double, count), NEW(double, count),
                      NEW(double, n), NEW(double, n),     NEW(int, n),
                      NEW(int, n),    NEW(int, n),        NEW(int, n)};
  for (size_t e = 0; e < count; e++) net.length[e] = pow(flows->rate[e], -2 * exponent);
  return net;
}

/* Searches level by level until the `wanted` states with a demand are reached. Among equally short
 * paths it takes the last move of most flow. Returns the number of states reached. */
static size_t grow_tree(const router *net, int source, size_t *wanted) {
  const move_table *flows = net->flows;
  size_t tail = 1;
  net->queue[0] = source;
  net->depth[source] = 1;
  for (size_t head = 0, level_end = 1; head < tail; head++) {
    if (head == level_end) {
      if (*wanted == 0) break;
      level_end = tail;
    }
    const int x = net->queue[head], deeper = net->depth[x] + 1;
    EACH_MOVE(e, flows, x) {
      const int y = flows->to[e];
      if (net->depth[y] == 0) {
        net->depth[y] = deeper;
        net->queue[tail++] = y;
        *wanted -= net->demand[y] > 0;
      } else if (net->depth[y] != deeper || flows->rate[e] <= flows->rate[net->via[y]]) {
        continue;
      }
      net->via[y] = e;
      net->parent[y] = x;
    }
  }
  return tail;
}

/* Loads the moves with the demands from `source`, and clears these. False if some are cut off. */
static bool route(const router *net, int source, size_t wanted) {
  const size_t reached = grow_tree(net, source, &wanted);
  net->distance[source] = 0;
  for (size_t i = 1; i < reached; i++) {
    const int y = net->queue[i];
    net->distance[y] = net->distance[net->parent[y]] + net->length[net->via[y]];
    net->demand[y] *= net->distance[y];
  }
  for (size_t i = reached; i-- > 0;) {
    const int y = net->queue[i];
    if (i > 0) {
      net->load[net->via[y]] += net->demand[y];
      net->demand[net->parent[y]] += net->demand[y];
    }
    net->demand[y] = 0;
    net->depth[y] = 0;
  }
  R_CheckUserInterrupt();
  return wanted == 0;
}

static double congestion(const router *net) {
  double worst = 0;
  for (size_t e = 0; e < moves_count(net->flows); e++) {
    if (net->load[e] == 0) continue;
    const double ratio = net->load[e] / net->length[e] / net->flows->rate[e];
    worst = isnan(ratio) ? INFINITY : at_least(ratio, worst);
  }
  return worst;
}

double paths_to_all(const move_table *flows, double exponent, size_t n_sources, const int *sources,
                    const double *supply, const double *law) {
  const router net = open_router(flows, exponent);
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

double paths_for_demands(const move_table *flows, double exponent, const move_table *demands) {
  const router net = open_router(flows, exponent);
  for (size_t x = 0; x < flows->n; x++) {
    size_t wanted = 0;
    EACH_MOVE(e, demands, x) wanted += (net.demand[demands->to[e]] = demands->rate[e]) > 0;
    if (!route(&net, (int)x, wanted)) return INFINITY;
  }
  return congestion(&net);
}
