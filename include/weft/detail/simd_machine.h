/* The vector types, and the few operations on them that depend on the instruction set. */
#ifndef WEFT_DETAIL_SIMD_MACHINE_H
#define WEFT_DETAIL_SIMD_MACHINE_H

#include <weft/detail/compiler.h>
#include <weft/detail/preprocessor.h>

// clang-format off

/* glibc's vector functions have the instruction set's letter and the lanes in their names. */
#if defined WEFT_DEVICE_PASS
#define WEFT_LANES_64 1
#define WEFT_LANES_32 1
#elif defined __AVX512F__
#define WEFT_LANES_64 8
#define WEFT_LANES_32 16
#define WEFT_X86(name) _mm512_##name
#define WEFT_X86_LIBRARY e
#elif defined __AVX__
#define WEFT_LANES_64 4
#define WEFT_LANES_32 8
#define WEFT_X86(name) _mm256_##name
#ifdef __AVX2__
#define WEFT_X86_LIBRARY d
#else
#define WEFT_X86_LIBRARY c
#endif
#else
#define WEFT_LANES_64 2
#define WEFT_LANES_32 4
#ifdef __SSE2__
#define WEFT_X86(name) _mm_##name
#define WEFT_X86_LIBRARY b
#endif
#endif

#ifdef WEFT_X86
#include <immintrin.h>
#endif

typedef double   weft_simd_f64 __attribute__((vector_size(8 * WEFT_LANES_64)));
typedef int64_t  weft_simd_i64 __attribute__((vector_size(8 * WEFT_LANES_64)));
typedef uint64_t weft_simd_u64 __attribute__((vector_size(8 * WEFT_LANES_64)));
typedef float    weft_simd_f32 __attribute__((vector_size(4 * WEFT_LANES_32)));
typedef int32_t  weft_simd_i32 __attribute__((vector_size(4 * WEFT_LANES_32)));
typedef uint32_t weft_simd_u32 __attribute__((vector_size(4 * WEFT_LANES_32)));

/* Each lane is all ones or all zeros. */
typedef weft_simd_i64 weft_mask64;
typedef weft_simd_i32 weft_mask32;

#define WEFT_EACH_LANE(k, bits) WEFT_PRAGMA(GCC unroll 16) for (int k = 0; k < WEFT_LANES_##bits; k++)

/* In these, `p` is x86's suffix for the real type of that size, and `f` is C's. */

/* One bit for each lane. */
#if defined WEFT_X86 && defined __AVX512F__
#define WEFT_MASK_BITS(bits, p, mask) return _mm512_test_epi##bits##_mask((__m512i)(mask), (__m512i)(mask))
#elif defined WEFT_X86
#define WEFT_MASK_BITS(bits, p, mask) return (unsigned)WEFT_X86(movemask_##p)((weft_simd_f##bits)(mask))
#else
#define WEFT_MASK_BITS(bits, p, mask)                                                              \
    unsigned set = 0;                                                                              \
    WEFT_EACH_LANE(k, bits) set |= (unsigned)((mask)[k] & 1) << k;                                 \
    return set
#endif

