#include "gcp/sample.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/threads.h"

enum { CHUNK = 1024 };

static const size_t *find_row_starts(const gcp_tensor *tensor) {
  const size_t last = tensor->outer.n_modes - 1, n_rows = tensor->size[tensor->outer.mode[last]];
  size_t *start = NEW(size_t, n_rows + 1);
  for (size_t at = 0; at < tensor->outer.length; at++) start[tensor->outer.index[last][at]]++;
  for (size_t row = 0; row < n_rows; row++) start[row + 1] += start[row];
  return start;
}

gcp_sample sample_new(const gcp_tensor *source, size_t n, bool stratified) {
  gcp_sample sample = {.source = source,
                       .stratified = stratified && source->absent_zero,
                       .row_start = source->absent_zero ? find_row_starts(source) : NULL,
                       .tensor = *source,
                       .value = NEW(double, n),
                       .weight = NEW(double, n),
                       .choice = NEW(uint8_t, n)};
  gcp_tensor *tensor = &sample.tensor;
  tensor->outer =
      (gcp_side){.n_modes = source->n_modes, .length = n, .stride = 1, .choice_stride = 1};
  tensor->inner = (gcp_side){.length = 1};
  for (size_t mode = 0; mode < source->n_modes; mode++) {
    tensor->outer.mode[mode] = mode;
    tensor->outer.index[mode] = sample.index[mode] = NEW(int, n);
  }
  tensor->value = sample.value;
  tensor->whole = NULL;
  tensor->weight = sample.weight;
  tensor->absent_zero = false;
  tensor->choice = source->choice ? sample.choice : NULL;
  return sample;
}

static size_t random_below(random_stream *stream, size_t n) {
  return size_min((size_t)(random_uniform(stream) * (double)n), n - 1);
}

/* Makes the source's listed cell at these positions the t-th of the sample. */
static void take_listed(gcp_sample *sample, size_t t, size_t outer, size_t inner, double weight) {
  const gcp_tensor *source = sample->source;
  const gcp_side *sides[2] = {&source->outer, &source->inner};
  uint32_t rows[GCP_MAX_MODES][TILE_OUTER];
  for (size_t s = 0; s < 2; s++) {
    side_rows(source, sides[s], s ? inner : outer, 1, rows);
    for (size_t m = 0; m < sides[s]->n_modes; m++) {
      sample->index[sides[s]->mode[m]][t] = (int)rows[m][0] + 1;
    }
  }
  const size_t at = outer * source->outer.stride + inner * source->inner.stride;
  sample->value[t] = tensor_value(source, at);
  sample->weight[t] = source->weight ? weight * source->weight[at] : weight;
  if (!source->choice) return;
  sample->choice[t] =
      source->choice[outer * source->outer.choice_stride + inner * source->inner.choice_stride];
}

/* Where the source lists the sample's t-th cell, or the length of the list if it does not. */
static size_t find_listed(const gcp_sample *sample, size_t t) {
  const gcp_side *side = &sample->source->outer;
  const size_t row = (size_t)sample->index[side->mode[side->n_modes - 1]][t] - 1;
  for (size_t low = sample->row_start[row], high = sample->row_start[row + 1]; low < high;) {
    const size_t middle = low + (high - low) / 2;
    int order = 0;
    for (size_t m = side->n_modes - 1; order == 0 && m-- > 0;) {
      order = side->index[m][middle] - sample->index[side->mode[m]][t];
    }
    if (order == 0) return middle;
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return side->length;
}

typedef struct {
  gcp_sample *sample;
  uint64_t seed;
} draw_job;

static void draw_chunk(void *data, size_t chunk, size_t worker) {
  (void)worker;
  const draw_job *job = data;
  gcp_sample *sample = job->sample;
  const gcp_tensor *source = sample->source;
  random_stream stream = random_open(job->seed, chunk);
  const size_t n = sample->tensor.outer.length, length = source->outer.length;
  const size_t n_listed = !source->absent_zero ? n : sample->stratified && length ? n / 2 : 0;
  for (size_t t = chunk * CHUNK; t < size_min((chunk + 1) * CHUNK, n); t++) {
    if (t < n_listed) {
      const size_t outer = random_below(&stream, length);
      take_listed(sample, t, outer, random_below(&stream, source->inner.length),
                  (double)length * (double)source->inner.length / (double)n_listed);
      continue;
    }
    for (size_t mode = 0; mode < source->n_modes; mode++) {
      sample->index[mode][t] = (int)random_below(&stream, source->size[mode]) + 1;
    }
    sample->value[t] = 0;
    sample->weight[t] = tensor_cells(source) / (double)(n - n_listed);
    const size_t at = find_listed(sample, t);
    if (at < length) take_listed(sample, t, at, 0, n_listed ? 0 : sample->weight[t]);
  }
}

void sample_draw(gcp_sample *sample, uint64_t seed) {
  draw_job job = {sample, seed};
  threads_run(size_ceil(sample->tensor.outer.length, CHUNK), draw_chunk, &job);
}
