/* Puts, gets and signals. Each PE acts on the next one. */
#include "pes.h"

enum { COUNT = 6, SIGNAL = PLACE_BYTES / 8 - 1 };

static int value_of(int pe, int k) { return 1 + pe % 9 * 10 + k; }

/* Where each of seven kinds of put leaves element k. */
static int put_place(int routine, int k) {
    return routine * 2 * COUNT + (routine == 5 ? 2 * k : routine == 6 ? k / 2 * 3 + k % 2 : k);
}

static void assert_put(int routine, const long double *found) {
    int others = 0;
    for (int k = 0; k < COUNT; k++)
        assert_true(found[put_place(routine, k)] == value_of(previous, k));
    for (int k = 0; k < 2 * COUNT; k++) others += found[routine * 2 * COUNT + k] == 0;
    assert_int_equal(others, COUNT);
}

static void assert_moved(const long double *arrived, const long double *fetched, uint64_t signal) {
    for (int routine = 0; routine < 7; routine++) assert_put(routine, arrived);
    for (int k = 0; k < 5 * COUNT; k++) assert_true(fetched[k] == value_of(me, k % COUNT));
    assert_int_equal(signal, 42);
}

#define TYPED(name, T)                                                                         \
    static void move_##name(int how) {                                                         \
        T *to = symmetric_place(), mine[COUNT], back[5][COUNT];                                \
        uint64_t *signal = (uint64_t *)to + SIGNAL;                                            \
        for (int k = 0; k < COUNT; k++) mine[k] = (T)value_of(me, k);                          \
        for (int k = 0; k < COUNT; k++) SPELLED(how, name, p, next, to + k, mine[k]);          \
        SPELLED(how, name, put, next, to + put_place(1, 0), mine, COUNT);                      \
        SPELLED(how, name, put_nbi, next, to + put_place(2, 0), mine, COUNT);                  \
        SPELLED(how, name, put_signal, next, to + put_place(3, 0), mine, COUNT, signal, 40,    \
                SHMEM_SIGNAL_SET);                                                             \
        SPELLED(how, name, put_signal_nbi, next, to + put_place(4, 0), mine, COUNT, signal, 2, \
                SHMEM_SIGNAL_ADD);                                                             \
        SPELLED(how, name, iput, next, to + put_place(5, 0), mine, 2, 1, COUNT);               \
        SPELLED(how, name, ibput, next, to + put_place(6, 0), mine, 3, 2, 2, COUNT / 2);       \
        shmem_barrier_all();                                                                   \
        for (int k = 0; k < COUNT; k++)                                                        \
            back[0][k] = SPELLED(how, name, g, next, (const T *)to + k);                       \
        SPELLED(how, name, get, next, back[1], to, COUNT);                                     \
        SPELLED(how, name, get_nbi, next, back[2], to, COUNT);                                 \
        SPELLED(how, name, iget, next, back[3], to + put_place(5, 0), 1, 2, COUNT);            \
        SPELLED(how, name, ibget, next, back[4], to + put_place(6, 0), 2, 3, 2, COUNT / 2);    \
        shmem_ctx_quiet(reversed);                                                             \
        shmem_quiet();                                                                         \
        long double arrived[14 * COUNT], fetched[5 * COUNT];                                   \
        for (int k = 0; k < COUNT_OF(arrived); k++) arrived[k] = to[k];                        \
        for (int k = 0; k < COUNT_OF(fetched); k++) fetched[k] = ((T *)back)[k];               \
        assert_moved(arrived, fetched, shmem_signal_fetch(signal));                            \
    }
RMA_TYPES(TYPED)

TEST(every_type_moves_under_every_name) {
#define ENTRY(name, T) move_##name,
    static void (*const moves[])(int) = {RMA_TYPES(ENTRY)};
    assert_int_equal(COUNT_OF(moves), 24);
    for (int k = 0; k < COUNT_OF(moves) * SPELLINGS; k++) moves[k / SPELLINGS](k % SPELLINGS);
}

typedef struct {
    size_t size;
    __typeof__(shmem_putmem) *put[2], *get[2];
    __typeof__(shmem_ctx_putmem) *ctx_put[2], *ctx_get[2];
    __typeof__(shmem_putmem_signal) *signal[2];
    __typeof__(shmem_ctx_putmem_signal) *ctx_signal[2];
} untyped;

