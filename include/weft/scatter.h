/* Kernels whose items all contribute to one array, of a length known only at run time. */
#ifndef WEFT_SCATTER_H
#define WEFT_SCATTER_H

#include <weft/detail/scatter.h>

/**
 * WEFT_SCATTER(histogram, (i), (weft_bins_f64, bins), (const int *, bin), (const double *, w)) {
 *     weft_scatter_add(bins, bin[i], w[i]);
 * }
 * The bins are weft_bins_ and one of i32, i64, u32, u64, f32, f64, c32 and c64. Up to 31 arguments
 * follow them.
 */
#define WEFT_SCATTER(name, indices, ...) \
    WEFT_DEFINE_SCATTER(name, indices, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/** Adds to one element. An index outside the array is an error. */
#define weft_scatter_add(bins, index, ...) WEFT_ADDER_FOR(bins)(bins, index, __VA_ARGS__)

/**
 * weft_scatter(policy, range, kernel, array, length, arguments...) adds to what the array holds, in
 * no fixed order. The policy's kernels must reach it, and nothing else may use it meanwhile.
 */
#define weft_scatter(policy, range, kernel, ...) \
    WEFT_CALL(weft_scatter_of_##kernel(policy, range, __VA_ARGS__, WEFT_END))

/**
 * WEFT_REDUCE_ARRAY(column_sums, (i), (weft_sum_f64, sums), (int64_t, m), (const double *, a)) {
 *     for (int64_t j = 0; j < m; j++) sums[j] += a[i * m + j];
 * }
 * is a reduction whose partial result is an array of the reducer's values.
 */
#define WEFT_REDUCE_ARRAY(name, indices, ...) \
    WEFT_DEFINE_ARRAY_REDUCTION(name, indices, WEFT_FIRST(__VA_ARGS__, ~), __VA_ARGS__)

/**
 * weft_reduce_array(policy, range, kernel, result, length, arguments...) sets `length` values. As
 * with weft_reduce the bits repeat, and a result on the GPU does not wait.
 */
#define weft_reduce_array(policy, range, kernel, ...) \
    WEFT_CALL(weft_reduce_array_of_##kernel(policy, range, __VA_ARGS__, WEFT_END))

#endif
