/* Template: the kernels of gcp/chain_rule.h. */

/* Calls `loop` with the number of modes as a constant where that is small, so that loops over
 * EACH_MODE unroll and their arrays stay in registers. */
#define WITH_MODES(loop, block, ...)                                                               \
  switch ((block)->n_modes) {                                                                      \
  case 1:                                                                                          \
    loop(1, block, __VA_ARGS__);                                                                   \
    break;                                                                                         \
  case 2:                                                                                          \
    loop(2, block, __VA_ARGS__);                                                                   \
    break;                                                                                         \
  case 3:                                                                                          \
    loop(3, block, __VA_ARGS__);                                                                   \
    break;                                                                                         \
  default:                                                                                         \
    loop((block)->n_modes, block, __VA_ARGS__);                                                    \
  }
#define EACH_MODE _Pragma("GCC unroll 3") for (size_t m = 0; m < n_modes; m++)

INLINE void FN(product_loop)(size_t n_modes, const side_block *block, bool summed, double *out) {
  const size_t stride = block->shape->stride, n = block->n;
  for (size_t t = 0; t < n; t++) {
    const double *row[GCP_MAX_MODES];
    EACH_MODE row[m] = block->factor[m] + block->row[m][t] * stride;
    VEC total = {0};
    for (size_t r = 0; r < stride; r += LANES) {
      VEC product = FN(fill)(1);
      EACH_MODE product *= FN(load)(row[m] + r);
      total += product;
      if (!summed) FN(store)(out + t * stride + r, product);
    }
    if (summed) out[t] = FN(sum)(total);
  }
}

TARGET static void FN(products)(const side_block *block, bool summed,
                                double *out){WITH_MODES(FN(product_loop), block, summed, out)}

TARGET static void FN(squares)(const gcp_shape *shape, size_t n, const double *rows, double *out) {
  const size_t rank = shape->rank;
  for (size_t t = 0; t < n; t++, rows += shape->stride) {
    for (size_t r = 0; r < rank; r++) {
      for (size_t s = 0; s <= r; s += LANES, out += LANES) {
        FN(store)(out, rows[r] * FN(load)(rows + s));
      }
    }
  }
}

INLINE void FN(gradient_loop)(size_t n_modes, const side_block *block, const double *from,
                              bool uniform, double *const *to) {
  const size_t stride = block->shape->stride, n = block->n;
  for (size_t t = 0; t < n; t++) {
    const double *row[GCP_MAX_MODES];
    double *out[GCP_MAX_MODES];
    EACH_MODE {
      row[m] = block->factor[m] + block->row[m][t] * stride;
      out[m] = to[m] ? to[m] + block->row[m][t] * stride : NULL;
    }
    for (size_t r = 0; r < stride; r += LANES) {
      VEC later[GCP_MAX_MODES], product = FN(fill)(1);
      EACH_MODE {
        later[n_modes - 1 - m] = product;
        product *= FN(load)(row[n_modes - 1 - m] + r);
      }
      product = uniform ? FN(fill)(from[t]) : FN(load)(from + t * stride + r);
      EACH_MODE {
        const VEC own = FN(load)(row[m] + r);
        if (out[m]) FN(store)(out[m] + r, FN(load)(out[m] + r) + product * later[m]);
        product *= own;
      }
    }
  }
}

TARGET static void FN(gradients)(const side_block *block, const double *from, bool uniform,
                                 double *const *to){
    WITH_MODES(FN(gradient_loop), block, from, uniform, to)}

INLINE void FN(hessian_loop)(size_t n_modes, const side_block *block, size_t own,
                             const double *from, bool uniform, double *to, double *others) {
  const size_t rank = block->shape->rank, stride = block->shape->stride;
  const size_t triangle = block->shape->triangle, n = block->n;
  for (size_t t = 0; t < n; t++) {
    for (size_t r = 0; r < stride; r += LANES) {
      VEC product = FN(fill)(1);
      EACH_MODE if (m != own) product *= FN(load)(block->factor[m] + block->row[m][t] * stride + r);
      FN(store)(others + r, product);
    }
    double *out = to + block->row[own][t] * triangle;
    const double *in = uniform ? from : from + t * triangle, common = uniform ? from[t] : 1;
    for (size_t r = 0, at = 0; r < rank; r++) {
      const VEC left = FN(fill)(common * others[r]);
      for (size_t s = 0; s <= r; s += LANES, at += LANES) {
        const VEC right = uniform ? FN(load)(others + s) : FN(load)(others + s) * FN(load)(in + at);
        FN(store)(out + at, FN(load)(out + at) + left * right);
      }
    }
  }
}

TARGET static void FN(hessians)(const side_block *block, const double *from, bool uniform,
                                double *const *to, double *others) {
  for (size_t own = 0; own < block->n_modes; own++) {
    if (!to[own]) continue;
    if (uniform) {
      WITH_MODES(FN(hessian_loop), block, own, from, true, to[own], others)
    } else {
      WITH_MODES(FN(hessian_loop), block, own, from, false, to[own], others)
    }
  }
}

#undef WITH_MODES
#undef EACH_MODE
