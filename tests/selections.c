/* Selection, partition and unique, against plain loops. */
#include "support.h"

#include <math.h>

typedef struct {
    uint8_t byte[3];
} three_bytes;

typedef struct {
    double part[25];
} bulky;

WEFT_SELECTOR(flagged_double, (i), (double, x), (const bool *, flags)) { return flags[i]; }
WEFT_SELECTOR(flagged_bytes, (i), (three_bytes, x), (const bool *, flags)) { return flags[i]; }
WEFT_SELECTOR(flagged_bulk, (i), (bulky, x), (const bool *, flags)) { return flags[i]; }

typedef struct {
    size_t size;
    bool partitions;
    int64_t count, capacity, *kept;
    void *to;
    const void *from;
    const bool *flags;
} request;

#define RUN(selector)                                                                 \
    (r.partitions                                                                     \
         ? weft_partition(weft_par, selector, r.to, r.from, r.count, r.kept, r.flags) \
         : weft_select(weft_par, selector, r.to, r.capacity, r.from, r.count, r.kept, r.flags))

static weft_status run(request r) {
    return r.size == 3 ? RUN(flagged_bytes) : r.size == 8 ? RUN(flagged_double) : RUN(flagged_bulk);
}

/* None, all, all of a long start, or some share. */
static bool *random_flags(int64_t count) {
    bool *flags = host_array(count, sizeof *flags);
    const int64_t share = random_in(-2, 12), start = random_bits() % 4 ? 0 : random_in(0, count);
    for (int64_t i = 0; i < count; i++) flags[i] = i < start || random_in(0, 9) < share;
    return flags;
}

static void check_trial(size_t size, int64_t count, bool partitions, bool in_place) {
    const size_t bytes = (size_t)(count + 1) * size;
    const bool *flags = random_flags(count);
    char *items = host_array(count + 1, size), *wanted = host_array(count + 1, size);
    for (size_t k = 0; k < bytes; k++) items[k] = (char)(random_bits() >> 58);
    if (in_place) memcpy(wanted, items, bytes);
    const int64_t capacity = partitions || random_bits() % 2 ? count : random_in(0, count);
    int64_t passing = 0, stored = 0;
    for (int passes = 1; passes >= !partitions; passes--)
        for (int64_t i = 0; i < count; i++) {
            passing += passes && flags[i];
            if (flags[i] == passes && stored < capacity)
                memcpy(wanted + (size_t)stored++ * size, items + (size_t)i * size, size);
        }
    int64_t *kept = (random_bits() % 2 ? device_array : host_array)(1, sizeof *kept);
    void *from = uploaded(items, count + 1, size),
         *to = in_place ? from : device_array(count + 1, size);
    weft_fill(weft_par, kept, 1, -1);
    run((request){size, partitions, count, capacity, kept, to, from, uploaded(flags, count, 1)});
    assert_int_equal(*(int64_t *)downloaded(kept, 1, sizeof *kept), passing);
    assert_true(!memcmp(downloaded(to, count + 1, size), wanted, bytes));
}

TEST(items_keep_their_order_and_nothing_else_is_written) {
    const size_t sizes[] = {sizeof(double), sizeof(three_bytes), sizeof(bulky)};
    for (int trial = 0; trial < 72; trial++, free_arrays()) {
        const int64_t most = affordable(2000000) / (int64_t)(sizes[trial % 3] + 8);
        check_trial(sizes[trial % 3],
                    trial < 12   ? 0
                    : trial < 24 ? most
                                 : random_size(most),
                    trial / 3 % 2, trial / 6 % 2);
    }
}

WEFT_SELECTOR(is_multiple, (i), (int32_t, x), (int32_t, of)) { return x % of == 0; }
WEFT_FOR(number, (i), (int32_t *, x)) { x[i] = (int32_t)i; }
WEFT_REDUCE(count_wrong, (i), (weft_sum_i64, wrong), (const int32_t *, x)) {
    *wrong += x[i] != 3 * i;
}

TEST(many_tiles_work_in_place) {
    const int64_t count = backend_in_use() == WEFT_SIM ? 30000 : on_gpu() ? 900000000 : 3000000;
    int32_t *x = device_array(count, sizeof *x);
    int64_t kept = -1, wrong = -1;
    weft_for(weft_par, weft_range(count), number, x);
    weft_select(weft_par, is_multiple, x, count, x, count, &kept, 3);
    weft_reduce(weft_par, weft_range(kept), count_wrong, &wrong, x);
    assert_true(kept == count / 3 && wrong == 0);
}

