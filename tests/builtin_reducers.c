/* Every built-in reducer, against a loop that is written out here. */
#include "support.h"

#include <complex.h>
#include <math.h>

enum { N = 3001, TRIALS = 3 };

/* `make` gives item i's value, and `step` folds the value x into w. */
#define CHECK(reducer, same, make, step)                                                     \
    WEFT_REDUCE(fold_##reducer, (i), (reducer, partial), (const weft_value(reducer) *, x)) { \
        weft_join(reducer, partial, x[i]);                                                   \
    }                                                                                        \
    TEST(test_##reducer) {                                                                   \
        for (int trial = 0; trial < TRIALS; trial++) {                                       \
            const int64_t n = trial ? random_size(N) : N;                                    \
            weft_value(reducer) *all = host_array(n, sizeof *all), w = {0}, got;             \
            for (int64_t i = 0; i < n; i++) {                                                \
                const weft_value(reducer) x = all[i] = (weft_value(reducer))make;            \
                weft_identity(reducer, &got);                                                \
                weft_join(reducer, &got, x);                                                 \
                assert_true(same(got, x));                                                   \
                if (i == 0) w = x;                                                           \
                else step;                                                                   \
            }                                                                                \
            weft_reduce(weft_par, weft_range(n), fold_##reducer, &got,                       \
                        uploaded(all, n, sizeof *all));                                      \
            assert_true(same(got, w));                                                       \
        }                                                                                    \
    }

#define SAME(a, b) ((a) == (b))
#define SAME_BOUNDS(a, b) ((a).min == (b).min && (a).max == (b).max)
#define SAME_LOC(a, b) ((a).value == (b).value && (a).index == (b).index)
#define LOC(T) {(T)random_in(-20, 20), i}
#define BOUNDS(T, any) {(T)(any), (T)(any)}
#define RARELY (random_bits() % N == 0)

#define ORDER(s, T, any)                                                                  \
    CHECK(weft_min_##s, SAME, (any), w = x < w ? x : w)                                   \
    CHECK(weft_max_##s, SAME, (any), w = x > w ? x : w)                                   \
    CHECK(weft_minmax_##s, SAME_BOUNDS, BOUNDS(T, any),                                   \
          (w.min = x.min < w.min ? x.min : w.min, w.max = x.max > w.max ? x.max : w.max)) \
    CHECK(weft_minloc_##s, SAME_LOC, LOC(T), w = x.value < w.value ? x : w)               \
    CHECK(weft_maxloc_##s, SAME_LOC, LOC(T), w = x.value > w.value ? x : w)

#define INTEGER(s, T)                                                                   \
    ORDER(s, T, random_bits())                                                          \
    CHECK(weft_sum_##s, SAME, random_bits(), w = (T)((uint64_t)w + (uint64_t)x))        \
    CHECK(weft_prod_##s, SAME, (random_bits() | 1), w = (T)((uint64_t)w * (uint64_t)x)) \
    CHECK(weft_land_##s, SAME, !RARELY, w = w && x)                                     \
    CHECK(weft_lor_##s, SAME, RARELY, w = w || x)                                       \
    CHECK(weft_band_##s, SAME, (RARELY ? random_bits() : ~0ULL), w &= x)                \
    CHECK(weft_bor_##s, SAME, (RARELY ? random_bits() : 0), w |= x)

/* Sums of small integers and products of these units are exact, in any order. */
#define REAL(s, T)                                        \
    ORDER(s, T, (double)random_in(-1000000, 1000000) / 8) \
    CHECK(weft_sum_##s, SAME, random_in(-99, 99), w += x) \
    CHECK(weft_prod_##s, SAME, (RARELY ? 2 : random_bits() % 2 ? 1 : -1), w *= x)

#define COMPLEX(s)                                                                                 \
    CHECK(weft_sum_##s, SAME, ((float)random_in(-99, 99) + (float)random_in(-99, 99) * I), w += x) \
    CHECK(weft_prod_##s, SAME, (RARELY ? 1 + I : random_bits() % 2 ? I : -1), w *= x)

// clang-format off
// NOLINTBEGIN(bugprone-narrowing-conversions,bugprone-signed-char-misuse)
INTEGER(i8, int8_t) INTEGER(i16, int16_t) INTEGER(i32, int32_t) INTEGER(i64, int64_t)
INTEGER(u8, uint8_t) INTEGER(u16, uint16_t) INTEGER(u32, uint32_t) INTEGER(u64, uint64_t)
REAL(f32, float) REAL(f64, double) COMPLEX(c32) COMPLEX(c64)
// NOLINTEND(bugprone-narrowing-conversions,bugprone-signed-char-misuse)

TEST(identities_do_not_leak_into_results) {
    double least = 0, infinities[10];
    int32_t most = 0;
    uint8_t bits = 0;
    // clang-format on
    for (int k = 0; k < 10; k++) infinities[k] = INFINITY;
    weft_reduce(weft_par, weft_range(10), fold_weft_min_f64, &least, uploaded(infinities, 10, 8));
    weft_reduce(weft_par, weft_range(3), fold_weft_max_i32, &most,
                uploaded((int32_t[]){-3, -1, -2}, 3, 4));
    weft_reduce(weft_par, weft_range(2), fold_weft_band_u8, &bits,
                uploaded((uint8_t[]){0xFF, 0x0F}, 2, 1));
    assert_true(least == INFINITY && most == -1 && bits == 0x0F);

    weft_loc_f64 where = {0, 0};
    const weft_loc_f64 all_infinite[] = {{INFINITY, 4}, {INFINITY, 5}};
    weft_reduce(weft_par, weft_range(2), fold_weft_minloc_f64, &where,
                uploaded(all_infinite, 2, sizeof where));
    assert_true(where.value == INFINITY && where.index == 4);
}

TEST(min_and_max_ignore_nan) {
    const double *values = uploaded((double[]){NAN, 1, NAN}, 3, sizeof *values);
    double least = 0, most = 0;
    weft_reduce(weft_par, weft_range(3), fold_weft_min_f64, &least, values);
    weft_reduce(weft_par, weft_range(3), fold_weft_max_f64, &most, values);
    assert_true(least == 1 && most == 1);
}

#define ARITHMETIC_CASES(s) CASE(test_weft_sum_##s), CASE(test_weft_prod_##s)
#define REAL_CASES(s)                                                      \
    ARITHMETIC_CASES(s), CASE(test_weft_min_##s), CASE(test_weft_max_##s), \
        CASE(test_weft_minmax_##s), CASE(test_weft_minloc_##s), CASE(test_weft_maxloc_##s)
#define INTEGER_CASES(s)                                                                        \
    REAL_CASES(s), CASE(test_weft_land_##s), CASE(test_weft_lor_##s), CASE(test_weft_band_##s), \
        CASE(test_weft_bor_##s)

int main(void) {
    const struct CMUnitTest tests[] = {
        INTEGER_CASES(i8),
        INTEGER_CASES(i16),
        INTEGER_CASES(i32),
        INTEGER_CASES(i64),
        INTEGER_CASES(u8),
        INTEGER_CASES(u16),
        INTEGER_CASES(u32),
        INTEGER_CASES(u64),
        REAL_CASES(f32),
        REAL_CASES(f64),
        ARITHMETIC_CASES(c32),
        ARITHMETIC_CASES(c64),
        CASE(identities_do_not_leak_into_results),
        CASE(min_and_max_ignore_nan),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
