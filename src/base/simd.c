#include "base/simd.h"

simd_level simd_current = SIMD_BASELINE;

static simd_level best_supported(void) {
#ifdef SIMD_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return SIMD_BASELINE;
  return __builtin_cpu_supports("avx512f") ? SIMD_AVX512 : SIMD_AVX2;
#else
  return SIMD_BASELINE;
#endif
}

void simd_choose(simd_level most) {
  const simd_level best = best_supported();
  simd_current = most < best ? most : best;
}
