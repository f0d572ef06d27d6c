/* Each vector operation, written once and named for every type; and what a SIMD kernel expands to.
 */
#ifndef WEFT_DETAIL_SIMD_MACROS_H
#define WEFT_DETAIL_SIMD_MACROS_H

#include <weft/detail/simd_machine.h>
#include <weft/kernel.h>

// clang-format off

/* Gathers go lane by lane: the instructions for them are no quicker on most processors. */
#define WEFT_DEFINE_INDEXED(name, vector, element, bits)                                           \
    WEFT_INLINE vector weft_simd_gather_##name(const element *base, weft_simd_i##bits index,       \
                                               weft_mask##bits mask) {                             \
        vector found = {0};                                                                        \
        const bool is_full = weft_simd_all_##bits(mask);                                           \
        WEFT_EACH_LANE(k, bits) if (is_full || mask[k]) found[k] = base[index[k]];                 \
        return found;                                                                              \
    }                                                                                              \
    WEFT_INLINE void weft_simd_scatter_##name(element *base, weft_simd_i##bits index, vector value, \
                                              weft_mask##bits mask) {                              \
        WEFT_EACH_LANE(k, bits) if (mask[k]) base[index[k]] = (element)value[k];                   \
    }

#define WEFT_DEFINE_VECTOR(t, vector, element, bits)                                               \
    typedef weft_mask##bits weft_mask_of_##t;                                                      \
    WEFT_INLINE vector weft_simd_iota_##t(void) {                                                  \
        vector numbers = {0};                                                                      \
        WEFT_EACH_LANE(k, bits) numbers[k] = (element)k;                                           \
        return numbers;                                                                            \
    }                                                                                              \
    WEFT_INLINE vector weft_simd_select_##t(weft_mask##bits mask, vector yes, vector no) {         \
        return (vector)(((weft_mask##bits)yes & mask) | ((weft_mask##bits)no & ~mask));            \
    }                                                                                              \
    WEFT_INLINE vector weft_simd_min_##t(vector a, vector b) { return weft_simd_select_##t(b < a, b, a); } \
    WEFT_INLINE vector weft_simd_max_##t(vector a, vector b) { return weft_simd_select_##t(b > a, b, a); } \
    WEFT_INLINE vector weft_simd_load_##t(const element *from, weft_mask##bits mask) {             \
        return (vector)weft_simd_fetch_##bits(from, mask);                                         \
    }                                                                                              \
    WEFT_INLINE void weft_simd_store_##t(element *to, vector value, weft_mask##bits mask) {        \
        weft_simd_put_##bits(to, (weft_mask##bits)value, mask);                                    \
    }                                                                                              \
    WEFT_INLINE element weft_simd_reduce_##t(vector value, weft_mask##bits mask,                   \
                                             void (*identity)(void *),                             \
                                             void (*join)(void *, const void *)) {                 \
        element total, lanes[WEFT_LANES_##bits];                                                   \
        identity(&total);                                                                          \
        WEFT_EACH_LANE(k, bits) lanes[k] = mask[k] ? value[k] : total;                             \
        WEFT_EACH_LANE(k, bits) join(&total, &lanes[k]);                                           \
        return total;                                                                              \
    }                                                                                              \
    WEFT_DEFINE_INDEXED(t, vector, element, bits)

/* 32-bit elements under 64-bit lanes. */
#define WEFT_DEFINE_WIDENED(t, vector, element)                                                    \
    WEFT_DEFINE_INDEXED(wide_##t, vector, element, 64)                                             \
    WEFT_INLINE vector weft_simd_load_wide_##t(const element *from, weft_mask64 mask) {            \
        return weft_simd_gather_wide_##t(from, weft_simd_iota_i64(), mask);                        \
    }                                                                                              \
    WEFT_INLINE void weft_simd_store_wide_##t(element *to, vector value, weft_mask64 mask) {       \
        weft_simd_scatter_wide_##t(to, weft_simd_iota_i64(), value, mask);                         \
    }

WEFT_DEFINE_VECTOR(f64, weft_simd_f64, double, 64)
WEFT_DEFINE_VECTOR(i64, weft_simd_i64, int64_t, 64)
WEFT_DEFINE_VECTOR(u64, weft_simd_u64, uint64_t, 64)
WEFT_DEFINE_VECTOR(f32, weft_simd_f32, float, 32)
WEFT_DEFINE_VECTOR(i32, weft_simd_i32, int32_t, 32)
WEFT_DEFINE_VECTOR(u32, weft_simd_u32, uint32_t, 32)
WEFT_DEFINE_WIDENED(f32, weft_simd_f64, float)
WEFT_DEFINE_WIDENED(i32, weft_simd_i64, int32_t)
WEFT_DEFINE_WIDENED(u32, weft_simd_u64, uint32_t)

