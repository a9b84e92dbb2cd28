#include "nuts/ranking.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 8, RADIX = 1 << DIGIT_BITS, DIGITS = 3, SHORT_RUN = 32 };

/* An integer that sorts as the value does. */
static inline uint64_t key_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits ^ (-(bits >> 63) | (uint64_t)1 << 63);
}

static void insertion_sort(size_t n, ranked *items) {
  for (size_t i = 1; i < n; i++) {
    const ranked item = items[i];
    size_t j = i;
    for (; j > 0 && items[j - 1].value > item.value; j--) items[j] = items[j - 1];
    items[j] = item;
  }
}

/* A radix sort on the leading digits of the keys' range, and again within long runs that share
 * them. */
static void sort_roughly(size_t n, ranked *items, ranked *spare) {
  uint64_t least = UINT64_MAX, most = 0;
  for (size_t i = 0; i < n; i++) {
    const uint64_t key = key_of(items[i].value);
    least = key < least ? key : least;
    most = key > most ? key : most;
  }
  if (least == most) return;
  int shift = 0;
  while ((most - least) >> shift >> (DIGITS * DIGIT_BITS)) shift++;
#define LEADING(item) ((key_of((item).value) - least) >> shift)

  size_t next[DIGITS][RADIX] = {{0}};
  for (size_t i = 0; i < n; i++) {
    const uint64_t leading = LEADING(items[i]);
    next[0][leading % RADIX]++;
    next[1][leading / RADIX % RADIX]++;
    next[2][leading / RADIX / RADIX]++;
  }
  for (int digit = 0; digit < DIGITS; digit++) {
    const ranked *from = digit % 2 ? spare : items;
    ranked *to = digit % 2 ? items : spare;
    for (size_t value = 0, start = 0; value < RADIX; value++) {
      const size_t count = next[digit][value];
      next[digit][value] = start;
      start += count;
    }
    for (size_t i = 0; i < n; i++) {
      to[next[digit][(LEADING(from[i]) >> digit * DIGIT_BITS) % RADIX]++] = from[i];
    }
  }
  memcpy(items, spare, n * sizeof *items);

  for (size_t first = 0; first + SHORT_RUN < n; first++) {
    size_t last = first + SHORT_RUN;
    if (LEADING(items[last]) != LEADING(items[first])) continue;
    while (last + 1 < n && LEADING(items[last + 1]) == LEADING(items[first])) last++;
    sort_roughly(last + 1 - first, items + first, spare);
    first = last;
  }
#undef LEADING
}

void ranking_sort(size_t n, ranked *items, ranked *spare) {
  if (n > SHORT_RUN) sort_roughly(n, items, spare);
  insertion_sort(n, items);
}

/* The distances fall and then rise, so the largest that is left is always at one end. */
void ranking_fold(size_t n, const ranked *sorted, double centre, ranked *folded) {
  for (size_t low = 0, high = n - 1; n-- > 0;) {
    const size_t take_low = centre - sorted[low].value > sorted[high].value - centre;
    const ranked item = sorted[take_low ? low : high];
    folded[n] = (ranked){fabs(item.value - centre), item.at};
    low += take_low;
    high -= 1 - take_low;
  }
}

double ranking_quantile(size_t n, const ranked *sorted, double p) {
  const double index = 1 + (double)(n - 1) * p, part = index - floor(index);
  const double low = sorted[(size_t)index - 1].value, high = sorted[(size_t)ceil(index) - 1].value;
  return low == high ? low : (1 - part) * low + part * high;
}

/* Blom's score, for a rank that counts from 0. */
static double rank_score(double rank, size_t n) {
  return normal_quantile((rank + 0.625) / ((double)n + 0.25));
}

const double *ranking_score_table(size_t n) {
  double *table = NEW(double, n);
  for (size_t i = 0; i < n / 2; i++) table[n - 1 - i] = -(table[i] = rank_score((double)i, n));
  return table;
}

void ranking_scores(size_t n, const ranked *sorted, const double *table, double *scores) {
  for (size_t first = 0; first < n;) {
    size_t last = first;
    while (last + 1 < n && sorted[last + 1].value == sorted[first].value) last++;
    const size_t twice = first + last;
    const double score = twice % 2 ? rank_score((double)twice / 2, n) : table[twice / 2];
    for (; first <= last; first++) scores[sorted[first].at] = score;
  }
}
