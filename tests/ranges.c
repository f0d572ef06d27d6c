#include "support.h"

WEFT_REDUCE(count_items, (i), (weft_sum_i64, count)) { *count += 1; }
WEFT_REDUCE(count_cells, (i, j), (weft_sum_i64, count)) { *count += 1; }
WEFT_REDUCE(index_bounds, (i), (weft_minmax_i64, bounds)) {
    weft_join(weft_minmax_i64, bounds, {i, i});
}
WEFT_REDUCE(corner, (i, j), (weft_minmax_i64, bounds)) {
    weft_join(weft_minmax_i64, bounds, {i, j});
}
WEFT_SCAN(count_scan, (i), (weft_sum_f64, count, final), (int64_t, first), (double *, seen)) {
    *count += 1;
    if (final) seen[i - first] = *count;
}
WEFT_FOR(mark, (i), (int64_t, first), (int *, marks)) { marks[i - first]++; }

TEST(counts_past_32_bits) {
    if (backend_in_use() == WEFT_SIM) skip(); /* it would take minutes */
    int64_t count = 0;
    weft_reduce(weft_par, weft_range((1LL << 32) + 5), count_items, &count);
    assert_int_equal(count, 4294967301);
    if (!on_gpu()) return; /* where the box's own arithmetic differs */
    weft_reduce(weft_par, weft_range((1LL << 31) + 1, 3), count_cells, &count);
    assert_int_equal(count, 6442450947);
}

TEST(reaches_both_ends_of_int64) {
    const weft_range1 ends[] = {weft_box({INT64_MAX - 10, INT64_MAX}),
                                weft_box({INT64_MIN, INT64_MIN + 10})};
    for (int e = 0; e < COUNT_OF(ends); e++) {
        const weft_interval span = ends[e].dim[0];
        int64_t count = 0;
        weft_bounds_i64 bounds = {0, 0};
        double total = 0, *seen = device_array(10, sizeof *seen);
        int *marks = device_array(10, sizeof *marks);
        weft_reduce(weft_par, ends[e], count_items, &count);
        weft_scan(weft_par, ends[e], count_scan, &total, span.begin, seen);
        weft_for(weft_par, ends[e], mark, span.begin, marks);
        assert_int_equal(count, 10);
        assert_true(total == 10);
        seen = downloaded(seen, 10, sizeof *seen);
        marks = downloaded(marks, 10, sizeof *marks);
        for (int k = 0; k < 10; k++) assert_true(marks[k] == 1 && seen[k] == k + 1);

        weft_reduce(weft_par, ends[e], index_bounds, &bounds);
        assert_true(bounds.min == span.begin && bounds.max == span.end - 1);
        weft_reduce(weft_par, ((weft_range2){{span, span}}), corner, &bounds);
        assert_true(bounds.min == span.begin && bounds.max == span.end - 1);
    }
}

TEST(empty_ranges_give_the_identity) {
    const weft_range1 empty[] = {weft_range(0), weft_range(-3), weft_box({5, 5}),
                                 weft_box({INT64_MAX, INT64_MIN})};
    for (int e = 0; e < COUNT_OF(empty); e++) {
        int64_t count = 77, *on_device = uploaded(&count, 1, sizeof count);
        double total = 77;
        weft_reduce(weft_par, empty[e], count_items, &count);
        weft_reduce(weft_par, empty[e], count_items, on_device);
        weft_scan(weft_par, empty[e], count_scan, &total, 0, NULL);
        weft_for(weft_par, empty[e], mark, 0, NULL);
        assert_true(count == 0 && total == 0);
        assert_int_equal(*(int64_t *)downloaded(on_device, 1, sizeof count), 0);
    }
    const weft_range2 flat[] = {weft_range(0, 5), weft_range(5, 0), weft_range(-2, -2),
                                weft_box({INT64_MIN, INT64_MAX}, {1, 0})};
    for (int e = 0; e < COUNT_OF(flat); e++) {
        weft_bounds_i64 bounds = {77, 77};
        weft_reduce(weft_par, flat[e], corner, &bounds);
        assert_true(bounds.min == INT64_MAX && bounds.max == INT64_MIN);
    }
}

