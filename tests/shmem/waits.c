/* Waits, tests and locks. */
#include "pes.h"

#include <unistd.h>

enum { COUNT = 5 };

static const int comparisons[] = {SHMEM_CMP_EQ, SHMEM_CMP_NE, SHMEM_CMP_GT,
                                  SHMEM_CMP_GE, SHMEM_CMP_LT, SHMEM_CMP_LE};

static bool holds(long double a, int comparison, long double b) {
    const bool outcomes[] = {a == b, a != b, a > b, a >= b, a < b, a <= b};
    return outcomes[comparison];
}

/* A random question, and the right answers as masks. */
typedef struct {
    int values[COUNT], others[COUNT], excluded[COUNT];
    const int *status;
    int comparison, cmp;
    size_t count;
    bool is_vector, is_generic;
    unsigned in_set, ready;
} question;

static void ask(question *q) {
    *q = (question){.comparison = (int)random_in(0, 5),
                    .count = (size_t)random_in(0, COUNT),
                    .is_vector = random_bits() % 2,
                    .is_generic = random_bits() % 2};
    q->cmp = comparisons[q->comparison];
    q->status = random_bits() % 2 ? q->excluded : NULL;
    for (size_t k = 0; k < COUNT; k++) {
        q->values[k] = (int)random_in(-1, 1);
        q->others[k] = k && !q->is_vector ? q->others[0] : (int)random_in(-1, 1);
        q->excluded[k] = q->status && random_bits() % 3 == 0 ? 7 : 0;
        q->in_set |= (unsigned)(k < q->count && !q->excluded[k]) << k;
    }
}

static void assert_any(const question *q, size_t index) {
    assert_true(index == SIZE_MAX ? !q->ready : q->ready >> index & 1);
}

static void assert_some(const question *q, size_t count, const size_t *indices) {
    unsigned found = 0;
    for (size_t k = 0; k < count; k++) found |= 1U << indices[k];
    assert_int_equal(found, q->ready);
    assert_int_equal(count, __builtin_popcount(q->ready));
}

