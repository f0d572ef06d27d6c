/*
 * weftrun -n N bucket_sort [KEYS]
 *
 * Sorts keys across the PEs. Each PE sorts its own, reserves room at each bucket's owner with an
 * atomic, and puts the keys there. A scan then gives each PE its place in the whole.
 */
#include "example.h"

#include <shmem.h>

enum { SEED = 1618 };

WEFT_FOR(draw, (i), (int64_t, first), (uint32_t *, keys)) {
    weft_random random = weft_random_stream(SEED, (uint64_t)(first + i));
    keys[i] = (uint32_t)weft_random_bits(&random);
}

static int64_t fullest, filled, place;
static uint64_t checksum;

static int owner_of(uint32_t key) { return (int)((uint64_t)key * (uint64_t)shmem_n_pes() >> 32); }

/* Where the sorted keys of one owner end. */
static int64_t end_of_run(const uint32_t *keys, int64_t at, int64_t count) {
    const int owner = owner_of(keys[at]);
    while (at < count && owner_of(keys[at]) == owner) at++;
    return at;
}

int main(int argc, char **argv) {
    const int64_t count = size_argument(argc, argv, 1000000, 1000000000);
    shmem_init();
    const int me = shmem_my_pe();
    uint32_t *keys = weft_alloc_array(weft_openmp, "keys", count, sizeof *keys);
    weft_for(weft_openmp, weft_range(count), draw, me * count, keys);
    weft_sort(weft_openmp, keys, count);

    for (int64_t at = 0, end; at < count; at = end) {
        end = end_of_run(keys, at, count);
        shmem_atomic_add(&fullest, end - at, owner_of(keys[at]));
    }
    shmem_barrier_all();
    shmem_max_reduce(SHMEM_TEAM_WORLD, &fullest, &fullest, 1);
    uint32_t *bucket = shmem_malloc((size_t)fullest * sizeof *bucket);
    if (!bucket) shmem_global_exit(EXIT_FAILURE);

    for (int64_t at = 0, end; at < count; at = end) {
        end = end_of_run(keys, at, count);
        const int owner = owner_of(keys[at]);
        shmem_put(bucket + shmem_atomic_fetch_add(&filled, end - at, owner), keys + at,
                  (size_t)(end - at), owner);
    }
    shmem_barrier_all();
    weft_sort(weft_openmp, bucket, filled);
    shmem_sum_exscan(SHMEM_TEAM_WORLD, &place, &filled, 1);

    bool is_right = me + 1 < shmem_n_pes() || place + filled == count * shmem_n_pes();
    for (int64_t k = 0; k < count; k++) checksum += keys[k];
    for (int64_t k = 0; k < filled; k++) {
        checksum -= bucket[k];
        is_right &= owner_of(bucket[k]) == me && (k == 0 || bucket[k - 1] <= bucket[k]);
    }
    shmem_sum_reduce(SHMEM_TEAM_WORLD, &checksum, &checksum, 1);
    printf("PE %d holds %lld keys, from place %lld\n", me, (long long)filled, (long long)place);
    weft_free(keys);
    shmem_free(bucket);
    shmem_finalize();
    return is_right && checksum == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
