#ifndef LONGSYNTH_CHAINS_CUTS_H
#define LONGSYNTH_CHAINS_CUTS_H

#include "chains/moves.h"

#include <stdbool.h>

/* The flow out of sets of states. Here a table's rates are symmetric stationary flows. Every flow
 * is a sum of positive terms, so that a tiny bottleneck is not lost. */

enum { CUTS_MAX_STATES = 30 };

typedef struct {
  double mass, ratio; /* the ratio is flow over mass */
  double code;        /* a subset's bits, or first * n + last for an interval */
} cut;

typedef struct {
  size_t count;
  cut *cuts;
} cut_list;

typedef struct {
  const double *weight; /* the mass of each state, which may be 0 */
  double max_mass;
  bool whole_profile;
} cut_request;

/* These list some sets, in no order. Among them is the one of least ratio and, for the whole
 * profile, every one whose ratio is less than that of all lighter sets. */
cut_list cuts_of_subsets(const move_table *flows, const cut_request *request);

/* `link[i]` is the flow between states i - 1 and i, for i from 0 to n. */
cut_list cuts_of_intervals(size_t n, const double *link, const cut_request *request);

/* out[k] is the flow out of the states whose position is at most k. */
void cuts_of_prefixes(const move_table *flows, const int *position, double *out);

/* The flows as an n x n matrix. */
double *cuts_dense_flows(const move_table *flows);

#endif
