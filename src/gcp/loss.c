#include "gcp/loss.h"

#include "base/scalar.h"

#define SIMD_TEMPLATE "gcp/loss_template.h"
#include "base/simd_each.h"

double loss_evaluate(const gcp_loss *loss, const loss_cells *cells, double *scratch) {
  if (loss->kind == LOSS_GIVEN) {
    loss_cells unweighted = *cells;
    unweighted.value = scratch;
    unweighted.slope = scratch + cells->n;
    unweighted.curvature = cells->curvature ? scratch + 2 * cells->n : NULL;
    loss->callback(loss->context, &unweighted);
  }
  return SIMD_PICK(evaluate)(loss, cells, scratch);
}

void loss_add_survey(const gcp_loss *loss, const loss_cells *cells, loss_survey *survey) {
  SIMD_PICK(survey)(loss, cells, survey);
}
