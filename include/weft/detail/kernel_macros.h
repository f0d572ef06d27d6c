/*
 * What a kernel definition expands to. Only names are made here: the loops are in cpu_loops.h and,
 * for GPUs, in the device library.
 *
 * A file is compiled up to twice. The host pass emits the CPU functions and a weft_kernel. The
 * device pass (WEFT_DEVICE_PASS) emits a weft_device_kernel, for which weftcc builds an entry
 * point. Every name made here starts with weft_, so kernels and their arguments may have any name.
 */
#ifndef WEFT_DETAIL_KERNEL_MACROS_H
#define WEFT_DETAIL_KERNEL_MACROS_H

#include <weft/detail/cpu_forms.h>
#include <weft/reducer.h>

// clang-format off

/* Ways to spell an argument, (type, name). */
#define WEFT_TYPE(type, name)          __typeof__(type)
#define WEFT_NAME(type, name)          name
#define WEFT_NAME_TEXT(type, name)     #name
#define WEFT_AS_MEMBER(unused, a)      WEFT_TYPE a WEFT_NAME a;
#define WEFT_AS_PARAMETER(unused, a)   , WEFT_TYPE a WEFT_NAME a WEFT_UNUSED
#define WEFT_AS_INITIALIZER(unused, a) WEFT_NAME a,
#define WEFT_AS_NAME(unused, a)        , WEFT_NAME a
#define WEFT_AS_IT_IS(unused, a)       , a
#define WEFT_AS_FIELD(from, a)         , (from)->WEFT_NAME a
#define WEFT_AS_DIGEST(frame, a)                                                                   \
    + (offsetof(frame, WEFT_NAME a) + 65521) * (sizeof(WEFT_TYPE a) + 32749)
#define WEFT_AS_CHECK(unused, a)                                                                   \
    _Static_assert(                                                                                \
        __builtin_types_compatible_p(WEFT_TYPE a, __typeof__(((void)0, *(WEFT_TYPE a *)0))),       \
        "weft: argument " WEFT_NAME_TEXT a " cannot be copied; pass a pointer or a struct");

