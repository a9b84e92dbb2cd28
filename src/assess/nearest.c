#include "assess/nearest.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

enum { TILE_QUERIES = 64, TILE_CANDIDATES = 96, SCAN_LANES = 8 };

/* The nearest candidate c to q has the largest q.c - |c|^2 / 2. A tile of candidates holds one row
 * per dimension, then a row of the second term. */
typedef struct {
  const point_set *queries, *candidates;
  bool skip_own;
  const float *tiles;
  float *workspaces;
  double *index, *distance;
} nearest_job;

static size_t tile_size(const point_set *points) {
  return (points->n_dimensions + 1) * TILE_CANDIDATES;
}

static size_t workspace_size(const point_set *points) {
  return TILE_QUERIES * (points->n_dimensions + TILE_CANDIDATES);
}

static const float *pack_tiles(const point_set *points) {
  const size_t n_tiles = size_ceil(points->n, TILE_CANDIDATES);
  float *tiles = NEW_TABLE(float, n_tiles, tile_size(points));
  for (size_t i = 0; i < n_tiles * TILE_CANDIDATES; i++) {
    float *to = tiles + i / TILE_CANDIDATES * tile_size(points) + i % TILE_CANDIDATES;
    double norm = i < points->n ? 0 : INFINITY;
    for (size_t k = 0; k < points->n_dimensions && i < points->n; k++) {
      const double x = points->x[k * points->n + i];
      to[k * TILE_CANDIDATES] = (float)x;
      norm += x * x;
    }
    to[points->n_dimensions * TILE_CANDIDATES] = (float)(-norm / 2);
  }
  return tiles;
}

/* Has no early exit, so that it vectorises. */
static bool any_above(const float *scores, float best) {
  int above[SCAN_LANES] = {0}, any = 0;
  for (size_t j = 0; j < TILE_CANDIDATES; j += SCAN_LANES) {
    for (size_t lane = 0; lane < SCAN_LANES; lane++) above[lane] |= -(scores[j + lane] > best);
  }
  for (size_t lane = 0; lane < SCAN_LANES; lane++) any |= above[lane];
  return any;
}

static double point_distance(const point_set *a, size_t i, const point_set *b, size_t j) {
  double sum = 0;
  for (size_t k = 0; k < a->n_dimensions; k++) {
    const double gap = a->x[k * a->n + i] - b->x[k * b->n + j];
    sum += gap * gap;
  }
  return sqrt(sum);
}

static void search_tile(void *job_, size_t task, size_t worker) {
  const nearest_job *job = job_;
  const point_set *queries = job->queries;
  const size_t first = task * TILE_QUERIES, n = size_min(TILE_QUERIES, queries->n - first);
  const size_t width = queries->n_dimensions;
  float *rows = job->workspaces + worker * workspace_size(queries);
  float *scores = rows + TILE_QUERIES * width, best[TILE_QUERIES];
  size_t nearest[TILE_QUERIES] = {0};
  for (size_t i = 0; i < n; i++) {
    best[i] = -INFINITY;
    for (size_t k = 0; k < width; k++) {
      rows[i * width + k] = (float)queries->x[k * queries->n + first + i];
    }
  }
  const product_shape shape = {n, TILE_CANDIDATES, width,          width,
                               1, TILE_CANDIDATES, TILE_CANDIDATES};
  const float *tile = job->tiles;
  for (size_t at = 0; at < job->candidates->n; at += TILE_CANDIDATES, tile += tile_size(queries)) {
    for (size_t i = 0; i < n; i++) {
      memcpy(scores + i * TILE_CANDIDATES, tile + width * TILE_CANDIDATES,
             TILE_CANDIDATES * sizeof *scores);
    }
    dense_product_float(&shape, rows, tile, scores);
    for (size_t i = 0; i < n; i++) {
      const float *own = scores + i * TILE_CANDIDATES;
      if (!any_above(own, best[i])) continue;
      for (size_t j = 0; j < TILE_CANDIDATES; j++) {
        if (own[j] > best[i] && !(job->skip_own && at + j == first + i)) {
          best[i] = own[j];
          nearest[i] = at + j;
        }
      }
    }
  }
  for (size_t i = 0; i < n; i++) {
    job->index[first + i] = (double)(nearest[i] + 1);
    job->distance[first + i] = point_distance(queries, first + i, job->candidates, nearest[i]);
  }
}

void nearest_points(const point_set *queries, const point_set *candidates, bool skip_own,
                    double *index, double *distance) {
  const size_t n_tasks = size_ceil(queries->n, TILE_QUERIES);
  float *workspaces = NEW_TABLE(float, threads_for(n_tasks), workspace_size(queries));
  nearest_job job = {queries,    candidates, skip_own, pack_tiles(candidates),
                     workspaces, index,      distance};
  threads_run(n_tasks, search_tile, &job);
}
