#include "trees/prune.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

prune_workspace prune_workspace_new(size_t max_leaves) {
  return (prune_workspace){NEW(size_t, max_leaves), NEW(split_group, max_leaves),
                           NEW(split_group, max_leaves)};
}

static inline bool is_weaker(split_group a, split_group b) {
  return a.gain * b.n_splits < b.gain * a.n_splits;
}

static void merge_groups(split_group *groups, size_t n_first, size_t n, split_group *spare) {
  memcpy(spare, groups, n_first * sizeof *groups);
  for (size_t a = 0, b = n_first, to = 0; a < n_first; to++) {
    groups[to] = b < n && is_weaker(groups[b], spare[a]) ? groups[b++] : spare[a++];
  }
}

/* Lists the subtree's groups at `groups`, weakest first, and counts them. A split joins the groups
 * below it that are stronger than it is, since they cannot stay without it. */
static size_t group_splits(const tree *t, size_t split, const double *risk,
                           const prune_workspace *work, split_group *groups, double *complexity) {
  size_t n = 0;
  for (size_t side = 0; side < 2; side++) {
    const int child = t->child[2 * split + side];
    if (child <= 0) continue;
    const size_t more = group_splits(t, (size_t)child, risk, work, groups + n, complexity);
    merge_groups(groups, n, n + more, work->spare);
    n += more;
  }
  split_group own = {risk[work->parent[split]] - risk[2 * split + 1] - risk[2 * split + 2], 1};
  for (; n > 0 && !is_weaker(groups[n - 1], own); n--) {
    own.gain += groups[n - 1].gain;
    own.n_splits += groups[n - 1].n_splits;
  }
  complexity[split] = own.gain / own.n_splits;
  groups[n] = own;
  return n + 1;
}

void prune_complexities(const tree *t, const double *risk, const prune_workspace *work,
                        double *complexity) {
  if (t->n_splits == 0) return;
  tree_parents(t, work->parent);
  group_splits(t, 0, risk, work, work->groups, complexity);
  for (size_t i = 1; i < t->n_splits; i++) {
    complexity[i] = at_most(complexity[i], complexity[(work->parent[i] - 1) / 2]);
  }
}
