#include "chains/envelope.h"

#include "base/memory.h"

typedef enum { UNSEEN, SCOUTED, PLACED, SET_ASIDE } visit;

typedef struct {
  const move_table *tables[2];
  size_t n_tables;
  unsigned char *mark;
} search;

/* Lists breadth first the states that `root` reaches among those marked as it is. */
static size_t spread(const search *graph, int root, visit mark, int *queue) {
  const unsigned char open = graph->mark[root];
  size_t tail = 1;
  queue[0] = root;
  graph->mark[root] = mark;
  for (size_t head = 0; head < tail; head++) {
    for (size_t side = 0; side < graph->n_tables; side++) {
      const move_table *moves = graph->tables[side];
      EACH_MOVE(e, moves, queue[head]) {
        if (graph->mark[moves->to[e]] != open) continue;
        graph->mark[moves->to[e]] = mark;
        queue[tail++] = moves->to[e];
      }
    }
  }
  return tail;
}

void envelope_order(const move_table *moves, const move_table *arrivals, int last, int *order) {
  const size_t n = moves->n;
  const search graph = {
      {moves, arrivals}, moves->to == arrivals->to ? 1 : 2, NEW(unsigned char, n)};
  const size_t hub_degree = 64 + 16 * moves_count(moves) / n;
  size_t placed = 0, end = n;
  if (last >= 0) {
    graph.mark[last] = SET_ASIDE;
    order[--end] = last;
  }
  for (size_t x = 0; x < n; x++) {
    const size_t degree = (size_t)(moves->start[x + 1] - moves->start[x]) +
                          (size_t)(arrivals->start[x + 1] - arrivals->start[x]);
    if (degree <= hub_degree || graph.mark[x] != UNSEEN) continue;
    graph.mark[x] = SET_ASIDE;
    order[--end] = (int)x;
  }
  int *queue = NEW(int, n);
  /* The inner loop repeats only if `arrivals` is not the transpose of `moves`. */
  for (size_t x = 0; x < n; x++) {
    while (graph.mark[x] < PLACED) {
      const int far =
          graph.mark[x] == UNSEEN ? queue[spread(&graph, (int)x, SCOUTED, queue) - 1] : (int)x;
      for (size_t left = spread(&graph, far, PLACED, queue); left > 0;)
        order[placed++] = queue[--left];
    }
  }
}

envelope envelope_layout(const move_table *moves, const int *order) {
  const size_t n = moves->n;
  envelope shape = {n, order, NEW(int, n), NEW(size_t, n), NEW(size_t, n + 1)};
  for (size_t i = 0; i < n; i++) {
    shape.position[order[i]] = (int)i;
    shape.first[i] = i;
  }
  for (size_t x = 0; x < n; x++) {
    EACH_MOVE(e, moves, x) {
      const size_t i = (size_t)shape.position[x], j = (size_t)shape.position[moves->to[e]];
      size_t *first = shape.first + size_max(i, j);
      *first = size_min(*first, size_min(i, j));
    }
  }
  for (size_t i = 0; i < n; i++) shape.offset[i + 1] = shape.offset[i] + i - shape.first[i];
  return shape;
}

double envelope_work(const envelope *shape) {
  int *opening = NEW(int, shape->n);
  for (size_t i = 0; i < shape->n; i++) opening[shape->first[i]]++;
  double rows = 0, work = 0;
  for (size_t j = 0; j < shape->n; j++) {
    rows += opening[j] - 1;
    work += rows * rows;
  }
  return work;
}
