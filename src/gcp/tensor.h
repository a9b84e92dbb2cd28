#ifndef LONGSYNTH_GCP_TENSOR_H
#define LONGSYNTH_GCP_TENSOR_H

#include "gcp/loss.h"

#include <stdint.h>

/* Every tensor is held as a matrix whose two sides share out the modes:
 *   dense   both sides are grids, so the array is used where it lies;
 *   ragged  the outer side lists subject and visit pairs, the inner side is the variables;
 *   sparse  the outer side lists whole cells, the inner side has no modes and length 1. */

enum { GCP_MAX_MODES = 32, TILE_OUTER = 128, TILE_INNER = 32, TILE_CELLS = 4096 };

typedef struct {
  size_t n_modes, length;
  size_t mode[GCP_MAX_MODES];      /* in a grid the first runs fastest */
  const int *index[GCP_MAX_MODES]; /* from 1, or all NULL for a grid */
  size_t stride, choice_stride;    /* steps through the values and the choices */
  bool sorted;                     /* by the last mode */
} gcp_side;

typedef struct {
  size_t n_modes, size[GCP_MAX_MODES];
  gcp_side outer, inner;
  const double *value;  /* NaN is missing */
  const int *whole;     /* in place of `value`; INT_MIN is missing */
  const double *weight; /* or NULL */
  const double *offset; /* added to the model at each inner position, or NULL */
  bool absent_zero;     /* cells that a sparse tensor does not list are zeros, not missing */
  size_t n_losses;
  const gcp_loss *losses;
  const uint8_t *choice; /* of loss, if there are several */
} gcp_tensor;

static inline bool tensor_is_sparse(const gcp_tensor *tensor) { return !tensor->inner.n_modes; }

/* The number of cells, listed or not. */
double tensor_cells(const gcp_tensor *tensor);

double tensor_value(const gcp_tensor *tensor, size_t at);

/* The row, from 0, in each of a side's modes at `n` positions from `first` on. */
void side_rows(const gcp_tensor *tensor, const gcp_side *side, size_t first, size_t n,
               uint32_t (*rows)[TILE_OUTER]);

/* A rectangle of cells, copied out: `n_inner` runs of `n_outer`, each padded with missing cells to
 * `width`, a whole number of vectors. */
typedef struct {
  size_t outer, inner, n_outer, n_inner, width;
  double *x, *weight, *choice;
} gcp_tile;

gcp_tile tile_new(void);
void tile_place(gcp_tile *tile, size_t outer, size_t n_outer, size_t inner, size_t n_inner);
void tile_read(const gcp_tensor *tensor, gcp_tile *tile);

/* A tile's cells fall into parts that each have one loss. Gives a part's loss, where it starts,
 * and the inputs of its `cells` but for the model. */
size_t tile_parts(const gcp_tensor *tensor, const gcp_tile *tile);
size_t tile_part(const gcp_tensor *tensor, const gcp_tile *tile, size_t part, size_t *start,
                 loss_cells *cells);

/* Fills in one survey per loss, of the listed cells. */
void tensor_survey(const gcp_tensor *tensor, loss_survey *surveys);

#endif
