/* Puts, gets, atomics and locks. Unless a case says "all", PE 0 acts on PE 1 while the rest wait.
 */
#include "../random.h"
#include "cases.h"

#include <string.h>

enum { WINDOW = 1024, TABLE_WORDS = ARRAY_BYTES / sizeof(uint64_t) };
enum { ON_HEAP, STATIC, BATCHED };

static long static_word, lock;
static unsigned long static_table[TABLE_WORDS];

static long *word_at(size_t place) { return place == STATIC ? &static_word : first_array; }

static bool p_and_quiet(long repeats, size_t place) {
    long *word = word_at(place);
    *word = 0;
    start();
    for (long k = me ? repeats : 0; k < repeats; k++) {
        shmem_long_p(word, k + 1, 1);
        shmem_quiet();
    }
    stop();
    return *word == (me == 1 ? repeats : 0);
}

static bool g(long repeats, size_t place) {
    long *word = word_at(place), sum = 0;
    *word = 7 * (long)me;
    start();
    for (long k = me ? repeats : 0; k < repeats; k++) sum += shmem_long_g(word, 1);
    stop();
    return me || sum == 7 * repeats;
}

static bool word_puts(long repeats, size_t unused) {
    (void)unused;
    long *slots = memset(first_array, -1, WINDOW * sizeof(long));
    start();
    for (long k = me ? repeats : 0; k < repeats; k++) {
        shmem_putmem(&slots[k % WINDOW], &k, sizeof k, 1);
        if ((k + 1) % WINDOW == 0) shmem_quiet();
    }
    stop();
    bool is_right = true;
    for (long k = repeats - 1; me == 1 && k >= 0 && k >= repeats - WINDOW; k--)
        is_right &= slots[k % WINDOW] == k;
    return is_right;
}

static void set_pattern(size_t bytes) {
    for (size_t k = 0; me < 2 && k < bytes; k++)
        ((unsigned char *)second_array)[k] = (unsigned char)(1 + k % 253);
    if (me < 2) memset(first_array, 0, bytes);
}

static bool put(long repeats, size_t bytes) {
    set_pattern(bytes);
    start();
    for (long k = me ? repeats : 0; k < repeats; k++) {
        shmem_putmem(first_array, second_array, bytes, 1);
        shmem_quiet();
    }
    stop();
    return me != 1 || !memcmp(first_array, second_array, bytes);
}

static bool get(long repeats, size_t bytes) {
    set_pattern(bytes);
    start();
    for (long k = me ? repeats : 0; k < repeats; k++)
        shmem_getmem(first_array, second_array, bytes, 1);
    stop();
    return me != 0 || !memcmp(first_array, second_array, bytes);
}

static bool strided_put(long repeats, size_t count) {
    enum { STRIDE = 5 };
    long *to = first_array, *from = second_array;
    set_pattern(STRIDE * count * sizeof(long));
    start();
    for (long k = me ? repeats : 0; k < repeats; k++)
        shmem_long_iput(to, from, STRIDE, 1, count, 1);
    stop();
    bool is_right = true;
    for (size_t k = 0; me == 1 && k < count; k++) is_right &= to[STRIDE * k] == from[k];
    return is_right;
}

static bool fetch_add(long repeats, size_t by_all) {
    long *word = first_array, last = -1;
    *word = 0;
    start();
    for (long k = me && !by_all ? repeats : 0; k < repeats; k++)
        last = shmem_long_atomic_fetch_add(word, 1, 1);
    stop();
    return (me != 0 || last >= repeats - 1) && (me != 1 || *word == repeats * (by_all ? n_pes : 1));
}

static size_t index_of(uint64_t key) { return (key >> 16) % TABLE_WORDS; }
static int owner_of(uint64_t key, int count) { return (int)((key >> 40) * (uint64_t)count >> 24); }

static bool random_adds(long repeats, size_t how) {
    unsigned long *table = memset(how == STATIC ? static_table : first_array, 0, ARRAY_BYTES);
    const int count = n_pes;
    const uint64_t first = (uint64_t)me * (uint64_t)repeats, end = first + (uint64_t)repeats;
    start();
#ifdef SHMEM_CTX_SESSION_BATCH
    if (how == BATCHED)
        shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
#endif
    for (uint64_t k = first; k < end; k++) {
        const uint64_t key = random_bits(k);
        shmem_ulong_atomic_add(&table[index_of(key)], key, owner_of(key, count));
    }
#ifdef SHMEM_CTX_SESSION_BATCH
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
#endif
    stop();
    for (uint64_t k = 0; k < (uint64_t)repeats * (uint64_t)count; k++)
        if (owner_of(random_bits(k), count) == me)
            table[index_of(random_bits(k))] -= random_bits(k);
    return !*table && !memcmp(table, table + 1, ARRAY_BYTES - sizeof *table);
}

static bool ping_pong(long repeats, size_t unused) {
    (void)unused;
    long *word = first_array;
    *word = 0;
    start();
    for (long k = 1; me < 2 && k <= repeats; k++) {
        if (me == 0) shmem_long_p(word, k, 1);
        shmem_long_wait_until(word, SHMEM_CMP_GE, k);
        if (me == 1) shmem_long_p(word, k, 0);
    }
    stop();
    return *word == (me < 2 ? repeats : 0);
}

static bool locked_counts(long repeats, size_t unused) {
    (void)unused;
    long *word = first_array;
    *word = 0;
    start();
    for (long k = 0; k < repeats; k++) {
        shmem_set_lock(&lock);
        shmem_long_p(word, shmem_long_g(word, 0) + 1, 0);
        shmem_quiet();
        shmem_clear_lock(&lock);
    }
    stop();
    return me || *word == repeats * n_pes;
}

const bench_case transfer_cases[] = {{"p and quiet", p_and_quiet, ON_HEAP, 2},
                                     {"g", g, ON_HEAP, 10},
                                     {"static p and quiet", p_and_quiet, STATIC, 20},
                                     {"static g", g, STATIC, 20},
                                     {"puts of 8 B", word_puts, 0, 5},
                                     {"put 100 B", put, 100, 0},
                                     {"put 5000 B", put, 5000, 0},
                                     {"put 1 MiB", put, 1 << 20, 1},
                                     {"put 64 MiB", put, ARRAY_BYTES, 0},
                                     {"get 100 B", get, 100, 0},
                                     {"get 1 MiB", get, 1 << 20, 0},
                                     {"strided put 1000", strided_put, 1000, 0},
                                     {"fetch_add", fetch_add, false, 2.5},
                                     {"fetch_add by all", fetch_add, true, 0},
                                     {"random adds by all", random_adds, ON_HEAP, 1},
                                     {"random adds by all, batched", random_adds, BATCHED, 4},
                                     {"random adds by all, static", random_adds, STATIC, 0},
                                     {"ping-pong", ping_pong, 0, 1.1},
                                     {"lock by all", locked_counts, 0, 0},
                                     {NULL, NULL, 0, 0}};
