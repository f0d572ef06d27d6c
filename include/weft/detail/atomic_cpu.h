/* The CPU's locks, and its updates of an object of any size. */
#ifndef WEFT_DETAIL_ATOMIC_CPU_H
#define WEFT_DETAIL_ATOMIC_CPU_H

#include <weft/detail/atomic_words.h>

WEFT_API extern uint32_t *const weft_cpu_locks;
WEFT_API __attribute__((cold)) void weft_cpu_take_lock(uint32_t *lock);
WEFT_API __attribute__((cold)) void weft_cpu_back_off(void);
WEFT_API void weft_cpu_load_pair(const void *object, void *value, weft_order order);
WEFT_API bool weft_cpu_swap_pair(void *object, void *expected, const void *desired);
WEFT_INLINE bool weft_cpu_any_in_step(bool condition) { return condition; }

WEFT_INLINE bool weft_cpu_try_lock(uintptr_t address) {
    return !__atomic_exchange_n(&weft_cpu_locks[weft_lock_number(address)], 1, __ATOMIC_ACQUIRE);
}

WEFT_INLINE bool weft_cpu_unlock(uintptr_t address) {
    uint32_t *lock = &weft_cpu_locks[weft_lock_number(address)];
    const bool was_locked = __atomic_load_n(lock, __ATOMIC_RELAXED);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return was_locked;
}

WEFT_INLINE bool weft_cpu_can_swap(weft_object o) { return o.size <= 16 && weft_is_natural(o); }

WEFT_INLINE void weft_cpu_load(weft_object o, void *value, weft_order order) {
    if (o.size == 16) weft_cpu_load_pair(o.address, value, order);
    else weft_word_to(value, o.size, weft_word_load(o, order));
}

WEFT_INLINE bool weft_cpu_swap(weft_object o, void *expected, const void *desired,
                               weft_order order) {
    uint64_t low = weft_word_from(expected, o.size);
    if (o.size < 16) return weft_word_swap(o, &low, weft_word_from(desired, o.size), order);
#if defined(__x86_64__) && !defined(WEFT_DEVICE_PASS) /* where compilers would make a call */
    uint64_t high = weft_word_from((char *)expected + 8, 8);
    bool has_swapped;
    __asm__ volatile("lock cmpxchg16b %1"
                     : "=@ccz"(has_swapped), "+m"(*(char(*)[16])o.address), "+a"(low), "+d"(high)
                     : "b"(weft_word_from(desired, 8)),
                       "c"(weft_word_from((const char *)desired + 8, 8))
                     : "memory");
    return has_swapped;
#else
    return weft_cpu_swap_pair(o.address, expected, desired);
#endif
}

/* Reading a cache line and then writing it would ask the other cores for it twice. */
WEFT_INLINE void weft_cpu_claim(const void *address) {
#if defined(__x86_64__) && !defined(WEFT_DEVICE_PASS)
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Arithmetic may start from a torn value, which is quicker to read, since the swap then fails. */
WEFT_INLINE void weft_cpu_swap_in(weft_object o, weft_apply *apply, const void *argument, void *old,
                                  weft_order order, bool may_tear) {
    _Alignas(16) unsigned char seen[16], next[16];
    const size_t size = o.size < sizeof seen ? o.size : sizeof seen;
    const bool tears = may_tear && size == 16;
    for (;; weft_cpu_back_off()) {
        for (size_t half = 0; tears && half < size; half += 8)
            weft_cpu_load((weft_object){(char *)o.address + half, 8, 8}, seen + half, WEFT_RELAXED);
        if (!tears) weft_cpu_load(o, seen, WEFT_RELAXED);
        __builtin_memcpy(next, seen, size);
        apply(next, argument);
        if (order == WEFT_RELAXED && !tears && !__builtin_memcmp(next, seen, size)) break;
        if (weft_cpu_swap(o, seen, next, order)) break;
    }
    if (old) __builtin_memcpy(old, seen, size);
}

WEFT_INLINE void weft_cpu_update(const weft_object *o, weft_apply *apply, const void *argument,
                                 void *old, weft_order order) {
    weft_cpu_claim(o->address);
    if (weft_cpu_can_swap(*o)) {
        weft_cpu_swap_in(*o, apply, argument, old, order, false);
        return;
    }
    uint32_t *lock = &weft_cpu_locks[weft_lock_number((uintptr_t)o->address)];
    if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) weft_cpu_take_lock(lock);
    if (old) __builtin_memcpy(old, o->address, o->size);
    apply(o->address, argument);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

#endif
