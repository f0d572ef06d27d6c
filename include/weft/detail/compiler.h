/* Names for the GNU C extensions that Weft's headers use. */
#ifndef WEFT_DETAIL_COMPILER_H
#define WEFT_DETAIL_COMPILER_H

#include <stdbool.h>
#include <weft/detail/api.h>

#define WEFT_UNUSED __attribute__((unused))
#define WEFT_INLINE static inline __attribute__((always_inline, unused))
/*
 * For functions reached through a constant pointer, which gcc's -Og cannot be forced to inline.
 * Its `flatten` would pass over a clone.
 */
#ifdef __clang__
#define WEFT_CALLBACK WEFT_INLINE
#else
#define WEFT_CALLBACK static inline __attribute__((noclone, unused))
#endif

/* Of two functions, the device library's or the host's. */
#ifdef WEFT_DEVICE_PASS
#define WEFT_ON_THIS_SIDE(name) weft_gpu_##name
#else
#define WEFT_ON_THIS_SIDE(name) weft_cpu_##name
#endif

#define WEFT_PRAGMA(text) _Pragma(#text)

/* The comma drops qualifiers, and makes an array a pointer. */
#define WEFT_TYPE_AT(pointer) __typeof__(((void)0, *(pointer)))

/* Right for arrays too, and an error for `void`. */
#define WEFT_SIZE_AT(pointer) sizeof(__typeof__(*(pointer))[1])

/* A static assertion as an expression. */
#define WEFT_REQUIRE(condition, message) \
    __extension__({ _Static_assert(condition, "weft: " message); })

/* C only warns about a pointer of the wrong type. After these it is an error. */
#ifdef __clang__
#define WEFT_KEEP_CONST \
    WEFT_PRAGMA(GCC diagnostic error "-Wincompatible-pointer-types-discards-qualifiers")
#else
#define WEFT_KEEP_CONST WEFT_PRAGMA(GCC diagnostic error "-Wdiscarded-qualifiers")
#endif
/* clang-format off */
#define WEFT_STRICT_POINTERS                                         \
    WEFT_PRAGMA(GCC diagnostic error "-Wincompatible-pointer-types") \
    WEFT_PRAGMA(GCC diagnostic error "-Wint-conversion")             \
    WEFT_PRAGMA(GCC diagnostic error "-Wpointer-sign")               \
    WEFT_KEEP_CONST
#define WEFT_CALL(call)                     \
    __extension__({                         \
        WEFT_PRAGMA(GCC diagnostic push)    \
        WEFT_STRICT_POINTERS                \
        weft_status weft_outcome = call;    \
        WEFT_PRAGMA(GCC diagnostic pop)     \
        weft_outcome;                       \
    })
/* clang-format on */

#endif
