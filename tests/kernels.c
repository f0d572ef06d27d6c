/* Defining and launching kernels: arguments, names and nesting. */
#include "support.h"

#include <stdio.h>

WEFT_FOR(nothing, (i)) {}

WEFT_REDUCE(thirty_two, (i), (weft_sum_f64, sum), (char, a), (double, b), (short, c), (float, d),
            (bool, e), (int64_t, f), (uint8_t, g), (int, h), (int, a2), (int, b2), (int, c2),
            (int, d2), (int, e2), (int, f2), (int, g2), (int, h2), (int, a3), (int, b3), (int, c3),
            (int, d3), (int, e3), (int, f3), (int, g3), (int, h3), (int, a4), (int, b4), (int, c4),
            (int, d4), (int, e4), (int, f4), (char, g4), (const double, h4)) {
    const double all[] = {a,  b,  c,  d,  e,  (double)f, g,  h,  a2, b2, c2, d2, e2, f2, g2, h2,
                          a3, b3, c3, d3, e3, f3,        g3, h3, a4, b4, c4, d4, e4, f4, g4, h4};
    *sum += all[i] * (double)(i + 1);
}

TEST(takes_0_to_32_arguments) {
    double sum = 0;
    assert_int_equal(weft_for(weft_par, weft_range(3), nothing), WEFT_OK);
    weft_reduce(weft_par, weft_range(32), thirty_two, &sum, 1, 2, 3, 4, true, 6, 7, 8, 9, 10, 11,
                12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
    assert_true(sum == 32 * 33 * 65 / 6.0 - 20);
}

/* Names that the macros might have wanted for themselves, and the kernel's own. */
WEFT_SCAN(printf, (index), (weft_sum_i32, partial, done), (int, policy), (int, range),
          (int, launch), (int, frame), (int, name), (int, result), (int, kernel), (int, total),
          (int, printf)) {
    *partial += policy + range + launch + frame + name + result + kernel + total + printf;
}

TEST(any_name_will_do) {
    int32_t total = 0;
    weft_scan(weft_par, weft_range(2), printf, &total, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    assert_int_equal(total, 90);
}

typedef struct {
    char tag;
    _Alignas(16) double table[700];
    unsigned bits : 5;
    struct __attribute__((packed)) {
        char first;
        int64_t odd;
    } packed;
    __int128_t wide;
} bulky;

WEFT_FOR(read_bulky, (i), (bulky, b), (double (*)[3], out)) {
    out[i][0] = b.table[i * 233];
    out[i][1] = b.tag + b.bits + (double)b.packed.odd;
    out[i][2] = (double)(int64_t)(b.wide >> 64);
}

TEST(passes_structs_and_array_pointers) {
    const bulky b = {1, {5, [233] = 6, [699] = 7}, 20, {0, 300}, (__int128_t)9 << 64};
    double(*out)[3] = device_array(4, sizeof *out);
    weft_for(weft_par, weft_range(4), read_bulky, b, out);
    const double wanted[4][3] = {{5, 321, 9}, {6, 321, 9}, {0, 321, 9}, {7, 321, 9}};
    assert_memory_equal(downloaded(out, 4, sizeof *out), wanted, sizeof wanted);
}

WEFT_FOR(local_array, (i), (const int *, pick), (double *, out)) {
    double t[4];
    for (int k = 0; k < 4; k++) t[k] = (double)(i * 4 + k);
    out[i] = t[pick[i] & 3] + 1000 * t[(pick[i] >> 2) & 3];
}

WEFT_REDUCE(local_array_sum, (i), (weft_sum_f64, sum), (const int *, pick)) {
    double t[4];
    for (int k = 0; k < 4; k++) t[k] = (double)(i * 4 + k);
    *sum += t[pick[i] & 3];
}

TEST(lanes_do_not_share_local_arrays) {
    enum { N = 1 << 20 };
    int *pick = host_array(N, sizeof *pick);
    for (int i = 0; i < N; i++) pick[i] = (int)random_in(0, 15);
    double *wanted = host_array(N, sizeof *wanted), *got = device_array(N, sizeof *got),
           wanted_sum = 0, sum = 1;
    weft_for(weft_seq, weft_range(N), local_array, pick, wanted);
    weft_reduce(weft_seq, weft_range(N), local_array_sum, &wanted_sum, pick);
    pick = uploaded(pick, N, sizeof *pick);
    weft_for(weft_par, weft_range(N), local_array, pick, got);
    weft_reduce(weft_par, weft_range(N), local_array_sum, &sum, pick);
    assert_memory_equal(downloaded(got, N, sizeof *got), wanted, N * sizeof *got);
    assert_true(sum == wanted_sum);
}

WEFT_FOR(write_then_read, (i), (int *, a), (const int *, b), (int *restrict, out)) {
    a[i] = (int)i;
    out[i] = b[i];
    a[i] += b[i];
}

TEST(arguments_may_alias_unless_restrict) {
    enum { N = 3000001 };
    int *both = device_array(N, sizeof *both), *out = device_array(N, sizeof *out);
    weft_for(weft_par, weft_range(N), write_then_read, both, both, out);
    both = downloaded(both, N, sizeof *both);
    out = downloaded(out, N, sizeof *out);
    for (int i = 0; i < N; i++)
        if (both[i] != 2 * i || out[i] != i) fail_msg("item %d gave %d and %d", i, both[i], out[i]);
}

WEFT_REDUCE(row_sum, (j), (weft_sum_i64, sum), (int64_t, row)) { *sum += row * j; }
WEFT_SCAN(row_scan, (j), (weft_sum_i64, sum, final), (int64_t *, out)) {
    *sum += j;
    if (final) out[j] = *sum;
}
WEFT_FOR(row_shift, (j, k), (int64_t *, out), (int64_t, by)) { out[2 * j + k] += by; }

WEFT_FOR(nest, (i), (weft_policy, inner), (int64_t (*)[6], out)) {
    int64_t hot = 0, asked = 0;
    weft_reduce(weft_hot, weft_range(100), row_sum, &hot, i);
    weft_reduce(inner, weft_range(10), row_sum, &asked, i);
    weft_scan_from(weft_par, weft_range(6), row_scan, &hot, NULL, out[i]);
    weft_for(inner, weft_range(3, 2), row_shift, out[i], asked);
}

TEST(a_launch_inside_a_kernel_is_a_plain_loop) {
    enum { N = 500 };
    int64_t(*out)[6] = device_array(N, sizeof *out);
    weft_for(weft_par, weft_range(N), nest, weft_cuda, out);
    out = downloaded(out, N, sizeof *out);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < 6; j++) assert_int_equal(out[i][j], (4950 + 45) * i + j * (j + 1) / 2);
}

WEFT_HOST_FOR(format, (i), (int (*)(int), change), (char (*)[8], text)) {
    snprintf(text[i], sizeof *text, "%d", change(-(int)i));
}

TEST(host_kernels_may_do_anything) {
    char text[3][8] = {""};
    weft_for(weft_openmp, weft_range(3), format, abs, text);
    assert_string_equal(text[2], "2");
    if (!on_gpu()) return;
    weft_for(weft_par, weft_range(3), format, abs, text);
    assert_failed(WEFT_BAD_ARGUMENT, "host only");
}

static int64_t counted(int *calls) { return ++*calls; }

TEST(a_launch_evaluates_each_operand_once) {
    int calls = 0;
    int64_t sums[2] = {0, 0}, *next = sums;
    weft_reduce((counted(&calls), weft_par), weft_range(4 + 0 * counted(&calls)), row_sum, next++,
                1 + 0 * counted(&calls));
    assert_true(calls == 3 && next == sums + 1 && sums[0] == 6);
}

TEST(a_reduction_needs_a_result) {
    weft_reduce(weft_par, weft_range(4), row_sum, NULL, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(takes_0_to_32_arguments),
        CASE(any_name_will_do),
        CASE(passes_structs_and_array_pointers),
        CASE(lanes_do_not_share_local_arrays),
        CASE(arguments_may_alias_unless_restrict),
        CASE(a_launch_inside_a_kernel_is_a_plain_loop),
        CASE(host_kernels_may_do_anything),
        CASE(a_launch_evaluates_each_operand_once),
        CASE(a_reduction_needs_a_result),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
