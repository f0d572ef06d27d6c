#include "support.h"

WEFT_SCAN(factorials, (i), (weft_prod_i64, product, final), (int64_t *, out)) {
    *product *= i;
    if (final) out[i - 1] = *product;
}

TEST(scans_a_product) {
    int64_t total = 0, *out = device_array(5, sizeof *out);
    weft_scan(weft_par, weft_box({1, 6}), factorials, &total, out);
    assert_memory_equal(downloaded(out, 5, sizeof *out), ((int64_t[]){1, 2, 6, 24, 120}),
                        5 * sizeof *out);
    assert_int_equal(total, 120);
}

/* x -> scale * x + shift, modulo 2^32: associative and exact, but not commutative. */
typedef struct {
    uint32_t scale, shift;
} affine_map;

static void set_identity(affine_map *map) { *map = (affine_map){1, 0}; }

static void compose(affine_map *first, const affine_map *second) {
    *first =
        (affine_map){first->scale * second->scale, first->shift * second->scale + second->shift};
}

WEFT_REDUCER(affine, affine_map, set_identity, compose);

WEFT_SCAN(compose_in_place, (i), (affine, map, final), (affine_map *, maps)) {
    compose(map, &maps[i]);
    if (final) maps[i] = *map;
}

static void check_composition(int64_t n) {
    const int64_t begin = random_in(0, 5);
    affine_map *maps = host_array(begin + n, sizeof *maps), start = {3, 5}, wanted, got;
    for (int64_t i = 0; i < begin + n; i++)
        maps[i] = (affine_map){(uint32_t)random_bits() | 1, (uint32_t)random_bits()};
    affine_map *on_device = uploaded(maps, begin + n, sizeof *maps);
    const weft_policy policy =
        weft_with_schedule(weft_par, random_bits() % 2 ? WEFT_STATIC : WEFT_DYNAMIC);
    weft_scan_from(weft_seq, weft_box({begin, begin + n}), compose_in_place, &start, &wanted, maps);
    weft_scan_from(policy, weft_box({begin, begin + n}), compose_in_place, &start, &got, on_device);
    assert_memory_equal(&got, &wanted, sizeof got);
    assert_true(!memcmp(downloaded(on_device, begin + n, sizeof *maps), maps,
                        (size_t)(begin + n) * sizeof *maps));
    free_arrays();
}

TEST(keeps_the_order_of_joins_in_place) {
    for (int trial = 0; trial < 80; trial++) check_composition(random_size(400000));
    check_composition(13000001); /* several batches of tiles on a GPU */
}

/* Large enough that a GPU keeps it in shared memory. */
typedef struct {
    affine_map map[20];
} affine_maps;

static void set_identities(affine_maps *all) {
    for (int k = 0; k < COUNT_OF(all->map); k++) set_identity(&all->map[k]);
}

static void compose_all(affine_maps *first, const affine_maps *second) {
    for (int k = 0; k < COUNT_OF(first->map); k++) compose(&first->map[k], &second->map[k]);
}

WEFT_REDUCER(affines, affine_maps, set_identities, compose_all);

WEFT_SCAN(compose_many, (i), (affines, all, final), (affine_map *, out)) {
    compose(&all->map[i % 20], &(affine_map){2 * (uint32_t)i + 1, (uint32_t)i});
    if (final) out[i] = all->map[i * 7 % 20];
}

TEST(large_values_keep_their_order_too) {
    for (int trial = 0; trial < 12; trial++) {
        const int64_t n = trial ? random_size(100000) - 1 : 300001, begin = random_in(0, 5);
        affine_maps wanted;
        set_identities(&wanted);
        wanted.map[3].shift = 9;
        affine_maps *carry = uploaded(&wanted, 1, sizeof wanted);
        affine_map *reference = host_array(begin + n, sizeof *reference),
                   *out = device_array(begin + n, sizeof *out);
        weft_scan_from(weft_seq, weft_box({begin, begin + n}), compose_many, &wanted, &wanted,
                       reference);
        weft_scan_from(weft_par, weft_box({begin, begin + n}), compose_many, carry, carry, out);
        assert_memory_equal(downloaded(carry, 1, sizeof wanted), &wanted, sizeof wanted);
        assert_true(!memcmp(downloaded(out, begin + n, sizeof *out), reference,
                            (size_t)(begin + n) * sizeof *out));
        free_arrays();
    }
}

WEFT_SCAN(offsets, (i), (weft_sum_i32, sum, final), (const uint8_t *, count), (int32_t *, start),
          (uint8_t *, finals)) {
    if (final) {
        start[i] = *sum;
        finals[i]++;
    }
    *sum += count[i];
}

TEST(is_final_exactly_once_for_each_index) {
    for (int trial = 0; trial < 60; trial++) {
        const int64_t n = random_size(500000);
        uint8_t *count = host_array(n, 1), *finals = device_array(n + 1, 1);
        int32_t *start = device_array(n, sizeof *start), sum = 0;
        for (int64_t i = 0; i < n; i++) count[i] = (uint8_t)random_bits();
        weft_scan(weft_par, weft_range(n), offsets, NULL, uploaded(count, n, 1), start, finals);
        start = downloaded(start, n, sizeof *start);
        finals = downloaded(finals, n + 1, 1);
        for (int64_t i = 0; i < n; sum += count[i++])
            if (start[i] != sum || finals[i] != 1)
                fail_msg("item %ld of %ld has %d, from %d finals", i, n, start[i], finals[i]);
        assert_int_equal(finals[n], 0);
        free_arrays();
    }
}

WEFT_SCAN(running_count, (i), (weft_sum_f64, sum, final), (double *, out)) {
    if (final) out[i] = *sum;
    *sum += 1;
}

TEST(chains_through_a_total_in_device_memory) {
    enum { N = 200000 };
    const int64_t cuts[] = {0, 1, 1, 70000, 70001, N};
    double *carry = uploaded(&(double){10}, 1, sizeof *carry), *out = device_array(N, sizeof *out);
    for (int k = 1; k < COUNT_OF(cuts); k++)
        weft_scan_from(weft_par, weft_box({cuts[k - 1], cuts[k]}), running_count, carry, carry,
                       out);
    assert_true(*(double *)downloaded(carry, 1, sizeof *carry) == N + 10);
    out = downloaded(out, N, sizeof *out);
    for (int i = 0; i < N; i++)
        if (out[i] != i + 10) fail_msg("item %d has %g", i, out[i]);
}

TEST(starts_from_what_an_earlier_kernel_wrote_to_pinned_memory) {
    enum { N = 1000000 };
    double *pinned = weft_alloc_in(weft_par, WEFT_PINNED, "pinned", N * sizeof *pinned), total = 0;
    weft_scan(weft_par, weft_range(N), running_count, NULL, pinned);
    weft_scan_from(weft_par, weft_range(0), running_count, pinned + N - 1, &total, NULL);
    assert_true(total == N - 1);

    /* A total on the host means that the outputs are there too. */
    weft_scan_from(weft_par, weft_range(N), running_count, &total, &total, pinned);
    for (int i = N - 1; i >= 0; i--)
        if (pinned[i] != N - 1 + i) fail_msg("item %d has %g", i, pinned[i]);
    weft_free(pinned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(scans_a_product),
        CASE(keeps_the_order_of_joins_in_place),
        CASE(large_values_keep_their_order_too),
        CASE(is_final_exactly_once_for_each_index),
        CASE(chains_through_a_total_in_device_memory),
        CASE(starts_from_what_an_earlier_kernel_wrote_to_pinned_memory),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
