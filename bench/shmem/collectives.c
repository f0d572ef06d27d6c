/*
 * Collectives on all PEs, and the heap. Calls take turns on two sets of arrays, so that none needs
 * a barrier before it. A "fresh" case also writes its source and reads its result, as programs do.
 */
#include "cases.h"

enum { HALF = ARRAY_BYTES / 2 / sizeof(double), MOST_SUMMED = 1 << 20 };

static long syncs[2][SHMEM_SYNC_SIZE];
static double work[2][MOST_SUMMED / 2 + 1 + SHMEM_REDUCE_MIN_WRKDATA_SIZE];

static double *dest_of(long turn) { return (double *)first_array + turn % 2 * HALF; }
static double value_of(int pe, size_t k) { return (double)(k % 1000) + pe; }

static double *prepared(size_t source_count, size_t dest_count) {
    double *source = second_array;
    for (size_t k = 0; k < source_count; k++) source[k] = value_of(me, k);
    for (size_t k = 0; k < dest_count; k++) dest_of(0)[k] = dest_of(1)[k] = -1;
    for (int k = 0; k < SHMEM_SYNC_SIZE; k++) syncs[0][k] = syncs[1][k] = SHMEM_SYNC_VALUE;
    return source;
}

static bool barrier(long repeats, size_t unused) {
    (void)unused;
    long *word = first_array;
    *word = 0;
    start();
    for (long k = 1; k <= repeats; k++) {
        if (k == repeats) shmem_long_p(word, k, (me + 1) % n_pes);
        shmem_barrier_all();
    }
    const long seen = *word;
    stop();
    return seen == repeats;
}

static void sum_once(long turn, const double *source, size_t count) {
    shmem_double_sum_to_all(dest_of(turn), source, (int)count, 0, 0, n_pes, work[turn % 2],
                            syncs[turn % 2]);
}

static double sum_of(size_t k) { return (value_of(0, k) + value_of(n_pes - 1, k)) * n_pes / 2; }

static bool sum(long repeats, size_t count) {
    const double *source = prepared(count, count);
    start();
    for (long turn = 0; turn < repeats; turn++) sum_once(turn, source, count);
    stop();
    bool is_right = true;
    for (size_t k = 0; k < count; k++)
        is_right &= dest_of(0)[k] == sum_of(k) && dest_of(1)[k] == sum_of(k);
    return is_right;
}

static bool fresh_sum(long repeats, size_t count) {
    enum { LINE = 8 };
    double *source = prepared(count, count);
    bool is_right = true;
    start();
    for (long turn = 0; turn < repeats; turn++) {
        for (size_t k = 0; k < count; k += LINE) source[k] = (double)turn;
        sum_once(turn, source, count);
        for (size_t k = 0; k < count; k += LINE)
            is_right &= dest_of(turn)[k] == (double)turn * n_pes;
    }
    stop();
    return is_right;
}

/* A root may run ahead of the others, so its pSync is free again only after a barrier. */
static bool broadcast(long repeats, size_t count) {
    const double *source = prepared(count, count);
    start();
    for (long turn = 0; turn < repeats; turn++) {
        shmem_broadcast64(dest_of(turn), source, count, 0, 0, 0, n_pes, syncs[turn % 2]);
        shmem_barrier_all();
    }
    stop();
    bool is_right = true;
    for (size_t k = 0; me && k < count; k++) is_right &= dest_of(1)[k] == value_of(0, k);
    return is_right;
}

static bool exchange(long repeats, size_t count, bool is_alltoall) {
    const size_t total = count * (size_t)n_pes;
    const double *source = prepared(total, total);
    start();
    for (long turn = 0; turn < repeats; turn++) {
        if (is_alltoall)
            shmem_alltoall64(dest_of(turn), source, count, 0, 0, n_pes, syncs[turn % 2]);
        else shmem_fcollect64(dest_of(turn), source, count, 0, 0, n_pes, syncs[turn % 2]);
    }
    stop();
    bool is_right = true;
    for (size_t k = 0; k < total; k++)
        is_right &= dest_of(1)[k] ==
                    value_of((int)(k / count), k % count + (is_alltoall ? (size_t)me * count : 0));
    return is_right;
}

static bool fcollect(long repeats, size_t count) { return exchange(repeats, count, false); }
static bool alltoall(long repeats, size_t count) { return exchange(repeats, count, true); }

static bool malloc_and_free(long repeats, size_t bytes) {
    bool is_right = true;
    start();
    for (long turn = 0; turn < repeats; turn++) {
        void *block = shmem_malloc(bytes);
        is_right &= block != NULL;
        shmem_free(block);
    }
    stop();
    return is_right;
}

const bench_case collective_cases[] = {{"barrier", barrier, 0, 1.5},
                                       {"sum 1", sum, 1, 1.5},
                                       {"sum 128Ki", sum, 128 << 10, 2},
                                       {"fresh sum 50", fresh_sum, 50, 0},
                                       {"fresh sum 100", fresh_sum, 100, 0},
                                       {"fresh sum 3000", fresh_sum, 3000, 0},
                                       {"fresh sum 128Ki", fresh_sum, 128 << 10, 0},
                                       {"fresh sum 1Mi", fresh_sum, MOST_SUMMED, 0},
                                       {"broadcast 1 and barrier", broadcast, 1, 0},
                                       {"broadcast 100000 and barrier", broadcast, 100000, 0},
                                       {"fcollect 1", fcollect, 1, 0},
                                       {"fcollect 4000", fcollect, 4000, 0},
                                       {"alltoall 1", alltoall, 1, 0},
                                       {"alltoall 4000", alltoall, 4000, 0},
                                       {"malloc and free 4 KiB", malloc_and_free, 4096, 0},
                                       {NULL, NULL, 0, 0}};
