#ifndef LONGSYNTH_CHAINS_SET_GAPS_H
#define LONGSYNTH_CHAINS_SET_GAPS_H

#include <stdbool.h>
#include <stddef.h>

/* Exact spectral profiles. The gap of a set is the least E(f) / Var(f), or E(f) / mean(f^2), over
 * functions f >= 0 that vanish outside it. */

enum { SET_GAPS_MAX_STATES = 20 };

typedef struct {
  size_t n;
  const double *law;
  bool by_variance;
  double ceiling; /* above every gap */
  size_t n_sets;
  const int *code; /* proper subsets by rising mass, coded as in chains/cuts.h */
} set_gap_request;

/* These store the gap of each set that beats all earlier ones, and infinity for the others. */
void set_gaps_of_subsets(const double *dense_flows, const set_gap_request *request, double *gap);
void set_gaps_of_intervals(const double *link, const set_gap_request *request, double *gap);

#endif
