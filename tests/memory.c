#include "support.h"

static const weft_space spaces[] = {WEFT_DEVICE, WEFT_HOST, WEFT_PINNED, WEFT_MANAGED};

static void assert_holds(const void *anywhere, const void *wanted, int64_t bytes) {
    assert_true(!memcmp(downloaded(anywhere, bytes, 1), wanted, (size_t)bytes));
}

static unsigned char *random_bytes(int64_t count) {
    unsigned char *bytes = host_array(count, 1);
    for (int64_t k = 0; k < count; k++) bytes[k] = (unsigned char)(random_bits() >> 8);
    return bytes;
}

TEST(memory_is_zeroed_even_when_reused) {
    for (int trial = 0; trial < 40; trial++) {
        const int64_t bytes = trial < 8 ? 300000 : random_size(300000);
        unsigned char *block = weft_alloc_in(weft_par, spaces[trial % 4], "block", (size_t)bytes);
        assert_int_equal((uintptr_t)block % 64, 0);
        assert_holds(block, host_array(bytes, 1), bytes);
        weft_fill(weft_par, block, bytes, 0xAB);
        weft_free(block);
        free_arrays();
    }
}

TEST(the_pool_reuses_what_is_freed) {
    if (backend_in_use() == WEFT_SIM) skip(); /* which never does, to catch stale pointers */
    for (int s = 0; s < COUNT_OF(spaces); s++) {
        void *first = weft_alloc_uninitialized(weft_par, spaces[s], "first", 1 << 20);
        const uintptr_t address = (uintptr_t)first;
        weft_free(first);
        void *second = weft_alloc_uninitialized(weft_par, spaces[s], "second", 1 << 20);
        /* A sanitizer's own allocator may keep device memory apart. */
        if (weft_locate(second).space != WEFT_DEVICE) assert_int_equal((uintptr_t)second, address);
        assert_string_equal(weft_locate(second).label, "second");
        weft_free(second);
    }
    assert_int_equal(weft_trim(), WEFT_OK);
}

TEST(copies_between_all_spaces_under_any_policy) {
    enum { BYTES = 200000 };
    for (int pair = 0; pair < 32; pair++) {
        const weft_policy policy = pair < 16 ? weft_par : weft_serial;
        unsigned char *from = weft_alloc_in(weft_par, spaces[pair % 4], "from", BYTES);
        unsigned char *to = weft_alloc_in(weft_par, spaces[pair / 4 % 4], "to", BYTES);
        const int64_t bytes = random_size(BYTES), offset = random_in(0, BYTES - bytes);
        unsigned char *data = random_bytes(bytes), *wanted = host_array(BYTES, 1);
        memcpy(wanted + offset, data, (size_t)bytes);
        weft_copy(policy, from, data, (size_t)bytes);
        weft_copy(policy, to + offset, from, (size_t)bytes);
        if (weft_can_reach(weft_seq, to)) assert_true(!memcmp(to, wanted, BYTES));
        assert_holds(to, wanted, BYTES);
        weft_free(from);
        weft_free(to);
        free_arrays();
    }
}

TEST(copies_may_overlap) {
    for (int trial = 0; trial < 12; trial++) {
        const int64_t bytes = trial < 2 ? 40 << 20 : random_size(100000),
                      shift = random_size(bytes);
        unsigned char *model = random_bytes(bytes + shift),
                      *block = uploaded(model, bytes + shift, 1);
        const int64_t to = trial % 2 ? shift : 0, from = shift - to;
        weft_copy(weft_par, block + to, block + from, (size_t)bytes);
        memmove(model + to, model + from, (size_t)bytes);
        assert_holds(block, model, bytes + shift);
        free_arrays();
    }
}

TEST(fills_any_size_at_any_offset) {
    enum { BYTES = 120000 };
    const int64_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 24, 32, 100};
    for (int trial = 0; trial < 80; trial++) {
        const int64_t size = sizes[trial % COUNT_OF(sizes)], count = random_size(BYTES / size - 40),
                      offset = random_in(0, 33);
        unsigned char *block = weft_alloc_in(weft_par, spaces[random_in(0, 3)], "block", BYTES);
        unsigned char *value = random_bytes(size), *wanted = host_array(BYTES, 1);
        if (trial % 7 == 0) memset(value, 7, (size_t)size);
        for (int64_t k = 0; k < count; k++) memcpy(wanted + offset + k * size, value, (size_t)size);
        weft_fill_bytes(trial % 3 ? weft_par : weft_seq, block + offset, count, value,
                        (size_t)size);
        if (weft_can_reach(weft_seq, block)) assert_true(!memcmp(block, wanted, BYTES));
        assert_holds(block, wanted, BYTES);
        weft_free(block);
        free_arrays();
    }
}

