/* Template: the arithmetic of synth/filter.h. */

#define FACTOR(slot) SLOT(track + PER_FACTOR * r + (slot))

/* The slot factor is interpolated, so that expected values move smoothly. */
TARGET static void FN(set_time_factors)(const board *b) {
  const factor_layout *f = &b->layout->factors;
  const size_t track = b->layout->factor_track;
  const float n_slots = (float)f->n_slots;
  float *slots = b->slots;
  EACH_VECTOR(b) {
    const FLOATS position = SLOT(CLOCK_PROGRESS) * n_slots - 0.5F;
    for (size_t r = 0; r < f->rank; r++) {
      FACTOR(FACTOR_NEWS) = FN(fill_float)(0);
      FACTOR(FACTOR_TIME) = FN(fill_float)(f->slots[r]);
    }
    for (size_t slot = 1; slot < f->n_slots; slot++) {
      const FLOATS part = FN(clamp_float)(position - (float)(slot - 1), 0, 1);
      const float *to = f->slots + slot * f->rank, *from = to - f->rank;
      for (size_t r = 0; r < f->rank; r++) FACTOR(FACTOR_TIME) += part * (to[r] - from[r]);
    }
  }
}

/* Rare events that made each other likelier without bound would run away in a copy. */
INLINE FLOATS FN(level_off)(FLOATS x) { return x / (1 + 0.5F * FN(abs_float)(x)); }

TARGET static void FN(expect)(const board *b, const float *loadings) {
  const size_t track = b->layout->factor_track, rank = b->layout->factors.rank;
  float *slots = b->slots;
  EACH_VECTOR(b) {
    FLOATS expected = {0}, news = {0}, size = FN(fill_float)(0.05F);
    for (size_t r = 0; r < rank; r++) {
      const FLOATS loading = loadings[r] * FACTOR(FACTOR_TIME);
      expected += loading * FACTOR(FACTOR_MEAN);
      news += loading * FACTOR(FACTOR_NEWS);
      size += loading * loading;
    }
    SLOT(ASK_EXPECTED_FULL) = FN(clamp_float)(expected, -8, 8);
    SLOT(ASK_EXPECTED) = FN(level_off)(expected);
    SLOT(ASK_EXPECTED_NEWS) = FN(level_off)(news / size);
  }
}

TARGET static void FN(learn)(const board *b, const float *loadings, size_t slice, size_t cell) {
  const factor_layout *f = &b->layout->factors;
  const size_t track = b->layout->factor_track, rank = f->rank;
  const slice_kind kind = (slice_kind)f->kind[slice];
  const float offset = (float)f->offset[slice], worth = (float)f->weight[slice];
  float *slots = b->slots;
  EACH_VECTOR(b) {
    FLOATS mean = FN(fill_float)(offset), doubt = {0}, curvature = FN(fill_float)(1);
    for (size_t r = 0; r < rank; r++) {
      const FLOATS loading = loadings[r] * FACTOR(FACTOR_TIME);
      mean += loading * FACTOR(FACTOR_MEAN);
      doubt += loading * loading * (1 - FACTOR(FACTOR_KNOWN));
    }
    FLOATS value = SLOT(IN_SCORE), weight = worth * SLOT(IN_SEEN);
    if (kind == SLICE_COUNT) {
      value = SLOT(IN_VALUE);
      mean = FN(exp_float)(mean);
      curvature = FN(max_float)(mean, (mean + value) / 2);
    } else if (kind != SLICE_SCORE) {
      value = FN(indicate)(SLOT(IN_CELL) == (float)cell);
      if (kind == SLICE_MISSING) value = 1 - SLOT(IN_SEEN), weight = FN(fill_float)(worth);
      mean = 1 / (1 + FN(exp_float)(-mean));
      /* Between the curvature here and where a surprise leads. */
      curvature = FN(max_float)(mean * (1 - mean), 0.2F * (value - mean) * (value - mean));
    }
    const FLOATS surprise = weight * (value - mean);
    weight /= 1 + weight * curvature * doubt;
    const FLOATS pull = weight * (value - mean), gain = weight * curvature;
    for (size_t r = 0; r < rank; r++) {
      const FLOATS loading = loadings[r] * FACTOR(FACTOR_TIME),
                   reach = loading * (1 - FACTOR(FACTOR_KNOWN));
      FACTOR(FACTOR_NEWS) += loading * surprise;
      FACTOR(FACTOR_MEAN) += reach * pull;
      FACTOR(FACTOR_KNOWN) += reach * reach * gain;
    }
  }
}
