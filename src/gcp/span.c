#include "gcp/span.h"

#include "base/dense.h"

#include <string.h>

static double *unset(size_t count) { return memory_take_unset(count, sizeof(double)); }

void span_prepare(const span_input *input, span_workspace *work) {
  const gcp_shape *shape = input->shape;
  if (!work->model) {
    work->tile = tile_new();
    work->model = NEW(double, TILE_CELLS);
    work->slope = NEW(double, TILE_CELLS);
    work->value = NEW(double, TILE_CELLS);
    work->curvature = NEW(double, TILE_CELLS);
    work->scratch = unset((size_t)3 * TILE_CELLS);
    work->rows = unset(TILE_OUTER * shape->stride);
    work->transposed = NEW_TABLE(double, shape->stride, TILE_OUTER);
  }
  if (tensor_is_sparse(input->tensor)) return;
  for (gcp_part part = 0; part < N_PARTS; part++) {
    if (!input->pass->part[part] || work->sums[part]) continue;
    work->sums[part] = unset(TILE_OUTER * part_width(shape, part));
    if (part == PART_HESSIAN) work->squares = unset(TILE_OUTER * shape->triangle);
  }
}

static bool any_wanted(const side_block *block, double *const *to) {
  for (size_t m = 0; m < block->n_modes; m++) {
    if (to[m]) return true;
  }
  return false;
}

static void chain_totals(const side_block *block, const double *loss, const double *curvature,
                         size_t step, double *const *to) {
  for (size_t m = 0; m < block->n_modes; m++) {
    for (size_t t = 0; to[m] && t < block->n; t++) {
      double *totals = to[m] + (size_t)block->row[m][t] * N_TOTALS;
      totals[TOTAL_LOSS] += loss[t * step];
      totals[TOTAL_CURVATURE] += curvature[t * step];
    }
  }
}

void span_chain(span_workspace *work, gcp_part part, const double *from, double *const *to) {
  if (part == PART_GRADIENT) {
    chain_gradients(&work->block, from, false, to);
  } else if (part == PART_HESSIAN) {
    chain_hessians(&work->block, from, false, to, work->scratch);
  } else {
    chain_totals(&work->block, from + TOTAL_LOSS, from + TOTAL_CURVATURE, N_TOTALS, to);
  }
}

/* The problem counts every cell of such a tensor as a zero, so a listed one takes that back. */
static double take_back_zeros(const gcp_tensor *tensor, span_workspace *work) {
  const bool quadratic = tensor->losses->kind == LOSS_GAUSSIAN;
  double total = 0;
  for (size_t t = 0; t < work->tile.n_outer; t++) {
    const double m = work->model[t], zero = quadratic ? m * m : m;
    total += zero;
    work->value[t] -= zero;
    work->slope[t] -= quadratic ? 2 * m : 1;
    if (quadratic) work->curvature[t] -= 2;
  }
  return total;
}

static void tile_losses(const span_input *input, span_workspace *work, span_sums *sums) {
  const gcp_tensor *tensor = input->tensor;
  const bool totals = input->pass->part[PART_TOTALS];
  const bool second = totals || input->pass->part[PART_HESSIAN];
  for (size_t part = 0, start; part < tile_parts(tensor, &work->tile); part++) {
    loss_cells cells;
    const size_t loss = tile_part(tensor, &work->tile, part, &start, &cells);
    cells.model = work->model + start;
    cells.slope = work->slope + start;
    cells.value = second ? work->value + start : NULL;
    cells.curvature = second ? work->curvature + start : NULL;
    sums->loss += loss_evaluate(tensor->losses + loss, &cells, work->scratch);
  }
  if (tensor->absent_zero) sums->loss -= take_back_zeros(tensor, work);
  if (!totals) return;
  const size_t n = work->tile.width * work->tile.n_inner;
  sums->curvature += dense_sum(n, work->curvature);
  sums->curvature_squares += dense_dot(n, work->curvature, work->curvature);
}

static void write_model(const span_input *input, const span_workspace *work) {
  const gcp_tile *tile = &work->tile;
  const size_t across = input->tensor->outer.stride, down = input->tensor->inner.stride;
  double *to = input->pass->model + tile->outer * across + tile->inner * down;
  for (size_t q = 0; q < tile->n_inner; q++) {
    for (size_t p = 0; p < tile->n_outer; p++) {
      to[p * across + q * down] = work->model[q * tile->width + p];
    }
  }
}

static void sparse_block(const span_input *input, span_workspace *work, span_sums *sums,
                         size_t first) {
  const side_block *block = &work->block;
  tile_place(&work->tile, first, block->n, 0, 1);
  block_row_sums(block, work->model);
  if (input->pass->model) {
    write_model(input, work);
    return;
  }
  tile_read(input->tensor, &work->tile);
  tile_losses(input, work, sums);
  if (input->pass->part[PART_GRADIENT]) {
    chain_gradients(block, work->slope, true, sums->outer[PART_GRADIENT]);
  }
  chain_totals(block, work->value, work->curvature, 1, sums->outer[PART_TOTALS]);
  chain_hessians(block, work->curvature, true, sums->outer[PART_HESSIAN], work->scratch);
}

