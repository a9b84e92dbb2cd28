#ifndef LONGSYNTH_RANKING_H
#define LONGSYNTH_RANKING_H

#include <stddef.h>

typedef struct {
  double value;
  size_t at;
} ranked;

/* Sorts by value, in linear time. No value may be NaN. `spare` holds n items. */
void ranking_sort(size_t n, ranked *items, ranked *spare);

/* Sorted items become their distances from `centre`, sorted too. */
void ranking_fold(size_t n, const ranked *sorted, double centre, ranked *folded);

/* R's default quantile, of type 7. */
double ranking_quantile(size_t n, const ranked *sorted, double p);

/* The normal score of each of n ranks. Main thread only. */
const double *ranking_score_table(size_t n);

/* Puts each item's normal score at its place in `scores`. Ties share their mean rank. */
void ranking_scores(size_t n, const ranked *sorted, const double *table, double *scores);

#endif
