#include "gcp/loss.h"

#define SIMD_TEMPLATE "gcp/loss_template.h"
#include "base/simd_each.h"

void loss_evaluate(gcp_loss loss, const loss_cells *cells) { SIMD_PICK(evaluate)(loss, cells); }