TEST(refuses_a_range_too_large_to_count) {
    int64_t count = 77;
    assert_int_equal(weft_reduce(weft_par, weft_range(1LL << 32, 1LL << 32), count_cells, &count),
                     WEFT_BAD_ARGUMENT);
    assert_failed(WEFT_BAD_ARGUMENT, "\"count_cells\"");
    weft_reduce(weft_with_label(weft_par, "my label"), weft_box({INT64_MIN, INT64_MAX}),
                count_items, &count);
    assert_failed(WEFT_BAD_ARGUMENT, "\"my label\"");
    assert_int_equal(count, 77);
}

/* Boxes of every rank are the last dimensions of one of rank 6, whose others are {0, 1}. */
static int64_t position(const weft_range6 *box, const int64_t *index) {
    int64_t at = 0;
    for (int d = 0; d < 6; d++) {
        if (index[d] < box->dim[d].begin || index[d] >= box->dim[d].end) abort();
        at = at * (box->dim[d].end - box->dim[d].begin) + index[d] - box->dim[d].begin;
    }
    return at;
}

/* The values repeat, so the least one comes first only if ties go to the lowest index. */
static void visit(weft_loc_i32 *least, int64_t at, int *visits) {
    const int32_t value = (int32_t)((at * 7919 + 13) % 101);
    visits[at] += 1;
    if (value < least->value) *least = (weft_loc_i32){value, at};
}

