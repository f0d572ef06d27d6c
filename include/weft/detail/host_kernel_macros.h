/* The host pass's half of a kernel definition: its CPU functions and its descriptor. */
#ifndef WEFT_DETAIL_HOST_KERNEL_MACROS_H
#define WEFT_DETAIL_HOST_KERNEL_MACROS_H

/* A policy known only at run time goes to the library, so that a launch never repeats the body. */
#define WEFT_IS_HOT(policy, k) \
    (!weft_is_team_of_##k && __builtin_constant_p((policy).backend) && (policy).backend == WEFT_HOT)
#define WEFT_KERNEL(k) (&weft_kernel_of_##k)

/*
 * gcc's -O2 neither inlines a body's helpers nor vectorises a loop that needs an alias check. The
 * passes that are off would turn a lane's conditional update back into a branch, or leave out
 * the vzeroupper before a call of a helper that was compiled without AVX.
 */
#ifdef __clang__
#define WEFT_TUNED(...)
#else
#define WEFT_TUNED(...)                                                                \
    __attribute__((flatten, optimize("O3", "no-split-paths", "no-loop-unroll-and-jam", \
                                     "no-ipa-ra", __VA_ARGS__)))
#endif
#define WEFT_TUNED_for WEFT_TUNED("tree-vectorize")
#define WEFT_TUNED_scatter WEFT_TUNED_for
#define WEFT_TUNED_select WEFT_TUNED_for
#define WEFT_TUNED_scan WEFT_TUNED("no-tree-slp-vectorize")
#define WEFT_TUNED_reduce WEFT_TUNED("no-tree-pre", "no-aggressive-loop-optimizations")

/*
 * Each kernel is compiled plain, and for up to two vector units. They are named functions and not
 * target_clones, whose resolvers run before sanitizers start and cannot be overridden.
 */
#define WEFT_AVX2_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#define WEFT_AVX512_FEATURES WEFT_AVX2_FEATURES ",avx512f,avx512vl,avx512dq,avx512bw"

// clang-format off

#if defined(__x86_64__) && !defined(__AVX512F__)
#define WEFT_WIDEST_LOOP(k) weft_avx512_loop_of_##k
/* A vector wider than -march would reach another file in registers that it does not expect. */
#define WEFT_DEFINE_VECTOR_LOOPS(verb, k, ...)                                                     \
    WEFT_PRAGMA(GCC diagnostic error "-Wpsabi")                                                    \
    __attribute__((target(WEFT_AVX2_FEATURES)))                                                    \
    WEFT_TUNED_##verb WEFT_DEFINE_LOOP(vector, false, verb, k, __VA_ARGS__)                        \
    __attribute__((target(WEFT_AVX512_FEATURES)))                                                  \
    WEFT_TUNED_##verb WEFT_DEFINE_LOOP(avx512, false, verb, k, __VA_ARGS__)
#else
#define WEFT_WIDEST_LOOP(k) weft_vector_loop_of_##k
#define WEFT_DEFINE_VECTOR_LOOPS(verb, k, ...)                                                     \
    WEFT_TUNED_##verb WEFT_DEFINE_LOOP(vector, false, verb, k, __VA_ARGS__)
#endif

/* The arguments arrive as parameters, the one place where both compilers honour `restrict`. */
#define WEFT_DEFINE_LOOP(isa, plain, verb, k, ...)                                                 \
    static void weft_##isa##_loop_of_##k(const weft_cpu_task *weft_task                            \
                                         WEFT_PARAMETERS(__VA_ARGS__)) {                           \
        const weft_frame_of_##k weft_frame = WEFT_FRAME(__VA_ARGS__);                              \
        weft_result_of_##k weft_partial, weft_left, weft_right,                                    \
            weft_strands[WEFT_STRANDS * (1 + weft_partial_lanes_of_##k)];                          \
        const weft_temporaries weft_lent = {&weft_partial, &weft_left, &weft_right, weft_strands}; \
        if (weft_is_team_of_##k) weft_cpu_teams(&weft_body_of_##k, weft_task, &weft_frame, weft_lent); \
        else if (weft_lanes_of_##k != 0) weft_cpu_vectors(&weft_body_of_##k, weft_task, &weft_frame, weft_lent, plain); \
        else if (weft_has_intake_of_##k) weft_cpu_exact_sum(&weft_body_of_##k, weft_task, &weft_frame); \
        else weft_cpu_##verb(&weft_body_of_##k, weft_task, &weft_frame, weft_lent, plain);         \
    }

#define WEFT_DEFINE_CPU_FUNCTIONS(verb, k, ...)                                                    \
    WEFT_DEFINE_LOOP(plain, true, verb, k, __VA_ARGS__)                                            \
    WEFT_DEFINE_VECTOR_LOOPS(verb, k, __VA_ARGS__)                                                 \
    static void weft_run_of_##k(const weft_cpu_task *weft_task, const void *weft_arguments) {      \
        const weft_frame_of_##k *weft_frame WEFT_UNUSED = weft_arguments;                          \
        (weft_task->isa == WEFT_ISA_AVX512   ? WEFT_WIDEST_LOOP(k)                                 \
         : weft_task->isa == WEFT_ISA_VECTOR ? weft_vector_loop_of_##k                             \
         : weft_plain_loop_of_##k)(weft_task WEFT_FIELDS(weft_frame, __VA_ARGS__));                \
    }                                                                                              \
    static void weft_fold_of_##k(void *weft_total, const void *weft_start, void *weft_values,      \
                                 int64_t weft_count) {                                             \
        weft_result_of_##k weft_partial, weft_next;                                                \
        weft_cpu_fold(&weft_body_of_##k, weft_total, weft_start, weft_values, weft_count,          \
                      &weft_partial, &weft_next);                                                  \
    }

/* A kernel's link to its GPU code. weftcc defines WEFT_UNIT when it has run the device pass. */
#define WEFT_HOST_ONLY_SIGNATURE(k, ...)
#define WEFT_HOST_ONLY_LINK(k) true, NULL, NULL
#ifdef WEFT_UNIT
#define WEFT_ANYWHERE_SIGNATURE(k, ...)                                                            \
    static const struct { weft_signature head; char text[sizeof #k]; } weft_signature_of_##k       \
        __attribute__((section("weft_kernels"), aligned(8))) = {                                   \
            {WEFT_UNIT, WEFT_LAYOUT(k, __VA_ARGS__)}, #k};
#define WEFT_ANYWHERE_LINK(k) false, &weft_signature_of_##k.head, &weft_linked_image
#else
#define WEFT_ANYWHERE_SIGNATURE(k, ...)
#define WEFT_ANYWHERE_LINK(k) false, NULL, NULL
#endif

#define WEFT_AS_DESCRIPTION(frame, a)                                                              \
    {WEFT_NAME_TEXT a, offsetof(frame, WEFT_NAME a),                                               \
     __builtin_classify_type(*(WEFT_TYPE a *)0) == __builtin_classify_type("")},

#define WEFT_DEFINE_FOR_THIS_PASS(where, verb, k, reducer, ...)                                    \
    WEFT_DEFINE_CPU_FUNCTIONS(verb, k, __VA_ARGS__)                                                \
    where##_SIGNATURE(k, __VA_ARGS__)                                                              \
    static const weft_argument weft_arguments_of_##k[] = {                                         \
        WEFT_EACH(WEFT_AS_DESCRIPTION, weft_frame_of_##k, __VA_ARGS__) {NULL, 0, false}};          \
    static weft_kernel_state weft_state_of_##k;                                                    \
    static const weft_kernel weft_kernel_of_##k = {                                                \
        #k, __FILE__, __LINE__, where##_LINK(k), WEFT_PATTERN_##verb, weft_rank_of_##k,            \
        weft_is_team_of_##k,                                                                       \
        sizeof(weft_result_of_##k), weft_item_size_of_##k,                                         \
        WEFT_CAT(weft_exact_of_, reducer) != 0, weft_has_intake_of_##k, weft_arguments_of_##k,     \
        weft_run_of_##k, WEFT_PATTERN_##verb == WEFT_PATTERN_FOR ? NULL : weft_fold_of_##k,        \
        &weft_state_of_##k};

// clang-format on

#endif
