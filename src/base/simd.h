#ifndef LONGSYNTH_SIMD_H
#define LONGSYNTH_SIMD_H

#include <stddef.h>

/* Vector kernels are written once, as a template that base/simd_each.h compiles for every
 * instruction set. Callers pick a copy at run time with SIMD_PICK. */

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } simd_level;

/* Rows that a kernel reads as whole vectors are padded to a multiple of this many elements. */
enum { SIMD_PAD = 8 };

/* Windows keeps the baseline: GCC can spill AVX registers to a misaligned stack (bug 54412). */
#if defined(__x86_64__) && !defined(_WIN32)
#define SIMD_X86 1
#define SIMD_PICK(name)                                                                            \
  (simd_current == SIMD_AVX512 ? name##_avx512                                                     \
   : simd_current == SIMD_AVX2 ? name##_avx2                                                       \
                               : name##_baseline)
#else
#define SIMD_PICK(name) name##_baseline
#endif

extern simd_level simd_current;

/* The doubles in one vector at the current level. */
static inline size_t simd_lanes(void) { return (size_t)2 << simd_current; }

/* Uses the best level that the processor has, up to `most`. */
void simd_choose(simd_level most);

#endif