#define AT(...) position(&box, (int64_t[6]){__VA_ARGS__})
#define KERNELS_OF_RANK(rank, indices, ...)                                                        \
    WEFT_FOR(for##rank, indices, (weft_range6, box), (int *, visits)) {                            \
        visits[AT(__VA_ARGS__)] += 10;                                                             \
    }                                                                                              \
    WEFT_REDUCE(reduce##rank, indices, (weft_minloc_i32, least), (weft_range6, box),               \
                (int *, visits)) {                                                                 \
        visit(least, AT(__VA_ARGS__), visits);                                                     \
    }                                                                                              \
    static void run##rank(weft_policy policy, weft_range6 box, weft_loc_i32 *least, int *visits) { \
        weft_range##rank range;                                                                    \
        memcpy(range.dim, box.dim + 6 - (rank), sizeof range);                                     \
        weft_for(policy, range, for##rank, box, visits);                                           \
        weft_reduce(policy, range, reduce##rank, least, box, visits);                              \
    }

KERNELS_OF_RANK(1, (n), 0, 0, 0, 0, 0, n)
KERNELS_OF_RANK(2, (m, n), 0, 0, 0, 0, m, n)
KERNELS_OF_RANK(3, (l, m, n), 0, 0, 0, l, m, n)
KERNELS_OF_RANK(4, (k, l, m, n), 0, 0, k, l, m, n)
KERNELS_OF_RANK(5, (j, k, l, m, n), 0, j, k, l, m, n)
KERNELS_OF_RANK(6, (i, j, k, l, m, n), i, j, k, l, m, n)

/* The bodies above are too heavy for a GPU thread to take several items, and these are not. */
WEFT_FOR(light_for, (i, j, k), (weft_range3, box), (int64_t, ny), (int64_t, nz), (int *, visits)) {
    visits[((i - box.dim[0].begin) * ny + j - box.dim[1].begin) * nz + k - box.dim[2].begin] += 100;
}

WEFT_REDUCE(light_reduce, (i, j, k), (weft_minloc_i32, least), (weft_range3, box), (int64_t, ny),
            (int64_t, nz)) {
    const int64_t at =
        ((i - box.dim[0].begin) * ny + j - box.dim[1].begin) * nz + k - box.dim[2].begin;
    const int32_t value = (int32_t)((uint32_t)(at + 1) * 2654435761U >> 26);
    if (value < least->value) *least = (weft_loc_i32){value, at};
}

static void run_box(weft_policy policy, int rank, weft_range6 box, weft_loc_i32 least[2],
                    int *visits) {
    static void (*const run[])(weft_policy, weft_range6, weft_loc_i32 *,
                               int *) = {run1, run2, run3, run4, run5, run6};
    run[rank - 1](policy, box, &least[0], visits);
    if (rank > 3) return;
    const weft_range3 last = {{box.dim[3], box.dim[4], box.dim[5]}};
    const int64_t ny = last.dim[1].end - last.dim[1].begin,
                  nz = last.dim[2].end - last.dim[2].begin;
    weft_for(policy, last, light_for, last, ny, nz, visits);
    weft_reduce(policy, last, light_reduce, &least[1], last, ny, nz);
}

static void check_box(int rank, const int64_t *extent) {
    weft_range6 box = weft_range(1, 1, 1, 1, 1, 1);
    int64_t count = 1;
    for (int d = 0; d < rank; d++) {
        const int64_t begin = random_in(-40, 40);
        box.dim[6 - rank + d] = (weft_interval){begin, begin + extent[d]};
        count *= extent[d];
    }
    weft_loc_i32 got[2] = {{0, 0}}, wanted[2] = {{0, 0}};
    int *visits = device_array(count, sizeof *visits);
    run_box(weft_with_schedule(weft_par, random_bits() % 2 ? WEFT_STATIC : WEFT_DYNAMIC), rank, box,
            got, visits);
    run_box(weft_seq, rank, box, wanted, host_array(count, sizeof *visits));
    visits = downloaded(visits, count, sizeof *visits);
    for (int64_t at = 0; at < count; at++)
        if (visits[at] != (rank > 3 ? 11 : 111))
            fail_msg("position %ld of %ld has %d", at, count, visits[at]);
    for (int k = 0; k < 2; k++)
        assert_true(got[k].value == wanted[k].value && got[k].index == wanted[k].index);
    free_arrays();
}

TEST(awkward_boxes_run_every_index_once) {
    check_box(3, (int64_t[]){1, 300000, 2});
    check_box(2, (int64_t[]){400001, 2});
    check_box(2, (int64_t[]){2, 400001});
    check_box(3, (int64_t[]){100003, 3, 3});
    check_box(3, (int64_t[]){70001, 1, 1});
    check_box(3, (int64_t[]){101, 99, 131});
    check_box(3, (int64_t[]){9, 300, 2100}); /* a CPU goes through its planes in strips */
    check_box(2, (int64_t[]){13, 70001});
    check_box(6, (int64_t[]){7, 6, 5, 9, 8, 7});
}

TEST(random_boxes_match_the_reference) {
    for (int trial = 0; trial < 180; trial++) {
        const int rank = 1 + trial % 6, start = (int)random_in(0, 5);
        int64_t extent[6], room = 100000;
        for (int d = 0; d < rank; d++) room /= extent[(start + d) % rank] = random_size(room);
        check_box(rank, extent);
    }
}

WEFT_HOST_FOR(record_order, (i, j), (int64_t *, log), (int *, next)) {
    log[(*next)++] = 10 * i + j;
}

TEST(seq_and_hot_run_in_index_order) {
    int64_t log[12] = {0};
    int next = 0;
    weft_for(weft_seq, weft_box({1, 3}, {4, 7}), record_order, log, &next);
    weft_for(weft_hot, weft_box({1, 3}, {4, 7}), record_order, log, &next);
    assert_memory_equal(log, ((int64_t[]){14, 15, 16, 24, 25, 26, 14, 15, 16, 24, 25, 26}),
                        sizeof log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(counts_past_32_bits),
        CASE(reaches_both_ends_of_int64),
        CASE(empty_ranges_give_the_identity),
        CASE(refuses_a_range_too_large_to_count),
        CASE(awkward_boxes_run_every_index_once),
        CASE(random_boxes_match_the_reference),
        CASE(seq_and_hot_run_in_index_order),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
