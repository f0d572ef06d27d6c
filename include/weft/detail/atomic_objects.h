/* Atomics on any type. Sizes and orders are constants, so one path of each function remains. */
#ifndef WEFT_DETAIL_ATOMIC_OBJECTS_H
#define WEFT_DETAIL_ATOMIC_OBJECTS_H

#include <weft/detail/failure.h>
#include <weft/detail/preprocessor.h>

/** These mean what C's memory orders do. */
typedef enum {
    WEFT_RELAXED = __ATOMIC_RELAXED,
    WEFT_ACQUIRE = __ATOMIC_ACQUIRE,
    WEFT_RELEASE = __ATOMIC_RELEASE,
    WEFT_ACQ_REL = __ATOMIC_ACQ_REL,
    WEFT_SEQ_CST = __ATOMIC_SEQ_CST
} weft_order;

/* The part of an order that applies to a load, and to a store. */
WEFT_INLINE int weft_load_order(weft_order order) {
    return order == WEFT_RELEASE ? WEFT_RELAXED : order == WEFT_ACQ_REL ? WEFT_ACQUIRE : (int)order;
}

WEFT_INLINE int weft_store_order(weft_order order) {
    return order == WEFT_ACQUIRE ? WEFT_RELAXED : order == WEFT_ACQ_REL ? WEFT_RELEASE : (int)order;
}

typedef struct {
    void *address;
    size_t size, alignment;
} weft_object;

typedef void weft_apply(void *value, const void *argument);

/* Unlocking fails if it is not locked. */
bool weft_gpu_try_lock(uintptr_t address), weft_gpu_unlock(uintptr_t address);
bool weft_gpu_any_in_step(bool condition); // NOLINT(readability-redundant-declaration)
void weft_gpu_update(const weft_object *object, weft_apply *apply, const void *argument, void *old,
                     weft_order order);

WEFT_API extern uint32_t *const weft_cpu_locks;
WEFT_API __attribute__((cold)) void weft_cpu_await_lock(uint32_t *lock);
WEFT_API __attribute__((cold)) void weft_cpu_back_off(void);
WEFT_API void weft_cpu_load_pair(const void *object, void *value, weft_order order);
WEFT_API bool weft_cpu_swap_pair(void *object, void *expected, const void *desired);
WEFT_INLINE bool weft_cpu_any_in_step(bool condition) { return condition; }

/* A process has one table of locks on the host, and one on each GPU. */
enum { WEFT_LOCKS_LOG2 = 16, WEFT_LOCKS = 1 << WEFT_LOCKS_LOG2 };

/* Fibonacci hashing, which spreads the elements of an array evenly. */
WEFT_INLINE uint32_t weft_lock_number(uintptr_t address) {
    return (uint32_t)(address * 0x9e3779b97f4a7c15 >> (64 - WEFT_LOCKS_LOG2));
}

WEFT_INLINE bool weft_cpu_try_lock(uintptr_t address) {
    return !__atomic_exchange_n(&weft_cpu_locks[weft_lock_number(address)], 1, __ATOMIC_ACQUIRE);
}

WEFT_INLINE bool weft_cpu_unlock(uintptr_t address) {
    uint32_t *lock = &weft_cpu_locks[weft_lock_number(address)];
    const bool was_locked = __atomic_load_n(lock, __ATOMIC_RELAXED);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    return was_locked;
}

WEFT_INLINE void weft_check_alignment(weft_object o) {
    if ((uintptr_t)o.address % o.alignment)
        WEFT_STOP("an atomic is on %zu bytes at %p, which is not aligned to %zu; move the object",
                  o.size, o.address, o.alignment);
}

/* A CPU would lock its whole bus, or tear the value. A GPU faults by itself, on a word. */
WEFT_INLINE weft_object weft_object_at(const volatile void *address, size_t size,
                                       size_t alignment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): this drops the qualifiers without a warning
    const weft_object o = {(void *)(uintptr_t)address, size, alignment};
