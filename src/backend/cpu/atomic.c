/* What the host's atomics cannot do inline: locks, waiting, and objects of 16 bytes. */
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <weft/atomic.h>

enum { FIRST_PAUSES = 8, DOUBLINGS = 6 };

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

/* While the loser stays away, the winner keeps the cache line and makes many updates. */
void weft_cpu_back_off(unsigned failures) {
    if (failures > DOUBLINGS) {
        sched_yield();
        return;
    }
    for (unsigned pauses = FIRST_PAUSES << failures; pauses > 0; pauses--) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#else
        __asm__ volatile("isb");
#endif
    }
}

void weft_cpu_await_lock(uint32_t *lock) {
    unsigned failures = 0;
    do weft_cpu_back_off(failures++);
    while (__atomic_load_n(lock, __ATOMIC_RELAXED));
}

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
