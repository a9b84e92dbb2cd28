#ifndef LONGSYNTH_GCP_SPAN_H
#define LONGSYNTH_GCP_SPAN_H

#include "gcp/chain_rule.h"
#include "gcp/kernel.h"

/* One worker's share of a pass: a span of the outer side, against the whole inner side. */

typedef struct {
  const gcp_tensor *tensor;
  const gcp_shape *shape;
  const double *factors;
  const gcp_pass *pass;
  const double *inner_rows, *inner_squares;
} span_input;

/* Sums are added to these, which are NULL where not wanted. */
typedef struct {
  size_t first, end;
  double *outer[N_PARTS][GCP_MAX_MODES]; /* by factor row, for each outer mode */
  double *inner[N_PARTS];                /* by inner position */
  double loss, curvature, curvature_squares;
} span_sums;

typedef struct {
  side_block block;
  gcp_tile tile;
  double *model, *slope, *value, *curvature, *scratch; /* like the tile */
  double *rows, *transposed, *squares;                 /* of the block */
  double *sums[N_PARTS];                               /* by position in the block */
} span_workspace;

static inline size_t part_width(const gcp_shape *shape, gcp_part part) {
  return part == PART_GRADIENT ? shape->stride : part == PART_TOTALS ? N_TOTALS : shape->triangle;
}

/* Takes what memory the workspace, zeroed at first, lacks for this input. Main thread only. */
void span_prepare(const span_input *input, span_workspace *work);
void span_run(const span_input *input, span_workspace *work, span_sums *sums);

/* Takes one part's sums by position in the workspace's block back to the factor rows. */
void span_chain(span_workspace *work, gcp_part part, const double *from, double *const *to);

#endif