#ifndef WEFT_DEVICE_PASS
    weft_check_alignment(o);
#endif
    return o;
}

/* This depends on nothing but the object, so all code agrees on how to guard it. */
WEFT_INLINE bool weft_is_natural(weft_object o) {
    return !(o.size & (o.size - 1)) && (o.alignment >= o.size || !((uintptr_t)o.address % o.size));
}

WEFT_INLINE bool weft_is_word(weft_object o) { return o.size <= 8 && weft_is_natural(o); }

/* A word's bytes are the low ones of a uint64_t. */
WEFT_INLINE uint64_t weft_word_from(const void *value, size_t size) {
    uint64_t word = 0;
    __builtin_memcpy(&word, value, size < sizeof word ? size : sizeof word);
    return word;
}

WEFT_INLINE void weft_word_to(void *value, size_t size, uint64_t word) {
    if (value) __builtin_memcpy(value, &word, size < sizeof word ? size : sizeof word);
}

/* Spells `form` for the type of the word `o`. */
#define WEFT_ON_WORD(o, form, ...)                              \
    ((o).size == 1   ? form(uint8_t, (o).address, __VA_ARGS__)  \
     : (o).size == 2 ? form(uint16_t, (o).address, __VA_ARGS__) \
     : (o).size == 4 ? form(uint32_t, (o).address, __VA_ARGS__) \
                     : form(uint64_t, (o).address, __VA_ARGS__))
#define WEFT_LOADING(type, address, order) __atomic_load_n((type *)(address), order)
#define WEFT_SWAPPING(type, address, expected, desired, order)                                     \
    __atomic_compare_exchange_n((type *)(address), expected, (type)(desired), false, (int)(order), \
                                weft_load_order(order))
#define WEFT_CHANGING(type, address, builtin, operand, order) \
    __atomic_##builtin((type *)(address), (type)(operand), (int)(order))

WEFT_INLINE uint64_t weft_word_load(weft_object o, weft_order order) {
    return WEFT_ON_WORD(o, WEFT_LOADING, weft_load_order(order));
}

WEFT_INLINE bool weft_word_swap(weft_object o, void *expected, uint64_t desired, weft_order order) {
    return WEFT_ON_WORD(o, WEFT_SWAPPING, expected, desired, order);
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
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) weft_cpu_await_lock(lock);
    if (old) __builtin_memcpy(old, o->address, o->size);
    apply(o->address, argument);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

WEFT_INLINE void weft_object_update(weft_object o, weft_apply *apply, const void *argument,
                                    void *old, weft_order order) {
    WEFT_ON_THIS_SIDE(update)(&o, apply, argument, old, order);
}

/* Replaces a value by `desired`, if there is one, and if it equals any that is `expected`. */
typedef struct {
    size_t size;
    const void *expected, *desired;
} weft_replacement;

WEFT_CALLBACK void weft_replace(void *value, const void *replacement) {
    const weft_replacement *r = replacement;
    if (r->desired && (!r->expected || !__builtin_memcmp(value, r->expected, r->size)))
        __builtin_memcpy(value, r->desired, r->size);
}

WEFT_INLINE void weft_object_load(weft_object o, void *value, weft_order order) {
    if (weft_is_word(o)) weft_word_to(value, o.size, weft_word_load(o, order));
#ifndef WEFT_DEVICE_PASS
    else if (weft_cpu_can_swap(o)) weft_cpu_load(o, value, order);
#endif
    else weft_object_update(o, weft_replace, &(weft_replacement){0, NULL, NULL}, value, order);
}

