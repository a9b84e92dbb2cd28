#ifndef LONGSYNTH_MEMORY_H
#define LONGSYNTH_MEMORY_H

#include <stddef.h>

/* Zeroed, cache-line aligned memory on R's transient stack. R frees it when the `.Call` returns,
 * fails or is interrupted, so nothing can leak. Main thread only. */
void *memory_take(size_t count, size_t size);
void *memory_take_unset(size_t count, size_t size);
#define NEW(type, count) ((type *)memory_take((count), sizeof(type)))
#define NEW_TABLE(type, rows, columns) NEW(type, (size_t)(rows) * (size_t)(columns))

/* Gives back early everything taken since the mark. */
const void *memory_mark(void);
void memory_release(const void *mark);

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t size_ceil(size_t n, size_t unit) { return (n + unit - 1) / unit; }
static inline size_t size_pad(size_t n, size_t unit) { return size_ceil(n, unit) * unit; }

#endif
