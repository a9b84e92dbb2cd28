#include "gcp/kernel.h"

#include "base/dense.h"
#include "base/threads.h"
#include "gcp/span.h"

#include <string.h>

/* Partial sums belong to spans, which the data alone define, and are added in order. A span owns
 * its rows of the mode that the outer side is sorted by, and has a copy of all the other sums. */
enum { MAX_SPANS = 16, ADD_CHUNK = 4096 };

struct gcp_kernel {
  span_input input;
  span_workspace *workspaces;
  span_sums spans[MAX_SPANS];
  size_t n_spans;
  bool owns;                            /* whether spans own the last outer mode */
  size_t copy_first[GCP_MAX_MODES + 1]; /* rows: the inner positions, then each outer mode */
  double *copies[N_PARTS];              /* spans x rows x width */
  double *inner_rows, *inner_squares;
};

static size_t copy_rows(const gcp_kernel *kernel) {
  return kernel->copy_first[kernel->input.tensor->outer.n_modes];
}

/* Enough work for each to be worth a thread, and copies that stay well under the data's size. */
static size_t count_spans(const gcp_kernel *kernel, size_t width) {
  const gcp_tensor *tensor = kernel->input.tensor;
  const size_t cells = tensor->outer.length * tensor->inner.length;
  const size_t work = (cells + 8 * tensor->outer.length) * (width + 8);
  size_t n = work > 200000 ? 2 : 1;
  while (n > 1 && n < MAX_SPANS && work / n > 4000000 && tensor->outer.length / n >= TILE_OUTER &&
         16 * n * copy_rows(kernel) * width < cells) {
    n *= 2;
  }
  return n;
}

static bool starts_row(const gcp_tensor *tensor, size_t position) {
  const gcp_side *side = &tensor->outer;
  const int *index = side->index[side->n_modes - 1];
  if (index) return index[position] != index[position - 1];
  return position % (side->length / tensor->size[side->mode[side->n_modes - 1]]) == 0;
}

static void cut_spans(gcp_kernel *kernel, size_t n_spans) {
  const gcp_tensor *tensor = kernel->input.tensor;
  const size_t length = tensor->outer.length;
  kernel->n_spans = n_spans;
  for (size_t span = 0, first = 0; span < n_spans; span++) {
    size_t end = size_min(size_max(size_pad(length * (span + 1) / n_spans, 8), first), length);
    while (kernel->owns && end > 0 && end < length && !starts_row(tensor, end)) end++;
    kernel->spans[span] = (span_sums){.first = first, .end = end};
    first = end;
  }
}

gcp_kernel *kernel_new(const gcp_tensor *tensor, const gcp_shape *shape) {
  gcp_kernel *kernel = NEW(gcp_kernel, 1);
  const gcp_side *outer = &tensor->outer;
  kernel->input = (span_input){.tensor = tensor, .shape = shape};
  kernel->workspaces = NEW(span_workspace, threads_for(MAX_SPANS));
  kernel->owns = outer->sorted && tensor->size[outer->mode[outer->n_modes - 1]] >= TILE_OUTER;
  kernel->copy_first[0] = tensor->inner.length;
  for (size_t m = 0; m < outer->n_modes; m++) {
    const bool owned = kernel->owns && m + 1 == outer->n_modes;
    kernel->copy_first[m + 1] = kernel->copy_first[m] + (owned ? 0 : tensor->size[outer->mode[m]]);
  }
  kernel->input.inner_rows = kernel->inner_rows =
      NEW_TABLE(double, tensor->inner.length, shape->stride);
  return kernel;
}

static bool side_wanted(const gcp_side *side, mode_set modes) {
  for (size_t m = 0; m < side->n_modes; m++) {
    if (mode_in(modes, side->mode[m])) return true;
  }
  return false;
}

static double *mode_part(const span_input *input, gcp_part part, size_t mode) {
  if (!input->pass->part[part] || !mode_in(input->pass->modes, mode)) return NULL;
  return input->pass->part[part] + input->shape->first[mode] * part_width(input->shape, part);
}

static void aim_spans(gcp_kernel *kernel, gcp_part part) {
  const span_input *input = &kernel->input;
  const gcp_side *outer = &input->tensor->outer;
  const size_t width = part_width(input->shape, part), size = copy_rows(kernel) * width;
  if (!kernel->copies[part]) {
    const size_t most = count_spans(kernel, part == PART_HESSIAN ? width : input->shape->stride);
    kernel->copies[part] = memory_take_unset(size_max(most, 2) * size, sizeof(double));
  }
  for (size_t span = 0; span < kernel->n_spans; span++) {
    span_sums *sums = kernel->spans + span;
    double *copy = kernel->copies[part] + span * size;
    if (side_wanted(&input->tensor->inner, input->pass->modes)) sums->inner[part] = copy;
    for (size_t m = 0; m < outer->n_modes; m++) {
      double *whole = mode_part(input, part, outer->mode[m]);
      const bool direct = span == 0 || (kernel->owns && m + 1 == outer->n_modes);
      sums->outer[part][m] = direct || !whole ? whole : copy + kernel->copy_first[m] * width;
    }
  }
}

/* The owned row at which a span starts, counting rows that no position has. */
static size_t owned_start(const gcp_tensor *tensor, size_t position) {
  const gcp_side *side = &tensor->outer;
  const size_t last = side->n_modes - 1, size = tensor->size[side->mode[last]];
  if (position == side->length) return size;
  if (position == 0 || !side->index[last]) return position / size_max(1, side->length / size);
  return (size_t)side->index[last][position] - 1;
}

