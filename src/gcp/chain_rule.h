#ifndef LONGSYNTH_GCP_CHAIN_RULE_H
#define LONGSYNTH_GCP_CHAIN_RULE_H

#include "gcp/shape.h"

/* A position on a side has a row: the elementwise product of one factor row from each of the side's
 * modes. These form such rows, and take derivatives in them back to the factors. */

/* Up to TILE_OUTER adjacent positions. */
typedef struct {
  const gcp_shape *shape;
  size_t n, n_modes;
  const double *factor[GCP_MAX_MODES];
  uint32_t row[GCP_MAX_MODES][TILE_OUTER];
} side_block;

void block_open(side_block *block, const gcp_tensor *tensor, const gcp_side *side,
                const gcp_shape *shape, const double *factors, size_t first, size_t n);

/* Stores the positions' rows, or the sum of each. */
void block_rows(const side_block *block, double *rows);
void block_row_sums(const side_block *block, double *sums);

/* Stores the outer product of each of `n` rows, as a triangle. */
void rows_squared(const gcp_shape *shape, size_t n, const double *rows, double *triangles);

/* Add to `to[m]`, where it is not NULL, the derivatives for the side's m-th mode. `from` has a row
 * or a triangle per position or, if `uniform`, one number for all its entries. */
void chain_gradients(const side_block *block, const double *from, bool uniform, double *const *to);
void chain_hessians(const side_block *block, const double *from, bool uniform, double *const *to,
                    double *scratch_row);

#endif
