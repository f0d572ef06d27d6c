/*
 * Atomic operations on ordinary objects, in kernels and on the host.
 *
 * Each call takes a weft_order as an optional last argument, and is relaxed without one. All of
 * them may be mixed on one object, except as weft_atomic_add says. An object must be as aligned as
 * its type requires.
 */
#ifndef WEFT_ATOMIC_H
#define WEFT_ATOMIC_H

#include <weft/detail/atomic_numbers.h>

/* These five take objects of any type. */

/** weft_atomic_load(&object) yields its value. */
#define weft_atomic_load(...) WEFT_LOAD(WEFT_FRESH_NAME, __VA_ARGS__, WEFT_RELAXED, ~)

/** weft_atomic_store(&object, value) */
#define weft_atomic_store(...) \
    ((void)WEFT_EXCHANGE(WEFT_FRESH_NAME, false, __VA_ARGS__, WEFT_RELAXED, ~))

/** weft_atomic_exchange(&object, value) yields the old value. */
#define weft_atomic_exchange(...) WEFT_EXCHANGE(WEFT_FRESH_NAME, true, __VA_ARGS__, WEFT_RELAXED, ~)

/**
 * weft_atomic_compare_exchange(&object, &expected, desired) stores `desired` and yields true if the
 * object has the bytes of `expected`. Otherwise it copies the object to `expected`.
 */
#define weft_atomic_compare_exchange(...) WEFT_SWAP(WEFT_FRESH_NAME, __VA_ARGS__, WEFT_RELAXED, ~)

/**
 * weft_atomic_update(&object, apply, argument) runs `void apply(void *value, const void *argument)`
 * on the object as one step. It may run on a copy, and several times, so it must do nothing else.
 */
#define weft_atomic_update(...) WEFT_UPDATE(NULL, __VA_ARGS__, WEFT_RELAXED, ~)

/** The same, and yields the old value. */
#define weft_atomic_fetch_update(...) \
    WEFT_FETCH_UPDATE(WEFT_FRESH_NAME, __VA_ARGS__, WEFT_RELAXED, ~)

/**
 * weft_atomic_add(&object, operand), for any integer, real or complex type. Integers wrap.
 * The two parts of a complex number change one after the other, so on those weft_atomic_add and
 * weft_atomic_sub mix only with each other.
 */
#define weft_atomic_add(...) WEFT_MODIFY(WEFT_ADD, __VA_ARGS__)
#define weft_atomic_sub(...) WEFT_MODIFY(WEFT_SUB, __VA_ARGS__)
#define weft_atomic_mul(...) WEFT_MODIFY(WEFT_MUL, __VA_ARGS__)

/** For integers and reals. A number wins over a NaN. */
#define weft_atomic_min(...) WEFT_MODIFY(WEFT_MIN, __VA_ARGS__)
#define weft_atomic_max(...) WEFT_MODIFY(WEFT_MAX, __VA_ARGS__)

/** For integers. */
#define weft_atomic_and(...) WEFT_MODIFY(WEFT_AND, __VA_ARGS__)
#define weft_atomic_or(...) WEFT_MODIFY(WEFT_OR, __VA_ARGS__)
#define weft_atomic_xor(...) WEFT_MODIFY(WEFT_XOR, __VA_ARGS__)

/** The same, and they yield the old value. */
#define weft_atomic_fetch_add(...) WEFT_FETCH(WEFT_ADD, __VA_ARGS__)
#define weft_atomic_fetch_sub(...) WEFT_FETCH(WEFT_SUB, __VA_ARGS__)
#define weft_atomic_fetch_mul(...) WEFT_FETCH(WEFT_MUL, __VA_ARGS__)
#define weft_atomic_fetch_min(...) WEFT_FETCH(WEFT_MIN, __VA_ARGS__)
#define weft_atomic_fetch_max(...) WEFT_FETCH(WEFT_MAX, __VA_ARGS__)
#define weft_atomic_fetch_and(...) WEFT_FETCH(WEFT_AND, __VA_ARGS__)
#define weft_atomic_fetch_or(...) WEFT_FETCH(WEFT_OR, __VA_ARGS__)
#define weft_atomic_fetch_xor(...) WEFT_FETCH(WEFT_XOR, __VA_ARGS__)

/** As C's atomic_thread_fence. */
#define weft_atomic_fence(order) __atomic_thread_fence((int)(order))

/**
 * Takes the lock that an address hashes to, unless some thread has it. It is the one that guards
 * atomics on a large object there. Its holder must not wait for another lock, which may be the
 * same.
 */
WEFT_INLINE bool weft_try_lock(const volatile void *address) {
    return WEFT_ON_THIS_SIDE(try_lock)((uintptr_t)address);
}

/** Releases it. The next holder sees all that this one wrote. */
WEFT_INLINE void weft_unlock(const volatile void *address) {
    if (!WEFT_ON_THIS_SIDE(unlock)((uintptr_t)address))
        WEFT_STOP("cannot unlock 0x%lx, which is not locked; call weft_try_lock until it succeeds",
                  (unsigned long)address);
}

/**
 * Whether `condition` holds in this thread, or in one that runs in lockstep with it. A loop that
 * waits for a lock tests this, so that the holder stays in the loop, where it can run:
 *
 *     for (bool waiting = true; weft_any_in_step(waiting);)
 *         if (waiting && weft_try_lock(p)) { ...; weft_unlock(p); waiting = false; }
 */
WEFT_INLINE bool weft_any_in_step(bool condition) {
    return WEFT_ON_THIS_SIDE(any_in_step)(condition);
}

#endif
