#include "trees/keys.h"

#include <stdbool.h>
#include <string.h>

/* Merges two sorted halves from both ends at once: two independent chains, and neither branches. */
static void merge_halves(const keyed *from, size_t n, keyed *to) {
  const keyed *a = from, *b = from + n / 2, *a_last = b - 1, *b_last = from + n - 1;
  for (size_t i = 0; i < n / 2; i++) {
    const bool takes_b = b->key<a->key, takes_a = a_last->key> b_last->key;
    to[i] = a[(b - a) * takes_b];
    to[n - 1 - i] = b_last[(a_last - b_last) * takes_a];
    a += !takes_b;
    b += takes_b;
    a_last -= takes_a;
    b_last -= !takes_a;
  }
  if (n % 2) to[n / 2] = a <= a_last ? *a : *b;
}

/* Both arrays come in with the same items. */
static void sort_into(keyed *to, keyed *spare, size_t n) {
  if (n > 3) sort_into(spare, to, n / 2);
  if (n > 2) sort_into(spare + n / 2, to + n / 2, n - n / 2);
  merge_halves(spare, n, to);
}

void keys_sort(keyed *items, size_t n) {
  if (n < 2) return;
  memcpy(items + n, items, n * sizeof *items);
  sort_into(items, items + n, n);
}
