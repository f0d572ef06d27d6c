/* Barriers and the collectives that move data, on random teams and active sets. */
#include "pes.h"

enum { BROADCAST, COLLECT, FCOLLECT, ALLTOALL, ALLTOALLS, KINDS };

typedef struct {
    int kind, root, start, log_stride, size, rank;
    shmem_team_t team;
    long *sync;
    unsigned char *dest, *source;
    size_t count;
    ptrdiff_t dst, sst;
} job;

#define TEAM_CALL(j, T, stem, suffix)                                                              \
    ((j)->kind == BROADCAST ? stem##broadcast##suffix((j)->team, (T *)(j)->dest, (T *)(j)->source, \
                                                      (j)->count, (j)->root)                       \
     : (j)->kind == COLLECT                                                                        \
         ? stem##collect##suffix((j)->team, (T *)(j)->dest, (T *)(j)->source, (j)->count)          \
     : (j)->kind == FCOLLECT                                                                       \
         ? stem##fcollect##suffix((j)->team, (T *)(j)->dest, (T *)(j)->source, (j)->count)         \
     : (j)->kind == ALLTOALL                                                                       \
         ? stem##alltoall##suffix((j)->team, (T *)(j)->dest, (T *)(j)->source, (j)->count)         \
         : stem##alltoalls##suffix((j)->team, (T *)(j)->dest, (T *)(j)->source, (j)->dst,          \
                                   (j)->sst, (j)->count))

#define TYPED(name, T)                                                                   \
    static int typed_##name(const job *j) { return TEAM_CALL(j, T, shmem_##name##_, ); } \
    static int generic_##name(const job *j) { return TEAM_CALL(j, T, shmem_, ); }
RMA_TYPES(TYPED)

static int untyped(const job *j) { return TEAM_CALL(j, void, shmem_, mem); }

#define SET j->start, j->log_stride, j->size, j->sync
#define ON_SET(bits)                                                                      \
    static int on_set##bits(const job *j) {                                               \
        if (j->kind == BROADCAST)                                                         \
            shmem_broadcast##bits(j->dest, j->source, j->count, j->root, SET);            \
        if (j->kind == COLLECT) shmem_collect##bits(j->dest, j->source, j->count, SET);   \
        if (j->kind == FCOLLECT) shmem_fcollect##bits(j->dest, j->source, j->count, SET); \
        if (j->kind == ALLTOALL) shmem_alltoall##bits(j->dest, j->source, j->count, SET); \
        if (j->kind == ALLTOALLS)                                                         \
            shmem_alltoalls##bits(j->dest, j->source, j->dst, j->sst, j->count, SET);     \
        return 0;                                                                         \
    }
ON_SET(32)
ON_SET(64)

typedef struct {
    int (*call)(const job *);
    size_t size;
    bool is_on_set;
} family;

static unsigned char byte_of(int rank, size_t k) {
    return (unsigned char)(1 + (k * 3 + (size_t)rank * 41) % 255);
}
static size_t varied(size_t count, int rank) { return count * (size_t)((rank + 1) % 3) / 2; }

static void expect(unsigned char *expected, const job *j, const family *f, size_t count) {
    size_t to = 0;
    for (int rank = 0; rank < j->size; rank++) {
        if (j->kind == BROADCAST && (rank != j->root || (f->is_on_set && j->rank == j->root)))
            continue;
        const size_t first = j->kind >= ALLTOALL ? (size_t)j->rank * count : 0;
        for (size_t k = first; k < first + (j->kind == COLLECT ? varied(count, rank) : count);
             k++, to++)
            for (size_t byte = 0; byte < f->size; byte++)
                expected[to * (size_t)j->dst * f->size + byte] =
                    byte_of(rank, k * (size_t)j->sst * f->size + byte);
    }
}

static job random_job(int kind) {
    job j = {.kind = kind,
             .start = (int)random_in(0, n_pes / 3),
             .log_stride = (int)random_in(0, 3) / 3,
             .dst = 1,
             .sst = 1};
    j.size = ((n_pes - 1 - j.start) >> j.log_stride) + 1;
    j.root = (int)random_in(0, j.size - 1);
    if (kind == ALLTOALLS) j.dst = random_in(1, 3), j.sst = random_in(1, 3);
    assert_int_equal(shmem_team_split_strided(SHMEM_TEAM_WORLD, j.start, 1 << j.log_stride, j.size,
                                              NULL, 0, &j.team),
                     0);
    j.rank = shmem_team_my_pe(j.team);
    return j;
}

