/* The host pass's half of a kernel definition: its CPU functions and its descriptor. */
#ifndef WEFT_DETAIL_HOST_KERNEL_MACROS_H
#define WEFT_DETAIL_HOST_KERNEL_MACROS_H

/* A policy known only at run time goes to the library, so that a launch never repeats the body. */
#define WEFT_IS_HOT(policy) (__builtin_constant_p((policy).backend) && (policy).backend == WEFT_HOT)
#define WEFT_KERNEL_OF(name) (&weft_kernel_of_##name)

/*
 * gcc's -O2 neither inlines a body's helpers nor vectorises a loop that needs an alias check. The
 * passes that are off would turn a lane's conditional update back into a branch.
 */
#ifdef __clang__
#define WEFT_TUNED(...)
#else
#define WEFT_TUNED(...) __attribute__((flatten, optimize("O3", "no-split-paths", "no-loop-unroll-and-jam", __VA_ARGS__)))
#endif
#define WEFT_TUNED_for WEFT_TUNED("tree-vectorize")
#define WEFT_TUNED_scan WEFT_TUNED("no-tree-slp-vectorize")
#define WEFT_TUNED_reduce WEFT_TUNED("no-tree-pre", "no-aggressive-loop-optimizations")

/*
 * Each kernel is compiled plain, and for up to two vector units. They are named functions and not
 * target_clones, whose resolvers run before sanitizers start and cannot be overridden.
 */
#define WEFT_AVX2_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#define WEFT_AVX512_FEATURES WEFT_AVX2_FEATURES ",avx512f,avx512vl,avx512dq,avx512bw"
#if defined(__x86_64__) && !defined(__AVX512F__)
#define WEFT_DEFINE_VECTOR_LOOPS(verb, name, ...)                                             \
    WEFT_DEFINE_LOOP(__attribute__((target(WEFT_AVX2_FEATURES))) WEFT_TUNED_##verb, vector, false, verb, name, __VA_ARGS__) \
    WEFT_DEFINE_LOOP(__attribute__((target(WEFT_AVX512_FEATURES))) WEFT_TUNED_##verb, avx512, false, verb, name, __VA_ARGS__)
#define WEFT_WIDEST_LOOP_OF(name) weft_avx512_loop_of_##name
#else
#define WEFT_DEFINE_VECTOR_LOOPS(verb, name, ...) \
    WEFT_DEFINE_LOOP(WEFT_TUNED_##verb, vector, false, verb, name, __VA_ARGS__)
#define WEFT_WIDEST_LOOP_OF(name) weft_vector_loop_of_##name
#endif

/* The arguments arrive as parameters, the one place where both compilers honour `restrict`. */
#define WEFT_DEFINE_LOOP(attributes, isa, plain, verb, name, ...)                             \
    attributes static void weft_##isa##_loop_of_##name(                                       \
        const weft_cpu_task *weft_task WEFT_EACH(WEFT_AS_PARAMETER, ~, __VA_ARGS__)) {        \
        const weft_frame_of_##name weft_frame = {WEFT_EACH(WEFT_AS_INITIALIZER, ~, __VA_ARGS__) 0}; \
        weft_result_of_##name weft_partial, weft_left, weft_right, weft_strands[WEFT_STRANDS]; \
        weft_cpu_##verb(&weft_body_of_##name, weft_task, &weft_frame,                         \
                        (weft_temporaries){&weft_partial, &weft_left, &weft_right, weft_strands}, plain); \
    }

/* weftcc defines WEFT_UNIT when it has also run the device pass. */
#ifdef WEFT_UNIT
#define WEFT_ANYWHERE(with_gpu_code, host_only, without) WEFT_UNWRAP with_gpu_code
#else
#define WEFT_ANYWHERE(with_gpu_code, host_only, without) WEFT_UNWRAP without
#endif
#define WEFT_HOST_ONLY(with_gpu_code, host_only, without) WEFT_UNWRAP host_only

#define WEFT_DEFINE_FOR_PASS(where, verb, pattern, name, reducer, ...)                        \
    WEFT_DEFINE_LOOP(, plain, true, verb, name, __VA_ARGS__)                                  \
    WEFT_DEFINE_VECTOR_LOOPS(verb, name, __VA_ARGS__)                                         \
    static void weft_run_of_##name(const weft_cpu_task *weft_task, const void *weft_arguments) { \
        const weft_frame_of_##name *weft_frame WEFT_UNUSED = weft_arguments;                  \
        (weft_task->isa == WEFT_ISA_AVX512   ? WEFT_WIDEST_LOOP_OF(name)                      \
         : weft_task->isa == WEFT_ISA_VECTOR ? weft_vector_loop_of_##name                     \
                                             : weft_plain_loop_of_##name)(                    \
            weft_task WEFT_EACH(WEFT_AS_FIELD, weft_frame, __VA_ARGS__));                     \
    }                                                                                         \
    static void weft_fold_of_##name(void *total, const void *start, void *values, int64_t count) { \
        weft_result_of_##name partial, next;                                                  \
        weft_cpu_fold(&weft_body_of_##name, total, start, values, count, &partial, &next);    \
    }                                                                                         \
    where((static const struct {                                                              \
              weft_signature head;                                                            \
              char text[sizeof #name];                                                        \
          } weft_signature_of_##name __attribute__((section("weft_kernels"), aligned(8))) = { \
              {WEFT_UNIT, WEFT_LAYOUT_OF(name, __VA_ARGS__)}, #name};), (), ())               \
    static const weft_argument weft_arguments_of_##name[] = {                                 \
        WEFT_EACH(WEFT_AS_DESCRIPTION, weft_frame_of_##name, __VA_ARGS__){NULL, 0, false}};   \
    static weft_kernel_state weft_state_of_##name;                                            \
    static const weft_kernel weft_kernel_of_##name = {                                        \
        #name, __FILE__, __LINE__,                                                            \
        where((false, &weft_signature_of_##name.head, &weft_linked_image), (true, NULL, NULL), (false, NULL, NULL)), \
        pattern, weft_rank_of_##name, sizeof(weft_result_of_##name), _Alignof(weft_result_of_##name), \
        WEFT_CAT(weft_exact_of_, reducer), weft_arguments_of_##name, weft_run_of_##name,      \
        (pattern) == WEFT_PATTERN_FOR ? NULL : weft_fold_of_##name, &weft_state_of_##name};

#endif
