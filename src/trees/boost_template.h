/* Template: boosting's inverse links. Both arrays have SIMD_PAD spare elements at the end. */

TARGET static void FN(logistic_each)(size_t n, const double *x, double *out) {
  for (size_t i = 0; i < n; i += LANES) {
    FN(store)(out + i, FN(logistic)(FN(load)(x + i)).probability);
  }
}

TARGET static void FN(exp_each)(size_t n, const double *x, double *out) {
  for (size_t i = 0; i < n; i += LANES) FN(store)(out + i, FN(exp)(FN(load)(x + i)));
}