static void tile_model(const span_input *input, span_workspace *work) {
  const gcp_tile *tile = &work->tile;
  const size_t stride = input->shape->stride;
  memset(work->model, 0, tile->n_inner * tile->width * sizeof(double));
  for (size_t q = 0; input->tensor->offset && q < tile->n_inner; q++) {
    const double offset = input->tensor->offset[tile->inner + q];
    for (size_t p = 0; p < tile->width; p++) work->model[q * tile->width + p] = offset;
  }
  const product_shape shape = {tile->n_inner, tile->width, input->shape->rank, stride, 1,
                               TILE_OUTER,    tile->width};
  dense_product(&shape, input->inner_rows + tile->inner * stride, work->transposed, work->model);
}

/* Weights each side's rows or squares by the tile's `cells`, and adds them to the other's sums. */
static void contract(const gcp_tile *tile, const double *cells, size_t width,
                     const double *outer_rows, const double *inner_rows, double *outer_sums,
                     double *inner_sums) {
  if (outer_sums) {
    const product_shape shape = {tile->n_outer, width, tile->n_inner, 1, tile->width, width, width};
    dense_product(&shape, cells, inner_rows + tile->inner * width, outer_sums);
  }
  if (inner_sums) {
    const product_shape shape = {tile->n_inner, width, tile->n_outer, tile->width, 1, width, width};
    dense_product(&shape, cells, outer_rows, inner_sums + tile->inner * width);
  }
}

static void add_totals(span_workspace *work, const double *cells, size_t total, double *outer_sums,
                       double *inner_sums) {
  const gcp_tile *tile = &work->tile;
  for (size_t q = 0; inner_sums && q < tile->n_inner; q++) {
    inner_sums[(tile->inner + q) * N_TOTALS + total] +=
        dense_sum(tile->width, cells + q * tile->width);
  }
  if (!outer_sums) return;
  const double one = 1;
  const product_shape shape = {1, tile->width, tile->n_inner, 0, 0, tile->width, tile->width};
  memset(work->scratch, 0, tile->width * sizeof(double));
  dense_product(&shape, &one, cells, work->scratch);
  for (size_t p = 0; p < tile->n_outer; p++) outer_sums[p * N_TOTALS + total] += work->scratch[p];
}

static void dense_block(const span_input *input, span_workspace *work, span_sums *sums,
                        size_t first) {
  const gcp_shape *shape = input->shape;
  const gcp_pass *pass = input->pass;
  const size_t n = work->block.n, length = input->tensor->inner.length;
  gcp_tile *tile = &work->tile;
  block_rows(&work->block, work->rows);
  for (size_t p = 0; !pass->linear && p < n; p++) {
    for (size_t r = 0; r < shape->rank; r++) {
      work->transposed[r * TILE_OUTER + p] = work->rows[p * shape->stride + r];
    }
  }
  if (sums->inner[PART_HESSIAN]) rows_squared(shape, n, work->rows, work->squares);
  double *own[N_PARTS] = {NULL};
  for (gcp_part part = 0; part < N_PARTS; part++) {
    if (!any_wanted(&work->block, sums->outer[part])) continue;
    own[part] = memset(work->sums[part], 0, n * part_width(shape, part) * sizeof(double));
  }

  const size_t depth = size_pad(size_ceil(length, size_ceil(length, TILE_INNER)), 4);
  for (size_t inner = 0; inner < length; inner += depth) {
    tile_place(tile, first, n, inner, size_min(depth, length - inner));
    if (!pass->linear) tile_model(input, work);
    if (pass->model) {
      write_model(input, work);
      continue;
    }
    tile_read(input->tensor, tile);
    if (!pass->linear) tile_losses(input, work, sums);
    contract(tile, pass->linear ? tile->x : work->slope, shape->stride, work->rows,
             input->inner_rows, own[PART_GRADIENT], sums->inner[PART_GRADIENT]);
    contract(tile, work->curvature, shape->triangle, work->squares, input->inner_squares,
             own[PART_HESSIAN], sums->inner[PART_HESSIAN]);
    add_totals(work, work->value, TOTAL_LOSS, own[PART_TOTALS], sums->inner[PART_TOTALS]);
    add_totals(work, work->curvature, TOTAL_CURVATURE, own[PART_TOTALS], sums->inner[PART_TOTALS]);
  }
  for (gcp_part part = 0; part < N_PARTS; part++) {
    if (own[part]) span_chain(work, part, own[part], sums->outer[part]);
  }
}

void span_run(const span_input *input, span_workspace *work, span_sums *sums) {
  const gcp_tensor *tensor = input->tensor;
  for (size_t first = sums->first; first < sums->end; first += TILE_OUTER) {
    block_open(&work->block, tensor, &tensor->outer, input->shape, input->factors, first,
               size_min(TILE_OUTER, sums->end - first));
    (tensor_is_sparse(tensor) ? sparse_block : dense_block)(input, work, sums, first);
  }
}