/* Ways to spell all of them. Here and below, `...` is one item to skip and then the arguments. */
#define WEFT_PARAMETERS(...)   WEFT_EACH(WEFT_AS_PARAMETER, ~, __VA_ARGS__)
#define WEFT_NAMES(...)        WEFT_EACH(WEFT_AS_NAME, ~, __VA_ARGS__)
#define WEFT_FIELDS(from, ...) WEFT_EACH(WEFT_AS_FIELD, from, __VA_ARGS__)
#define WEFT_FRAME(...)        {WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0}
#define WEFT_LAYOUT(k, ...)                                                                        \
    (((uint64_t)sizeof(weft_result_of_##k) << 48) + ((uint64_t)sizeof(weft_frame_of_##k) << 32)    \
     WEFT_EACH(WEFT_AS_DIGEST, weft_frame_of_##k, __VA_ARGS__))

/* Ways to spell the indices, (i, j, ...). */
#define WEFT_AS_INDEX(unused, i) , const int64_t i WEFT_UNUSED
#define WEFT_INDEX_PARAMETERS(...)                                                                 \
    const int64_t WEFT_FIRST(__VA_ARGS__, ~) WEFT_UNUSED WEFT_EACH(WEFT_AS_INDEX, ~, __VA_ARGS__)
#define WEFT_INDICES_1 weft_index[0]
#define WEFT_INDICES_2 WEFT_INDICES_1, weft_index[1]
#define WEFT_INDICES_3 WEFT_INDICES_2, weft_index[2]
#define WEFT_INDICES_4 WEFT_INDICES_3, weft_index[3]
#define WEFT_INDICES_5 WEFT_INDICES_4, weft_index[4]
#define WEFT_INDICES_6 WEFT_INDICES_5, weft_index[5]

/*
 * What differs between the forms of kernel. A `shape` is (box, indices...), (team, handle), or one
 * that another header adds. Its traits are members of weft_body.
 */
#define WEFT_RANK_OF(form, ...)    WEFT_RANK_OF_##form(__VA_ARGS__)
#define WEFT_RANGE_FOR(form, ...)  WEFT_RANGE_FOR_##form(__VA_ARGS__)
#define WEFT_PLACE_TAKEN(form, ...) WEFT_PLACE_TAKEN_##form(__VA_ARGS__)
#define WEFT_PLACE_GIVEN(form, ...) WEFT_PLACE_GIVEN_##form(__VA_ARGS__)
#define WEFT_TRAITS_OF(form, ...)  WEFT_TRAITS_OF_##form(__VA_ARGS__)
#define WEFT_AS_TRAITS(k, is_team, lanes, partial_lanes, item_size, item_align)                    \
    weft_is_team_of_##k = (is_team), weft_lanes_of_##k = (lanes),                                  \
    weft_partial_lanes_of_##k = (partial_lanes),                                                   \
    weft_item_size_of_##k = (item_size), weft_item_align_of_##k = (item_align)
#define WEFT_NAME_TRAITS(...) WEFT_AS_TRAITS(__VA_ARGS__)

#define WEFT_RANK_OF_box(...)     WEFT_COUNT(__VA_ARGS__)
#define WEFT_RANGE_FOR_box(...)   WEFT_CAT(weft_range, WEFT_COUNT(__VA_ARGS__))
#define WEFT_PLACE_TAKEN_box(...) WEFT_INDEX_PARAMETERS(__VA_ARGS__)
#define WEFT_PLACE_GIVEN_box(...) WEFT_CAT(WEFT_INDICES_, WEFT_COUNT(__VA_ARGS__))
#define WEFT_TRAITS_OF_box(...)   false, 0, 0, 0, 0

#define WEFT_RANK_OF_team(handle)     1
#define WEFT_RANGE_FOR_team(handle)   weft_league
#define WEFT_PLACE_TAKEN_team(handle) const weft_team handle WEFT_UNUSED
#define WEFT_PLACE_GIVEN_team(handle) weft_team_at(weft_index)
#define WEFT_TRAITS_OF_team(handle)   true, 0, 0, 0, 0

/* What differs between the patterns: the body's partial result, and the launch's start and end. */
#define WEFT_PATTERN_for WEFT_PATTERN_FOR
#define WEFT_PARTIAL_PARAMETERS_for(reducer)
#define WEFT_PARTIAL_VALUES_for
#define WEFT_RESULT_PARAMETERS_for(type)
#define WEFT_RESULT_VALUES_for NULL, NULL

#define WEFT_PATTERN_reduce WEFT_PATTERN_REDUCE
#define WEFT_PARTIAL_PARAMETERS_reduce(reducer, partial)                                           \
    , weft_value(reducer) *const partial WEFT_UNUSED
#define WEFT_PARTIAL_VALUES_reduce , weft_partial
#define WEFT_RESULT_PARAMETERS_reduce(type) , type *weft_result
#define WEFT_RESULT_VALUES_reduce NULL, weft_result

#define WEFT_PATTERN_scan WEFT_PATTERN_SCAN
#define WEFT_PARTIAL_PARAMETERS_scan(reducer, partial, final)                                      \
    WEFT_PARTIAL_PARAMETERS_reduce(reducer, partial), const bool final WEFT_UNUSED
#define WEFT_PARTIAL_VALUES_scan , weft_partial, weft_final
#define WEFT_RESULT_PARAMETERS_scan(type) , const type *weft_start, type *weft_result
#define WEFT_RESULT_VALUES_scan weft_start, weft_result

WEFT_CALLBACK void weft_refuse_bin(int64_t index, int64_t length) {
    WEFT_STOP("a scatter adds to element %lld of an array of %lld; check the index",
              (long long)index, (long long)length);
}

/* A loop without a result gets a reducer that does nothing. */
WEFT_DECLARE_REDUCER(weft_none, char, true, 0)
WEFT_CALLBACK void weft_identity_of_weft_none(void *value) { *(char *)value = 0; }
WEFT_CALLBACK void weft_join_of_weft_none(void *left WEFT_UNUSED, const void *right WEFT_UNUSED) {}

#define WEFT_SHAPE_box(indices) (box, WEFT_OPEN indices)
#define WEFT_SHAPE_team(handle) (team, handle)
#define WEFT_DEFINE_FOR(where, form, k, ...)                                                       \
    WEFT_DEFINE_SHAPED(where, WEFT_CAT(WEFT_SHAPE_, form), k, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)
#define WEFT_DEFINE_SHAPED(where, shape_of, k, place, ...)                                         \
    WEFT_DEFINE(where, for, k, shape_of(place), (weft_none), __VA_ARGS__)
#define WEFT_DEFINE_WITH_RESULT(where, verb, shape, k, ...)                                        \
    WEFT_DEFINE(where, verb, k, shape, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)
#define WEFT_REDUCER_IN(...) WEFT_FIRST(__VA_ARGS__, ~)

/* The user's braces complete the last line. */
#define WEFT_DEFINE(where, verb, k, shape, partial, ...)                                           \
    WEFT_DEFINE_KERNEL(where, verb, k, shape, partial, __VA_ARGS__)                                \
    WEFT_DEFINE_LAUNCHER(verb, k, __VA_ARGS__)                                                     \
    WEFT_ITEM_FUNCTION(verb, k, shape, partial, __VA_ARGS__)

/* An algorithm's kernel has no launcher, and a first argument `weft_plan` that the library fills. */
#define WEFT_DEFINE_PLANNED(verb, k, shape, partial, plan, ...)                                    \
    WEFT_DEFINE_KERNEL(WEFT_ANYWHERE, verb, k, shape, partial, WEFT_AFTER_PLAN(plan, __VA_ARGS__)) \
    WEFT_PLANNED_FUNCTION(verb, k, shape, partial, plan, __VA_ARGS__)
#define WEFT_PLANNED_FUNCTION(verb, k, shape, partial, plan, ...)                                  \
    WEFT_ITEM_FUNCTION(verb, k, shape, partial, WEFT_AFTER_PLAN(plan, __VA_ARGS__))
#define WEFT_AFTER_PLAN(plan, ...) ~, (plan, weft_plan) WEFT_EACH(WEFT_AS_IT_IS, ~, __VA_ARGS__)
#define WEFT_PLANNED_FRAME(plan, ...)                                                              \
    {{WEFT_OPEN plan}, WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0}

#define WEFT_DEFINE_KERNEL(where, verb, k, shape, partial, ...)                                    \
    WEFT_CHECK_DEFINITION(verb, k, WEFT_RANK_OF shape, __VA_ARGS__)                                \
    WEFT_ITEM_FUNCTION(verb, k, shape, partial, __VA_ARGS__);                                      \
    WEFT_DEFINE_BODY(verb, k, shape, WEFT_REDUCER_IN partial, __VA_ARGS__)                         \
    WEFT_DEFINE_FOR_THIS_PASS(where, verb, k, WEFT_REDUCER_IN partial, __VA_ARGS__)

#define WEFT_CHECK_DEFINITION(verb, k, dimensions, ...)                                            \
    _Static_assert(WEFT_COUNT(__VA_ARGS__),                                                        \
                   "weft: kernel " #k " has over 32 arguments; group some in a struct");           \
    _Static_assert((dimensions) <= WEFT_MAX_RANK, "weft: kernel " #k " has over 6 indices");       \
    _Static_assert((dimensions) == 1 || WEFT_PATTERN_##verb != WEFT_PATTERN_SCAN,                  \
                   "weft: scan " #k " must have one index");                                       \
    WEFT_EACH(WEFT_AS_CHECK, ~, __VA_ARGS__)

#define WEFT_ITEM_FUNCTION(verb, k, shape, partial, ...)                                           \
    WEFT_INLINE void weft_item_of_##k(WEFT_PLACE_TAKEN shape                                       \
                                      WEFT_PARTIAL_PARAMETERS_##verb partial                       \
                                      WEFT_PARAMETERS(__VA_ARGS__))

/* The kernel in a form that does not depend on its types, for the loops to call. */
#define WEFT_DEFINE_BODY(verb, k, shape, reducer, ...)                                             \
    enum { weft_rank_of_##k = WEFT_RANK_OF shape, weft_pattern_of_##k = WEFT_PATTERN_##verb,       \
           WEFT_NAME_TRAITS(k, WEFT_TRAITS_OF shape),                                              \
           weft_has_intake_of_##k = (int)WEFT_CAT(weft_exact_of_, reducer) == WEFT_SUMS_EXACTLY && \
               WEFT_PATTERN_##verb == WEFT_PATTERN_REDUCE && !weft_is_team_of_##k &&               \
               !weft_lanes_of_##k };                                                               \
    typedef WEFT_RANGE_FOR shape weft_range_of_##k;                                                \
    typedef weft_value(reducer) weft_result_of_##k;                                                \
    typedef struct { WEFT_EACH(WEFT_AS_MEMBER, ~, __VA_ARGS__) char weft_end; } weft_frame_of_##k; \
    WEFT_CALLBACK void weft_call_of_##k(const void *weft_arguments, const int64_t *weft_index,     \
                                        void *weft_partial WEFT_UNUSED,                            \
                                        bool weft_final WEFT_UNUSED) {                             \
        const weft_frame_of_##k *weft_frame WEFT_UNUSED = weft_arguments;                          \
        weft_item_of_##k(WEFT_PLACE_GIVEN shape WEFT_PARTIAL_VALUES_##verb                         \
                         WEFT_FIELDS(weft_frame, __VA_ARGS__));                                    \
    }                                                                                              \
    static const weft_body weft_body_of_##k = {                                                    \
        WEFT_PATTERN_##verb, weft_rank_of_##k,                                                     \
        weft_is_team_of_##k, weft_lanes_of_##k, weft_partial_lanes_of_##k,                         \
        weft_item_size_of_##k, weft_item_align_of_##k,                                             \
        sizeof(weft_frame_of_##k), _Alignof(weft_frame_of_##k),                                    \
        sizeof(weft_result_of_##k), _Alignof(weft_result_of_##k),                                  \
        WEFT_CAT(weft_head_size_of_, reducer), WEFT_CAT(weft_exact_of_, reducer),                  \
        weft_has_intake_of_##k,                                                                    \
        weft_call_of_##k, WEFT_CAT(weft_identity_of_, reducer), WEFT_CAT(weft_join_of_, reducer), \
        WEFT_PATTERN_##verb == WEFT_PATTERN_SCATTER ? weft_refuse_bin : NULL};

/* The function that a launch calls, through which the compiler checks its arguments. */
#define WEFT_DEFINE_LAUNCHER(verb, k, ...)                                                         \
    WEFT_INLINE weft_status weft_##verb##_of_##k(                                                  \
            weft_policy weft_where, weft_range_of_##k weft_indices                                 \
            WEFT_RESULT_PARAMETERS_##verb(weft_result_of_##k) WEFT_PARAMETERS(__VA_ARGS__),        \
            weft_no_more_arguments weft_end WEFT_UNUSED) {                                         \
        const weft_frame_of_##k weft_frame = WEFT_FRAME(__VA_ARGS__);                              \
        const weft_launch weft_request = {                                                         \
            weft_where, WEFT_KERNEL(k), weft_indices.dim, &weft_frame, WEFT_RESULT_VALUES_##verb}; \
        weft_result_of_##k weft_partials[1 + WEFT_STRANDS * weft_partial_lanes_of_##k];            \
        if (!WEFT_IS_HOT(weft_where, k)) return weft_dispatch(&weft_request);                      \
        return weft_plain_loop(&weft_body_of_##k, &weft_request, weft_partials);                   \
    }

#ifdef WEFT_DEVICE_PASS
#define WEFT_IS_HOT(policy, k) true
#define WEFT_KERNEL(k)      NULL
#define WEFT_ANYWHERE(...)  __VA_ARGS__
#define WEFT_HOST_ONLY(...)
#define WEFT_DEFINE_FOR_THIS_PASS(where, verb, k, reducer, ...)                                    \
    where(static const weft_device_kernel weft_device_kernel_of_##k __attribute__((used)) = {      \
              WEFT_LAYOUT(k, __VA_ARGS__), &weft_body_of_##k};)
#else
#include <weft/detail/host_kernel_macros.h>
#endif

// clang-format on

/* Ends every launch, so that a kernel without arguments needs no empty `...`. */
typedef struct {
    char unused;
} weft_no_more_arguments;
#define WEFT_END ((weft_no_more_arguments){0})

// clang-format off
#define WEFT_LAUNCH(verb, policy, range, name, ...)                                           \
    __extension__({                                                                           \
        _Static_assert((int)weft_pattern_of_##name == (int)WEFT_PATTERN_##verb,               \
                       "weft: weft_" #verb " cannot launch " #name                            \
                       "; use the launch that matches its definition");                       \
        _Static_assert(_Generic(range, weft_range_of_##name: 1, default: 0),                  \
                       "weft: rank mismatch; give the range one dimension for each index of " \
                       #name ", or a team kernel a weft_league");                             \
        WEFT_CALL(weft_##verb##_of_##name(policy, range, __VA_ARGS__));                       \
    })
// clang-format on

#endif
