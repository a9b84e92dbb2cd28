#include "base/memory.h"

#include <R_ext/Error.h>
#include <R_ext/Memory.h>
#include <stdint.h>
#include <string.h>

enum { CACHE_LINE = 64 };

void *memory_take_unset(size_t count, size_t size) {
  if (count > (SIZE_MAX / 2) / size) Rf_error("The job needs more memory than can be addressed.");
  char *start = R_alloc(size_pad(count * size, CACHE_LINE) + CACHE_LINE, 1);
  return start + (CACHE_LINE - (uintptr_t)start % CACHE_LINE) % CACHE_LINE;
}

void *memory_take(size_t count, size_t size) {
  return memset(memory_take_unset(count, size), 0, count * size);
}

const void *memory_mark(void) { return vmaxget(); }

void memory_release(const void *mark) { vmaxset(mark); }