#if defined WEFT_X86 && defined __AVX512F__
#define WEFT_MASKED_LOAD(bits, p, to, from, mask)                                                  \
    (to) = (weft_mask##bits)_mm512_maskz_loadu_##p(WEFT_AS_K##bits(mask), from)
#define WEFT_MASKED_STORE(bits, p, to, from, mask)                                                 \
    _mm512_mask_storeu_##p(to, WEFT_AS_K##bits(mask), (weft_simd_f##bits)(from))
#define WEFT_AS_K64(mask) (__mmask8)weft_simd_bits_64(mask)
#define WEFT_AS_K32(mask) (__mmask16)weft_simd_bits_32(mask)
#elif defined WEFT_X86 && defined __AVX__
#define WEFT_MASKED_LOAD(bits, p, to, from, mask) (to) = (weft_mask##bits)_mm256_maskload_##p(from, (__m256i)(mask))
#define WEFT_MASKED_STORE(bits, p, to, from, mask) _mm256_maskstore_##p(to, (__m256i)(mask), (weft_simd_f##bits)(from))
#else
#define WEFT_MASKED_LOAD(bits, p, to, from, mask)                                                  \
    WEFT_EACH_LANE(k, bits) (to)[k] = (mask)[k] ? ((const weft_word##bits *)(from))[k] : 0
#define WEFT_MASKED_STORE(bits, p, to, from, mask)                                                 \
    WEFT_EACH_LANE(k, bits) if ((mask)[k]) ((weft_word##bits *)(to))[k] = (from)[k]
#endif

#ifdef WEFT_X86
#define WEFT_VECTOR_SQRT(bits, p, f, x) (x) = WEFT_X86(sqrt_##p)(x)
#else
#define WEFT_VECTOR_SQRT(bits, p, f, x) WEFT_EACH_LANE(k, bits) (x)[k] = __builtin_sqrt##f((x)[k])
#endif

#if defined WEFT_X86 && (defined __FMA__ || defined __AVX512F__)
#define WEFT_VECTOR_FMA(bits, p, f, a, b, c) (a) = WEFT_X86(fmadd_##p)(a, b, c)
#else
#define WEFT_VECTOR_FMA(bits, p, f, a, b, c) WEFT_EACH_LANE(k, bits) (a)[k] = __builtin_fma##f((a)[k], (b)[k], (c)[k])
#endif

#ifdef WEFT_X86
#define WEFT_LIBRARY_SYMBOL(letter, lanes, rest) WEFT_QUOTE_SYMBOL(letter, lanes, rest)
#define WEFT_QUOTE_SYMBOL(letter, lanes, rest) __asm__("_ZGV" #letter "N" #lanes #rest) __attribute__((const))
#define WEFT_UNARY_MATH(bits, f, name)                                                             \
    weft_simd_f##bits weft_simd_##name##_f##bits(weft_simd_f##bits)                                \
        WEFT_LIBRARY_SYMBOL(WEFT_X86_LIBRARY, WEFT_LANES_##bits, v_##name##f);
#define WEFT_BINARY_MATH(bits, f, name)                                                            \
    weft_simd_f##bits weft_simd_##name##_f##bits(weft_simd_f##bits, weft_simd_f##bits)             \
        WEFT_LIBRARY_SYMBOL(WEFT_X86_LIBRARY, WEFT_LANES_##bits, vv_##name##f);
#else
#define WEFT_UNARY_MATH(bits, f, name)                                                             \
    WEFT_INLINE weft_simd_f##bits weft_simd_##name##_f##bits(weft_simd_f##bits x) {                \
        WEFT_EACH_LANE(k, bits) x[k] = __builtin_##name##f(x[k]);                                  \
        return x;                                                                                  \
    }
#define WEFT_BINARY_MATH(bits, f, name)                                                            \
    WEFT_INLINE weft_simd_f##bits weft_simd_##name##_f##bits(weft_simd_f##bits x, weft_simd_f##bits y) { \
        WEFT_EACH_LANE(k, bits) x[k] = __builtin_##name##f(x[k], y[k]);                            \
        return x;                                                                                  \
    }
#endif

/* A kernel's whole vectors have a constant mask, and get plain loads and stores. */
#define WEFT_DEFINE_LANE_SIZE(bits, p, f)                                                          \
    typedef int##bits##_t __attribute__((may_alias)) weft_word##bits;                              \
    typedef int##bits##_t __attribute__((vector_size(sizeof(weft_mask##bits)), aligned((bits) / 8), \
                                         may_alias)) weft_words##bits;                             \
    WEFT_INLINE unsigned weft_simd_bits_##bits(weft_mask##bits mask) { WEFT_MASK_BITS(bits, p, mask); } \
    WEFT_INLINE bool weft_simd_is_known_full_##bits(weft_mask##bits mask) {                        \
        int##bits##_t common = -1;                                                                 \
        WEFT_EACH_LANE(k, bits) common &= mask[k];                                                 \
        return __builtin_constant_p(common) && common;                                             \
    }                                                                                              \
    WEFT_INLINE bool weft_simd_any_##bits(weft_mask##bits mask) { return weft_simd_bits_##bits(mask); } \
    WEFT_INLINE bool weft_simd_all_##bits(weft_mask##bits mask) {                                  \
        return weft_simd_is_known_full_##bits(mask) ||                                             \
               weft_simd_bits_##bits(mask) == (1U << WEFT_LANES_##bits) - 1;                       \
    }                                                                                              \
    WEFT_INLINE weft_mask##bits weft_simd_fetch_##bits(const void *from, weft_mask##bits mask) {   \
        weft_mask##bits words = {0};                                                               \
        if (weft_simd_is_known_full_##bits(mask)) return *(const weft_words##bits *)from;          \
        WEFT_MASKED_LOAD(bits, p, words, from, mask);                                              \
        return words;                                                                              \
    }                                                                                              \
    WEFT_INLINE void weft_simd_put_##bits(void *to, weft_mask##bits words, weft_mask##bits mask) { \
        if (weft_simd_is_known_full_##bits(mask)) *(weft_words##bits *)to = words;                 \
        else { WEFT_MASKED_STORE(bits, p, to, words, mask); }                                      \
    }                                                                                              \
    WEFT_INLINE weft_simd_f##bits weft_simd_abs_f##bits(weft_simd_f##bits x) {                     \
        return (weft_simd_f##bits)((weft_mask##bits)x & INT##bits##_MAX);                          \
    }                                                                                              \
    WEFT_INLINE weft_simd_f##bits weft_simd_sqrt_f##bits(weft_simd_f##bits x) {                    \
        WEFT_VECTOR_SQRT(bits, p, f, x);                                                           \
        return x;                                                                                  \
    }                                                                                              \
    WEFT_INLINE weft_simd_f##bits weft_simd_fma_f##bits(weft_simd_f##bits a, weft_simd_f##bits b,  \
                                                        weft_simd_f##bits c) {                     \
        WEFT_VECTOR_FMA(bits, p, f, a, b, c);                                                      \
        return a;                                                                                  \
    }                                                                                              \
    WEFT_UNARY_MATH(bits, f, exp) WEFT_UNARY_MATH(bits, f, log) WEFT_UNARY_MATH(bits, f, sin)      \
    WEFT_UNARY_MATH(bits, f, cos) WEFT_BINARY_MATH(bits, f, pow)

WEFT_DEFINE_LANE_SIZE(64, pd, )
WEFT_DEFINE_LANE_SIZE(32, ps, f)

// clang-format on

#endif