WEFT_SELECTOR(repeats, (i), (int32_t, x), (const int32_t *, all)) {
    return i > 0 && x == all[i - 1];
}

TEST(a_partition_in_place_sees_the_whole_input) {
    enum { HALF = 10000 };
    int32_t *x = host_array(2 * HALF + 1, sizeof *x);
    for (int i = 0; i <= 2 * HALF; i++) x[i] = i / 2;
    int64_t kept = -1;
    x = uploaded(x, 2 * HALF + 1, sizeof *x);
    weft_partition(weft_par, repeats, x, x, (int64_t)2 * HALF, &kept, x);
    x = downloaded(x, 2 * HALF + 1, sizeof *x);
    assert_true(kept == HALF && x[(int64_t)2 * HALF] == HALF);
    for (int i = 0; i < 2 * HALF; i++) assert_int_equal(x[i], i % HALF);
}

#define CHECK_UNIQUE(type)                                                                  \
    for (int in_place = 0; in_place < 2; in_place++, free_arrays()) {                       \
        const int64_t count = affordable(100000), distinct = random_in(0, count);           \
        type *x = host_array(count, sizeof *x);                                             \
        for (int64_t i = 0; i < count; i++)                                                 \
            x[i] = (type)(i < distinct ? i % 100 : random_in(0, 1));                        \
        type *from = uploaded(x, count, sizeof *x),                                         \
             *to = in_place ? from : device_array(count, sizeof *x);                        \
        int64_t wanted = 0, kept = -1;                                                      \
        for (int64_t i = 0; i < count; i++)                                                 \
            if (wanted == 0 || x[wanted - 1] != x[i]) x[wanted++] = x[i];                   \
        weft_unique(weft_par, to, count, from, count, &kept);                               \
        assert_int_equal(kept, wanted);                                                     \
        assert_true(!memcmp(downloaded(to, kept, sizeof *x), x, (size_t)kept * sizeof *x)); \
    }

TEST(unique_keeps_the_first_of_each_run) {
    CHECK_UNIQUE(uint8_t)
    CHECK_UNIQUE(int16_t)
    CHECK_UNIQUE(int32_t)
    CHECK_UNIQUE(uint64_t)
    CHECK_UNIQUE(float)
    double *x = uploaded((double[]){-0.0, 0, NAN, NAN, 1, 1}, 6, sizeof *x);
    int64_t kept = -1;
    weft_unique(weft_par, x, 6, x, 6, &kept);
    x = downloaded(x, 6, sizeof *x);
    assert_true(kept == 4 && signbit(x[0]) && isnan(x[1]) && isnan(x[2]) && x[3] == 1);
}

TEST(bad_arrays_are_refused) {
    int32_t *x = device_array(8, sizeof *x), *host = host_array(8, sizeof *x);
    int64_t kept = -1;
    weft_select(weft_par, is_multiple, x + 1, 4, x, 4, &kept, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "the output overlaps the input");
    weft_partition(weft_par, is_multiple, device_array(7, sizeof *x), x, 8, &kept, 1);
    assert_failed(WEFT_BAD_ARGUMENT,
                  "with 8 elements in the output, from byte 0 that passes the end");
    weft_select(weft_par, is_multiple, x, 8, x, -2, &kept, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "the input cannot have -2 elements");
    weft_select(weft_par, is_multiple, x, 8, x, 8, NULL, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "cannot select by \"is_multiple\"");
    if (!weft_can_reach(weft_par, host)) {
        weft_unique(weft_par, x, 8, host, 8, &kept);
        assert_failed(WEFT_BAD_ARGUMENT, "cannot reach the memory of the input");
    }
    assert_int_equal(kept, -1);
    weft_select(weft_par, is_multiple, NULL, 0, x, 8, &kept, 1);
    assert_int_equal(kept, 8);
    weft_unique(weft_par, NULL, 0, x, 8, &kept);
    assert_int_equal(kept, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(items_keep_their_order_and_nothing_else_is_written),
        CASE(many_tiles_work_in_place),
        CASE(a_partition_in_place_sees_the_whole_input),
        CASE(unique_keeps_the_first_of_each_run),
        CASE(bad_arrays_are_refused),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
