/* Each PE takes the next one's word through a chain of values. The words beside it must stay 0. */
#include "pes.h"

static void assert_chain(const long double *seen, const long double *expected, int count) {
    for (int k = 0; k < count; k++)
        if (seen[k] != expected[k]) fail_msg("step %d gave %Lg, not %Lg", k, seen[k], expected[k]);
}

/* The last three values are this PE's own word and its neighbours. */
#define ASSERT_CHAIN(old, word, ...)                                                              \
    do {                                                                                          \
        shmem_ctx_quiet(reversed);                                                                \
        shmem_barrier_all();                                                                      \
        long double seen[COUNT_OF(old) + 3] = {[COUNT_OF(old)] = *(word), (word)[-1], (word)[1]}; \
        for (int k = 0; k < COUNT_OF(old); k++) seen[k] = (old)[k];                               \
        assert_chain(seen, (long double[COUNT_OF(seen)]){__VA_ARGS__}, COUNT_OF(seen));           \
    } while (0)

#define EXTENDED(name, T)                                                    \
    static void extended_##name(int how) {                                   \
        T *word = (T *)symmetric_place() + 1, old[4];                        \
        SPELLED(how, name, atomic_set, next, word, (T) - 7);                 \
        old[0] = SPELLED(how, name, atomic_fetch, next, (const T *)word);    \
        old[1] = SPELLED(how, name, atomic_swap, next, word, (T)8.5);        \
        SPELLED(how, name, atomic_fetch_nbi, next, &old[2], word);           \
        SPELLED(how, name, atomic_swap_nbi, next, &old[3], word, (T)me);     \
        ASSERT_CHAIN(old, word, (T) - 7, (T) - 7, (T)8.5, (T)8.5, previous); \
    }
AMO_TYPES(EXTENDED)
FLOATS(EXTENDED)

#define STANDARD(name, T)                                                                 \
    static void standard_##name(int how) {                                                \
        T *word = (T *)symmetric_place() + 1, old[7];                                     \
        SPELLED(how, name, atomic_add, next, word, (T) - 2);                              \
        SPELLED(how, name, atomic_inc, next, word);                                       \
        old[0] = SPELLED(how, name, atomic_fetch_inc, next, word);                        \
        old[1] = SPELLED(how, name, atomic_fetch_add, next, word, 5);                     \
        SPELLED(how, name, atomic_fetch_inc_nbi, next, &old[2], word);                    \
        SPELLED(how, name, atomic_fetch_add_nbi, next, &old[3], word, 10);                \
        old[4] = SPELLED(how, name, atomic_compare_swap, next, word, 15, 1);              \
        old[5] = SPELLED(how, name, atomic_compare_swap, next, word, 16, (T) - 3);        \
        SPELLED(how, name, atomic_compare_swap_nbi, next, &old[6], word, (T) - 3, (T)me); \
        ASSERT_CHAIN(old, word, (T) - 1, 0, 5, 6, 16, 16, (T) - 3, previous);             \
    }
AMO_TYPES(STANDARD)

#define BITWISE(name, T)                                                     \
    static void bitwise_##name(int how) {                                    \
        T *word = (T *)symmetric_place() + 1, old[6];                        \
        SPELLED(how, name, atomic_xor, next, word, (T) ~(T)0);               \
        SPELLED(how, name, atomic_and, next, word, 0x3c);                    \
        SPELLED(how, name, atomic_or, next, word, 0x05);                     \
        old[0] = SPELLED(how, name, atomic_fetch_xor, next, word, 0x0f);     \
        old[1] = SPELLED(how, name, atomic_fetch_or, next, word, 0x42);      \
        old[2] = SPELLED(how, name, atomic_fetch_and, next, word, 0x5f);     \
        SPELLED(how, name, atomic_fetch_xor_nbi, next, &old[3], word, 0x11); \
        SPELLED(how, name, atomic_fetch_or_nbi, next, &old[4], word, 0x06);  \
        SPELLED(how, name, atomic_fetch_and_nbi, next, &old[5], word, 0x0e); \
        SPELLED(how, name, atomic_xor, next, word, 0x03);                    \
        ASSERT_CHAIN(old, word, 0x3d, 0x32, 0x72, 0x52, 0x43, 0x47, 0x05);   \
    }
BITWISE_AMO_TYPES(BITWISE)

