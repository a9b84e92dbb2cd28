/* Cuts, set gaps and paths. `flows` is a table of moves whose rates are stationary flows. */

#include "base/memory.h"
#include "chains/cuts.h"
#include "chains/paths.h"
#include "chains/set_gaps.h"
#include "ffi/chain.h"
#include "ffi/entries.h"

#include <float.h>
#include <limits.h>

/* The flows of a birth-death chain, as chains/cuts.h takes them. */
static const double *line_links(const move_table *flows) {
  double *link = NEW(double, flows->n + 1);
  for (size_t x = 0; x < flows->n; x++) {
    EACH_MOVE(e, flows, x) {
      if ((size_t)flows->to[e] == x + 1) link[x + 1] = flows->rate[e];
    }
  }
  return link;
}

SEXP ffi_chain_cuts(SEXP flows, SEXP options) {
  const move_table table = as_moves(flows);
  const cut_request request = {field_masses(options, "weight", table.n),
                               field_number(options, "max_mass", 0, DBL_MAX),
                               field_flag(options, "whole_profile")};
  const bool intervals = field_flag(options, "intervals");
  require(request.max_mass > 0 && (intervals || table.n <= CUTS_MAX_STATES), "size");
  const cut_list found = intervals ? cuts_of_intervals(table.n, line_links(&table), &request)
                                   : cuts_of_subsets(&table, &request);
  SEXP out = PROTECT(NAMED_LIST("mass", "value", "code"));
  double *mass = put_doubles(out, 0, found.count), *ratio = put_doubles(out, 1, found.count);
  double *code = put_doubles(out, 2, found.count);
  for (size_t i = 0; i < found.count; i++) {
    mass[i] = found.cuts[i].mass;
    ratio[i] = found.cuts[i].ratio;
    code[i] = found.cuts[i].code;
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_prefix_cuts(SEXP flows, SEXP sweep) {
  const move_table table = as_moves(flows);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)table.n));
  cuts_of_prefixes(&table, field_indices(sweep, "position", table.n, table.n), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_set_gaps(SEXP flows, SEXP options) {
  const move_table table = as_moves(flows);
  const size_t n = table.n, n_sets = length_of(field(options, "code"));
  const bool intervals = field_flag(options, "intervals");
  require(n > 1 && (intervals ? n * n < INT_MAX : n <= SET_GAPS_MAX_STATES), "size");
  const int *code = intervals ? field_indices(options, "code", n_sets, n * n)
                              : field_integers(options, "code", n_sets, 1, (1 << n) - 2);
  for (size_t i = 0; intervals && i < n_sets; i++)
    require((size_t)code[i] / n <= (size_t)code[i] % n, "code");
  const set_gap_request request = {n,
                                   field_masses(options, "law", n),
                                   field_flag(options, "by_variance"),
                                   field_number(options, "ceiling", 0, DBL_MAX),
                                   n_sets,
                                   code};
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)n_sets));
  if (intervals) {
    set_gaps_of_intervals(line_links(&table), &request, REAL(out));
  } else {
    set_gaps_of_subsets(cuts_dense_flows(&table), &request, REAL(out));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_paths_to_all(SEXP flows, SEXP options) {
  const move_table table = as_moves(flows);
  const size_t n_sources = length_of(field(options, "sources"));
  return Rf_ScalarReal(paths_to_all(
      &table, field_finite(options, "exponents", PATHS_EXPONENTS), n_sources,
      field_indices(options, "sources", n_sources, table.n),
      field_masses(options, "supply", n_sources), field_masses(options, "law", table.n)));
}

SEXP ffi_chain_paths_for_demands(SEXP flows, SEXP demands, SEXP exponents) {
  const move_table table = as_moves(flows), wanted = as_moves(demands);
  require(wanted.n == table.n, "demands");
  return Rf_ScalarReal(
      paths_for_demands(&table, as_doubles(exponents, PATHS_EXPONENTS, "exponents"), &wanted));
}