/* Choosing among those. gcc gives a comparison a type of its own, so masks go by their lanes' size. */
#define WEFT_SAMPLE_LANE(type) ((*(type *)0)[0] + 0)
#define WEFT_LANE_OF(type)     __typeof__(WEFT_SAMPLE_LANE(type))
#define WEFT_BY_SIZE(vector, for_64, for_32)                                                       \
    __builtin_choose_expr(sizeof(WEFT_LANE_OF(__typeof__(vector))) == 8, for_64, for_32)
#define WEFT_AS_MASK(mask) ((__typeof__(WEFT_BY_SIZE(mask, (weft_mask64){0}, (weft_mask32){0})))(mask))
#define WEFT_MASK_FOR(vector, mask)                                                                \
    (WEFT_REQUIRE(sizeof(WEFT_LANE_OF(__typeof__(vector))) == sizeof(WEFT_LANE_OF(__typeof__(mask))), \
                  "the mask's lanes and the vector's differ in size"), WEFT_AS_MASK(mask))
#define WEFT_ON_MASK(name, mask) WEFT_BY_SIZE(mask, weft_simd_##name##_64, weft_simd_##name##_32)(WEFT_AS_MASK(mask))
#define WEFT_LIKE(vector, value) ((value) - (__typeof__(vector)){0})
#define WEFT_BINARY(choose, name, a, b) choose(name, (a) + (b))(WEFT_LIKE((a) + (b), a), WEFT_LIKE((a) + (b), b))

#define WEFT_FOR_REAL(name, vector)                                                                \
    _Generic(WEFT_SAMPLE_LANE(__typeof__(vector)), double: weft_simd_##name##_f64, float: weft_simd_##name##_f32)
#define WEFT_FOR_TYPE(name, vector)                                                                \
    _Generic(WEFT_SAMPLE_LANE(__typeof__(vector)),                                                 \
             double: weft_simd_##name##_f64, int64_t: weft_simd_##name##_i64,                      \
             uint64_t: weft_simd_##name##_u64, float: weft_simd_##name##_f32,                      \
             int32_t: weft_simd_##name##_i32, uint32_t: weft_simd_##name##_u32)
#define WEFT_FOR_NARROW(name, t, mask) WEFT_BY_SIZE(mask, weft_simd_##name##_wide_##t, weft_simd_##name##_##t)
#define WEFT_FOR_WIDE(name, t, mask)   WEFT_BY_SIZE(mask, weft_simd_##name##_##t, "weft: 64-bit elements need a weft_mask64")
#define WEFT_FOR_ACCESS(name, pointer, mask)                                                       \
    _Generic(*(pointer),                                                                           \
             double: WEFT_FOR_WIDE(name, f64, mask), float: WEFT_FOR_NARROW(name, f32, mask),      \
             int64_t: WEFT_FOR_WIDE(name, i64, mask), int32_t: WEFT_FOR_NARROW(name, i32, mask),   \
             uint64_t: WEFT_FOR_WIDE(name, u64, mask), uint32_t: WEFT_FOR_NARROW(name, u32, mask))

/*
 * A SIMD kernel is an ordinary one of shape (simd, lanes, partial lanes, indices...), which also gets
 * its number of active lanes. Its item makes the mask, and calls the user's body.
 */
#define WEFT_RANK_OF_simd(lanes, partial_lanes, ...)     WEFT_RANK_OF_box(__VA_ARGS__)
#define WEFT_RANGE_FOR_simd(lanes, partial_lanes, ...)   WEFT_RANGE_FOR_box(__VA_ARGS__)
#define WEFT_PLACE_TAKEN_simd(lanes, partial_lanes, ...) WEFT_PLACE_TAKEN_box(__VA_ARGS__), const int64_t weft_active
#ifdef WEFT_DEVICE_PASS
#define WEFT_PLACE_GIVEN_simd(lanes, partial_lanes, ...) WEFT_PLACE_GIVEN_box(__VA_ARGS__), 1
#define WEFT_TRAITS_OF_simd(lanes, partial_lanes, ...)   WEFT_TRAITS_OF_box(__VA_ARGS__)
#else
#define WEFT_PLACE_GIVEN_simd(lanes, partial_lanes, ...) WEFT_PLACE_GIVEN_box(__VA_ARGS__), weft_index[WEFT_COUNT(__VA_ARGS__)]
#define WEFT_TRAITS_OF_simd(lanes, partial_lanes, ...)   false, lanes, partial_lanes, 0, 0
#endif

#define WEFT_MASK_TYPE(t, mask)      weft_mask_of_##t
#define WEFT_MASK_PARAMETER(t, mask) const weft_mask_of_##t mask WEFT_UNUSED
#define WEFT_ACTIVE_MASK(type)       ((type)(weft_simd_iota(type, 0) < weft_simd_splat(type, weft_active)))
#define WEFT_PARTIAL_NAME(reducer, partial) partial
#define WEFT_AS_PASSED(unused, a)    , WEFT_NAME a

#define WEFT_DEFINE_SIMD_FOR(k, indices, lanes, ...)                                               \
    WEFT_INLINE void weft_user_of_##k(WEFT_INDEX_PARAMETERS indices, WEFT_MASK_PARAMETER lanes   \
                                        WEFT_PARAMETERS(__VA_ARGS__));                             \
    WEFT_DEFINE(WEFT_ANYWHERE, for, k, (simd, weft_simd_lanes(WEFT_MASK_TYPE lanes), 0, WEFT_OPEN indices), \
                (weft_none), __VA_ARGS__) {                                                        \
        weft_user_of_##k(WEFT_OPEN indices, WEFT_ACTIVE_MASK(WEFT_MASK_TYPE lanes)               \
                           WEFT_EACH(WEFT_AS_PASSED, ~, __VA_ARGS__));                             \
    }                                                                                              \
    WEFT_INLINE void weft_user_of_##k(WEFT_INDEX_PARAMETERS indices, WEFT_MASK_PARAMETER lanes   \
                                        WEFT_PARAMETERS(__VA_ARGS__))

