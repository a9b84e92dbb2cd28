#ifndef LONGSYNTH_FEATURES_H
#define LONGSYNTH_FEATURES_H

#include "synth/board.h"

/* Terms of one kind share a prior (synth/prior.h). */
typedef enum {
  TERM_FREE,     /* the intercept */
  TERM_CENTRE,   /* what the answer is all but sure to follow */
  TERM_SPREAD,   /* the same, for its spread */
  TERM_EFFECT,   /* what an analyst would estimate */
  TERM_OWN,      /* the column's own history */
  TERM_ROUGH,    /* the size of earlier surprises */
  TERM_CLOCK,    /* time */
  TERM_BASELINE, /* the subject's columns */
  TERM_NOW,      /* other numbers at this visit */
  TERM_CATEGORY, /* other categories at this visit */
  TERM_HISTORY,  /* other columns' histories */
  TERM_PATTERN,  /* what was measured */
  TERM_FACTORS,
  TERM_PRODUCT, /* found by synth/products.h */
  N_TERM_KINDS
} term_kind;

enum { MAX_PRODUCTS = 24 };

/* A step's features. Each is the product of two slots of the board. */
typedef struct {
  size_t n;
  int *left, *right, *kind;
} term_list;

/* The list has room for MAX_PRODUCTS more. Main thread only. */
term_list step_terms(const layout *l, step_role role);

#endif