WEFT_INLINE void weft_object_exchange(weft_object o, const void *value, void *old,
                                      weft_order order) {
    const uint64_t word = weft_word_from(value, o.size);
    if (!weft_is_word(o))
        weft_object_update(o, weft_replace, &(weft_replacement){o.size, NULL, value}, old, order);
    else if (old)
        weft_word_to(old, o.size, WEFT_ON_WORD(o, WEFT_CHANGING, exchange_n, word, order));
    else WEFT_ON_WORD(o, WEFT_CHANGING, store_n, word, weft_store_order(order));
}

WEFT_INLINE bool weft_object_swap(weft_object o, void *expected, const void *desired, void *spare,
                                  weft_order order) {
    if (weft_is_word(o)) {
        uint64_t seen = weft_word_from(expected, o.size);
        if (weft_word_swap(o, &seen, weft_word_from(desired, o.size), order)) return true;
        weft_word_to(expected, o.size, seen);
        return false;
    }
    weft_object_update(o, weft_replace, &(weft_replacement){o.size, expected, desired}, spare,
                       order);
    if (!__builtin_memcmp(spare, expected, o.size)) return true;
    __builtin_memcpy(expected, spare, o.size);
    return false;
}

#define WEFT_READABLE(pointer) \
    weft_object_at(pointer, WEFT_SIZE_AT(pointer), __alignof__(__typeof__(*(pointer))))
#define WEFT_WRITABLE(pointer)                                                          \
    (WEFT_REQUIRE(_Generic(&*(pointer), const __typeof__(*(pointer)) *: 0, default: 1), \
                  "an atomic cannot change a const object"),                            \
     WEFT_READABLE(pointer))

/* What follows a call's own arguments is any order that it gives, then WEFT_RELAXED and ~. */
#define WEFT_ORDER(...)                                                               \
    (WEFT_REQUIRE(WEFT_COUNT(__VA_ARGS__) <= 3, "an atomic takes at most one order"), \
     WEFT_FIRST(__VA_ARGS__))

/* Declares temporaries of an object's type. */
#define WEFT_VALUES_AT(pointer)                                                                   \
    _Static_assert(__builtin_types_compatible_p(WEFT_TYPE_AT(pointer), __typeof__(*(pointer))),   \
                   "weft: an array is no value; wrap it in a struct, or use weft_atomic_update"); \
    WEFT_TYPE_AT(pointer)

/* In these, `v` names the caller's temporaries: an operand, and the old value. */
#define WEFT_LOAD(v, pointer, ...)                                             \
    __extension__({                                                            \
        WEFT_VALUES_AT(pointer) v;                                             \
        weft_object_load(WEFT_READABLE(pointer), &v, WEFT_ORDER(__VA_ARGS__)); \
        v;                                                                     \
    })

#define WEFT_EXCHANGE(v, fetches, pointer, value, ...)                            \
    __extension__({                                                               \
        WEFT_VALUES_AT(pointer) v[2] = {(value)};                                 \
        weft_object_exchange(WEFT_WRITABLE(pointer), v, (fetches) ? v + 1 : NULL, \
                             WEFT_ORDER(__VA_ARGS__));                            \
        v[1];                                                                     \
    })

#define WEFT_SWAP(v, pointer, expected, desired, ...)                                         \
    __extension__({                                                                           \
        WEFT_VALUES_AT(pointer) v[2] = {(desired)};                                           \
        weft_object_swap(WEFT_WRITABLE(pointer),                                              \
                         _Generic((expected), WEFT_TYPE_AT(pointer) *: (expected)), v, v + 1, \
                         WEFT_ORDER(__VA_ARGS__));                                            \
    })

#define WEFT_UPDATE(old, pointer, apply, argument, ...) \
    weft_object_update(WEFT_WRITABLE(pointer), apply, argument, old, WEFT_ORDER(__VA_ARGS__))

#define WEFT_FETCH_UPDATE(v, pointer, ...)     \
    __extension__({                            \
        WEFT_VALUES_AT(pointer) v;             \
        WEFT_UPDATE(&v, pointer, __VA_ARGS__); \
        v;                                     \
    })

#endif
