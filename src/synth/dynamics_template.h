/* Template: runs a column's filter over its values, with other parameters in each lane. */

#include "synth/kalman_template.h"

TARGET static void FN(try_parameters)(const reading *readings, size_t n, const float *parameters,
                                      trial *trials) {
  for (size_t lane = 0; lane < N_TRIALS; lane += FLOAT_LANES) {
    FLOATS p[N_DYNAMICS], state[STATE_SIZE] = {{0}};
    for (size_t k = 0; k < N_DYNAMICS; k++) memcpy(p + k, parameters + k * N_TRIALS + lane, BYTES);
    const FN(kalman_model) model = FN(kalman_model_of)(p);
    for (size_t i = 0; i < n; i++) {
      const reading r = readings[i];
      if (r.is_first) memset(state, 0, sizeof state);
      const FN(kalman_forecast) f =
          FN(kalman_predict)(&model, state, 1, FN(age_of)(FN(fill_float)(r.since)),
                             FN(fill_float)(r.elapsed), FN(fill_float)(r.progress));
      FN(kalman_update)(&f, state, 1, FN(fill_float)(r.score), FN(fill_float)(1));
      const FLOATS log_variance = FN(log_float)(f.variance);
      memcpy(trials[i].mean + lane, &f.mean, BYTES);
      memcpy(trials[i].log_variance + lane, &log_variance, BYTES);
    }
  }
}
