/*
 * Kernels: loop bodies that run on any policy.
 *
 * A definition gives the kernel's name, its indices in parentheses, and up to 32 arguments as
 * (type, name). It stands at file scope, and is local to its file. Iterations must be independent.
 *
 * A launch passes the arguments by value and yields a weft_status. It may return before the kernel
 * has run, unless it has a result in host memory. Inside a kernel it is always a plain loop.
 */
#ifndef WEFT_KERNEL_H
#define WEFT_KERNEL_H

#include <weft/detail/kernel_macros.h>

/** WEFT_FOR(axpy, (i), (double, a), (const double *, x), (double *, y)) { y[i] += a * x[i]; } */
#define WEFT_FOR(name, ...) WEFT_DEFINE_FOR(WEFT_ANYWHERE, box, name, __VA_ARGS__)

/**
 * WEFT_REDUCE(total, (i), (weft_sum_f64, sum), (const double *, x)) { *sum += x[i]; }
 * The body joins its item into a partial result, which has seen only lower indices.
 */
#define WEFT_REDUCE(name, indices, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_ANYWHERE, reduce, (box, WEFT_OPEN indices), name, __VA_ARGS__)

/**
 * WEFT_SCAN(offsets, (i), (weft_sum_i64, sum, final), (const int *, count), (int64_t *, start)) {
 *     if (final) start[i] = *sum;
 *     *sum += count[i];
 * }
 * The body runs once per index with `final` true and `*sum` the join of all lower indices, and
 * perhaps earlier with it false. It must write only when `final`, and join the same value each
 * time.
 */
#define WEFT_SCAN(name, indices, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_ANYWHERE, scan, (box, WEFT_OPEN indices), name, __VA_ARGS__)

/** Kernels for CPU policies only, which may therefore do anything that C can. */
#define WEFT_HOST_FOR(name, ...) WEFT_DEFINE_FOR(WEFT_HOST_ONLY, box, name, __VA_ARGS__)
#define WEFT_HOST_REDUCE(name, indices, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_HOST_ONLY, reduce, (box, WEFT_OPEN indices), name, __VA_ARGS__)
#define WEFT_HOST_SCAN(name, indices, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_HOST_ONLY, scan, (box, WEFT_OPEN indices), name, __VA_ARGS__)

/**
 * WEFT_CAPTURE(variable); after a file-scope variable lets kernels read it. Each launch sees the
 * value that it had at the call. No kernel may write it.
 */
#define WEFT_CAPTURE(variable)                           \
    static const weft_capture weft_capture_of_##variable \
        __attribute__((used)) = {&variable, sizeof variable}

/** weft_for(policy, range, kernel, arguments...) */
#define weft_for(policy, range, ...) WEFT_LAUNCH(for, (policy), (range), __VA_ARGS__, WEFT_END)

/** weft_reduce(policy, range, kernel, &result, arguments...). A result on the GPU does not wait. */
#define weft_reduce(policy, range, kernel, ...) \
    WEFT_LAUNCH(reduce, (policy), (range), kernel, __VA_ARGS__, WEFT_END)

/** weft_scan(policy, range, kernel, &total, arguments...). The total may be NULL, or on the GPU. */
#define weft_scan(policy, range, kernel, ...) \
    weft_scan_from(policy, range, kernel, NULL, __VA_ARGS__)

/**
 * weft_scan_from(policy, range, kernel, &start, &total, arguments...) begins at `start` instead of
 * the identity. It may be on the host or the GPU, and may be the same object as the total.
 */
#define weft_scan_from(policy, range, kernel, ...) \
    WEFT_LAUNCH(scan, (policy), (range), kernel, __VA_ARGS__, WEFT_END)

#endif
