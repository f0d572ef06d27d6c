/* Sorts against qsort, and bounds against counting. */
#include "support.h"

#include <math.h>

static const weft_key_type key_types[] = {
    {WEFT_SIGNED, 1}, {WEFT_UNSIGNED, 1}, {WEFT_SIGNED, 2}, {WEFT_UNSIGNED, 2},
    {WEFT_SIGNED, 4}, {WEFT_UNSIGNED, 4}, {WEFT_SIGNED, 8}, {WEFT_UNSIGNED, 8},
    {WEFT_REAL, 4},   {WEFT_REAL, 8}};

/* A long double holds every key exactly. */
typedef struct {
    long double key;
    int64_t origin;
} entry;

static long double value_of(uint64_t bits, weft_key_type type) {
    const union {
        uint64_t bits;
        float narrow;
        double wide;
    } as = {bits};
    const size_t unused = 64 - 8 * type.size;
    if (type.kind == WEFT_REAL) return type.size == 4 ? as.narrow : as.wide;
    if (type.kind == WEFT_SIGNED) return (int64_t)(bits << unused) >> unused;
    return bits << unused >> unused;
}

static int by_key_then_origin(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (!isnan(a->key) != !isnan(b->key)) return isnan(a->key) ? 1 : -1;
    return a->key < b->key ? -1 : a->key > b->key ? 1 : a->origin < b->origin ? -1 : 1;
}

/* Random bits make every kind of NaN and subnormal. Small signed numbers include both zeros. */
static uint64_t random_key(int way, int64_t i, uint64_t mask, size_t size) {
    switch (way) {
    case 0: return random_bits() & mask;
    case 1: return random_bits() >> random_in(0, 63);
    case 2: return (uint64_t)random_in(-3, 3) ^ random_bits() % 2 << (8 * size - 1);
    case 3: return (uint64_t)(mask % 2 ? i : -i);
    case 4: return random_bits() % 1000 ? mask : random_bits();
    case 5: return (uint64_t)random_in(-500, 500) << mask % 40;
    default: return random_bits();
    }
}

static void check_sort(weft_key_type type, size_t value_size, int64_t count) {
    const int way = (int)random_in(0, 7);
    const uint64_t mask = random_bits() & random_bits() >> random_in(0, 40);
    char *keys = host_array(count + 1, type.size), *values = host_array(count + 1, value_size);
    entry *order = host_array(count + 1, sizeof *order);
    for (int64_t i = 0; i <= count; i++) {
        const uint64_t key = random_key(way, i, mask, type.size);
        memcpy(keys + (size_t)i * type.size, &key, type.size);
        order[i] = (entry){value_of(key, type), i};
    }
    for (size_t k = 0; k < (size_t)(count + 1) * value_size; k++) values[k] = (char)random_bits();
    qsort(order, (size_t)count, sizeof *order, by_key_then_origin);
    char *new_keys = uploaded(keys, count + 1, type.size),
         *new_values = uploaded(values, count + 1, value_size);
    weft_sort_bytes(weft_par, type, new_keys, new_values, value_size, count);
    new_keys = downloaded(new_keys, count + 1, type.size);
    new_values = downloaded(new_values, count + 1, value_size);
    for (size_t i = 0; i <= (size_t)count; i++) {
        const size_t origin = (size_t)order[i].origin;
        if (memcmp(new_keys + i * type.size, keys + origin * type.size, type.size) != 0 ||
            memcmp(new_values + i * value_size, values + origin * value_size, value_size) != 0)
            fail_msg("item %zu of %ld: keys of %zu bytes made in way %d, values of %zu", i,
                     (long)count, type.size, way, value_size);
    }
    free_arrays();
}

static size_t random_value_size(void) {
    static const size_t sizes[] = {0, 0, 4, 4, 8, 8, 3, 12, 24};
    return sizes[random_in(0, COUNT_OF(sizes) - 1)];
}

TEST(small_sorts_are_stable) {
    for (int trial = 0; trial < affordable(300); trial++)
        check_sort(key_types[trial % COUNT_OF(key_types)], random_value_size(),
                   random_size(5000) - 1);
}

TEST(large_sorts_are_stable) {
    const bool is_simulated = backend_in_use() == WEFT_SIM;
    for (int trial = 0; trial < (is_simulated ? 10 : 20); trial++)
        check_sort(key_types[trial % COUNT_OF(key_types)], random_value_size(),
                   is_simulated ? random_in(4097, 9000) : random_in(20000, 120000));
    /* So many that each of a GPU's teams has several tiles. */
    check_sort(key_types[is_simulated ? 1 : 5], 4,
               is_simulated ? 70000
               : on_gpu()   ? 5000000
                            : 300000);
}

WEFT_FOR(cycle, (i), (uint8_t *, keys)) { keys[i] = (uint8_t)(i * 37); }
WEFT_REDUCE(count_misplaced, (i), (weft_sum_i64, wrong), (const uint8_t *, keys), (int64_t, each)) {
    *wrong += keys[i] != i / each;
}