#define BOTH(stem) {stem, stem##_nbi}
#define UNTYPED(size, suffix)          \
    {size,                             \
     BOTH(shmem_put##suffix),          \
     BOTH(shmem_get##suffix),          \
     BOTH(shmem_ctx_put##suffix),      \
     BOTH(shmem_ctx_get##suffix),      \
     BOTH(shmem_put##suffix##_signal), \
     BOTH(shmem_ctx_put##suffix##_signal)}

static unsigned char byte_of(int pe, size_t k) {
    return (unsigned char)(1 + (k * 7 + (size_t)pe) % 255);
}

static unsigned char *own_bytes(void) {
    static unsigned char bytes[PLACE_BYTES];
    for (size_t k = 0; k < sizeof bytes; k++) bytes[k] = byte_of(me, k);
    return bytes;
}

static void put_somehow(const untyped *u, int how, void *to, const void *from, size_t count,
                        uint64_t *signal) {
    const int turned = n_pes - 1 - next, nbi = how % 2;
    if (how < 2) u->put[nbi](to, from, count, next);
    else if (how < 4) u->ctx_put[nbi](reversed, to, from, count, turned);
    else if (how < 6) u->signal[nbi](to, from, count, signal, 1, SHMEM_SIGNAL_ADD, next);
    else u->ctx_signal[nbi](reversed, to, from, count, signal, 1, SHMEM_SIGNAL_SET, turned);
    shmem_ctx_pe_quiet(reversed, &turned, 1);
    shmem_pe_quiet(&next, 1);
}

TEST(untyped_transfers_of_any_size_and_offset_touch_only_their_bytes) {
    static const untyped all[] = {UNTYPED(1, mem), UNTYPED(1, 8),  UNTYPED(2, 16),
                                  UNTYPED(4, 32),  UNTYPED(8, 64), UNTYPED(16, 128)};
    const unsigned char *mine = own_bytes();
    for (int trial = 0; trial < 8 * COUNT_OF(all); trial++) {
        const untyped *u = &all[trial / 8];
        const int how = trial % 8;
        const size_t count = (size_t)random_size(2000) - 1, bytes = count * u->size,
                     at = (size_t)random_in(8, 99);
        unsigned char *place = symmetric_place(), back[2000 * 16 + 1] = {0};
        put_somehow(u, how, place + at, mine, count, (uint64_t *)place);
        if (how < 4) u->get[how % 2](back, place + at, count, next);
        else u->ctx_get[how % 2](reversed, back, place + at, count, n_pes - 1 - next);
        shmem_ctx_quiet(reversed);
        shmem_barrier_all();
        assert_true(!memcmp(back, mine, bytes) && !back[bytes]);
        assert_int_equal(shmem_signal_fetch((uint64_t *)place), how >= 4);
        for (size_t k = 8; k < at + bytes + 99; k++)
            if (place[k] != (k - at < bytes ? byte_of(previous, k - at) : 0)) fail();
    }
}

typedef struct {
    ptrdiff_t size;
    __typeof__(shmem_iput8) *iput, *iget;
    __typeof__(shmem_ctx_iput8) *ctx_iput, *ctx_iget;
    __typeof__(shmem_ibput8) *ibput, *ibget;
    __typeof__(shmem_ctx_ibput8) *ctx_ibput, *ctx_ibget;
} strided;
#define STRIDED(bits)       \
    {bits / 8,              \
     shmem_iput##bits,      \
     shmem_iget##bits,      \
     shmem_ctx_iput##bits,  \
     shmem_ctx_iget##bits,  \
     shmem_ibput##bits,     \
     shmem_ibget##bits,     \
     shmem_ctx_ibput##bits, \
     shmem_ctx_ibget##bits}

static ptrdiff_t random_stride(size_t block) {
    return ((ptrdiff_t)block + random_in(0, 2)) * (random_bits() % 4 ? 1 : -1);
}

TEST(strided_transfers_match_a_loop) {
    static const strided all[] = {STRIDED(8), STRIDED(16), STRIDED(32), STRIDED(64), STRIDED(128)};
    static unsigned char expected[PLACE_BYTES], back[PLACE_BYTES], expected_back[PLACE_BYTES];
    enum { MIDDLE = PLACE_BYTES / 2 };
    const unsigned char *mine = own_bytes() + MIDDLE;
    for (int trial = 0; trial < 16 * COUNT_OF(all); trial++) {
        const strided *s = &all[trial / 16];
        const size_t block = trial % 4 < 2 ? 1 : (size_t)random_in(0, 9),
                     count = (size_t)random_in(0, 100);
        const ptrdiff_t far = random_stride(block), near = random_stride(block);
        const int turned = n_pes - 1 - next;
        unsigned char *place = symmetric_place(), *to = place + MIDDLE, *got = back + MIDDLE;
        memset(back, 0, sizeof back), memset(expected, 0, sizeof back),
            memset(expected_back, 0, sizeof back);
        if (trial % 4 == 0)
            s->iput(to, mine, far, near, count, next), s->iget(got, to, near, far, count, next);
        if (trial % 4 == 1)
            s->ctx_iput(reversed, to, mine, far, near, count, turned),
                s->ctx_iget(reversed, got, to, near, far, count, turned);
        if (trial % 4 == 2)
            s->ibput(to, mine, far, near, block, count, next),
                s->ibget(got, to, near, far, block, count, next);
        if (trial % 4 == 3)
            s->ctx_ibput(reversed, to, mine, far, near, block, count, turned),
                s->ctx_ibget(reversed, got, to, near, far, block, count, turned);
        shmem_barrier_all();
        for (ptrdiff_t k = 0; k < (ptrdiff_t)count; k++)
            for (ptrdiff_t byte = MIDDLE; byte < MIDDLE + (ptrdiff_t)block * s->size; byte++) {
                const ptrdiff_t from = k * near * s->size + byte;
                expected[k * far * s->size + byte] = byte_of(previous, (size_t)from);
                expected_back[from] = byte_of(me, (size_t)from);
            }
        assert_int_equal(memcmp(place, expected, PLACE_BYTES), 0);
        assert_int_equal(memcmp(back, expected_back, PLACE_BYTES), 0);
    }
}

TEST(data_arrives_before_its_flag) {
    enum { WORDS = 700, ROUNDS = 300 };
    long *data = symmetric(WORDS, sizeof *data), mine[WORDS];
    static uint64_t flag, freed;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        for (int k = 0; k < WORDS; k++) mine[k] = (long)round;
        shmem_signal_wait_until(&freed, SHMEM_CMP_EQ, round - 1);
        if (round % 3 == 0)
            shmem_put_signal(data, mine, WORDS, &flag, round, SHMEM_SIGNAL_SET, next);
        if (round % 3 == 1)
            shmem_put_nbi(data, mine, WORDS, next), shmem_fence(),
                shmem_signal_set(&flag, round, next);
        if (round % 3 == 2) {
            shmem_put(reversed, data, mine, WORDS, n_pes - 1 - next);
            shmem_ctx_fence(reversed);
            shmem_signal_add(reversed, &flag, 1, n_pes - 1 - next);
        }
        assert_int_equal(shmem_signal_wait_until(&flag, SHMEM_CMP_GT, round - 1), round);
        assert_int_equal(memcmp(data, mine, sizeof mine), 0);
        if (round % 2) shmem_signal_add(&freed, 1, previous);
        else shmem_signal_set(reversed, &freed, round, n_pes - 1 - previous);
    }
}

/* Each stores and then loads. Without a full fence, both could miss the other's store. */
TEST(quiet_completes_a_put_before_a_later_get) {
    enum { ROUNDS = 2000 };
    if (n_pes != 2) return;
    static int flag;
    static char saw[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        shmem_barrier_all();
        shmem_int_p(&flag, round + 1, next);
        shmem_quiet();
        saw[round] = (char)(shmem_int_g(&flag, me) > round);
    }
    shmem_barrier_all();
    for (int round = 0; round < ROUNDS; round++)
        assert_true(saw[round] || shmem_char_g(&saw[round], next));
}

TEST(a_loop_of_gets_sees_a_put_that_nothing_completes) {
    static int flag;
    shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH,
                            &(shmem_ctx_session_config_t){2}, SHMEM_CTX_SESSION_TOTAL_OPS);
    static long sum;
    shmem_int_p(&flag, 1, next);
    shmem_long_atomic_add(&sum, 5, next);
    while (!shmem_int_g(&flag, me) || !*(volatile long *)&sum) continue;
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
    assert_int_equal(sum, 5);
}

long initialised_global[3] = {11, 22, 33};

TEST(variables_keep_their_values_and_constants_can_be_read) {
    static const short constant[] = {5, 6, 7};
    assert_int_equal(shmem_long_g(&initialised_global[2], next), 33);
    assert_int_equal(shmem_short_g(&constant[1], next), 6);
    assert_true(shmem_addr_accessible(constant, next));
    shmem_putmem(NULL, NULL, 0, next);
    shmem_long_iget(NULL, NULL, 1, 1, 0, next);
}

TEST(pointers_reach_other_pes) {
    long local = 0;
    for (int turn = 0; turn < 3; turn++) {
        long *place = symmetric_place();
        *(long *)shmem_ptr(place + 1, next) = me + 1;
        shmem_barrier_all();
        assert_int_equal(place[1], previous + 1);
        assert_ptr_equal(shmem_ptr(place, me), place);
        assert_ptr_equal(shmem_team_ptr(SHMEM_TEAM_SHARED, place, next), shmem_ptr(place, next));
        assert_true(shmem_addr_accessible(place, next) && !shmem_addr_accessible(place, n_pes));
        assert_true(!shmem_ptr(place, -1) && !shmem_team_ptr(SHMEM_TEAM_INVALID, place, 0));
    }
    assert_true(!shmem_ptr(&local, next) && !shmem_addr_accessible(&local, next));
    assert_true(shmem_pe_accessible(next) && !shmem_pe_accessible(n_pes) &&
                !shmem_pe_accessible(-1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PE_CASE(every_type_moves_under_every_name),
        PE_CASE(untyped_transfers_of_any_size_and_offset_touch_only_their_bytes),
        PE_CASE(strided_transfers_match_a_loop),
        PE_CASE(data_arrives_before_its_flag),
        PE_CASE(quiet_completes_a_put_before_a_later_get),
        PE_CASE(a_loop_of_gets_sees_a_put_that_nothing_completes),
        PE_CASE(variables_keep_their_values_and_constants_can_be_read),
        PE_CASE(pointers_reach_other_pes)};
    return RUN_ON_PES(tests);
}
