#ifndef LONGSYNTH_FEATURES_H
#define LONGSYNTH_FEATURES_H

#include "synth/board.h"

/* Terms of one kind share a prior (synth/prior.h). A probe has the first four kinds. */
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
  TERM_CLUSTER,  /* the rarer of a subject column's many categories, such as sites */
  TERM_SURPRISE, /* other numbers' surprises at this visit */
  TERM_PRODUCT,  /* found by synth/products.h */
  N_TERM_KINDS
} term_kind;

enum { MAX_PRODUCTS = 24 };

/* A step's features. Each is the product of two slots of the board. */
typedef struct {
  size_t n;
  int *left, *right, *kind;
} term_list;

/* Main thread only. */
term_list term_list_new(size_t room);

static inline void term_list_copy(const term_list *to, size_t at, const term_list *from, size_t j) {
  to->left[at] = from->left[j];
  to->right[at] = from->right[j];
  to->kind[at] = from->kind[j];
}

/* The list has room for MAX_PRODUCTS more. Main thread only. */
term_list step_terms(const layout *l, step_role role);

#endif
