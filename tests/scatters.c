/* Scatters, and reductions of arrays. Sizes vary so that every choice of copies is made. */
#include "support.h"

#include <complex.h>
#include <omp.h>

WEFT_SCATTER(histogram, (i), (weft_bins_f64, bins), (const int *, bin)) {
    weft_scatter_add(bins, bin[i], (double)(i % 9));
}

static int *random_bins(int64_t count, int64_t length) {
    int *bin = host_array(count, sizeof *bin);
    const bool is_skewed = random_bits() % 2;
    for (int64_t i = 0; i < count; i++)
        bin[i] = (int)random_in(0, (is_skewed ? random_size(length) : length) - 1);
    return bin;
}

TEST(a_scatter_adds_to_what_is_there) {
    for (int trial = 0; trial < 40; trial++, free_arrays()) {
        const int64_t count = trial < 8 ? affordable(200000) : random_size(affordable(200000)) - 1,
                      length = trial < 8 ? (int64_t)1 << (2 * trial + 3) : random_size(100000);
        const int *bin = random_bins(count, length);
        double *wanted = host_array(length + 1, sizeof *wanted);
        for (int64_t j = 0; j <= length; j++) wanted[j] = (double)j;
        double *bins = uploaded(wanted, length + 1, sizeof *bins);
        weft_scatter(weft_par, weft_range(count), histogram, bins, length,
                     uploaded(bin, count, sizeof *bin));
        for (int64_t i = 0; i < count; i++) wanted[bin[i]] += (double)(i % 9);
        assert_memory_equal(downloaded(bins, length + 1, sizeof *bins), wanted,
                            (size_t)(length + 1) * sizeof *bins);
    }
}

static void add_to_corners(weft_bins_c32 nodes, int64_t i, int64_t j, int64_t row) {
    for (int corner = 0; corner < 4; corner++)
        weft_scatter_add(nodes, (i + corner / 2) * row + j + corner % 2, 1 - 2 * I);
}

WEFT_SCATTER(assemble, (i, j), (weft_bins_c32, nodes), (int64_t, row)) {
    add_to_corners(nodes, i + 3, j - 5, row);
}

TEST(cells_of_a_box_assemble_their_nodes) {
    enum { ROWS = 31, COLUMNS = 41, NODES = ROWS * COLUMNS };
    float complex *nodes = device_array(NODES, sizeof *nodes);
    weft_scatter(weft_par, weft_box({-3, ROWS - 4}, {5, COLUMNS + 4}), assemble, nodes, NODES,
                 COLUMNS);
    nodes = downloaded(nodes, NODES, sizeof *nodes);
    for (int k = 0; k < NODES; k++) {
        const int cells =
            (1 + (k / COLUMNS % (ROWS - 1) > 0)) * (1 + (k % COLUMNS % (COLUMNS - 1) > 0));
        assert_true(nodes[k] == (float)cells * (1 - 2 * I));
    }
}

WEFT_REDUCE_ARRAY(lowest_in_bins, (i), (weft_minloc_i32, lowest), (const int *, bin)) {
    weft_join(weft_minloc_i32, &lowest[bin[i]], {(int)(i * 7919 % 101), i});
}

TEST(an_array_reduces_like_its_elements) {
    for (int trial = 0; trial < 24; trial++, free_arrays()) {
        const int64_t count = trial ? random_size(affordable(50000)) : 0,
                      length = random_size(affordable(affordable(30000)));
        const int *bin = random_bins(count, length);
        weft_loc_i32 *wanted = host_array(length, sizeof *wanted),
                     *found = (trial % 2 ? device_array : host_array)(length + 1, sizeof *found);
        for (int64_t j = 0; j < length; j++) weft_identity(weft_minloc_i32, &wanted[j]);
        for (int64_t i = 0; i < count; i++)
            weft_join(weft_minloc_i32, &wanted[bin[i]], {(int)(i * 7919 % 101), i});
        weft_reduce_array(weft_par, weft_range(count), lowest_in_bins, found, length,
                          uploaded(bin, count, sizeof *bin));
        found = downloaded(found, length + 1, sizeof *found);
        for (int64_t j = 0; j < length; j++)
            assert_true(found[j].value == wanted[j].value && found[j].index == wanted[j].index);
        assert_int_equal(found[length].index, 0);
    }
}

WEFT_REDUCE_ARRAY(moments, (i), (weft_sum_f64, sums), (int, count)) {
    double power = 1;
    for (int k = 0; k < count; k++) {
        sums[k] += power;
        power /= (double)(i % 1000) + 0.3;
    }
}

TEST(the_bits_of_an_array_repeat) {
    const int threads = omp_get_max_threads();
    const int64_t count = affordable(100000);
    double first[5], again[5];
    weft_reduce_array(weft_par, weft_range(count), moments, first, 5, 5);
    assert_true(first[0] == (double)count);
    for (int run = 1; run <= 6; run++) {
        omp_set_num_threads(run);
        weft_reduce_array(weft_par, weft_range(count), moments, again, 5, 5);
        assert_memory_equal(first, again, sizeof first);
    }
    omp_set_num_threads(threads);
}

TEST(bad_arrays_are_refused) {
    double *bins = device_array(4, sizeof *bins);
    weft_scatter(weft_par, weft_range(1), histogram, bins, 5, NULL);
    assert_failed(WEFT_BAD_ARGUMENT, "passes the end of \"device array\"");
    weft_scatter(weft_par, weft_range(1), histogram, NULL, 4, NULL);
    assert_failed(WEFT_BAD_ARGUMENT, "cannot launch \"histogram\"");
    weft_reduce_array(weft_par, weft_range(1), moments, bins, -1, 0);
    assert_failed(WEFT_BAD_ARGUMENT, "the array cannot have -1 elements");
    assert_int_equal(weft_reduce_array(weft_par, weft_range(9), moments, NULL, 0, 0), WEFT_OK);
    const outcome *run = run_self("", "outside");
    assert_contains(run->text, "a scatter adds to element 0 of an array of 0");
    assert_int_equal(run->status, 1);
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1)
        return weft_scatter(weft_par, weft_range(1), histogram, NULL, 0,
                            weft_alloc(weft_par, "bin", 4));
    const struct CMUnitTest tests[] = {
        CASE(a_scatter_adds_to_what_is_there),
        CASE(cells_of_a_box_assemble_their_nodes),
        CASE(an_array_reduces_like_its_elements),
        CASE(the_bits_of_an_array_repeat),
        CASE(bad_arrays_are_refused),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
