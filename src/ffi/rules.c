#include "ffi/rules.h"

#include "base/memory.h"
#include "ffi/entries.h"
#include "synth/pairs.h"

#include <limits.h>

static instruction as_instruction(SEXP x, const layout *l) {
  instruction in = {.op = (operation)field_size(x, "op", 0, N_OPERATIONS - 1)};
  if (in.op == OP_CONSTANT) in.constant = *field_doubles(x, "constant", 1);
  if (in.op == OP_VALUE || in.op == OP_MISSING) {
    in.column = field_size(x, "column", 0, l->n_columns - 1);
  }
  if (in.op == OP_TABLE) {
    const size_t n = length_of(field(x, "starts"));
    require(n > 0, "starts");
    in.table = (step_table){n, field_doubles(x, "starts", n), field_doubles(x, "values", n)};
  }
  return in;
}

const rule_set *as_rule_set(SEXP x, const layout *l) {
  if (Rf_isNull(x)) return NULL;
  rule_set *rules = NEW(rule_set, 1);
  rules->start = as_starts(field(x, "start"), &rules->n_rules);
  SEXP code = as_list(field(x, "code"), (size_t)rules->start[rules->n_rules], "code");
  instruction *instructions = NEW(instruction, length_of(code));
  for (size_t rule = 0; rule < rules->n_rules; rule++) {
    size_t depth = 0;
    for (int i = rules->start[rule]; i < rules->start[rule + 1]; i++) {
      instructions[i] = as_instruction(VECTOR_ELT(code, i), l);
      require(depth >= operation_arity(instructions[i].op), "code");
      depth = depth + 1 - operation_arity(instructions[i].op);
    }
    require(depth == 1, "code");
  }
  SEXP columns = as_list(field(x, "columns"), l->n_columns, "columns");
  index_list *watching = NEW(index_list, l->n_columns);
  for (size_t j = 0; j < l->n_columns; j++) {
    SEXP watched = VECTOR_ELT(columns, (R_xlen_t)j);
    const size_t n = length_of(field(watched, "rules"));
    watching[j] = (index_list){n, field_indices(watched, "rules", n, rules->n_rules)};
  }
  rules->code = instructions;
  rules->watching = watching;
  return rules;
}

/* `table` has `n` rows of `values`, each column's `order`, and the `max_runs` of a function of it.
 * Returns 0 or 1 at [a, b] for each relation in synth/pairs.h. */
SEXP ffi_screen_pairs(SEXP table) {
  const size_t n = field_size(table, "n", 1, INT_MAX), p = length_of(field(table, "max_runs"));
  const double *values = field_doubles(table, "values", n * p);
  const int *order = field_integers(table, "order", n * p, 1, (int)n);
  const int *max_runs = field_integers(table, "max_runs", p, 0, INT_MAX);
  SEXP out = PROTECT(NAMED_LIST("ordered", "covered", "determines"));
  double *ordered = put_matrix(out, 0, p, p), *covered = put_matrix(out, 1, p, p);
  double *determines = put_matrix(out, 2, p, p);
  for (size_t i = 0; i < p; i++) {
    R_CheckUserInterrupt();
    for (size_t j = 0; j < p; j++) {
      if (i == j) continue;
      const double *a = values + i * n, *b = values + j * n;
      ordered[i + j * p] = pair_is_ordered(n, a, b);
      covered[i + j * p] = pair_is_covered(n, a, b);
      determines[i + j * p] = pair_is_function(n, a, b, order + i * n, (size_t)max_runs[i]);
    }
  }
  UNPROTECT(1);
  return out;
}
