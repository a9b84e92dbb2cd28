/* A chain's moves, classes and stationary law. */

#include "ffi/chain.h"

#include "base/memory.h"
#include "chains/balance.h"
#include "chains/classes.h"
#include "chains/eliminate.h"
#include "chains/relax.h"
#include "ffi/entries.h"

#include <limits.h>
#include <string.h>

/* These checks pass over every move on every call, so they gather sign bits and never branch. */

const double *field_masses(SEXP list, const char *name, size_t n) {
  const double *values = field_doubles(list, name, n);
  uint64_t signs = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < n; i++) {
    uint64_t bits;
    memcpy(&bits, values + i, sizeof bits);
    signs |= bits | (bits + ((uint64_t)1 << 52)); /* the sum carries for infinity and NaN */
  }
  require(signs >> 63 == 0, name);
  return values;
}

int *put_integers(SEXP list, size_t at, size_t n) {
  return INTEGER(SET_VECTOR_ELT(list, (R_xlen_t)at, Rf_allocVector(INTSXP, (R_xlen_t)n)));
}

static const int *as_targets(SEXP to, size_t count, size_t n) {
  require(TYPEOF(to) == INTSXP && length_of(to) == count, "to");
  const int *targets = INTEGER(to);
  uint32_t signs = 0;
#pragma GCC unroll 4
  for (size_t e = 0; e < count; e++)
    signs |= (uint32_t)targets[e] | (uint32_t)(n - 1 - (uint32_t)targets[e]);
  require(signs >> 31 == 0, "to");
  return targets;
}

move_table as_moves(SEXP chain) {
  move_table moves = {0};
  moves.start = as_starts(field(chain, "start"), &moves.n);
  require(moves.n > 0 && moves.n < INT_MAX, "start");
  moves.to = as_targets(field(chain, "to"), moves_count(&moves), moves.n);
  moves.rate = field_masses(chain, "rate", moves_count(&moves));
  return moves;
}

envelope as_envelope(const move_table *moves, SEXP plan) {
  const int *order = field_indices(plan, "order", moves->n, moves->n);
  bool *seen = NEW(bool, moves->n), repeats = false;
  for (size_t i = 0; i < moves->n; i++) {
    repeats |= seen[order[i]];
    seen[order[i]] = true;
  }
  require(!repeats, "order");
  return envelope_layout(moves, order);
}

SEXP ffi_chain_gather(SEXP entries) {
  const size_t n = field_size(entries, "n", 1, INT_MAX - 2);
  const size_t count = length_of(field(entries, "value"));
  require(count < INT_MAX, "value");
  const entry_list list = {count, field_integers(entries, "from", count, 1, (int)n),
                           field_integers(entries, "to", count, 1, (int)n),
                           field_doubles(entries, "value", count)};
  SEXP out = PROTECT(NAMED_LIST("start", "to", "rate", "hold", "exit"));
  int *start = put_integers(out, 0, n + 1);
  const size_t most = moves_tally(n, &list, start);
  int *to = put_integers(out, 1, most);
  double *rate = REAL(SET_VECTOR_ELT(out, 2, Rf_allocVector(REALSXP, (R_xlen_t)most)));
  const move_table moves = moves_gather(n, &list, start, to, rate, put_doubles(out, 3, n));
  moves_exit_rates(&moves, put_doubles(out, 4, n));
  for (R_xlen_t at = 1; at <= 2 && moves_count(&moves) < most; at++) {
    SET_VECTOR_ELT(out, at, Rf_xlengthgets(VECTOR_ELT(out, at), (R_xlen_t)moves_count(&moves)));
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_energy(SEXP chain, SEXP f, SEXP g) {
  const move_table moves = as_moves(chain);
  return Rf_ScalarReal(moves_energy(&moves, field_masses(chain, "law", moves.n),
                                    as_doubles(f, moves.n, "f"), as_doubles(g, moves.n, "g")));
}

SEXP ffi_chain_classes(SEXP chain) {
  const move_table moves = as_moves(chain);
  int *class_of = NEW(int, moves.n);
  const size_t n_classes = classes_find(&moves, class_of);
  int *is_open = NEW(int, n_classes), *period = NEW(int, n_classes), *depth = NEW(int, moves.n);
  if (n_classes > 1) classes_mark_open(&moves, class_of, is_open);
  const double *hold = field_doubles(chain, "hold", moves.n);
  for (size_t x = 0; x < moves.n; x++) period[class_of[x] - 1] |= hold[x] != 0;
  classes_periods(&moves, class_of, period, depth);
  SEXP out = PROTECT(NAMED_LIST("of", "open", "period", "depth"));
  put_integer_copy(out, 0, class_of, moves.n);
  put_integer_copy(out, 1, is_open, n_classes);
  put_integer_copy(out, 2, period, n_classes);
  put_integer_copy(out, 3, depth, moves.n);
  UNPROTECT(1);
  return out;
}

/* `last` counts from 1; 0 leaves the choice free. */
SEXP ffi_chain_plan(SEXP chain, SEXP transpose, SEXP last) {
  const move_table moves = as_moves(chain), arrivals = as_moves(transpose);
  require(arrivals.n == moves.n, "transpose");
  int *order = NEW(int, moves.n);
  envelope_order(&moves, &arrivals, (int)as_size(last, 0, moves.n, "last") - 1, order);
  const envelope shape = envelope_layout(&moves, order);
  SEXP out = PROTECT(NAMED_LIST("order", "size", "work"));
  put_integer_copy(out, 0, order, moves.n);
  *put_doubles(out, 1, 1) = (double)shape.offset[moves.n];
  *put_doubles(out, 2, 1) = envelope_work(&shape);
  UNPROTECT(1);
  return out;
}

static SEXP law_from(size_t n, const wide *weight) {
  SEXP out = PROTECT(NAMED_LIST("law", "log_law"));
  double *law = put_doubles(out, 0, n);
  balance_normalize(n, weight, law, put_doubles(out, 1, n));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_detailed_balance(SEXP chain) {
  const move_table moves = as_moves(chain);
  wide *weight = NEW(wide, moves.n);
  return balance_detailed(&moves, weight) ? law_from(moves.n, weight) : R_NilValue;
}

SEXP ffi_chain_eliminate(SEXP chain, SEXP plan) {
  const move_table moves = as_moves(chain);
  const envelope shape = as_envelope(&moves, plan);
  const elimination factors = eliminate(&moves, &shape);
  wide *weight = NEW(wide, moves.n);
  eliminate_stationary(&factors, weight);
  return law_from(moves.n, weight);
}

SEXP ffi_chain_relax(SEXP transpose, SEXP max_sweeps, SEXP max_cycles) {
  const move_table arrivals = as_moves(transpose);
  double *law = NEW(double, arrivals.n);
  for (size_t x = 0; x < arrivals.n; x++) law[x] = 1;
  if (!relax_by_sweeps(&arrivals, as_size(max_sweeps, 0, INT_MAX, "max_sweeps"), law) &&
      !relax_by_lumping(&arrivals, as_size(max_cycles, 0, INT_MAX, "max_cycles"), law)) {
    return R_NilValue;
  }
  wide *weight = NEW(wide, arrivals.n);
  for (size_t x = 0; x < arrivals.n; x++) weight[x] = wide_make(law[x], 0);
  return law_from(arrivals.n, weight);
}
