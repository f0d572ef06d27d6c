/*
 * What a kernel definition expands to. Only names are made here: the loops are in cpu_loops.h and,
 * for GPUs, in the device library.
 *
 * A file is compiled up to twice. The host pass emits the CPU functions and a weft_kernel. The
 * device pass (WEFT_DEVICE_PASS) emits a weft_device_kernel, for which weftcc builds an entry point.
 * Every name made here starts with weft_, so kernels and their arguments may have any name.
 */
#ifndef WEFT_DETAIL_KERNEL_MACROS_H
#define WEFT_DETAIL_KERNEL_MACROS_H

#include <weft/detail/cpu_loops.h>
#include <weft/reducer.h>

/* Ways to spell an argument, (type, name). */
#define WEFT_TYPE(type, name) __typeof__(type)
#define WEFT_NAME(type, name) name
#define WEFT_NAME_TEXT(type, name) #name
#define WEFT_AS_MEMBER(unused, a) WEFT_TYPE a WEFT_NAME a;
#define WEFT_AS_PARAMETER(unused, a) , WEFT_TYPE a WEFT_NAME a WEFT_UNUSED
#define WEFT_AS_INITIALIZER(unused, a) WEFT_NAME a,
#define WEFT_AS_FIELD(from, a) , (from)->WEFT_NAME a
#define WEFT_AS_DESCRIPTION(frame, a) \
    {WEFT_NAME_TEXT a, offsetof(frame, WEFT_NAME a), __builtin_classify_type(*(WEFT_TYPE a *)0) == __builtin_classify_type("")},
#define WEFT_AS_DIGEST(frame, a) +(offsetof(frame, WEFT_NAME a) + 65521) * (sizeof(WEFT_TYPE a) + 32749)
#define WEFT_AS_CHECK(unused, a)                                                             \
    _Static_assert(__builtin_types_compatible_p(WEFT_TYPE a, __typeof__(((void)0, *(WEFT_TYPE a *)0))), \
                   "weft: argument " WEFT_NAME_TEXT a " cannot be copied; pass a pointer or a struct");

/* Ways to spell the indices, (i, j, ...). */
#define WEFT_AS_INDEX(unused, i) , const int64_t i WEFT_UNUSED
#define WEFT_INDEX_PARAMETERS(...) \
    const int64_t WEFT_FIRST(__VA_ARGS__, ~) WEFT_UNUSED WEFT_EACH(WEFT_AS_INDEX, ~, __VA_ARGS__)
#define WEFT_INDICES_1 weft_index[0]
#define WEFT_INDICES_2 WEFT_INDICES_1, weft_index[1]
#define WEFT_INDICES_3 WEFT_INDICES_2, weft_index[2]
#define WEFT_INDICES_4 WEFT_INDICES_3, weft_index[3]
#define WEFT_INDICES_5 WEFT_INDICES_4, weft_index[4]
#define WEFT_INDICES_6 WEFT_INDICES_5, weft_index[5]

/* What differs between the patterns. A loop without a result gets a reducer that does nothing. */
WEFT_DECLARE_REDUCER(weft_nothing, char, true, 0)
WEFT_CALLBACK void weft_identity_of_weft_nothing(void *value WEFT_UNUSED) {}
WEFT_CALLBACK void weft_join_of_weft_nothing(void *left WEFT_UNUSED, const void *right WEFT_UNUSED) {}

#define WEFT_REDUCE_PARAMETERS(reducer, partial) , weft_value(reducer) *const partial WEFT_UNUSED
#define WEFT_SCAN_PARAMETERS(reducer, partial, final) \
    WEFT_REDUCE_PARAMETERS(reducer, partial), const bool final WEFT_UNUSED
#define WEFT_REDUCER_IN(...) WEFT_APPLY_FIRST(WEFT_FIRST(__VA_ARGS__, ~))
#define WEFT_APPLY_FIRST(list) WEFT_FIRST list

#define WEFT_DEFINE_FOR(where, name, ...)                                                     \
    WEFT_DEFINE(where, for, WEFT_PATTERN_FOR, name, WEFT_FIRST(__VA_ARGS__, ~), weft_nothing, \
                (), (), (), (NULL, NULL), __VA_ARGS__)