static void check(const family *f, int kind, bool is_long) {
    enum { HALF = PLACE_BYTES / 2 };
    static long sync[SHMEM_SYNC_SIZE];
    job j = random_job(kind);
    const size_t most = HALF / f->size / (size_t)(j.size * (kind == ALLTOALLS ? 3 : 1)),
                 count = (size_t)(is_long ? random_size((int64_t)most) : random_in(0, 3));
    j.dest = symmetric_place(), j.source = j.dest + HALF, j.sync = sync;
    j.count = kind == COLLECT ? varied(count, j.rank) : count;
    if (j.rank < 0) return;
    for (size_t k = 0; k < 3 * count * f->size * (size_t)j.size && k < HALF; k++)
        j.source[k] = byte_of(j.rank, k);
    assert_int_equal(f->call(&j), 0);
    memset(j.source, 0, HALF); /* it is free again at once */
    unsigned char expected[HALF] = {0};
    expect(expected, &j, f, count);
    assert_int_equal(memcmp(j.dest, expected, HALF), 0);
    assert_memory_equal(sync, (long[SHMEM_SYNC_SIZE]){SHMEM_SYNC_VALUE}, sizeof sync);
    shmem_team_destroy(j.team);
}

TEST(every_type_moves_in_every_collective) {
#define FAMILIES(name, T) {typed_##name, sizeof(T), false}, {generic_##name, sizeof(T), false},
    static const family typed[] = {RMA_TYPES(FAMILIES)};
    for (int k = 0; n_pes <= 8 && k < COUNT_OF(typed) * KINDS; k++)
        check(&typed[k / KINDS], k % KINDS, true);
}

TEST(teams_and_active_sets_move_any_amount) {
    static const family all[] = {{untyped, 1, false}, {on_set32, 4, true}, {on_set64, 8, true}};
    for (int k = 0; k < (n_pes > 8 ? 30 : 150); k++) check(&all[k % 3], k % KINDS, k % 2);
}

TEST(broadcasts_and_collects_work_in_place) {
    for (size_t count = 2; count <= 2000; count *= 1000) {
        int *all = symmetric(count * (size_t)n_pes, sizeof *all), *mine = all + count * (size_t)me;
        for (size_t k = 0; k < count; k++) mine[k] = me + 1;
        shmem_fcollect(SHMEM_TEAM_WORLD, all, mine, count);
        for (size_t k = 0; k < count * (size_t)n_pes; k++) assert_int_equal(all[k], k / count + 1);
        all[count - 1] = me;
        shmem_broadcast(SHMEM_TEAM_WORLD, all, all, count, n_pes - 1);
        assert_int_equal(all[count - 1], n_pes - 1);
    }
}

TEST(nobody_leaves_a_barrier_before_all_have_come) {
    static long sync[SHMEM_BARRIER_SYNC_SIZE], arrivals;
    for (long round = 1; round <= 120; round++) {
        shmem_atomic_inc(&arrivals, 0);
        shmem_quiet();
        switch (round % 6) {
        case 0: shmem_barrier_all(); break;
        case 1: shmem_sync_all(); break;
        case 2: assert_int_equal(shmem_sync(SHMEM_TEAM_WORLD), 0); break;
        case 3: assert_int_equal(shmem_team_sync(SHMEM_TEAM_SHARED), 0); break;
        case 4: shmem_barrier(0, 0, n_pes, sync); break;
        default: shmem_sync(0, 0, n_pes, sync);
        }
        assert_in_range(shmem_atomic_fetch(&arrivals, 0), round * n_pes, (round + 1) * n_pes - 1);
    }
}

TEST(there_is_no_limit_to_active_sets) {
    enum { SETS = 1100 };
    long(*syncs)[SHMEM_SYNC_SIZE] = symmetric(SETS, sizeof *syncs),
    *words = symmetric(2, sizeof *words);
    for (int k = 0; n_pes <= 8 && k < SETS; k++) {
        const int start = (int)random_in(0, n_pes - 1), size = (int)random_in(1, n_pes - start);
        if (me < start || me >= start + size) continue;
        words[0] = k;
        shmem_long_sum_to_all(words, words, 1, start, 0, size, words + 1, syncs[k]);
        assert_int_equal(words[0], k * size);
    }
}

enum { THREADS = 4 };
static shmem_team_t own_teams[THREADS];

static void reduce_often(int thread) {
    static long values[THREADS][100], work[THREADS][100], syncs[THREADS][SHMEM_SYNC_SIZE];
    long *mine = values[thread];
    for (int round = 1; round <= 100; round++) {
        mine[round - 1] = round + thread;
        if (thread % 2) shmem_sum_reduce(own_teams[thread], mine, mine, (size_t)round);
        else shmem_long_sum_to_all(mine, mine, round, 0, 0, n_pes, work[thread], syncs[thread]);
        assert_int_equal(mine[round - 1], (round + thread) * n_pes);
    }
}

TEST(threads_run_collectives_at_once) {
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(
            shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, n_pes, NULL, 0, &own_teams[k]), 0);
    on_threads(THREADS, reduce_often);
}

int main(void) {
    const struct CMUnitTest tests[] = {PE_CASE(every_type_moves_in_every_collective),
                                       PE_CASE(teams_and_active_sets_move_any_amount),
                                       PE_CASE(broadcasts_and_collects_work_in_place),
                                       PE_CASE(nobody_leaves_a_barrier_before_all_have_come),
                                       PE_CASE(threads_run_collectives_at_once),
                                       PE_CASE(there_is_no_limit_to_active_sets)};
    return RUN_ON_PES(tests);
}
