#include "chains/cells.h"

#include "base/scalar.h"

#include <R_ext/Utils.h>

/* The squared straight line between two points rises with their distance, and is quick to find. */
static inline double squared_chord(const point_set *points, size_t a, size_t b) {
  double total = 0;
  const double *column = points->coordinates;
  for (size_t k = 0; k < points->dimension; k++, column += points->n) {
    const double direct = fabs(column[a] - column[b]);
    const double side = at_most(direct, points->period - direct);
    total += side * side;
  }
  return total;
}

static double squared_chord_at(const point_set *points, double distance) {
  if (points->on_sphere && distance >= M_PI) return INFINITY;
  const double chord = points->on_sphere ? 2 * sin(distance / 2) : distance;
  return distance < 0 ? -1 : chord * chord;
}

static double distance_at(const point_set *points, double squared) {
  return points->on_sphere ? 2 * asin(at_most(sqrt(squared) / 2, 1)) : sqrt(squared);
}

size_t cells_near(const point_set *centres, double reach, int *from, int *to) {
  const double most = squared_chord_at(centres, reach);
  size_t count = 0;
  for (size_t b = 0; b < centres->n; b++) {
    for (size_t a = 0; a < centres->n; a++) {
      if (squared_chord(centres, a, b) > most) continue;
      if (from) {
        from[count] = (int)a + 1;
        to[count] = (int)b + 1;
      }
      count++;
    }
  }
  return count;
}

/* The squared chords between which a pair of nodes is partly within the radius. */
typedef struct {
  double inner, outer;
} rim;

static inline double share_within(const cell_rule *rule, rim edge, size_t x, size_t y) {
  if (edge.inner == INFINITY) return 1;
  const double squared = squared_chord(&rule->nodes, x, y);
  if (squared <= edge.inner) return 1;
  if (squared >= edge.outer) return 0;
  return clamp(0.5 + (rule->radius - distance_at(&rule->nodes, squared)) / rule->spacing, 0, 1);
}

static inline double proposed_height(const cell_rule *rule, size_t x, size_t y) {
  return rule->heights ? rule->heights[y * rule->nodes.n + x] : rule->height;
}

static inline double accepted_height(const cell_rule *rule, size_t x, size_t y) {
  const double height = proposed_height(rule, x, y);
  if (!rule->target) return height;
  return at_most(proposed_height(rule, y, x) * (rule->target[y] / rule->target[x]), height);
}

double cells_integrate(const cell_rule *rule, double *flow, double *moving) {
  const size_t m = rule->per_cell;
  const rim edge = {squared_chord_at(&rule->nodes, rule->radius - rule->spacing / 2),
                    squared_chord_at(&rule->nodes, rule->radius + rule->spacing / 2)};
  double square_norm = 0;
  for (size_t pair = 0; pair < rule->n_pairs; pair++) {
    const size_t left = (size_t)(rule->from[pair] - 1) * m,
                 reached = (size_t)(rule->to[pair] - 1) * m;
    for (size_t y = reached; y < reached + m; y++) {
      double inflow = 0, squares = 0;
      for (size_t x = left; x < left + m; x++) {
        const double share = share_within(rule, edge, x, y);
        if (share == 0) continue;
        const double whole = accepted_height(rule, x, y) * rule->volume[y];
        moving[x] += share * whole;
        inflow += rule->law[x] * share * whole;
        squares += rule->law[x] * share * whole * (whole / rule->law[y]);
      }
      flow[pair] += inflow;
      square_norm += squares;
    }
    if (pair % 4096 == 0) R_CheckUserInterrupt();
  }
  return square_norm;
}