TEST(places_may_pass_32_bits) {
    if (!on_gpu() || backend_in_use() == WEFT_SIM) skip(); /* it takes 9 GB */
    const int64_t each = (1 << 24) + 12345, count = 256 * each;
    uint8_t *keys = device_array(count, sizeof *keys);
    int64_t wrong = -1;
    weft_for(weft_par, weft_range(count), cycle, keys);
    weft_sort(weft_par, keys, count);
    weft_reduce(weft_par, weft_range(count), count_misplaced, &wrong, keys, each);
    assert_int_equal(wrong, 0);
}

TEST(nans_come_last_and_zeros_tie) {
    const float keys[] = {NAN, 0, INFINITY, -NAN, -0.0F, -INFINITY, -1};
    float *sorted = uploaded(keys, 7, sizeof *keys);
    short *origins = uploaded((short[]){0, 1, 2, 3, 4, 5, 6}, 7, sizeof *origins);
    weft_sort_by_key(weft_par, sorted, origins, 7);
    assert_memory_equal(downloaded(origins, 7, sizeof *origins), ((short[]){5, 6, 1, 4, 2, 0, 3}),
                        14);
    sorted = downloaded(sorted, 7, sizeof *sorted);
    assert_true(weft_lower_bound(sorted, 7, 0) == 2 && weft_upper_bound(sorted, 7, -0.0F) == 4);
    assert_true(weft_lower_bound(sorted, 7, NAN) == 5 && weft_upper_bound(sorted, 7, NAN) == 7);
}

WEFT_REDUCE(count_wrong_bounds, (key), (weft_sum_i32, wrong), (const int *, sorted),
            (int64_t, count)) {
    int64_t below = 0, not_above = 0;
    for (int64_t i = 0; i < count; i++) {
        below += sorted[i] < key;
        not_above += sorted[i] <= key;
    }
    *wrong += weft_lower_bound(sorted, count, key) != below ||
              weft_upper_bound(sorted, count, key) != not_above;
}

TEST(bounds_count_the_keys_before) {
    for (int64_t count = 0; count < 300; count += 1 + count / 3) {
        int *keys = host_array(count, sizeof *keys), wrong = -1;
        for (int64_t i = 0; i < count; i++) keys[i] = (int)random_in(-20, 20);
        keys = uploaded(keys, count, sizeof *keys);
        weft_sort(weft_par, keys, count);
        weft_reduce(weft_par, weft_box({-22, 22}), count_wrong_bounds, &wrong, keys, count);
        assert_int_equal(wrong, 0);
    }
}

TEST(a_bound_takes_a_key_of_any_type) {
    assert_int_equal(weft_lower_bound(((uint8_t[]){1, 2, 200, 255}), 4, (int64_t)256), 4);
    assert_int_equal(weft_lower_bound(((int[]){-1, 2, 3}), 3, 2.5), 2);
    assert_int_equal(weft_upper_bound(((uint64_t[]){1, UINT64_MAX}), 2, -1), 0);
    assert_int_equal(weft_upper_bound(((int8_t[]){-1, 5}), 2, UINT64_MAX), 2);
    assert_int_equal(weft_upper_bound(((float[]){-1, 0.1F, NAN}), 3, 0.1), 1);
}

TEST(values_may_be_rows) {
    double(*rows)[3] = uploaded((double[][3]){{4, 5, 6}, {1, 2, 3}}, 2, sizeof *rows);
    weft_sort_by_key(weft_par, (int *)uploaded((int[]){1, 0}, 2, sizeof(int)), rows, 2);
    assert_memory_equal(downloaded(rows, 2, sizeof *rows), ((double[]){1, 2, 3, 4, 5, 6}), 48);
}

TEST(bad_arrays_are_refused) {
    int *keys = uploaded((int[]){4, 3, 2, 1}, 4, sizeof *keys);
    weft_sort(weft_par, keys, 5);
    assert_failed(WEFT_BAD_ARGUMENT, "cannot sort: with 5 elements in the keys");
    weft_sort(weft_par, keys, -1);
    assert_failed(WEFT_BAD_ARGUMENT, "the keys cannot have -1 elements");
    weft_sort_by_key(weft_par, keys, keys + 1, 2);
    assert_failed(WEFT_BAD_ARGUMENT, "the keys overlap the values");
    weft_sort_by_key(weft_par, keys, (double *)device_array(3, sizeof(double)), 4);
    assert_failed(WEFT_BAD_ARGUMENT, "in the values");
    assert_int_equal(*(int *)downloaded(keys, 4, sizeof *keys), 4);
    assert_int_equal(weft_sort(weft_par, (int *)NULL, 0), WEFT_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(small_sorts_are_stable),          CASE(large_sorts_are_stable),
        CASE(nans_come_last_and_zeros_tie),    CASE(bounds_count_the_keys_before),
        CASE(a_bound_takes_a_key_of_any_type), CASE(values_may_be_rows),
        CASE(places_may_pass_32_bits),         CASE(bad_arrays_are_refused),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
