/* Names for the GNU C extensions that Weft's headers use. */
#ifndef WEFT_DETAIL_COMPILER_H
#define WEFT_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_API __attribute__((visibility("default")))
#define WEFT_UNUSED __attribute__((unused))
#define WEFT_INLINE static inline __attribute__((always_inline, unused))
/* For functions reached through a constant pointer, which gcc's -Og cannot be forced to inline. */
#ifdef __clang__
#define WEFT_CALLBACK WEFT_INLINE
#else
#define WEFT_CALLBACK static inline WEFT_UNUSED
#endif

#define WEFT_PRAGMA(text) _Pragma(#text)

#endif
