/* Atomics on any type. Sizes and orders are constants, so one path of each function remains. */
#ifndef WEFT_DETAIL_ATOMIC_OBJECTS_H
#define WEFT_DETAIL_ATOMIC_OBJECTS_H

#include <weft/detail/atomic_cpu.h>
#include <weft/detail/preprocessor.h>

/* Unlocking fails if it is not locked. */
bool weft_gpu_try_lock(uintptr_t address), weft_gpu_unlock(uintptr_t address);
bool weft_gpu_any_in_step(bool condition); // NOLINT(readability-redundant-declaration)
void weft_gpu_update(const weft_object *object, weft_apply *apply, const void *argument, void *old,
                     weft_order order);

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
