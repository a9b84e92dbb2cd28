#include "gcp/chain_rule.h"

#define SIMD_TEMPLATE "gcp/chain_rule_template.h"
#include "base/simd_each.h"

void block_open(side_block *block, const gcp_tensor *tensor, const gcp_side *side,
                const gcp_shape *shape, const double *factors, size_t first, size_t n) {
  block->shape = shape;
  block->n = n;
  block->n_modes = side->n_modes;
  for (size_t m = 0; m < side->n_modes; m++) {
    block->factor[m] = factors + mode_start(shape, side->mode[m]);
  }
  side_rows(tensor, side, first, n, block->row);
}

void block_rows(const side_block *block, double *rows) { SIMD_PICK(products)(block, false, rows); }

void block_row_sums(const side_block *block, double *sums) {
  SIMD_PICK(products)(block, true, sums);
}

void rows_squared(const gcp_shape *shape, size_t n, const double *rows, double *triangles) {
  SIMD_PICK(squares)(shape, n, rows, triangles);
}

void chain_gradients(const side_block *block, const double *from, bool uniform, double *const *to) {
  SIMD_PICK(gradients)(block, from, uniform, to);
}

void chain_hessians(const side_block *block, const double *from, bool uniform, double *const *to,
                    double *scratch_row) {
  SIMD_PICK(hessians)(block, from, uniform, to, scratch_row);
}
