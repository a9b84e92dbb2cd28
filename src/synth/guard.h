#ifndef LONGSYNTH_GUARD_H
#define LONGSYNTH_GUARD_H

#include "synth/layout.h"

/* Lets the walk test an answer against the rules before it moves on. A rule is a postfix program
 * over the current visit. What is missing or not yet drawn is NaN and logic has three values, so a
 * rule is broken only once it is certain to be, in whatever order its columns are drawn. */

/* In the order of `guard_operations` in R/synth-rules-compile.R. */
typedef enum {
  OP_CONSTANT,
  OP_VALUE,
  OP_MISSING,
  OP_VISIT,

  OP_TABLE, /* the first with one operand */
  OP_PREVIOUS,
  OP_FIRST,
  OP_SUM,
  OP_NOT,
  OP_ABS,
  OP_LOG,
  OP_EXP,
  OP_FLOOR,
  OP_ROUND,

  OP_ADD, /* the first with two */
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_POWER,
  OP_MIN,
  OP_MAX,
  OP_LESS,
  OP_AT_MOST,
  OP_EQUAL,
  OP_AND,
  OP_OR,

  OP_WHERE, /* three */
  N_OPERATIONS
} operation;

static inline size_t operation_arity(operation op) {
  return (size_t)(op >= OP_TABLE) + (op >= OP_ADD) + (op >= OP_WHERE);
}

typedef struct {
  size_t n;
  const double *starts, *values;
} step_table;

typedef struct {
  operation op;
  double constant;
  size_t column;
  step_table table;
} instruction;

typedef struct rule_set {
  size_t n_rules;
  const int *start; /* rule i is instructions start[i] to start[i + 1] - 1 */
  const instruction *code;
  const index_list *watching; /* per column: the rules that its answers are tested against */
} rule_set;

typedef struct {
  const rule_set *rules;
  const layout *layout;
  double *value, *missing; /* per column; the gap's place holds the time */
  double *memory;          /* per instruction: what it keeps from earlier visits */
  double *stack;
  double visit;
} guard;

/* NULL without rules. Main thread only. */
guard *guard_new(const layout *l, const rule_set *rules);

void guard_start_subject(guard *g, const cohort *people, size_t subject);
void guard_end_visit(guard *g);

static inline bool guard_watches(const guard *g, size_t j) {
  return g && g->rules->watching[j].n > 0;
}

/* How many of the rules that watch column j are broken. */
size_t guard_broken(guard *g, size_t j);

#endif