#define EITHER(name, routine, ...) \
    (q.is_generic ? shmem_##routine(__VA_ARGS__) : shmem_##name##_##routine(__VA_ARGS__))
#define OF_SET(name, routine, ...)                                                      \
    (q.is_vector ? EITHER(name, routine##_vector, __VA_ARGS__, q.status, q.cmp, others) \
                 : EITHER(name, routine, __VA_ARGS__, q.status, q.cmp, others[0]))

#define TYPED(name, T)                                                                     \
    static void answer_##name(void *place) {                                               \
        T *words = place, others[COUNT];                                                   \
        size_t indices[COUNT];                                                             \
        question q;                                                                        \
        ask(&q);                                                                           \
        for (int k = 0; k < COUNT; k++) {                                                  \
            words[k] = (T)q.values[k], others[k] = (T)q.others[k];                         \
            q.ready |= q.in_set & (unsigned)holds(words[k], q.comparison, others[k]) << k; \
        }                                                                                  \
        const bool first_holds = holds(words[0], q.comparison, others[0]);                 \
        assert_int_equal(EITHER(name, test, words, q.cmp, others[0]), first_holds);        \
        if (first_holds) EITHER(name, wait_until, words, q.cmp, others[0]);                \
        assert_int_equal(OF_SET(name, test_all, words, q.count), q.ready == q.in_set);     \
        if (q.ready == q.in_set) OF_SET(name, wait_until_all, words, q.count);             \
        assert_any(&q, OF_SET(name, test_any, words, q.count));                            \
        assert_some(&q, OF_SET(name, test_some, words, q.count, indices), indices);        \
        if (q.in_set && !q.ready) return;                                                  \
        assert_any(&q, OF_SET(name, wait_until_any, words, q.count));                      \
        assert_some(&q, OF_SET(name, wait_until_some, words, q.count, indices), indices);  \
    }
#define WAIT_TYPES(F) AMO_TYPES(F) F(short, short) F(ushort, unsigned short)
WAIT_TYPES(TYPED)

TEST(every_type_compares_as_c_does) {
#define ENTRY(name, T) answer_##name,
    static void (*const answers[])(void *) = {WAIT_TYPES(ENTRY)};
    void *place = symmetric_place();
    for (int trial = 0; trial < 500 * COUNT_OF(answers); trial++)
        answers[trial % COUNT_OF(answers)](place);
}

static void wait_somehow(int how, long *words) {
    static const long ones[] = {1, 1};
    size_t indices[2];
    switch (how) {
    case 0: shmem_wait_until(words + 1, SHMEM_CMP_EQ, 1); break;
    case 1: shmem_wait_until_all(words, 2, NULL, SHMEM_CMP_NE, 0); break;
    case 2:
        assert_int_equal(shmem_wait_until_any_vector(words, 2, NULL, SHMEM_CMP_EQ, ones), 1);
        break;
    case 3:
        assert_int_equal(shmem_wait_until_some(words, 2, indices, (int[]){1, 0}, SHMEM_CMP_GT, 0),
                         1);
        break;
    case 4: shmem_wait(words + 1, 0); break;
    case 5: shmem_long_wait(words + 1, 0); break;
    case 6: shmem_longlong_wait((long long *)words + 1, 0); break;
    case 7: shmem_int_wait((int *)(words + 1), 0); break;
    case 8: shmem_short_wait((short *)(words + 1), 0); break;
    default: (shmem_wait_until)(words + 1, SHMEM_CMP_GE, 1);
    }
}

TEST(waits_last_until_a_late_put) {
    for (int how = 0; n_pes > 1 && how < 10; how++) {
        long *words = symmetric_place();
        words[0] = 2;
        if (me == 0) usleep(how ? 2000 : 50000); /* once long enough for naps */
        else wait_somehow(how, words);
        assert_int_equal(shmem_atomic_fetch(words + 1, me), me != 0);
        if (next) shmem_atomic_set(words + 1, 1, next);
    }
}

TEST(any_comes_to_every_ready_variable) {
    int *words = symmetric_place();
    unsigned found[2] = {0, 0};
    for (int call = 0; call < 2000; call++)
        found[call % 2] |=
            1U << shmem_test_any(words + (ptrdiff_t)(call % 2) * 8, 8, NULL, SHMEM_CMP_EQ, 0);
    assert_int_equal(found[0] & found[1], 255);
}

/* With a time slice for each hop, 64 PEs would take minutes. */
TEST(waits_written_by_hand_let_other_pes_run) {
    static uint64_t token;
    for (uint64_t lap = 1; lap <= 90; lap++) {
        if (me == 0) shmem_signal_set(&token, lap, next);
        if (lap % 3 == 0)
            while (shmem_signal_fetch(&token) != lap) continue;
        if (lap % 3 == 1)
            while (shmem_g(&token, me) != lap) continue;
        while (shmem_atomic_compare_swap(&token, lap, 0, me) != lap) continue;
        if (me != 0) shmem_signal_set(&token, lap, next);
    }
    assert_int_equal(token, 0);
}

TEST(a_lock_excludes) {
    enum { TURNS = 300 };
    for (int round = 0; round < 3; round++) {
        long *lock = symmetric_place(), *count = lock + 1;
        for (int turn = 0; turn < TURNS; turn++) {
            if ((turn + me) % 3) shmem_set_lock(lock);
            else
                while (shmem_test_lock(lock)) continue;
            shmem_p(count, shmem_g(count, n_pes - 1) + 1, n_pes - 1);
            shmem_clear_lock(lock);
        }
        shmem_barrier_all();
        assert_int_equal(shmem_g(count, n_pes - 1), (long)TURNS * n_pes);
        assert_int_equal(*lock, 0);
    }
}

TEST(a_lock_is_served_in_the_order_of_asking) {
    static long lock, served;
    if (me == 0) shmem_set_lock(&lock);
    shmem_barrier_all();
    if (me != 0) assert_int_equal(shmem_test_lock(&lock), 1);
    /* The word's high half shows how many have asked. */
    while (shmem_atomic_fetch(&lock, 0) >> 32 < (me ? me : n_pes)) usleep(100);
    if (me != 0) shmem_set_lock(&lock);
    assert_int_equal(shmem_atomic_fetch_inc(&served, 0), me);
    shmem_clear_lock(&lock);
}

int main(void) {
    const struct CMUnitTest tests[] = {PE_CASE(every_type_compares_as_c_does),
                                       PE_CASE(waits_last_until_a_late_put),
                                       PE_CASE(any_comes_to_every_ready_variable),
                                       PE_CASE(waits_written_by_hand_let_other_pes_run),
                                       PE_CASE(a_lock_excludes),
                                       PE_CASE(a_lock_is_served_in_the_order_of_asking)};
    return RUN_ON_PES(tests);
}
