/* What the host's atomics cannot do inline: locks, waiting, and objects of 16 bytes. */
#include "backend/cpu/job.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <weft/atomic.h>

enum { SHORTEST_TICKS = 128, MOST_DOUBLINGS = 9, CALM_TICKS = 32768, WAITS_BEFORE_YIELD = 6 };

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

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

/*
 * While the losers stay away, the winner keeps the cache line and makes many updates. A thread's
 * pause doubles while it keeps colliding, from one atomic to the next, and shrinks with calm.
 */
void weft_cpu_back_off(void) {
    static _Thread_local uint64_t last_end, doublings;
    const uint64_t start = weft_cpu_ticks(), calm = (start - last_end) / CALM_TICKS;
    doublings = calm == 0          ? doublings + (doublings < MOST_DOUBLINGS)
                : doublings > calm ? doublings - calm
                                   : 0;
    do relax();
    while ((last_end = weft_cpu_ticks()) - start < (uint64_t)SHORTEST_TICKS << doublings);
}

void weft_cpu_await_lock(uint32_t *lock) {
    weft_cpu_back_off();
    for (int waits = 0; __atomic_load_n(lock, __ATOMIC_RELAXED);
         waits += waits < WAITS_BEFORE_YIELD)
        if (waits < WAITS_BEFORE_YIELD) weft_cpu_back_off();
        else sched_yield();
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
