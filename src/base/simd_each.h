/* Compiles the file named by SIMD_TEMPLATE once per instruction set. In it, FN(name) is this
 * copy's name, TARGET goes before each function and BYTES is the vector size. */

#include "base/simd.h"

#include <stdint.h>
#include <string.h>

#define LANES (BYTES / sizeof(double))
#define FLOAT_LANES (BYTES / sizeof(float))
#define INLINE TARGET static inline __attribute__((always_inline, unused))

#define BYTES 16
#define FN(name) name##_baseline
#define TARGET
#include "base/simd_math.h"
#include SIMD_TEMPLATE
#undef BYTES
#undef FN
#undef TARGET

#ifdef SIMD_X86
#define BYTES 32
#define FN(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#include "base/simd_math.h"
#include SIMD_TEMPLATE
#undef BYTES
#undef FN
#undef TARGET

#define BYTES 64
#define FN(name) name##_avx512
#define TARGET __attribute__((target("avx512f,avx2,fma")))
#include "base/simd_math.h"
#include SIMD_TEMPLATE
#undef BYTES
#undef FN
#undef TARGET
#endif
