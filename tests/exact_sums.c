/* Exact sums, against answers that are known by construction. */
#include "support.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

WEFT_REDUCE(total, (i), (weft_exact_sum_f64, sum), (const double *, x)) {
    weft_exact_add(sum, x[i]);
}

static double sum_of(const double *x, int64_t count) {
    weft_exact sum;
    weft_reduce(weft_par, weft_range(count), total, &sum, uploaded(x, count, sizeof *x));
    return weft_exact_value(&sum);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void assert_same_bits(double found, double wanted) {
    if (found != wanted || signbit(found) != signbit(wanted))
        fail_msg("%a is not %a", found, wanted);
}

TEST(nothing_is_lost_in_any_order) {
    const double x[] = {1e100, 1, -1e100};
    for (int first = 0; first < 3; first++)
        for (int step = 1; step < 3; step++)
            assert_same_bits(SUM(x[first], x[(first + step) % 3], x[(first + 2 * step) % 3]), 1);
    assert_same_bits(sum_of(x, 0), 0);
    assert_same_bits(SUM(-0.0, -1, 1), 0);
}

TEST(ties_round_to_even) {
    assert_same_bits(SUM(1, 0x1p-53), 1);
    assert_same_bits(SUM(1, 0x1p-53, DBL_TRUE_MIN), 1 + 0x1p-52);
    assert_same_bits(SUM(-1, -0x1p-52, -0x1p-53), -1 - 0x1p-51);
    assert_same_bits(SUM(-1, -0x1p-52, -0x1p-53, 0x1p-900), -1 - 0x1p-52);
    assert_same_bits(SUM(DBL_MIN, -DBL_TRUE_MIN), DBL_MIN - DBL_TRUE_MIN);
    assert_same_bits(SUM(2 * DBL_MIN, 3 * DBL_TRUE_MIN), 2 * DBL_MIN + 4 * DBL_TRUE_MIN);
}

TEST(only_the_end_can_overflow) {
    assert_same_bits(SUM(DBL_MAX, DBL_MAX, -DBL_MAX), DBL_MAX);
    assert_same_bits(SUM(DBL_MAX, 0x1p970, -1), DBL_MAX);
    assert_same_bits(SUM(DBL_MAX, 0x1p970), INFINITY);
    assert_same_bits(SUM(-DBL_MAX, -DBL_MAX), -INFINITY);
    assert_same_bits(SUM(DBL_MAX, DBL_MAX, -INFINITY), -INFINITY);
    assert_same_bits(SUM(INFINITY, 1, INFINITY), INFINITY);
    assert_true(isnan(SUM(INFINITY, 1, -INFINITY)) && isnan(SUM(1, -NAN, INFINITY)));
}

static double random_term(int64_t lowest, int64_t highest) {
    return ldexp((double)((int64_t)random_bits() >> 11), (int)random_in(lowest, highest));
}

/* Two terms, whose sum the hardware rounds correctly, hide among others that cancel. */
TEST(cancelling_terms_leave_the_rest) {
    for (int trial = 0; trial < 40; trial++, free_arrays()) {
        const int64_t pairs = random_size(affordable(trial % 8 ? 5000 : 400000)),
                      count = 2 * pairs + 2,
                      lowest = trial % 5   ? random_in(-1130, 971)
                               : trial % 2 ? -1130
                                           : 970,
                      span = random_size(2100), highest = lowest + span < 971 ? lowest + span : 971;
        double *x = host_array(count, sizeof *x);
        for (int64_t i = 0; i < pairs + 2; i++) x[i] = random_term(lowest, highest);
        for (int64_t i = 2; i < pairs + 2; i++) x[pairs + i] = -x[i];
        const double wanted = x[0] + x[1] + 0.0;
        for (int64_t i = count - 1; i > 0 && trial % 3; i--) {
            const int64_t other = random_in(0, i);
            const double held = x[i];
            x[i] = x[other];
            x[other] = held;
        }
        fesetround(trial % 4 ? FE_TONEAREST : FE_UPWARD);
        const double found = sum_of(x, count);
        fesetround(FE_TONEAREST);
        assert_same_bits(found, wanted);
    }
}

/* Here the integers give the exact answer, and converting it rounds correctly. */
TEST(sums_round_as_integers_do) {
    for (int trial = 0; trial < 20; trial++, free_arrays()) {
        const int64_t count = random_size(affordable(100000));
        double *x = host_array(count, sizeof *x);
        __int128_t wanted = 0;
        for (int64_t i = 0; i < count; i++) {
            x[i] = random_term(0, (int64_t)trial * 3 % 55);
            if (trial % 2) x[i] = fabs(x[i]);
            wanted += (__int128_t)x[i];
        }
        assert_same_bits(sum_of(x, count), (double)wanted);
    }
}

WEFT_REDUCE(repeat, (i), (weft_exact_sum_f64, sum), (const weft_exact *, term)) {
    weft_join(weft_exact_sum_f64, sum, *term);
}

TEST(digits_carry_when_they_overflow) {
    for (int sign = -1; sign <= 1; sign += 2) {
        const double start = sign * 0x1.fffffffffffffp-3;
        weft_exact sum = {NULL, {0}};
        weft_exact_add(&sum, start);
        for (int round = 1; round <= 4; round++) {
            weft_reduce(weft_par, weft_range(1 << 12), repeat, &sum, uploaded(&sum, 1, sizeof sum));
            assert_same_bits(weft_exact_value(&sum), ldexp(start, 12 * round));
        }
    }
}

/* A product must be rounded before it is added, though a GPU would rather fuse the two. */
WEFT_REDUCE(uneven, (i, j), (weft_exact_sum_f64, sum), (double, factor), (const double *, x)) {
    for (int64_t k = 0; k < j % 4; k++) weft_exact_add(sum, x[i] * factor);
    if (i != j) return;
    weft_exact part = {NULL, {0}};
    weft_exact_add(&part, 0x1p-70);
    weft_join(weft_exact_sum_f64, sum, part);
}

WEFT_SCAN(running, (i), (weft_exact_sum_f64, sum, final), (double *, x)) {
    weft_exact_add(sum, x[i]);
    if (final) x[i] = weft_exact_value(sum);
}

TEST(any_body_may_use_it) {
    enum { COUNT = 300 };
    double x[COUNT];
    for (int i = 0; i < COUNT; i++) x[i] = i % 3 == 0 ? 0x1p80 : i % 3 == 1 ? 0.1 : -0x1p80;
    double *on_device = uploaded(x, COUNT, sizeof *x);
    weft_exact *sum = device_array(1, sizeof *sum);
    weft_reduce(weft_par, weft_range(COUNT, 8), uneven, sum, 0.3, on_device);
    sum = downloaded(sum, 1, sizeof *sum);
    for (int k = 0; k < 12 * COUNT / 3; k++) weft_exact_add(sum, -(0.1 * 0.3));
    assert_same_bits(weft_exact_value(sum), 0x8p-70);
    weft_scan(weft_par, weft_range(COUNT), running, NULL, on_device);
    weft_copy(weft_par, x, on_device, sizeof x);
    for (int i = 1; i <= COUNT / 3; i++) assert_same_bits(x[3 * i - 1], i * 0.1);
}

WEFT_TEAM_REDUCE(in_teams, team, (weft_exact_sum_f64, sum)) {
    weft_exact_add(sum, weft_team_rank(team) == 1 ? 0.1 : (1 - weft_team_rank(team)) * 0x1p80);
}

WEFT_REDUCE_ARRAY(in_arrays, (i), (weft_exact_sum_f64, sums)) {
    weft_exact_add(&sums[i % 2], i % 3 == 1 ? 0.1 : (double)(1 - i % 3) * 0x1p80);
}

TEST(teams_and_arrays_may_use_it) {
    weft_exact sums[3];
    weft_reduce(weft_par, weft_league(50, .team_size = 3), in_teams, &sums[2]);
    weft_reduce_array(weft_par, weft_range(300), in_arrays, sums, 2);
    for (int k = 0; k < 3; k++) assert_same_bits(weft_exact_value(&sums[k]), 50 * 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(nothing_is_lost_in_any_order), CASE(ties_round_to_even),
        CASE(only_the_end_can_overflow),    CASE(cancelling_terms_leave_the_rest),
        CASE(sums_round_as_integers_do),    CASE(digits_carry_when_they_overflow),
        CASE(any_body_may_use_it),          CASE(teams_and_arrays_may_use_it),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
