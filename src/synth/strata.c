#include "synth/strata.h"

#include <math.h>

/* By band of forecast, and at random within one. The same order at each question would tie
 * subjects' answers together. */
static lane_list order_of(size_t n, const double *forecast, random_stream *stream) {
  lane_list shuffled = {0}, order = {.n = n};
  double mean = 0, spread = 0;
  uint64_t bits = 0;
  for (size_t i = 0; i < n; i++, bits >>= 16) {
    if (i % 4 == 0) bits = random_bits(stream);
    const size_t other = (size_t)((bits & 0xffff) * (i + 1) >> 16);
    shuffled.at[i] = shuffled.at[other];
    shuffled.at[other] = (uint8_t)i;
    mean += forecast[i];
  }
  mean /= (double)n;
  for (size_t i = 0; i < n; i++) spread += fabs(forecast[i] - mean);
  spread *= 0.85 / (double)n;

  /* Each band's count, and then its next place, is a byte of one word. */
  uint8_t shift[BATCH];
  uint32_t places = 0;
  for (size_t i = 0; i < n; i++) {
    const double x = forecast[shuffled.at[i]] - mean;
    shift[i] = (uint8_t)(8 * ((x > -spread) + (x > 0) + (x > spread)));
    places += 1U << shift[i];
  }
  places *= 0x01010100U;
  for (size_t i = 0; i < n; i++) {
    order.at[places >> shift[i] & 0xff] = shuffled.at[i];
    places += 1U << shift[i];
  }
  return order;
}

/* Any run of multiples of the golden ratio is spread evenly, modulo 1. */
void stratified_uniforms(size_t n, const double *forecast, random_stream *stream, double *uniform) {
  const lane_list order = order_of(n, forecast, stream);
  uint64_t point = random_bits(stream);
  for (size_t i = 0; i < n; i++, point += 0x9e3779b97f4a7c15U) {
    uniform[order.at[i]] = ((double)(int64_t)(point >> 12) + 0.5) * 0x1p-52;
  }
}

void stratified_trials(size_t n, const double *chance, random_stream *stream, bool *yes) {
  double expected = 0;
  for (size_t i = 0; i < n; i++) expected += chance[i];
  /* The order cannot matter when at most one says yes. */
  const lane_list order = expected > 1 ? order_of(n, chance, stream) : lanes_up_to(n);
  uint64_t total = random_bits(stream) >> 12;
  for (size_t i = 0; i < n; i++) {
    total += (uint64_t)(int64_t)(chance[order.at[i]] * 0x1p52);
    yes[order.at[i]] = total >> 52;
    total &= ((uint64_t)1 << 52) - 1;
  }
}
