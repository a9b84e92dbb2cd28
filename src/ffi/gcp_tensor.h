#ifndef LONGSYNTH_FFI_GCP_TENSOR_H
#define LONGSYNTH_FFI_GCP_TENSOR_H

#include "ffi/args.h"
#include "gcp/shape.h"

/* The list that R/gcp-tensor.R describes. A loss written in R keeps the work on one thread. */
const gcp_tensor *as_tensor(SEXP x, SEXP threads);

/* A list of matrices, one per mode, to and from the layout of gcp/shape.h. Unprotected. */
double *as_factors(SEXP x, const gcp_tensor *tensor, gcp_shape *shape);
SEXP wrap_factors(const gcp_shape *shape, const double *factors, mode_set modes);

#endif
