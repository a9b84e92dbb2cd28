/* Template: one step of the filter of synth/dynamics.h, in every lane. */

#ifndef KALMAN_STATE
#define KALMAN_STATE
/* The state is level, slope and wander for each series, and then how far their covariance has
 * fallen; so it starts at zero. Filtering a constant and time as well shows how much of any fixed
 * level or slope, such as a treatment's, a forecast leaves open. */
enum { SERIES_VALUE, SERIES_ONE, SERIES_TIME, N_SERIES };
enum { FALL_LL = 3 * N_SERIES, FALL_LS, FALL_SS, FALL_LW, FALL_SW, FALL_WW, STATE_SIZE };
#endif

typedef struct {
  FLOATS level, slope, wander, noise, covariance, half_life, sharpness, bend, mean_level,
      mean_slope;
} FN(kalman_model);

typedef struct {
  FLOATS time, fade, gain[3], series[N_SERIES], variance, mean;
} FN(kalman_forecast);

INLINE FN(kalman_model) FN(kalman_model_of)(const FLOATS *p) {
  const FLOATS correlation = 2 / (1 + FN(exp_float)(-p[DYNAMICS_CORRELATION])) - 1;
  return (FN(kalman_model)){
      .level = FN(exp_float)(p[DYNAMICS_LEVEL]),
      .slope = FN(exp_float)(p[DYNAMICS_SLOPE]),
      .wander = FN(exp_float)(p[DYNAMICS_WANDER]),
      .noise = FN(exp_float)(p[DYNAMICS_NOISE]) + 1e-4F,
      .covariance = correlation * FN(exp_float)((p[DYNAMICS_LEVEL] + p[DYNAMICS_SLOPE]) / 2),
      .half_life = p[DYNAMICS_HALF_LIFE],
      .sharpness = FN(exp_float)(p[DYNAMICS_SHARPNESS]),
      .bend = 1 / (1 + FN(exp_float)(-p[DYNAMICS_BEND])),
      .mean_level = p[DYNAMICS_MEAN_LEVEL],
      .mean_slope = p[DYNAMICS_MEAN_SLOPE]};
}

/* Parts of the state are `stride` vectors apart. `age` is the log time since the last value. */
INLINE FN(kalman_forecast)
    FN(kalman_predict)(const FN(kalman_model) * m, const FLOATS *state, size_t stride, FLOATS age,
                       FLOATS elapsed, FLOATS progress) {
  FN(kalman_forecast) f;
  const FLOATS t = f.time = elapsed + m->bend * (progress - elapsed);
  const FLOATS fade = f.fade = 1 / (1 + FN(exp_float)(m->sharpness * (age - m->half_life)));
  const FLOATS cross = m->covariance - state[FALL_LS * stride];
  const FLOATS lw = fade * state[FALL_LW * stride], sw = fade * state[FALL_SW * stride];
  f.gain[0] = m->level - state[FALL_LL * stride] + t * cross - lw;
  f.gain[1] = cross + t * (m->slope - state[FALL_SS * stride]) - sw;
  f.gain[2] = m->wander - fade * fade * state[FALL_WW * stride] - lw - t * sw;
  f.variance = FN(clamp_float)(f.gain[0] + t * f.gain[1] + f.gain[2], 0, 1e4F) + m->noise;
#pragma GCC unroll 3
  for (size_t k = 0; k < N_SERIES; k++) {
    const FLOATS *own = state + 3 * k * stride;
    f.series[k] = FN(clamp_float)(own[0] + t * own[stride] + fade * own[2 * stride], -8, 8);
  }
  f.mean = f.series[SERIES_VALUE] + m->mean_level * (1 - f.series[SERIES_ONE]) +
           m->mean_slope * (t - f.series[SERIES_TIME]);
  return f;
}

/* Lanes whose `seen` is 0 stay as they are. */
INLINE void FN(kalman_update)(const FN(kalman_forecast) * f, FLOATS *state, size_t stride,
                              FLOATS score, FLOATS seen) {
  const FLOATS precision = seen / f->variance, fade = 1 + seen * (f->fade - 1);
  const FLOATS values[N_SERIES] = {score, FN(fill_float)(1), f->time}, *gain = f->gain;
#pragma GCC unroll 3
  for (size_t k = 0; k < N_SERIES; k++) {
    FLOATS *own = state + 3 * k * stride;
    const FLOATS pull = (values[k] - f->series[k]) * precision;
    own[0] += gain[0] * pull;
    own[stride] += gain[1] * pull;
    /* The last term keeps a faded wander from becoming a slow, denormal number. */
    own[2 * stride] = fade * own[2 * stride] + gain[2] * pull + 1e-12F;
  }
  const FLOATS level = gain[0] * precision, slope = gain[1] * precision;
  state[FALL_LL * stride] += level * gain[0];
  state[FALL_LS * stride] += level * gain[1];
  state[FALL_SS * stride] += slope * gain[1];
  state[FALL_LW * stride] = fade * state[FALL_LW * stride] + level * gain[2];
  state[FALL_SW * stride] = fade * state[FALL_SW * stride] + slope * gain[2];
  state[FALL_WW * stride] = fade * fade * state[FALL_WW * stride] + precision * gain[2] * gain[2];
}

/* The log of a time in typical gaps. */
INLINE FLOATS FN(age_of)(FLOATS since) {
  return FN(log_float)(FN(clamp_float)(since, 0, 1e9F) + 0.05F);
}
