#include "shmem/combiners.h"
#include "base/arithmetic.h"

/* Not target_clones, whose resolvers run before a sanitizer has started. */
#ifdef __x86_64__
#define WIDE __attribute__((target("avx2")))
#define HAS_WIDE __builtin_cpu_supports("avx2")
#else
#define WIDE
#define HAS_WIDE 1
#endif

#ifdef __clang__ /* which warns of the types that have no vectors */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* No iteration depends on another, even if the result is an operand. */
#define COMBINER(name, T, expression)                                                   \
    static inline __attribute__((always_inline)) void name##_loop(                      \
        void *result, const void *left, const void *right, size_t count) {              \
        _Pragma("omp simd") for (size_t k = 0; k < count; k++) {                        \
            const T a = ((const T *)left)[k], b = ((const T *)right)[k];                \
            ((T *)result)[k] = (T)(expression);                                         \
        }                                                                               \
    }                                                                                   \
    WIDE static void name##_wide(void *result, const void *left, const void *right,     \
                                 size_t count) {                                        \
        name##_loop(result, left, right, count);                                        \
    }                                                                                   \
    static void name(void *result, const void *left, const void *right, size_t count) { \
        if (HAS_WIDE) name##_wide(result, left, right, count);                          \
        else name##_loop(result, left, right, count);                                   \
    }

// clang-format off
#define INTEGERS(bits) \
    COMBINER(sum_u##bits, uint##bits##_t, a + b) \
    COMBINER(prod_u##bits, uint##bits##_t, 1U * a * b) \
    COMBINER(max_u##bits, uint##bits##_t, b > a ? b : a) \
    COMBINER(min_u##bits, uint##bits##_t, b < a ? b : a) \
    COMBINER(max_i##bits, int##bits##_t, b > a ? b : a) \
    COMBINER(min_i##bits, int##bits##_t, b < a ? b : a) \
    COMBINER(and_u##bits, uint##bits##_t, a & b) \
    COMBINER(or_u##bits, uint##bits##_t, a | b) \
    COMBINER(xor_u##bits, uint##bits##_t, a ^ b)
#define FIELD(name, T) COMBINER(sum_##name, T, a + b) COMBINER(prod_##name, T, a * b)
#define REALS(name, T) \
    FIELD(name, T) \
    COMBINER(max_##name, T, (b > a) | __builtin_isunordered(a, a) ? b : a) \
    COMBINER(min_##name, T, (b < a) | __builtin_isunordered(a, a) ? b : a)

INTEGERS(8) INTEGERS(16) INTEGERS(32) INTEGERS(64)
REALS(f32, float) REALS(f64, double) REALS(long, long double)
FIELD(c32, float _Complex) FIELD(c64, double _Complex)

#define INTEGER_ROW(sign, bits) \
    {sum_u##bits, prod_u##bits, max_##sign##bits, min_##sign##bits, and_u##bits, or_u##bits, xor_u##bits}
#define REAL_ROW(name) {sum_##name, prod_##name, max_##name, min_##name}

/* By kind, and by the logarithm of the size. */
static weft_shmem_combine *const combiners[][5][WEFT_SHMEM_FOLDS] = {
    [WEFT_SIGNED] = {INTEGER_ROW(i, 8), INTEGER_ROW(i, 16), INTEGER_ROW(i, 32), INTEGER_ROW(i, 64)},
    [WEFT_UNSIGNED] = {INTEGER_ROW(u, 8), INTEGER_ROW(u, 16), INTEGER_ROW(u, 32), INTEGER_ROW(u, 64)},
    [WEFT_REAL] = {[2] = REAL_ROW(f32), REAL_ROW(f64), REAL_ROW(long)},
    [WEFT_COMPLEX] = {[3] = {sum_c32, prod_c32}, {sum_c64, prod_c64}}};
// clang-format on

weft_shmem_combine *weft_shmem_combiner(weft_number_kind kind, size_t size,
                                        weft_shmem_fold_operation operation) {
    return combiners[kind][weft_log2((int64_t)size)][operation];
}
