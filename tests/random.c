#include "support.h"

#include <math.h>

typedef struct {
    uint32_t block[4];
    uint64_t key;
} philox_input;

WEFT_FOR(encrypt, (i), (philox_input *, inputs)) { weft_philox(inputs[i].block, inputs[i].key); }

/* From kat_vectors in D. E. Shaw Research's Random123. */
TEST(philox_gives_the_published_answers) {
    const philox_input inputs[] = {
        {{0, 0, 0, 0}, 0},
        {{~0U, ~0U, ~0U, ~0U}, UINT64_MAX},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822}};
    const uint32_t answers[][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                   {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                   {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
    philox_input *found = uploaded(inputs, 3, sizeof *inputs);
    weft_for(weft_par, weft_range(3), encrypt, found);
    found = downloaded(found, 3, sizeof *found);
    for (int k = 0; k < 3; k++) assert_memory_equal(found[k].block, answers[k], sizeof *answers);
    weft_random random = weft_random_stream(0, 0);
    assert_int_equal(weft_random_bits(&random), 0xe169c58d6627e8d5);
    assert_int_equal(weft_random_bits(&random), 0x9b00dbd8bc57ac4c);
    random = weft_random_stream(inputs[2].key, 0x0370734413198a2e);
    weft_random_skip(&random, 1);
    uint32_t block[4] = {0, 0, inputs[2].block[2], inputs[2].block[3]};
    weft_philox(block, inputs[2].key);
    assert_int_equal(weft_random_bits(&random), (uint64_t)block[3] << 32 | block[2]);
}

typedef struct {
    double uniform, narrow, normal;
    int64_t die, large;
} sample;

WEFT_FOR(draw, (i), (uint64_t, seed), (sample *, samples)) {
    weft_random random = weft_random_stream(seed, (uint64_t)i);
    samples[i].uniform = weft_random_uniform(&random);
    samples[i].normal = weft_random_normal(&random) + 1; /* which must not fuse with its product */
    samples[i].narrow = weft_random_uniform_f32(&random);
    samples[i].die = weft_random_in(&random, -2, 3);
    samples[i].large = weft_random_in(&random, INT64_MIN, INT64_MAX / 2);
}

static const sample *draw_samples(int64_t count, uint64_t seed) {
    sample *samples = device_array(count, sizeof *samples);
    weft_for(weft_par, weft_range(count), draw, seed, samples);
    return downloaded(samples, count, sizeof *samples);
}

TEST(every_back_end_draws_the_same) {
    const int64_t count = affordable(100000);
    const uint64_t seed = random_bits();
    sample *wanted = host_array(count, sizeof *wanted);
    weft_for(weft_seq, weft_range(count), draw, seed, wanted);
    assert_memory_equal(draw_samples(count, seed), wanted, (size_t)count * sizeof *wanted);
}

/* A range of three quarters of all integers shows any bias in its multiples of three. */
TEST(the_distributions_are_right) {
    const int64_t count = affordable(200000);
    const sample *samples = draw_samples(count, random_bits());
    for (int step = 1; step <= 6; step++) {
        const double share = step / 6.0, limit = step - 3.5;
        double found[5] = {0};
        for (const sample *s = samples; s < samples + count; s++) {
            found[0] += s->uniform >= 0 && s->uniform < share;
            found[1] += s->narrow >= 0 && s->narrow < share;
            found[2] += s->die >= -2 && s->die < step - 2;
            found[3] +=
                (uint64_t)(s->large ^ INT64_MIN) % 6 < (uint64_t)step && s->large <= INT64_MAX / 2;
            found[4] += s->normal - 1 < limit;
        }
        for (int k = 0; k < 5; k++) {
            const double p = k < 4 ? share : erfc(-limit / sqrt(2)) / 2, mean = p * (double)count;
            if (fabs(found[k] - mean) > 5 * sqrt(mean * (1 - p)))
                fail_msg("%d at step %d", k, step);
        }
    }
}

TEST(the_series_agree_with_the_math_library) {
    for (int trial = 0; trial < 20000; trial++) {
        const uint64_t small = random_bits() >> random_in(11, 63) | 1,
                       n = trial % 2 ? small : ((uint64_t)1 << 53) - small;
        const double angle = (double)n * 0x1p-53 * M_PI_2;
        assert_true(fabs(weft_log_of_fraction(n) / log((double)n * 0x1p-53) - 1) < 1e-15);
        assert_true(fabs(weft_sine_of(-angle) / sin(-angle) - 1) < 1e-15);
    }
}

TEST(skipping_is_like_drawing) {
    weft_random drawn = weft_random_stream(7, 9), skipped = drawn;
    for (uint64_t draws = 0; draws < 9; draws++) {
        for (uint64_t k = 0; k < draws; k++) weft_random_bits(&drawn);
        weft_random_skip(&skipped, draws);
        assert_int_equal(weft_random_in(&skipped, INT64_MIN, INT64_MAX), weft_random_bits(&drawn));
    }
    assert_int_equal(weft_random_in(&drawn, 5, 5), 5);
    assert_contains(run_self("", "empty")->text, "no random integer lies from 1 to 0");
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return (int)weft_random_in(&(weft_random){.seed = 0}, 1, 0);
    const struct CMUnitTest tests[] = {
        CASE(philox_gives_the_published_answers), CASE(every_back_end_draws_the_same),
        CASE(the_distributions_are_right),        CASE(the_series_agree_with_the_math_library),
        CASE(skipping_is_like_drawing),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