#define WEFT_DEFINE_REDUCE(where, name, indices, ...)                                         \
    WEFT_DEFINE(where, reduce, WEFT_PATTERN_REDUCE, name, indices, WEFT_REDUCER_IN(__VA_ARGS__), \
                (WEFT_APPLY_LIST(WEFT_REDUCE_PARAMETERS, WEFT_FIRST(__VA_ARGS__, ~))), (, weft_partial), \
                (, weft_result_of_##name *weft_result), (NULL, weft_result), __VA_ARGS__)

#define WEFT_DEFINE_SCAN(where, name, indices, ...)                                           \
    _Static_assert(WEFT_COUNT indices == 1, "weft: scan " #name " must have one index");      \
    WEFT_DEFINE(where, scan, WEFT_PATTERN_SCAN, name, indices, WEFT_REDUCER_IN(__VA_ARGS__),  \
                (WEFT_APPLY_LIST(WEFT_SCAN_PARAMETERS, WEFT_FIRST(__VA_ARGS__, ~))), (, weft_partial, weft_final), \
                (, const weft_result_of_##name *weft_start, weft_result_of_##name *weft_result), \
                (weft_start, weft_result), __VA_ARGS__)
#define WEFT_APPLY_LIST(macro, list) macro list

/* `...` is one item to skip and then the arguments. The user's braces complete the last line. */
#define WEFT_DEFINE(where, verb, pattern, name, indices, reducer, partial_parameters, partial_values, \
                    result_parameters, result_values, ...)                                    \
    _Static_assert(WEFT_COUNT(__VA_ARGS__), "weft: kernel " #name " has over 32 arguments; group some in a struct"); \
    _Static_assert(WEFT_COUNT indices <= WEFT_MAX_RANK, "weft: kernel " #name " has over 6 indices"); \
    WEFT_EACH(WEFT_AS_CHECK, ~, __VA_ARGS__)                                                  \
    enum { weft_rank_of_##name = WEFT_COUNT indices, weft_pattern_of_##name = (pattern) };    \
    typedef weft_value(reducer) weft_result_of_##name;                                        \
    typedef struct {                                                                          \
        WEFT_EACH(WEFT_AS_MEMBER, ~, __VA_ARGS__) char weft_end;                              \
    } weft_frame_of_##name;                                                                   \
    WEFT_INLINE void weft_item_of_##name(WEFT_INDEX_PARAMETERS indices WEFT_UNWRAP partial_parameters \
                                         WEFT_EACH(WEFT_AS_PARAMETER, ~, __VA_ARGS__));       \
    WEFT_CALLBACK void weft_call_of_##name(const void *weft_arguments, const int64_t *weft_index, \
                                         void *weft_partial WEFT_UNUSED, bool weft_final WEFT_UNUSED) { \
        const weft_frame_of_##name *weft_frame WEFT_UNUSED = weft_arguments;                  \
        weft_item_of_##name(WEFT_CAT(WEFT_INDICES_, WEFT_COUNT indices) WEFT_UNWRAP partial_values \
                            WEFT_EACH(WEFT_AS_FIELD, weft_frame, __VA_ARGS__));               \
    }                                                                                         \
    static const weft_body weft_body_of_##name = {                                            \
        pattern, WEFT_COUNT indices, sizeof(weft_frame_of_##name), _Alignof(weft_frame_of_##name), \
        sizeof(weft_result_of_##name), _Alignof(weft_result_of_##name),                       \
        WEFT_CAT(weft_head_size_of_, reducer), WEFT_CAT(weft_exact_of_, reducer), weft_call_of_##name,                               \
        WEFT_CAT(weft_identity_of_, reducer), WEFT_CAT(weft_join_of_, reducer)};              \
    WEFT_DEFINE_FOR_PASS(where, verb, pattern, name, reducer, __VA_ARGS__)                    \
    WEFT_INLINE weft_status weft_##verb##_of_##name(                                          \
        weft_policy weft_where, WEFT_CAT(weft_range, WEFT_COUNT indices) weft_indices WEFT_UNWRAP result_parameters \
        WEFT_EACH(WEFT_AS_PARAMETER, ~, __VA_ARGS__), weft_no_more_arguments weft_end WEFT_UNUSED) { \
        const weft_frame_of_##name weft_frame = {WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0}; \
        const weft_launch weft_request = {weft_where, WEFT_KERNEL_OF(name), weft_indices.dim, &weft_frame, \
                                          WEFT_UNWRAP result_values};                         \
        weft_result_of_##name weft_partial;                                                   \
        return WEFT_IS_HOT(weft_where) ? weft_plain_loop(&weft_body_of_##name, &weft_request, &weft_partial) \
                                       : weft_dispatch(&weft_request);                        \
    }                                                                                         \
    WEFT_INLINE void weft_item_of_##name(WEFT_INDEX_PARAMETERS indices WEFT_UNWRAP partial_parameters \
                                         WEFT_EACH(WEFT_AS_PARAMETER, ~, __VA_ARGS__))

#define WEFT_LAYOUT_OF(name, ...)                                                             \
    (((uint64_t)sizeof(weft_result_of_##name) << 48) + ((uint64_t)sizeof(weft_frame_of_##name) << 32) \
     WEFT_EACH(WEFT_AS_DIGEST, weft_frame_of_##name, __VA_ARGS__))

#ifdef WEFT_DEVICE_PASS

#define WEFT_IS_HOT(policy) true
#define WEFT_KERNEL_OF(name) NULL
#define WEFT_ANYWHERE(...) __VA_ARGS__
#define WEFT_HOST_ONLY(...)
#define WEFT_DEFINE_FOR_PASS(where, verb, pattern, name, reducer, ...)                        \
    where(static const weft_device_kernel weft_device_kernel_of_##name __attribute__((used)) = { \
              WEFT_LAYOUT_OF(name, __VA_ARGS__), &weft_body_of_##name};)

#else
#include <weft/detail/host_kernel_macros.h>
#endif

/* Ends every launch, so that a kernel without arguments needs no empty `...`. */
typedef struct {
    char unused;
} weft_no_more_arguments;
#define WEFT_END ((weft_no_more_arguments){0})

/* C only warns about a pointer of the wrong type. In a launch it is an error. */
#ifdef __clang__
#define WEFT_KEEP_CONST WEFT_PRAGMA(GCC diagnostic error "-Wincompatible-pointer-types-discards-qualifiers")
#else
#define WEFT_KEEP_CONST WEFT_PRAGMA(GCC diagnostic error "-Wdiscarded-qualifiers")
#endif

#define WEFT_PATTERN_OF_for WEFT_PATTERN_FOR
#define WEFT_PATTERN_OF_reduce WEFT_PATTERN_REDUCE
#define WEFT_PATTERN_OF_scan WEFT_PATTERN_SCAN

// clang-format off
#define WEFT_LAUNCH(verb, policy, range, name, ...)                                           \
    __extension__({                                                                           \
        _Static_assert((int)weft_pattern_of_##name == (int)WEFT_PATTERN_OF_##verb,            \
                       "weft: weft_" #verb " cannot launch " #name                            \
                       "; use the launch that matches its definition");                       \
        _Static_assert(sizeof range == weft_rank_of_##name * sizeof(weft_interval),           \
                       "weft: rank mismatch; give the range one dimension for each index of " \
                       #name);                                                                \
        WEFT_PRAGMA(GCC diagnostic push)                                                      \
        WEFT_PRAGMA(GCC diagnostic error "-Wincompatible-pointer-types")                      \
        WEFT_PRAGMA(GCC diagnostic error "-Wint-conversion")                                  \
        WEFT_PRAGMA(GCC diagnostic error "-Wpointer-sign")                                    \
        WEFT_KEEP_CONST                                                                       \
        weft_status weft_outcome = weft_##verb##_of_##name(policy, range, __VA_ARGS__);       \
        WEFT_PRAGMA(GCC diagnostic pop)                                                       \
        weft_outcome;                                                                         \
    })
// clang-format on

#endif
