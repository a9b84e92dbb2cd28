#include "gcp/kernel.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/simd.h"
#include "gcp/loss.h"

#include <string.h>

static void fill_records(const gcp_kernel *kernel, const double *rows, size_t n, double *records) {
  const size_t rank = kernel->factors->rank;
  for (size_t i = 0; i < n; i++, rows += rank, records += kernel->width) {
    double *outer = records + kernel->split;
    for (size_t r = 0; r < rank; r++) {
      records[r] = rows[r];
      for (size_t s = 0; s <= r; s++) *outer++ = rows[r] * rows[s];
    }
  }
}

static const double *new_records(const gcp_kernel *kernel, const double *rows, size_t n) {
  double *records = NEW_TABLE(double, n, kernel->width);
  fill_records(kernel, rows, n, records);
  return records;
}

gcp_kernel gcp_kernel_new(const gcp_tensor *tensor, const gcp_factors *factors) {
  gcp_kernel kernel = {.tensor = tensor, .factors = factors};
  kernel.split = size_pad(factors->rank, SIMD_PAD);
  kernel.width = kernel.split + size_pad(packed_size(factors->rank), SIMD_PAD);
  kernel.slice_records = new_records(&kernel, factors->slices, tensor->n_slices);
  kernel.slot_records = new_records(&kernel, factors->slots, tensor->n_slots);
  return kernel;
}

gcp_workspace gcp_workspace_new(const gcp_kernel *kernel) {
  const size_t cells = kernel->tensor->n_slices * GCP_TILE;
  return (gcp_workspace){.paired = NEW_TABLE(double, kernel->factors->rank, GCP_TILE),
                         .model = NEW(double, cells),
                         .value = NEW(double, GCP_TILE),
                         .weight = NEW(double, GCP_TILE),
                         .slope = NEW(double, cells),
                         .curvature = NEW(double, cells),
                         .row_records = NEW_TABLE(double, kernel->width, GCP_TILE),
                         .own_records = NEW_TABLE(double, kernel->width, GCP_CHUNK),
                         .row_loss = NEW(double, GCP_TILE)};
}

/* A short tile is copied out and padded with zeros, which are missing cells. */
static const double *whole_vectors(const double *from, size_t n, size_t padded, double *buffer) {
  if (n == padded) return from;
  for (size_t t = 0; t < padded; t++) buffer[t] = t < n ? from[t] : 0;
  return buffer;
}

static void tile_losses(const gcp_kernel *kernel, gcp_workspace *work, size_t row, size_t n) {
  const gcp_tensor *tensor = kernel->tensor;
  const gcp_factors *factors = kernel->factors;
  const size_t rank = factors->rank, padded = size_pad(n, SIMD_PAD);
  for (size_t t = 0; t < n; t++) {
    const double *subject = factors->subjects + work->owner[t] * rank;
    const double *slot = factors->slots + (size_t)tensor->slot[row + t] * rank;
    for (size_t r = 0; r < rank; r++) work->paired[r * GCP_TILE + t] = subject[r] * slot[r];
  }
  for (size_t j = 0; j < tensor->n_slices; j++) {
    const double offset = tensor->offset[j];
    for (size_t t = 0; t < GCP_TILE; t++) work->model[j * GCP_TILE + t] = offset;
  }
  const product_shape shape = {tensor->n_slices, padded, rank, rank, 1, GCP_TILE, GCP_TILE};
  dense_product(&shape, factors->slices, work->paired, work->model);

  memset(work->row_loss, 0, GCP_TILE * sizeof(double));
  for (size_t j = 0; j < tensor->n_slices; j++) {
    const size_t at = j * tensor->n_rows + row;
    const loss_cells cells = {.n = padded,
                              .value = whole_vectors(tensor->value + at, n, padded, work->value),
                              .weight = whole_vectors(tensor->weight + at, n, padded, work->weight),
                              .model = work->model + j * GCP_TILE,
                              .total = work->row_loss,
                              .slope = work->slope + j * GCP_TILE,
                              .curvature = work->curvature + j * GCP_TILE};
    loss_evaluate((gcp_loss)tensor->loss[j], &cells);
  }
}

/* Weights the records `from` by the slopes (first part) and the curvatures (second part). */
static void contract(const gcp_kernel *kernel, const gcp_workspace *work, product_shape shape,
                     const double *from, double *to) {
  shape.b_row = shape.c_row = kernel->width;
  shape.n = kernel->split;
  dense_product(&shape, work->slope, from, to);
  shape.n = kernel->width - kernel->split;
  dense_product(&shape, work->curvature, from + kernel->split, to + kernel->split);
}

static void tile_derivatives(const gcp_kernel *kernel, gcp_workspace *work, size_t first,
                             size_t row, size_t n, gcp_mode mode, double *records) {
  const size_t width = kernel->width, n_slices = kernel->tensor->n_slices;
  memset(work->row_records, 0, n * width * sizeof(double));
  if (mode != MODE_SLICE) {
    const product_shape by_row = {.m = n, .k = n_slices, .a_row = 1, .a_column = GCP_TILE};
    contract(kernel, work, by_row, kernel->slice_records, work->row_records);
  }
  for (size_t t = 0; t < n; t++) {
    const size_t own = (work->owner[t] - first) * width;
    const size_t slot = (size_t)kernel->tensor->slot[row + t] * width;
    double *record = work->row_records + t * width;
    if (mode == MODE_SUBJECT) {
      dense_add_times(width, record, kernel->slot_records + slot, records + own);
    } else if (mode == MODE_SLOT) {
      dense_add_times(width, record, work->own_records + own, records + slot);
    } else {
      dense_add_times(width, work->own_records + own, kernel->slot_records + slot, record);
    }
  }
  if (mode == MODE_SLICE) {
    const product_shape by_slice = {.m = n_slices, .k = n, .a_row = GCP_TILE, .a_column = 1};
    contract(kernel, work, by_slice, work->row_records, records);
  }
}

void gcp_evaluate(const gcp_kernel *kernel, gcp_workspace *work, size_t first, size_t count,
                  gcp_mode mode, double *loss, double *records) {
  const int *start = kernel->tensor->start;
  const gcp_factors *factors = kernel->factors;
  if (mode == MODE_SLICE || mode == MODE_SLOT) {
    fill_records(kernel, factors->subjects + first * factors->rank, count, work->own_records);
  }
  memset(loss, 0, count * sizeof(double));
  const size_t end = (size_t)start[first + count];
  for (size_t row = (size_t)start[first], subject = first; row < end; row += GCP_TILE) {
    const size_t n = size_min(GCP_TILE, end - row);
    for (size_t t = 0; t < n; t++) {
      while ((size_t)start[subject + 1] <= row + t) subject++;
      work->owner[t] = subject;
    }
    tile_losses(kernel, work, row, n);
    for (size_t t = 0; t < n; t++) loss[work->owner[t] - first] += work->row_loss[t];
    if (mode != MODE_NONE) tile_derivatives(kernel, work, first, row, n, mode, records);
  }
}