#define REAL(name, T)                                                                 \
    static void real_##name(int how) {                                                \
        T *word = (T *)symmetric_place() + 1, old[2];                                 \
        SPELLED_IN(shmemx, how, name, atomic_add, next, word, 1.5F);                  \
        old[0] = SPELLED_IN(shmemx, how, name, atomic_fetch_add, next, word, -0.25F); \
        SPELLED_IN(shmemx, how, name, atomic_fetch_add_nbi, next, &old[1], word, 2);  \
        ASSERT_CHAIN(old, word, 1.5, 1.25, 3.25);                                     \
    }
FLOATS(REAL)

#define OLD(how, name, routine, ...)                               \
    ((how) < GENERIC ? shmem_##name##_##routine(__VA_ARGS__, next) \
                     : shmem_##routine(__VA_ARGS__, next))
#define OLD_EXTENDED(name, T)                         \
    static void old_extended_##name(int how) {        \
        T *word = (T *)symmetric_place() + 1, old[2]; \
        OLD(how, name, set, word, (T)3.5);            \
        old[0] = OLD(how, name, fetch, word);         \
        old[1] = OLD(how, name, swap, word, -4);      \
        ASSERT_CHAIN(old, word, (T)3.5, (T)3.5, -4);  \
    }
OLD_INTEGERS(OLD_EXTENDED)
FLOATS(OLD_EXTENDED)

#define OLD_STANDARD(name, T)                         \
    static void old_standard_##name(int how) {        \
        T *word = (T *)symmetric_place() + 1, old[3]; \
        OLD(how, name, add, word, 5);                 \
        OLD(how, name, inc, word);                    \
        old[0] = OLD(how, name, finc, word);          \
        old[1] = OLD(how, name, fadd, word, -9);      \
        old[2] = OLD(how, name, cswap, word, -2, 1);  \
        ASSERT_CHAIN(old, word, 6, 7, -2, 1);         \
    }
OLD_INTEGERS(OLD_STANDARD)

TEST(every_type_has_every_atomic_under_every_name) {
#define OF_AMO_TYPE(name, T) extended_##name, standard_##name,
#define OF_BITWISE_TYPE(name, T) bitwise_##name,
#define OF_FLOAT(name, T) extended_##name, real_##name, old_extended_##name,
#define OF_OLD_INTEGER(name, T) old_extended_##name, old_standard_##name,
    static void (*const chains[])(int) = {AMO_TYPES(OF_AMO_TYPE) BITWISE_AMO_TYPES(OF_BITWISE_TYPE)
                                              FLOATS(OF_FLOAT) OLD_INTEGERS(OF_OLD_INTEGER)};
    for (int k = 0; k < COUNT_OF(chains) * SPELLINGS; k++) chains[k / SPELLINGS](k % SPELLINGS);
}

enum { THREADS = 3, UPDATES = 20000 };
static long tickets, ticket_sum, swapped;
static double real_sum;

static void contend(int thread) {
    shmem_ctx_t own;
    if (shmem_ctx_create(SHMEM_CTX_PRIVATE, &own)) abort();
    if (thread % 2) shmem_ctx_session_start(own, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    for (int k = 0; k < UPDATES; k++) {
        shmem_atomic_add(own, &ticket_sum, shmem_atomic_fetch_inc(own, &tickets, 0), 0);
        shmemx_atomic_add(own, &real_sum, 0.5, 0);
        for (long seen = 0, found;
             (found = shmem_atomic_compare_swap(own, &swapped, seen, seen + 1, 0)) != seen;)
            seen = found;
    }
    shmem_ctx_session_stop(own);
    shmem_ctx_destroy(own);
}

TEST(threads_of_all_pes_lose_no_update) {
    on_threads(THREADS, contend);
    shmem_barrier_all();
    const long total = (long)n_pes * THREADS * UPDATES;
    assert_int_equal(shmem_g(&ticket_sum, 0), total * (total - 1) / 2);
    assert_int_equal(shmem_g(&swapped, 0), total);
    assert_true(shmem_g(&real_sum, 0) == 0.5 * (double)total);
}

int main(void) {
    const struct CMUnitTest tests[] = {PE_CASE(every_type_has_every_atomic_under_every_name),
                                       PE_CASE(threads_of_all_pes_lose_no_update)};
    return RUN_ON_PES(tests);
}
