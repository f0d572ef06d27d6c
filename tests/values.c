/* Reductions and scans of the user's own values, from 1 byte to the limit. */
#include "support.h"

static uint64_t noise(int64_t i) {
    const uint64_t z = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15;
    return z ^ z >> 29;
}

/* A vector of `length` counters. The scan keeps a digest of each prefix, to stay small. */
#define VECTOR(name, T, length, most)                                                              \
    typedef struct {                                                                               \
        T part[length];                                                                            \
    } name;                                                                                        \
    static void clear_##name(name *v) { *v = (name){{0}}; }                                        \
    static void add_##name(name *left, const name *right) {                                        \
        for (int k = 0; k < (length); k++) left->part[k] = (T)(left->part[k] + right->part[k]);    \
    }                                                                                              \
    WEFT_REDUCER(name, name, clear_##name, add_##name);                                            \
    WEFT_REDUCE(total_##name, (i), (name, sum)) {                                                  \
        sum->part[noise(i) % (length)] += (T)(noise(i) >> 57);                                     \
    }                                                                                              \
    WEFT_SCAN(scan_##name, (i), (name, sum, final), (uint32_t *, digest)) {                        \
        if (final)                                                                                 \
            digest[i] =                                                                            \
                (uint32_t)sum->part[noise(-i) % (length)] * 3 + (uint32_t)sum->part[(length) - 1]; \
        sum->part[noise(i) % (length)] += (T)(noise(i) >> 57);                                     \
    }                                                                                              \
    TEST(test_##name) {                                                                            \
        for (int trial = 0; trial < 6; trial++) {                                                  \
            const int64_t n = trial             ? random_size(affordable(most))                    \
                              : (length) == 256 ? (most)                                           \
                                                : affordable(most);                                \
            name start = {{1}}, wanted, got, *on_device = device_array(2, sizeof got);             \
            uint32_t *reference = host_array(n, 4), *digest = device_array(n, 4);                  \
            weft_reduce(weft_seq, weft_range(n), total_##name, &wanted);                           \
            weft_reduce(weft_par, weft_range(n), total_##name, &got);                              \
            weft_reduce(weft_par, weft_range(n), total_##name, on_device + 1);                     \
            assert_memory_equal(&got, &wanted, sizeof got);                                        \
            assert_memory_equal(downloaded(on_device + 1, 1, sizeof got), &wanted, sizeof got);    \
            weft_scan_from(weft_seq, weft_range(n), scan_##name, &start, &wanted, reference);      \
            weft_scan_from(weft_par, weft_range(n), scan_##name, &start, &got, digest);            \
            assert_memory_equal(&got, &wanted, sizeof got);                                        \
            assert_memory_equal(downloaded(digest, n, 4), reference, (size_t)n * 4);               \
            free_arrays();                                                                         \
        }                                                                                          \
    }

VECTOR(bytes1, uint8_t, 1, 300000)
VECTOR(bytes3, uint8_t, 3, 300000)
VECTOR(bytes6, uint16_t, 3, 300000)
VECTOR(bytes12, uint32_t, 3, 300000)
VECTOR(bytes32, double, 4, 300000)
VECTOR(bytes56, uint64_t, 7, 300000)
VECTOR(bytes101, uint8_t, 101, 300000)
VECTOR(bytes131, uint8_t, 131, 300000)
VECTOR(bytes400, double, 50, 700000)
/* More tiles than a GPU has cells, so its scan runs in parts. */
VECTOR(bytes2048, uint64_t, 256, 140000)

WEFT_REDUCE(box_bytes400, (i, j), (bytes400, sum)) { sum->part[(i * 7 + j) % 50] += (double)j; }
WEFT_REDUCE(box_bytes2048, (i, j), (bytes2048, sum)) {
    sum->part[(i * 7 + j) % 256] += (uint64_t)j;
}

TEST(large_values_reduce_over_boxes) {
    for (int trial = 0; trial < affordable(12); trial++) {
        const weft_range2 box = weft_box({3, 3 + random_size(300)}, {5, 5 + random_size(300)});
        bytes400 wanted, got;
        bytes2048 largest_wanted, largest_got;
        weft_reduce(weft_seq, box, box_bytes400, &wanted);
        weft_reduce(weft_par, box, box_bytes400, &got);
        weft_reduce(weft_seq, box, box_bytes2048, &largest_wanted);
        weft_reduce(weft_par, box, box_bytes2048, &largest_got);
        assert_memory_equal(&got, &wanted, sizeof got);
        assert_memory_equal(&largest_got, &largest_wanted, sizeof largest_got);
    }
}

typedef struct {
    char tag;
    _Alignas(64) double sum;
} padded;

static void clear_padded(padded *p) { *p = (padded){0, 0}; }

static void add_padded(padded *left, const padded *right) {
    if ((uintptr_t)left % 64 || (uintptr_t)right % 64) abort();
    *left = (padded){(char)(left->tag | right->tag), left->sum + right->sum};
}

WEFT_REDUCER(padded_sum, padded, clear_padded, add_padded);
WEFT_REDUCE(total_padded, (i), (padded_sum, p)) { add_padded(p, &(padded){(char)(i % 64), 1}); }
WEFT_SCAN(scan_padded, (i), (padded_sum, p, final)) { add_padded(p, &(padded){(char)(i % 64), 1}); }

TEST(values_keep_their_alignment) {
    padded reduced = {0, 0}, scanned = {0, 0};
    weft_reduce(weft_par, weft_range(100000), total_padded, &reduced);
    weft_scan(weft_par, weft_range(100000), scan_padded, &scanned);
    assert_true(reduced.tag == 63 && reduced.sum == 100000 && scanned.tag == 63 &&
                scanned.sum == 100000);
}

WEFT_REDUCE(find_least, (i), (weft_minloc_f32, least), (int64_t, first), (int64_t, second)) {
    const float value = i == first || i == second ? -1 : (float)(i % 7);
    if (value < least->value) *least = (weft_loc_f32){value, i};
}

TEST(the_minimum_is_found_anywhere_and_ties_go_low) {
    for (int64_t at = 0; at < 256 + 100; at++) {
        const int64_t n = at < 256 ? 256 : random_size(200000),
                      first = at < 256 ? at : random_in(0, n - 1);
        weft_loc_f32 least = {0, 0};
        weft_reduce(weft_par, weft_range(n), find_least, &least, first, random_in(first, n));
        assert_true(least.value == -1);
        assert_int_equal(least.index, first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(test_bytes1),
        CASE(test_bytes3),
        CASE(test_bytes6),
        CASE(test_bytes12),
        CASE(test_bytes32),
        CASE(test_bytes56),
        CASE(test_bytes101),
        CASE(test_bytes131),
        CASE(test_bytes400),
        CASE(test_bytes2048),
        CASE(large_values_reduce_over_boxes),
        CASE(values_keep_their_alignment),
        CASE(the_minimum_is_found_anywhere_and_ties_go_low),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
