/* What the atomics of the CPU and of GPUs share: orders, objects, the hardware's words, and locks.
 */
#ifndef WEFT_DETAIL_ATOMIC_WORDS_H
#define WEFT_DETAIL_ATOMIC_WORDS_H

#include <weft/detail/failure.h>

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

/* A process has one table of locks on the host, and one on each GPU. */
enum { WEFT_LOCKS_LOG2 = 16, WEFT_LOCKS = 1 << WEFT_LOCKS_LOG2 };

/* Fibonacci hashing, which spreads the elements of an array evenly. */
WEFT_INLINE uint32_t weft_lock_number(uintptr_t address) {
    return (uint32_t)(address * 0x9e3779b97f4a7c15 >> (64 - WEFT_LOCKS_LOG2));
}

#endif
