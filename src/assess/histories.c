#include "assess/histories.h"

#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static void describe_history(size_t length, const double *x, double traits[N_HISTORY_TRAITS]) {
  double n = 0, sum = 0;
  for (size_t i = 0; i < length; i++) {
    if (isnan(x[i])) continue;
    n++;
    sum += x[i];
  }
  for (size_t k = 0; k < N_HISTORY_TRAITS; k++) traits[k] = n > 0 || k == HISTORY_COUNT ? 0 : NAN;
  if (n == 0) return;
  const double level = sum / n, half_turn = acos(-1);
  double position = 0.5, latest = NAN;
  for (size_t i = 0; i < length; i++) {
    if (isnan(x[i])) continue;
    const double wave = cos(half_turn * position++ / n), departure = x[i] - level;
    traits[HISTORY_DRIFT] -= departure * wave * sqrt(2) / n;
    traits[HISTORY_BEND] += departure * (2 * wave * wave - 1) * sqrt(2) / n;
    traits[HISTORY_SCATTER] += departure * departure / n;
    if (!isnan(latest)) traits[HISTORY_ROUGHNESS] += fabs(x[i] - latest) / n;
    traits[HISTORY_REPEATS] += (x[i] == latest) / n;
    latest = x[i];
  }
  traits[HISTORY_COUNT] = n;
  traits[HISTORY_LEVEL] = level;
  traits[HISTORY_SCATTER] = sqrt(traits[HISTORY_SCATTER]);
  traits[HISTORY_LATEST] = latest;
}

void histories_describe(size_t n_subjects, const int *start, const double *values, double *out) {
  for (size_t i = 0; i < n_subjects; i++) {
    double traits[N_HISTORY_TRAITS];
    describe_history((size_t)(start[i + 1] - start[i]), values + start[i], traits);
    for (size_t k = 0; k < N_HISTORY_TRAITS; k++) out[k * n_subjects + i] = traits[k];
  }
}

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

static uint64_t value_bits(double x) {
  uint64_t bits = UINT64_MAX;
  x += 0.0; /* turns -0 into 0 */
  if (!isnan(x)) memcpy(&bits, &x, sizeof bits);
  return bits;
}

void histories_hash(size_t n_groups, const int *start, size_t n_columns,
                    const double *const *columns, double *out) {
  for (size_t group = 0; group < n_groups; group++) {
    uint64_t total = 0;
    for (int i = start[group]; i < start[group + 1]; i++) {
      uint64_t row = 0;
      for (size_t j = 0; j < n_columns; j++) row = scramble((row + 1) ^ value_bits(columns[j][i]));
      total += row;
    }
    out[group] = (double)(total >> 11);
  }
}

void histories_count_holders(size_t n, const int *code, const int *owner, size_t n_codes,
                             int *out) {
  int *latest_holder = NEW(int, n_codes + 1);
  for (size_t c = 0; c < n_codes; c++) out[c] = 0;
  for (size_t i = 0; i < n; i++) {
    if (code[i] > 0) out[code[i] - 1] += latest_holder[code[i]] != owner[i];
    latest_holder[code[i]] = owner[i];
  }
}
