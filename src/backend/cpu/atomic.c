/* What the host's atomics cannot do inline: locks, waiting, and objects of 16 bytes. */
#include "backend/cpu/job.h"
#include "base/patience.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <weft/atomic.h>

enum { SHORTEST_TICKS = 128, MOST_DOUBLINGS = 9, CALM_TICKS = 32768 };

/* Test-and-set, since with more threads than cores a queue would wait for those that sleep. */
static _Alignas(64) uint32_t locks[WEFT_LOCKS];
uint32_t *const weft_cpu_locks = locks;

/* The threads that held them are gone. */
static void release_all_in_child(void) {
    for (uint32_t *lock = locks; lock < locks + WEFT_LOCKS; lock++)
        if (*lock) *lock = 0;
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(NULL, NULL, release_all_in_child);
}

/* Returns the time after. */
static uint64_t rest_from(uint64_t start, uint64_t doublings) {
    uint64_t now;
    do weft_pause();
    while ((now = weft_cpu_ticks()) - start < (uint64_t)SHORTEST_TICKS << doublings);
    return now;
}

/*
 * While the losers stay away, the winner keeps the cache line and makes many updates. A thread's
 * rest doubles while it keeps colliding, from one atomic to the next, and shrinks with calm.
 */
void weft_cpu_back_off(void) {
    static _Thread_local uint64_t last_end, doublings;
    const uint64_t start = weft_cpu_ticks(), calm = (start - last_end) / CALM_TICKS;
    if (calm == 0) doublings += doublings < MOST_DOUBLINGS;
    else doublings = doublings > calm ? doublings - calm : 0;
    last_end = rest_from(start, doublings);
}

/* Threads meet at locks far more often, so here each wait starts afresh. */
void weft_cpu_take_lock(uint32_t *lock) {
    for (uint64_t doublings = 1;; doublings += doublings <= MOST_DOUBLINGS) {
        if (doublings <= MOST_DOUBLINGS) rest_from(weft_cpu_ticks(), doublings);
        else sched_yield();
        if (!__atomic_load_n(lock, __ATOMIC_RELAXED) &&
            !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
            return;
    }
}

#ifdef __clang__ /* which warns of the calls of libatomic */
#pragma clang diagnostic ignored "-Watomic-alignment"
#endif

void weft_cpu_load_pair(const void *object, void *value, weft_order order) {
    __uint128_t pair;
#ifdef __x86_64__
    /* Intel and AMD promise that this is atomic where there is AVX. libatomic may write instead. */
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("movdqa %1, %0"
                         : "=x"(pair)
                         : "m"(*(const __uint128_t *)object)
                         : "memory");
    else
#endif
        pair = __atomic_load_n((const __uint128_t *)object, weft_load_order(order));
    memcpy(value, &pair, sizeof pair);
}

bool weft_cpu_swap_pair(void *object, void *expected, const void *desired) {
    return __atomic_compare_exchange((__uint128_t *)object, (__uint128_t *)expected,
                                     (__uint128_t *)desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}