TEST(fill_converts_to_the_element_type) {
    double *reals = device_array(3, sizeof *reals);
    weft_interval *pairs = device_array(2, sizeof *pairs);
    weft_fill(weft_par, reals, 2, 1);
    weft_fill(weft_par, pairs, 2, {4, 5});
    assert_holds(reals, (double[]){1, 1, 0}, 3 * sizeof *reals);
    assert_holds(pairs, (int64_t[]){4, 5, 4, 5}, 2 * sizeof *pairs);
}

WEFT_FOR(number, (i), (int *, out)) { out[i] = (int)i; }

TEST(says_where_memory_is_and_who_reaches_it) {
    for (int s = 0; s < COUNT_OF(spaces); s++) {
        char label[] = "a \"label\" with %s";
        int *block = weft_alloc_in(weft_par, spaces[s], label, 400);
        label[0] = 'X';
        const weft_place place = weft_locate(block + 99);
        assert_string_equal(place.label, "a \"label\" with %s");
        assert_true(place.base == block && place.bytes == 400);
        assert_int_equal(place.space, on_gpu() ? spaces[s] : WEFT_HOST);
        assert_int_equal(weft_can_reach(weft_seq, block), place.space != WEFT_DEVICE);
        assert_true(weft_can_reach(weft_par, block) || place.space == WEFT_HOST);
        if (weft_can_reach(weft_par, block)) {
            weft_for(weft_par, weft_range(100), number, block);
            assert_holds(block + 99, &(int){99}, sizeof *block);
        }
        weft_free(block);
    }
    const int local = 0;
    assert_true(weft_locate(&local).space == WEFT_HOST && !weft_locate(&local).label);
    assert_false(weft_can_reach(weft_par, NULL));
}

TEST(nothing_is_a_valid_size) {
    void *first = weft_alloc(weft_par, NULL, 0), *second = weft_alloc(weft_par, "second", 0);
    assert_true(first && second && first != second);
    assert_int_equal(weft_copy(weft_par, NULL, NULL, 0) | weft_free(first) | weft_free(second) |
                         weft_free(NULL),
                     WEFT_OK);
}

TEST(impossible_sizes_are_refused) {
    const int negative = -5;
    assert_null(weft_alloc(weft_par, "wrapped", (size_t)negative * sizeof(double)));
    assert_failed(WEFT_BAD_ARGUMENT, "\"wrapped\": the size has overflowed");
    assert_null(weft_alloc_array(weft_par, "product", INT64_MAX, 4));
    assert_failed(WEFT_BAD_ARGUMENT, "overflows");
    assert_null(weft_alloc_array(weft_par, "count", negative, 4));
    assert_failed(WEFT_BAD_ARGUMENT, "negative");
    assert_null(
        weft_alloc_in(weft_par, (weft_space)negative, "space", 8)); // NOLINT(*EnumCastOutOfRange)
    assert_failed(WEFT_BAD_ARGUMENT, "not a memory space");
    assert_null(weft_alloc(weft_par, "petabyte", (size_t)1 << 50));
    assert_failed(WEFT_OUT_OF_MEMORY, "\"petabyte\"");
    assert_non_null(device_array(1000, 1));
}

TEST(bad_frees_are_refused) {
    char *block = weft_alloc(weft_par, "twice", 100), *foreign = malloc(8);
    assert_int_equal(weft_free(block + 8), WEFT_BAD_ARGUMENT);
    assert_failed(WEFT_BAD_ARGUMENT, "8 bytes into \"twice\"");
    assert_int_equal(weft_free(block), WEFT_OK);
    weft_free(block);
    assert_failed(WEFT_BAD_ARGUMENT, "\"twice\"");
    weft_free(foreign);
    free(foreign);
    assert_failed(WEFT_BAD_ARGUMENT, "cannot free");
}

TEST(copies_and_fills_stay_in_bounds) {
    char *block = weft_alloc(weft_par, "small", 100), source[200];
    memset(source, 1, sizeof source);
    weft_copy(weft_par, block + 50, source, 51);
    assert_failed(WEFT_BAD_ARGUMENT, "end of \"small\" (100 bytes)");
    weft_copy(weft_par, source, block, 101);
    assert_failed(WEFT_BAD_ARGUMENT, "end of \"small\"");
    weft_copy(weft_par, block, NULL, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "NULL");
    weft_fill(weft_par, block, 101, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "end of \"small\"");
    weft_fill(weft_par, block, -1, 1);
    assert_failed(WEFT_BAD_ARGUMENT, "negative");
    assert_holds(block, host_array(100, 1), 100);
    assert_int_equal(source[0], 1);
    weft_free(block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(memory_is_zeroed_even_when_reused),
        CASE(the_pool_reuses_what_is_freed),
        CASE(copies_between_all_spaces_under_any_policy),
        CASE(copies_may_overlap),
        CASE(fills_any_size_at_any_offset),
        CASE(fill_converts_to_the_element_type),
        CASE(says_where_memory_is_and_who_reaches_it),
        CASE(nothing_is_a_valid_size),
        CASE(impossible_sizes_are_refused),
        CASE(bad_frees_are_refused),
        CASE(copies_and_fills_stay_in_bounds),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
