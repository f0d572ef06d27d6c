/*
 * Explicit vectors: as wide as -march allows on the CPU, and of one lane on a GPU. They are the
 * compilers' own vector types, so C's operators work on them, a scalar operand applies to every
 * lane, v[k] is a lane, and a comparison gives a mask.
 *
 *     weft_simd_f64, weft_simd_i64, weft_simd_u64    with weft_mask64
 *     weft_simd_f32, weft_simd_i32, weft_simd_u32    with weft_mask32, and twice the lanes on a CPU
 *
 * Their size differs between the CPU and a GPU, so they cannot be a kernel's arguments.
 */
#ifndef WEFT_SIMD_H
#define WEFT_SIMD_H

#include <weft/detail/simd_macros.h>

/**
 * WEFT_SIMD_FOR(scale, (i), (f64, active), (double *, x)) {
 *     weft_simd_store(x + i, 2 * weft_simd_load(x + i, active), active);
 * }
 * The body runs a vector of items, whose last index counts up from the one given. `active` is the
 * mask of the lanes that lie in the range. It is launched like any loop.
 */
#define WEFT_SIMD_FOR(name, indices, ...) \
    WEFT_DEFINE_SIMD_FOR(name, indices, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/**
 * WEFT_SIMD_REDUCE(total, (i), (f64, active), (weft_sum_f64, sum), (const double *, x)) {
 *     *sum += weft_simd_load(x + i, active);
 * }
 * If the reducer's value is a number of the lanes' size, `*sum` is a vector of them, and what the
 * body does to its inactive lanes is dropped. Otherwise it is one value.
 */
#define WEFT_SIMD_REDUCE(name, indices, lanes, ...) \
    WEFT_DEFINE_SIMD_REDUCE(name, indices, lanes, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/** Of a vector or its type: a constant. */
#define weft_simd_lanes(vector) ((int)(sizeof(vector) / sizeof(WEFT_LANE_OF(__typeof__(vector)))))

/** A vector of one value; of first, first + 1, ...; and of another's values, converted. */
#define weft_simd_splat(type, value) ((WEFT_LANE_OF(type))(value) - (type){0})
#define weft_simd_iota(type, first) \
    (weft_simd_splat(type, first) + WEFT_FOR_TYPE(iota, (type){0})())
#define weft_simd_convert(type, vector) __builtin_convertvector(vector, type)

/** Whether a mask has any, or all, of its lanes set. */
#define weft_simd_any(mask) WEFT_ON_MASK(any, mask)
#define weft_simd_all(mask) WEFT_ON_MASK(all, mask)

/** `yes` where the mask is set, and `no` elsewhere. In the calls from here on, one may be a scalar.
 */
#define weft_simd_select(mask, yes, no)                                    \
    WEFT_FOR_TYPE(select, (yes) + (no))(WEFT_MASK_FOR((yes) + (no), mask), \
                                        WEFT_LIKE((yes) + (no), yes), WEFT_LIKE((yes) + (no), no))

#define weft_simd_min(a, b) WEFT_BINARY(WEFT_FOR_TYPE, min, a, b)
#define weft_simd_max(a, b) WEFT_BINARY(WEFT_FOR_TYPE, max, a, b)

/** For floating-point vectors. fma rounds once. From exp on they are glibc's, within 4 ulp. */
#define weft_simd_abs(x) WEFT_FOR_REAL(abs, x)(x)
#define weft_simd_sqrt(x) WEFT_FOR_REAL(sqrt, x)(x)
#define weft_simd_fma(a, b, c)                                         \
    WEFT_FOR_REAL(fma, (a) + (b) + (c))(WEFT_LIKE((a) + (b) + (c), a), \
                                        WEFT_LIKE((a) + (b) + (c), b), \
                                        WEFT_LIKE((a) + (b) + (c), c))
#define weft_simd_exp(x) WEFT_FOR_REAL(exp, x)(x)
#define weft_simd_log(x) WEFT_FOR_REAL(log, x)(x)
#define weft_simd_sin(x) WEFT_FOR_REAL(sin, x)(x)
#define weft_simd_cos(x) WEFT_FOR_REAL(cos, x)(x)
#define weft_simd_pow(x, y) WEFT_BINARY(WEFT_FOR_REAL, pow, x, y)

/*
 * Memory. Only the lanes that the mask sets are touched, the others load as 0, and no alignment is
 * needed. With a weft_mask64, 32-bit elements widen as they load and narrow as they are stored.
 */
#define weft_simd_load(pointer, mask) \
    WEFT_FOR_ACCESS(load, pointer, mask)(pointer, WEFT_AS_MASK(mask))
#define weft_simd_store(pointer, value, mask) \
    WEFT_FOR_ACCESS(store, pointer, mask)(    \
        pointer, WEFT_LIKE(weft_simd_load(pointer, mask), value), WEFT_AS_MASK(mask))

/** base[index[k]] for each lane. `index` is a weft_simd_i64 or weft_simd_i32, as the mask is. */
#define weft_simd_gather(base, index, mask) \
    WEFT_FOR_ACCESS(gather, base, mask)(base, index, WEFT_AS_MASK(mask))
/** Of lanes with one index, the highest wins. */
#define weft_simd_scatter(base, index, value, mask) \
    WEFT_FOR_ACCESS(scatter, base, mask)(           \
        base, index, WEFT_LIKE(weft_simd_load(base, mask), value), WEFT_AS_MASK(mask))

/** The join of the lanes that the mask sets, by a reducer of the lanes' type: weft_sum_f64, say. */
#define weft_simd_reduce(reducer, vector, mask)                                        \
    WEFT_FOR_TYPE(reduce, vector)(                                                     \
        _Generic(WEFT_SAMPLE_LANE(__typeof__(vector)), weft_value(reducer): (vector)), \
        WEFT_MASK_FOR(vector, mask), WEFT_CAT(weft_identity_of_, reducer),             \
        WEFT_CAT(weft_join_of_, reducer))

#endif