/* The vector of a value with a mask's lanes, or else the value. */
#define WEFT_IF_64(mask, vector, value) WEFT_BY_SIZE(*(mask *)0, (vector){0}, *(value *)0)
#define WEFT_IF_32(mask, vector, value) WEFT_BY_SIZE(*(mask *)0, *(value *)0, (vector){0})
#define WEFT_VECTOR_OF(mask, value)                                                                \
    __typeof__(_Generic(*(value *)0,                                                               \
        double: WEFT_IF_64(mask, weft_simd_f64, value), float: WEFT_IF_32(mask, weft_simd_f32, value),   \
        int64_t: WEFT_IF_64(mask, weft_simd_i64, value), int32_t: WEFT_IF_32(mask, weft_simd_i32, value), \
        uint64_t: WEFT_IF_64(mask, weft_simd_u64, value), uint32_t: WEFT_IF_32(mask, weft_simd_u32, value), \
        default: *(value *)0))
#define WEFT_IS_VECTOR(k, partial)                                                                 \
    !__builtin_types_compatible_p(weft_partial_of_##k, weft_value(WEFT_REDUCER_IN partial))

#define WEFT_SIMD_REDUCE_FUNCTION(k, indices, lanes, partial, ...)                                 \
    WEFT_INLINE void weft_user_of_##k(WEFT_INDEX_PARAMETERS indices, WEFT_MASK_PARAMETER lanes,  \
                                        weft_partial_of_##k *const WEFT_PARTIAL_NAME partial       \
                                        WEFT_UNUSED WEFT_PARAMETERS(__VA_ARGS__))

#define WEFT_DEFINE_SIMD_REDUCE(k, indices, lanes, partial, ...)                                   \
    typedef WEFT_VECTOR_OF(WEFT_MASK_TYPE lanes, weft_value(WEFT_REDUCER_IN partial)) weft_partial_of_##k; \
    WEFT_SIMD_REDUCE_FUNCTION(k, indices, lanes, partial, __VA_ARGS__);                            \
    WEFT_DEFINE(WEFT_ANYWHERE, reduce, k,                                                          \
                (simd, weft_simd_lanes(WEFT_MASK_TYPE lanes),                                      \
                 WEFT_IS_VECTOR(k, partial) * weft_simd_lanes(WEFT_MASK_TYPE lanes), WEFT_OPEN indices), \
                partial, __VA_ARGS__) {                                                            \
        const WEFT_MASK_TYPE lanes weft_mask = WEFT_ACTIVE_MASK(WEFT_MASK_TYPE lanes);             \
        void *const weft_stored = WEFT_PARTIAL_NAME partial;                                       \
        union { weft_partial_of_##k value; WEFT_MASK_TYPE lanes words; } weft_old, weft_new;       \
        if (WEFT_IS_VECTOR(k, partial)) {                                                          \
            __builtin_memcpy(&weft_old.words, weft_stored, sizeof weft_mask);                      \
            weft_new.words = weft_old.words;                                                       \
        }                                                                                          \
        weft_user_of_##k(WEFT_OPEN indices, weft_mask,                                           \
                           WEFT_IS_VECTOR(k, partial) ? &weft_new.value : weft_stored              \
                           WEFT_EACH(WEFT_AS_PASSED, ~, __VA_ARGS__));                             \
        if (!WEFT_IS_VECTOR(k, partial)) return;                                                   \
        weft_new.words = weft_simd_select(weft_mask, weft_new.words, weft_old.words);              \
        __builtin_memcpy(weft_stored, &weft_new.words, sizeof weft_mask);                          \
    }                                                                                              \
    WEFT_SIMD_REDUCE_FUNCTION(k, indices, lanes, partial, __VA_ARGS__)

// clang-format on

#endif
