/* The GPU's tiling, replayed on the host so that it is tested without a GPU. */
#include "support.h"

#include <backend/gpu/shape.h>
#include <tile.h>

TEST(division_by_multiplication_is_exact) {
    for (int trial = 0; trial < 200000; trial++) {
        const uint64_t divisor = (uint64_t)random_size((1LL << 62) - 1);
        const uint64_t any =
            trial % 2 ? INT64_MAX - random_bits() % 3 : random_bits() >> random_in(1, 63);
        const uint64_t dividend =
            trial % 3 || any < divisor ? any : any / divisor * divisor - trial % 2;
        const weft_divisor by = weft_divisor_of(divisor);
        uint64_t quotient = dividend;
        assert_true(weft_split(&quotient, &by, false) == dividend % divisor &&
                    quotient == dividend / divisor);
        const uint64_t small = quotient = dividend >> 32;
        if (divisor < 1U << 31)
            assert_true(weft_split(&quotient, &by, true) == small % divisor &&
                        quotient == small / divisor);
    }
}

static void mark_items(const weft_gpu_launch *launch, weft_form form, const weft_interval *dim,
                       weft_walk walk, uint8_t *visits) {
    const bool adjacent = launch->tiling.is_adjacent;
    for (; weft_walk_has(&walk, launch, form, 1, adjacent);
         weft_walk_skip(&walk, launch, form, 1, false)) {
        int64_t index[WEFT_MAX_RANK], at = 0;
        weft_walk_peek(&walk, launch, form, 0, adjacent, index);
        for (int d = 0; d < form.rank; d++) {
            assert_true(index[d] >= dim[d].begin && index[d] < dim[d].end);
            at = at * (dim[d].end - dim[d].begin) + index[d] - dim[d].begin;
        }
        visits[at]++;
    }
}

TEST(tiles_cover_each_index_once_with_few_idle_threads) {
    for (int trial = 0; trial < 600; trial++) {
        const int rank = 1 + trial % 6, start = (int)random_in(0, 5);
        weft_interval dim[WEFT_MAX_RANK];
        int64_t count = 1;
        for (int d = 0; d < rank; d++) {
            const int64_t begin = random_in(-99, 99), extent = random_size(100000 / count);
            dim[(start + d) % rank] = (weft_interval){begin, begin + extent};
            count *= extent;
        }
        weft_gpu_launch launch = {0};
        const weft_form form = {rank, trial % 5 ? WEFT_GROUP_SIZE : 16U << random_in(0, 3)};
        const weft_shape_hints hints = {form.threads, 1U << random_in(0, 4), 1, random_size(16)};
        weft_shape(&launch, rank, dim, count, hints);
        assert_true(rank == 1 || launch.tiling.is_adjacent || launch.items == 1 ||
                    launch.items < hints.batch);
        launch.tiling.is_small &= trial / 6 % 2;
        uint8_t *visits = host_array(count, 1);
        for (uint64_t thread = 0; thread < launch.tiles * form.threads; thread++) {
            weft_walk walk;
            weft_walk_begin(&walk, &launch, form, thread / form.threads, thread % form.threads);
            mark_items(&launch, form, dim, walk, visits);
        }
        for (int64_t at = 0; at < count; at++)
            if (visits[at] != 1)
                fail_msg("trial %d: position %ld has %d visits", trial, at, visits[at]);
        if (launch.tiles > 20 && form.threads == WEFT_GROUP_SIZE)
            assert_true((double)count > 0.6 * (double)(launch.tiles * form.threads * launch.items));
        free_arrays();
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(division_by_multiplication_is_exact),
                                       CASE(tiles_cover_each_index_once_with_few_idle_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
