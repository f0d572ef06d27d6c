/* What type-generic code needs to know of an arithmetic type, besides its size. */
#ifndef WEFT_DETAIL_NUMBERS_H
#define WEFT_DETAIL_NUMBERS_H

#include <weft/detail/compiler.h>

typedef enum { WEFT_SIGNED, WEFT_UNSIGNED, WEFT_REAL, WEFT_COMPLEX } weft_number_kind;

// clang-format off
#define WEFT_KIND_OF(value)                                                                        \
    (__extension__ _Generic((value),                                                               \
        char: (char)-1 < 0 ? WEFT_SIGNED : WEFT_UNSIGNED,                                          \
        signed char: WEFT_SIGNED, unsigned char: WEFT_UNSIGNED,                                    \
        short: WEFT_SIGNED,       unsigned short: WEFT_UNSIGNED,                                   \
        int: WEFT_SIGNED,         unsigned: WEFT_UNSIGNED,                                         \
        long: WEFT_SIGNED,        unsigned long: WEFT_UNSIGNED,                                    \
        long long: WEFT_SIGNED,   unsigned long long: WEFT_UNSIGNED,                               \
        __int128: WEFT_SIGNED,    unsigned __int128: WEFT_UNSIGNED,                                \
        float: WEFT_REAL, double: WEFT_REAL, long double: WEFT_REAL,                               \
        float _Complex: WEFT_COMPLEX, double _Complex: WEFT_COMPLEX))
// clang-format on

/* What can be sorted. */
typedef struct {
    weft_number_kind kind;
    size_t size;
} weft_key_type;

WEFT_INLINE uint64_t weft_sign_of(weft_key_type type) {
    return (uint64_t)(type.kind == WEFT_SIGNED) << (8 * type.size - 1);
}

/* Of an aligned object of 1, 2, 4 or 8 bytes. gcc would not vectorise a memcpy. */
WEFT_INLINE uint64_t weft_bits_at(const void *object, size_t size) {
    typedef uint16_t __attribute__((may_alias)) two;
    typedef uint32_t __attribute__((may_alias)) four;
    typedef uint64_t __attribute__((may_alias)) eight;
    return size == 1   ? *(const uint8_t *)object
           : size == 2 ? *(const two *)object
           : size == 4 ? *(const four *)object
                       : *(const eight *)object;
}

/* With masks for choices, since signs are often random. A GPU is far quicker at 32 bits. */
#define WEFT_RANK_OF_REAL(word, bits, infinity)                                        \
    __extension__({                                                                    \
        const word top = ~(~(word)0 >> 1), magnitude = (word)(bits) & ~top,            \
                   minus = -((word)(bits) >> (8 * sizeof top - 1));                    \
        top + (magnitude > (infinity) ? (infinity) + 1 : (magnitude ^ minus) - minus); \
    })

/* A number that orders keys as C's `<` does, with every NaN last. */
WEFT_INLINE uint64_t weft_key_rank(const void *key, weft_key_type type) {
    const uint64_t bits = weft_bits_at(key, type.size);
    if (type.kind != WEFT_REAL) return bits ^ weft_sign_of(type);
    return type.size == 4 ? WEFT_RANK_OF_REAL(uint32_t, bits, 0x7f800000U)
                          : WEFT_RANK_OF_REAL(uint64_t, bits, 0x7ff0000000000000U);
}

#define WEFT_KEY_TYPE(key)                                                           \
    (WEFT_REQUIRE(WEFT_KIND_OF(key) != WEFT_COMPLEX && sizeof(__typeof__(key)) <= 8, \
                  "a key must be an integer of up to 8 bytes, a float or a double"), \
     (weft_key_type){WEFT_KIND_OF(key), sizeof(__typeof__(key))})

#endif
