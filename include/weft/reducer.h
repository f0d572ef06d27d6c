/* Reducers: a value type, its identity, and how two partial results join. */
#ifndef WEFT_REDUCER_H
#define WEFT_REDUCER_H

#include <weft/detail/compiler.h>
#include <weft/detail/preprocessor.h>

enum { WEFT_MAX_VALUE_BYTES = 2048, WEFT_MAX_VALUE_ALIGN = 64 };

/**
 * Defines a reducer from `void set_identity(type *)` and `void join(type *left, const type
 * *right)`. The join must be associative, and for a reduction also commutative.
 */
#define WEFT_REDUCER(name, type, set_identity, join)                                            \
    WEFT_DECLARE_REDUCER(name, type, false, 0)                                                  \
    WEFT_CALLBACK void weft_identity_of_##name(void *weft_value) {                              \
        set_identity((weft_value_of_##name *)weft_value);                                       \
    }                                                                                           \
    WEFT_CALLBACK void weft_join_of_##name(void *weft_left, const void *weft_right) {           \
        join((weft_value_of_##name *)weft_left, (const weft_value_of_##name *)weft_right);      \
    }                                                                                           \
    _Static_assert(_Generic(&(set_identity), void (*)(weft_value_of_##name *): 1, default: 0),  \
                   "weft: " #set_identity " must be a function void (" #type " *)");            \
    _Static_assert(_Generic(&(join),                                                            \
                       void (*)(weft_value_of_##name *, const weft_value_of_##name *): 1,       \
                       default: 0),                                                             \
                   "weft: " #join " must be a function void (" #type " *, const " #type " *)"); \
    _Static_assert(_Alignof(type) <= WEFT_MAX_VALUE_ALIGN,                                      \
                   "weft: the value of reducer " #name " needs an alignment of 64 or less");    \
    _Static_assert(sizeof(type) <= WEFT_MAX_VALUE_BYTES,                                        \
                   "weft: the value of reducer " #name " is over 2048 bytes; split it in two")

/** The type of a reducer's values. */
#define weft_value(reducer) WEFT_CAT(weft_value_of_, reducer)

/** Sets `*value` to a reducer's identity. */
#define weft_identity(reducer, value) \
    WEFT_CAT(weft_identity_of_, reducer)(WEFT_TYPED(reducer, value))

/** Joins a value, or its initialiser, into `*left`: weft_join(weft_minloc_f64, best, {x, i}). */
#define weft_join(reducer, left, ...)                           \
    WEFT_CAT(weft_join_of_, reducer)(WEFT_TYPED(reducer, left), \
                                     (const weft_value(reducer)[1]){__VA_ARGS__})

#define WEFT_TYPED(reducer, pointer) _Generic((pointer), weft_value(reducer) *: (pointer))

/* `exact` says that every grouping of joins gives the same bits, and may be this for `true`. */
enum { WEFT_SUMS_EXACTLY = 2 };
#define WEFT_DECLARE_REDUCER(name, type, exact, head_size) \
    typedef __typeof__(type) weft_value_of_##name;         \
    enum { weft_exact_of_##name = (exact), weft_head_size_of_##name = (head_size) };

#include <weft/detail/builtin_reducers.h>

#endif
