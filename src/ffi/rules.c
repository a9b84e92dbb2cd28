#include "ffi/rules.h"

#include "base/memory.h"
#include "ffi/entries.h"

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
