/* The built-in reducers: each operation is written once and named for every type that it suits. */
#ifndef WEFT_DETAIL_BUILTIN_REDUCERS_H
#define WEFT_DETAIL_BUILTIN_REDUCERS_H

/* `joined` is an expression in the values `a` and `b`. The identity's initialiser comes last. */
#define WEFT_BUILTIN(name, type, exact, ...) \
    WEFT_BUILTIN_WITH_HEAD(name, type, exact, 0, __VA_ARGS__)
#define WEFT_BUILTIN_WITH_HEAD(name, type, exact, head_size, joined, ...)   \
    WEFT_DECLARE_REDUCER(name, type, exact, head_size)                      \
    WEFT_CALLBACK void weft_identity_of_##name(void *value) {               \
        *(type *)value = (type){__VA_ARGS__};                               \
    }                                                                       \
    WEFT_CALLBACK void weft_join_of_##name(void *left, const void *right) { \
        const type a = *(type *)left, b = *(const type *)right;             \
        *(type *)left = joined;                                             \
    }

/* Integers compute in `wide`, an unsigned type, so that partial results may wrap. */
#define WEFT_ARITHMETIC_REDUCERS(suffix, type, wide, exact)                    \
    WEFT_BUILTIN(weft_sum_##suffix, type, exact, (type)((wide)a + (wide)b), 0) \
    WEFT_BUILTIN(weft_prod_##suffix, type, exact, (type)((wide)a * (wide)b), 1)

/* No comparison with a NaN holds, so a NaN on the right never replaces a partial result. */
#define WEFT_LESSER(type, a, b) (type)((b) < (a) ? (b) : (a))
#define WEFT_GREATER(type, a, b) (type)((b) > (a) ? (b) : (a))
#define WEFT_BETTER_LOC(suffix, better, as_good) \
    weft_loc_choose_##suffix(                    \
        (b.value better a.value) | ((b.value as_good a.value) & (b.index < a.index)), b, a)

#define WEFT_ORDER_REDUCERS(suffix, type, lowest, highest, exact)                                 \
    typedef struct {                                                                              \
        type min, max;                                                                            \
    } weft_bounds_##suffix;                                                                       \
    typedef struct {                                                                              \
        type value;                                                                               \
        int64_t index;                                                                            \
    } weft_loc_##suffix;                                                                          \
    WEFT_INLINE weft_loc_##suffix weft_loc_choose_##suffix(bool first, weft_loc_##suffix a,       \
                                                           weft_loc_##suffix b) {                 \
        return (weft_loc_##suffix){(type)(first ? a.value : b.value), first ? a.index : b.index}; \
    }                                                                                             \
    WEFT_BUILTIN(weft_min_##suffix, type, exact, WEFT_LESSER(type, a, b), highest)                \
    WEFT_BUILTIN(weft_max_##suffix, type, exact, WEFT_GREATER(type, a, b), lowest)                \
    WEFT_BUILTIN(weft_minmax_##suffix, weft_bounds_##suffix, exact,                               \
                 ((weft_bounds_##suffix){WEFT_LESSER(type, a.min, b.min),                         \
                                         WEFT_GREATER(type, a.max, b.max)}),                      \
                 highest, lowest)                                                                 \
    WEFT_BUILTIN_WITH_HEAD(weft_minloc_##suffix, weft_loc_##suffix, exact, sizeof(type),          \
                           WEFT_BETTER_LOC(suffix, <, <=), highest, INT64_MAX)                    \
    WEFT_BUILTIN_WITH_HEAD(weft_maxloc_##suffix, weft_loc_##suffix, exact, sizeof(type),          \
                           WEFT_BETTER_LOC(suffix, >, >=), lowest, INT64_MAX)

#define WEFT_INTEGER_REDUCERS(suffix, type, lowest, highest)                \
    WEFT_ARITHMETIC_REDUCERS(suffix, type, uint64_t, true)                  \
    WEFT_ORDER_REDUCERS(suffix, type, lowest, highest, true)                \
    WEFT_BUILTIN(weft_land_##suffix, type, true, (type)(a && b), 1)         \
    WEFT_BUILTIN(weft_lor_##suffix, type, true, (type)(a || b), 0)          \
    WEFT_BUILTIN(weft_band_##suffix, type, true, (type)(a & b), (type) - 1) \
    WEFT_BUILTIN(weft_bor_##suffix, type, true, (type)(a | b), 0)

#define WEFT_REAL_REDUCERS(suffix, type, highest)       \
    WEFT_ARITHMETIC_REDUCERS(suffix, type, type, false) \
    WEFT_ORDER_REDUCERS(suffix, type, -(highest), highest, false)

/* Under -ffast-math an infinity is undefined, and the largest finite value serves. */
#if __FINITE_MATH_ONLY__
#define WEFT_HIGHEST_F32 __FLT_MAX__
#define WEFT_HIGHEST_F64 __DBL_MAX__
#else
#define WEFT_HIGHEST_F32 __builtin_inff()
#define WEFT_HIGHEST_F64 __builtin_inf()
#endif

WEFT_INTEGER_REDUCERS(i8, int8_t, INT8_MIN, INT8_MAX)
WEFT_INTEGER_REDUCERS(i16, int16_t, INT16_MIN, INT16_MAX)
WEFT_INTEGER_REDUCERS(i32, int32_t, INT32_MIN, INT32_MAX)
WEFT_INTEGER_REDUCERS(i64, int64_t, INT64_MIN, INT64_MAX)
WEFT_INTEGER_REDUCERS(u8, uint8_t, 0, UINT8_MAX)
WEFT_INTEGER_REDUCERS(u16, uint16_t, 0, UINT16_MAX)
WEFT_INTEGER_REDUCERS(u32, uint32_t, 0, UINT32_MAX)
WEFT_INTEGER_REDUCERS(u64, uint64_t, 0, UINT64_MAX)
WEFT_REAL_REDUCERS(f32, float, WEFT_HIGHEST_F32)
WEFT_REAL_REDUCERS(f64, double, WEFT_HIGHEST_F64)
WEFT_ARITHMETIC_REDUCERS(c32, float _Complex, float _Complex, false)
WEFT_ARITHMETIC_REDUCERS(c64, double _Complex, double _Complex, false)

#endif
