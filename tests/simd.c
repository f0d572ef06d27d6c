/* SIMD kernels against scalar loops. This is built once for each width of vector. */
#include "support.h"

#include <float.h>
#include <math.h>
#include <sys/mman.h>
#include <weft/simd.h>

enum { RESULTS = 11 };

#define DEFINE_MATH_TEST(t, real, epsilon)                                                         \
    WEFT_SIMD_FOR(compute_##t, (i), (t, active), (int64_t, n), (const real *, in),                 \
                  (real *, out)) {                                                                 \
        const weft_simd_##t x = weft_simd_load(in + i, active), size = weft_simd_abs(x);           \
        const weft_simd_##t results[RESULTS] = {weft_simd_exp(x),                                  \
                                                weft_simd_log(size),                               \
                                                weft_simd_sin(x),                                  \
                                                weft_simd_cos(x),                                  \
                                                weft_simd_pow(size, x),                            \
                                                weft_simd_sqrt(size),                              \
                                                weft_simd_fma(x, x, 1),                            \
                                                weft_simd_min(x, 1),                               \
                                                weft_simd_max(-2, x),                              \
                                                weft_simd_select(x < 0, -x * x, 3),                \
                                                weft_simd_iota(weft_simd_##t, i)};                 \
        for (int k = 0; k < RESULTS; k++) weft_simd_store(out + k * n + i, results[k], active);    \
    }                                                                                              \
    TEST(math_matches_scalar_##t) {                                                                \
        for (int trial = 0; trial < 20; trial++) {                                                 \
            const int64_t n = random_size(3000);                                                   \
            real *in = host_array(n, sizeof *in), *out = device_array(RESULTS * n, sizeof *out);   \
            for (int64_t i = 0; i < n; i++) in[i] = (real)(2 * random_in(-9999, 9999) + 1) / 2048; \
            weft_for(weft_par, weft_range(n), compute_##t, n, uploaded(in, n, sizeof *in), out);   \
            out = downloaded(out, RESULTS * n, sizeof *out);                                       \
            for (int64_t i = 0; i < n; i++)                                                        \
                for (int k = 0; k < RESULTS; k++)                                                  \
                    assert_near(out[k * n + i], scalar(k, in[i], i), epsilon);                     \
            free_arrays();                                                                         \
        }                                                                                          \
    }

static double scalar(int k, double x, int64_t i) {
    return (double[RESULTS]){exp(x),          log(fabs(x)),       sin(x),       cos(x),
                             pow(fabs(x), x), sqrt(fabs(x)),      fma(x, x, 1), fmin(x, 1),
                             fmax(-2, x),     x < 0 ? -x * x : 3, (double)i}[k];
}

static void assert_near(double got, double wanted, double epsilon) {
    if (!(fabs(got - wanted) <= 5 * epsilon * fabs(wanted)))
        fail_msg("%.17g, not %.17g", got, wanted);
}

DEFINE_MATH_TEST(f64, double, DBL_EPSILON)
DEFINE_MATH_TEST(f32, float, FLT_EPSILON)

/* Sends the odd values to other places, by way of masks that the data decides. */
#define DEFINE_MOVING_TEST(name, t, element, index_type)                                          \
    WEFT_SIMD_FOR(move_##name, (i), (t, active), (const int32_t *, order), (const element *, in), \
                  (element *, out)) {                                                             \
        const index_type from = weft_simd_load(order + i, active);                                \
        const weft_simd_##t value = weft_simd_gather(in, from, active);                           \
        const __auto_type is_odd = active & ((weft_simd_convert(index_type, value) & 1) == 1);    \
        if (weft_simd_any(is_odd)) weft_simd_scatter(out, 2 * from, value + 2, is_odd);           \
        if (!weft_simd_all(is_odd))                                                               \
            weft_simd_scatter(out + 1, 2 * weft_simd_iota(index_type, i), 7, active & ~is_odd);   \
    }                                                                                             \
    TEST(gathers_and_scatters_##name) {                                                           \
        const int64_t n = random_in(100, 300);                                                    \
        int32_t *order = host_array(n, sizeof *order);                                            \
        element *in = host_array(n, sizeof *in), *out = device_array(2 * n, sizeof *out);         \
        for (int64_t i = 0; i < n; i++) {                                                         \
            order[i] = (int32_t)(n - 1 - i);                                                      \
            in[i] = (element)(i < 40 ? 1 : random_in(0, 99));                                     \
        }                                                                                         \
        weft_for(weft_par, weft_range(n), move_##name, uploaded(order, n, sizeof *order),         \
                 uploaded(in, n, sizeof *in), out);                                               \
        out = downloaded(out, 2 * n, sizeof *out);                                                \
        for (int64_t i = 0; i < n; i++)                                                           \
            assert_true((int)in[i] % 2 ? out[2 * i] == in[i] + 2 && out[2 * (n - i) - 1] == 0     \
                                       : out[2 * i] == 0 && out[2 * (n - i) - 1] == 7);           \
    }

DEFINE_MOVING_TEST(f64, f64, double, weft_simd_i64)
DEFINE_MOVING_TEST(u64, u64, uint64_t, weft_simd_i64)
DEFINE_MOVING_TEST(widened, f64, float, weft_simd_i64)
DEFINE_MOVING_TEST(i32, i32, int32_t, weft_simd_i32)
DEFINE_MOVING_TEST(f32, f32, float, weft_simd_i32)

WEFT_SIMD_REDUCE(total, (i, j), (i64, active), (weft_sum_i64, sum), (int64_t, weight)) {
    *sum += weight * i + weft_simd_iota(weft_simd_i64, j);
}

WEFT_SIMD_REDUCE(lowest, (i), (f32, active), (weft_min_f32, least), (const float *, x)) {
    *least = weft_simd_min(*least, weft_simd_load(x + i, active));
}

WEFT_SIMD_REDUCE(bracket, (i), (f32, active), (weft_minmax_f32, bounds), (const float *, x)) {
    const weft_simd_f32 v = weft_simd_load(x + i, active);
    weft_join(
        weft_minmax_f32, bounds,
        {weft_simd_reduce(weft_min_f32, v, active), weft_simd_reduce(weft_max_f32, v, active)});
}

TEST(reductions_count_only_active_lanes) {
    for (int trial = 0; trial < 40; trial++) {
        const int64_t rows = random_in(1, 9), n = random_size(5000);
        int64_t sum, hot_sum;
        weft_reduce(weft_par, weft_box({0, rows}, {3, 3 + n}), total, &sum, 5);
        weft_reduce(weft_hot, weft_box({0, rows}, {3, 3 + n}), total, &hot_sum, 5);
        assert_int_equal(sum, 5 * n * rows * (rows - 1) / 2 + rows * n * (n + 5) / 2);
        assert_int_equal(hot_sum, sum);
        float *x = host_array(n, sizeof *x), least;
        for (int64_t i = 0; i < n; i++) x[i] = (float)(n + 1 - i);
        weft_bounds_f32 bounds;
        x = uploaded(x, n, sizeof *x);
        weft_reduce(weft_par, weft_range(n), lowest, &least, x);
        weft_reduce(weft_par, weft_range(n), bracket, &bounds, x);
        assert_true(least == 2 && bounds.min == 2 && bounds.max == (float)(n + 1));
        free_arrays();
    }
}

WEFT_SIMD_FOR(twice, (i), (f64, active), (double *, wide), (int32_t *, narrow)) {
    weft_simd_store(wide + i, 2 * weft_simd_load(wide + i, active), active);
    weft_simd_store(narrow + i, weft_simd_load(narrow + i, active) + 1, active);
}

TEST(a_tail_touches_nothing_past_the_end) {
    enum { PAGE = 64 << 10 };
    char *pages =
        mmap(NULL, (size_t)4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double *wide_end = (double *)(pages + PAGE);
    int32_t *narrow_end = (int32_t *)(pages + (size_t)3 * PAGE);
    assert_int_equal(mprotect(wide_end, PAGE, PROT_NONE) | mprotect(narrow_end, PAGE, PROT_NONE),
                     0);
    wide_end[-1] = 1;
    for (int n = 1; n <= 20; n++)
        weft_for(weft_serial, weft_range(n), twice, wide_end - n, narrow_end - n);
    assert_true(wide_end[-1] == 1 << 20 && narrow_end[-1] == 20 && narrow_end[-20] == 1 &&
                narrow_end[-21] == 0);
    munmap(pages, (size_t)4 * PAGE);
}

WEFT_SIMD_REDUCE(count_lanes, (i), (f32, active), (weft_max_i64, most)) {
    *most = weft_simd_lanes(active);
}

TEST(vectors_are_as_wide_as_the_machine) {
#if defined __AVX512F__
    const int bytes = 64;
#elif defined __AVX__
    const int bytes = 32;
#else
    const int bytes = 16;
#endif
    int64_t lanes;
    weft_reduce(weft_par, weft_range(1), count_lanes, &lanes);
    assert_int_equal(lanes, on_gpu() ? 1 : bytes / 4);
}

#ifdef __x86_64__
/* It runs before any instruction that the processor may lack. */
__attribute__((constructor, target("arch=x86-64"))) static void require_instructions(void) {
    __builtin_cpu_init();
#ifdef __AVX512F__
    if (!__builtin_cpu_supports("avx512vl")) skip_suite("this processor lacks AVX-512");
#elif defined __AVX2__
    if (!__builtin_cpu_supports("avx2")) skip_suite("this processor lacks AVX2");
#endif
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(math_matches_scalar_f64),
        CASE(math_matches_scalar_f32),
        CASE(gathers_and_scatters_f64),
        CASE(gathers_and_scatters_u64),
        CASE(gathers_and_scatters_widened),
        CASE(gathers_and_scatters_i32),
        CASE(gathers_and_scatters_f32),
        CASE(reductions_count_only_active_lanes),
        CASE(a_tail_touches_nothing_past_the_end),
        CASE(vectors_are_as_wide_as_the_machine),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