static void clear_span(const gcp_kernel *kernel, const span_sums *sums, gcp_part part) {
  const gcp_tensor *tensor = kernel->input.tensor;
  const size_t width = part_width(kernel->input.shape, part), bytes = width * sizeof(double);
  if (sums->inner[part]) memset(sums->inner[part], 0, tensor->inner.length * bytes);
  for (size_t m = 0; m < tensor->outer.n_modes; m++) {
    const bool owned = kernel->owns && m + 1 == tensor->outer.n_modes;
    const size_t first = owned && sums != kernel->spans ? owned_start(tensor, sums->first) : 0;
    const size_t end = owned ? owned_start(tensor, sums->end) : tensor->size[tensor->outer.mode[m]];
    if (sums->outer[part][m])
      memset(sums->outer[part][m] + first * width, 0, (end - first) * bytes);
  }
}

static void run_span(void *data, size_t span, size_t worker) {
  gcp_kernel *kernel = data;
  span_sums sums = kernel->spans[span];
  for (gcp_part part = 0; part < N_PARTS; part++) clear_span(kernel, kernel->spans + span, part);
  span_run(&kernel->input, kernel->workspaces + worker, &sums);
  kernel->spans[span] = sums;
}

typedef struct {
  size_t n_spans, length;
  double *sums[MAX_SPANS];
} add_job;

static void add_chunk(void *data, size_t chunk, size_t worker) {
  (void)worker;
  const add_job *job = data;
  const size_t first = chunk * ADD_CHUNK, n = size_min(ADD_CHUNK, job->length - first);
  for (size_t span = 1; span < job->n_spans; span++) {
    dense_add_scaled(n, 1, job->sums[span] + first, job->sums[0] + first);
  }
}

/* Adds every span's sums to the first's: for the m-th outer mode or, after those, the inner side.
 */
static void add_spans(const gcp_kernel *kernel, gcp_part part, size_t m) {
  const bool inner = m == kernel->input.tensor->outer.n_modes;
  const size_t rows =
      inner ? kernel->copy_first[0] : kernel->copy_first[m + 1] - kernel->copy_first[m];
  add_job job = {kernel->n_spans, rows * part_width(kernel->input.shape, part), {NULL}};
  for (size_t span = 0; span < job.n_spans; span++) {
    job.sums[span] = inner ? kernel->spans[span].inner[part] : kernel->spans[span].outer[part][m];
  }
  if (job.sums[0] && job.n_spans > 1)
    threads_run(size_ceil(job.length, ADD_CHUNK), add_chunk, &job);
}

static void open_inner(gcp_kernel *kernel, size_t first) {
  const span_input *input = &kernel->input;
  const gcp_side *inner = &input->tensor->inner;
  block_open(&kernel->workspaces->block, input->tensor, inner, input->shape, input->factors, first,
             size_min(TILE_OUTER, inner->length - first));
}

static void form_inner(gcp_kernel *kernel) {
  span_input *input = &kernel->input;
  const size_t length = input->tensor->inner.length;
  for (size_t first = 0; first < length; first += TILE_OUTER) {
    open_inner(kernel, first);
    block_rows(&kernel->workspaces->block, kernel->inner_rows + first * input->shape->stride);
  }
  if (!input->pass->part[PART_HESSIAN]) return;
  if (!kernel->inner_squares) {
    input->inner_squares = kernel->inner_squares =
        NEW_TABLE(double, length, input->shape->triangle);
  }
  rows_squared(input->shape, length, kernel->inner_rows, kernel->inner_squares);
}

static void chain_inner(gcp_kernel *kernel, gcp_part part) {
  const span_input *input = &kernel->input;
  const gcp_side *inner = &input->tensor->inner;
  const size_t width = part_width(input->shape, part);
  double *to[GCP_MAX_MODES];
  for (size_t m = 0; m < inner->n_modes; m++) {
    to[m] = mode_part(input, part, inner->mode[m]);
    if (to[m]) memset(to[m], 0, mode_rows(input->shape, inner->mode[m]) * width * sizeof(double));
  }
  for (size_t first = 0; first < inner->length; first += TILE_OUTER) {
    open_inner(kernel, first);
    span_chain(kernel->workspaces, part, kernel->spans->inner[part] + first * width, to);
  }
}

void kernel_run(gcp_kernel *kernel, const double *factors, gcp_pass *pass) {
  span_input *input = &kernel->input;
  input->factors = factors;
  input->pass = pass;
  size_t n_spans = count_spans(kernel, input->shape->stride);
  if (pass->part[PART_HESSIAN]) {
    n_spans = size_min(size_max(n_spans, 2), count_spans(kernel, input->shape->triangle));
  }
  cut_spans(kernel, n_spans);
  for (gcp_part part = 0; part < N_PARTS; part++) {
    if (pass->part[part]) aim_spans(kernel, part);
  }
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    span_prepare(input, kernel->workspaces + worker);
  }
  if (!tensor_is_sparse(input->tensor)) form_inner(kernel);
  threads_run(n_spans, run_span, kernel);

  pass->loss = pass->curvature = pass->curvature_squares = 0;
  for (size_t span = 0; span < n_spans; span++) {
    pass->loss += kernel->spans[span].loss;
    pass->curvature += kernel->spans[span].curvature;
    pass->curvature_squares += kernel->spans[span].curvature_squares;
  }
  for (gcp_part part = 0; part < N_PARTS; part++) {
    for (size_t m = 0; m <= input->tensor->outer.n_modes; m++) add_spans(kernel, part, m);
    if (kernel->spans->inner[part]) chain_inner(kernel, part);
  }
}
