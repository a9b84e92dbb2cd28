#include "synth/guard.h"

#include "base/memory.h"

#include <math.h>

static size_t code_size(const rule_set *rules) { return (size_t)rules->start[rules->n_rules]; }

guard *guard_new(const layout *l, const rule_set *rules) {
  if (!rules) return NULL;
  guard *g = NEW(guard, 1);
  *g = (guard){.rules = rules,
               .layout = l,
               .value = NEW(double, l->n_columns),
               .missing = NEW(double, l->n_columns),
               .memory = NEW(double, code_size(rules)),
               .stack = NEW(double, code_size(rules))};
  return g;
}

static double apply_unary(const instruction *in, double x, double memory) {
  switch (in->op) {
  case OP_TABLE:
    return isnan(x) ? x : in->table.values[last_at_most(in->table.n, in->table.starts, x)];
  case OP_PREVIOUS:
    return memory;
  case OP_FIRST:
    return isnan(memory) ? x : memory;
  case OP_SUM:
    return isnan(memory) ? x : memory + x;
  case OP_NOT:
    return isnan(x) ? x : x == 0;
  case OP_ABS:
    return fabs(x);
  case OP_LOG:
    return log(x);
  case OP_EXP:
    return exp(x);
  case OP_FLOOR:
    return floor(x);
  default:
    return rint(x);
  }
}

static double apply_binary(operation op, double a, double b) {
  if (op == OP_AND && (a == 0 || b == 0)) return 0;
  if (op == OP_OR && (fabs(a) > 0 || fabs(b) > 0)) return 1;
  if (isnan(a) || isnan(b)) return NAN;
  switch (op) {
  case OP_ADD:
    return a + b;
  case OP_SUBTRACT:
    return a - b;
  case OP_MULTIPLY:
    return a * b;
  case OP_DIVIDE:
    return a / b;
  case OP_POWER:
    return pow(a, b);
  case OP_MIN:
    return fmin(a, b);
  case OP_MAX:
    return fmax(a, b);
  case OP_LESS:
    return a < b;
  case OP_AT_MOST:
    return a <= b;
  case OP_EQUAL:
    return fabs(a - b) <= 1e-12 * (fabs(a) + fabs(b));
  default:
    return op == OP_AND;
  }
}

static double read_operand(const guard *g, const instruction *in) {
  switch (in->op) {
  case OP_VALUE:
    return g->value[in->column];
  case OP_MISSING:
    return g->missing[in->column];
  case OP_VISIT:
    return g->visit;
  default:
    return in->constant;
  }
}

/* With `remember`, the visit is complete and goes into the instructions' memory. */
static double run_rule(guard *g, size_t rule, bool remember) {
  size_t depth = 0;
  for (int i = g->rules->start[rule]; i < g->rules->start[rule + 1]; i++) {
    const instruction *in = g->rules->code + i;
    const size_t arity = operation_arity(in->op);
    depth -= arity;
    double *x = g->stack + depth++;
    if (arity == 0) {
      *x = read_operand(g, in);
    } else if (arity == 1) {
      const double operand = *x;
      *x = apply_unary(in, operand, g->memory[i]);
      if (remember && !isnan(operand)) g->memory[i] = in->op == OP_PREVIOUS ? operand : *x;
    } else if (arity == 2) {
      *x = apply_binary(in->op, x[0], x[1]);
    } else if (!isnan(*x)) {
      *x = x[0] != 0 ? x[1] : x[2];
    }
  }
  return g->stack[0];
}

static void forget_visit(guard *g) {
  for (size_t j = g->layout->n_subject_columns; j < g->layout->n_columns; j++) {
    g->value[j] = g->missing[j] = NAN;
  }
}

void guard_start_subject(guard *g, const cohort *people, size_t subject) {
  for (size_t j = 0; j < g->layout->n_subject_columns; j++) {
    g->value[j] = people->values[j][subject];
    g->missing[j] = isnan(g->value[j]) != 0;
  }
  for (size_t i = 0; i < code_size(g->rules); i++) g->memory[i] = NAN;
  g->visit = 1;
  forget_visit(g);
}

void guard_end_visit(guard *g) {
  for (size_t rule = 0; rule < g->rules->n_rules; rule++) run_rule(g, rule, true);
  g->visit++;
  forget_visit(g);
}

size_t guard_broken(guard *g, size_t j) {
  const index_list rules = g->rules->watching[j];
  size_t broken = 0;
  for (size_t i = 0; i < rules.n; i++) broken += run_rule(g, (size_t)rules.at[i], false) == 0;
  return broken;
}
