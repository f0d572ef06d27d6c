/*
 * OpenSHMEM's type table. A list calls F(X, name, type) for each of its types. Here and in the
 * tables, a part of a name starts with its underscore, to be clear of a program's own macros.
 *
 * The lists for generic selection, called DISTINCT, leave out types that are aliases of others.
 */
#ifndef WEFT_SHMEM_TYPES_H
#define WEFT_SHMEM_TYPES_H

/* clang-format off */
#define WEFT_SHMEM_FLOATS(F, X)        F(X, _float, float) F(X, _double, double)
#define WEFT_SHMEM_REALS(F, X)         WEFT_SHMEM_FLOATS(F, X) F(X, _longdouble, long double)
#define WEFT_SHMEM_COMPLEXES(F, X)     F(X, _complexf, weft_complexf) F(X, _complexd, weft_complexd)
#define WEFT_SHMEM_CHARS(F, X)         F(X, _char, char) F(X, _schar, signed char)
#define WEFT_SHMEM_SHORTS(F, X)        F(X, _short, short) F(X, _ushort, unsigned short)
#define WEFT_SHMEM_WIDE_SIGNED(F, X)   F(X, _int, int) F(X, _long, long) F(X, _longlong, long long)
#define WEFT_SHMEM_SIGNED(F, X)        F(X, _short, short) WEFT_SHMEM_WIDE_SIGNED(F, X)
#define WEFT_SHMEM_WIDE_UNSIGNED(F, X) F(X, _uint, unsigned) F(X, _ulong, unsigned long) \
                                       F(X, _ulonglong, unsigned long long)
#define WEFT_SHMEM_UNSIGNED(F, X)      F(X, _uchar, unsigned char) F(X, _ushort, unsigned short) \
                                       WEFT_SHMEM_WIDE_UNSIGNED(F, X)
#define WEFT_SHMEM_NARROW_INT_N(F, X)  F(X, _int8, int8_t) F(X, _int16, int16_t)
#define WEFT_SHMEM_NARROW_UINT_N(F, X) F(X, _uint8, uint8_t) F(X, _uint16, uint16_t)
#define WEFT_SHMEM_WIDE_INT_N(F, X)    F(X, _int32, int32_t) F(X, _int64, int64_t)
#define WEFT_SHMEM_WIDE_UINT_N(F, X)   F(X, _uint32, uint32_t) F(X, _uint64, uint64_t)
#define WEFT_SHMEM_SIZES(F, X)         F(X, _size, size_t) F(X, _ptrdiff, ptrdiff_t)

#define WEFT_SHMEM_DISTINCT_RMA_TYPES(F, X) \
    WEFT_SHMEM_REALS(F, X) WEFT_SHMEM_CHARS(F, X) WEFT_SHMEM_SIGNED(F, X) WEFT_SHMEM_UNSIGNED(F, X)
#define WEFT_SHMEM_RMA_TYPES(F, X) \
    WEFT_SHMEM_DISTINCT_RMA_TYPES(F, X) WEFT_SHMEM_NARROW_INT_N(F, X) WEFT_SHMEM_WIDE_INT_N(F, X) \
    WEFT_SHMEM_NARROW_UINT_N(F, X) WEFT_SHMEM_WIDE_UINT_N(F, X) WEFT_SHMEM_SIZES(F, X)

#define WEFT_SHMEM_DISTINCT_AMO_TYPES(F, X) \
    WEFT_SHMEM_WIDE_SIGNED(F, X) WEFT_SHMEM_WIDE_UNSIGNED(F, X)
#define WEFT_SHMEM_AMO_TYPES(F, X) \
    WEFT_SHMEM_DISTINCT_AMO_TYPES(F, X) WEFT_SHMEM_WIDE_INT_N(F, X) WEFT_SHMEM_WIDE_UINT_N(F, X) \
    WEFT_SHMEM_SIZES(F, X)

#define WEFT_SHMEM_DISTINCT_EXTENDED_AMO_TYPES(F, X) \
    WEFT_SHMEM_FLOATS(F, X) WEFT_SHMEM_DISTINCT_AMO_TYPES(F, X)
#define WEFT_SHMEM_EXTENDED_AMO_TYPES(F, X) WEFT_SHMEM_FLOATS(F, X) WEFT_SHMEM_AMO_TYPES(F, X)

#define WEFT_SHMEM_DISTINCT_BITWISE_AMO_TYPES(F, X) \
    WEFT_SHMEM_WIDE_UNSIGNED(F, X) WEFT_SHMEM_WIDE_INT_N(F, X)
#define WEFT_SHMEM_BITWISE_AMO_TYPES(F, X) \
    WEFT_SHMEM_DISTINCT_BITWISE_AMO_TYPES(F, X) WEFT_SHMEM_WIDE_UINT_N(F, X)

#define WEFT_SHMEM_DISTINCT_WAIT_TYPES(F, X) \
    WEFT_SHMEM_SHORTS(F, X) WEFT_SHMEM_DISTINCT_AMO_TYPES(F, X)
#define WEFT_SHMEM_WAIT_TYPES(F, X) WEFT_SHMEM_SHORTS(F, X) WEFT_SHMEM_AMO_TYPES(F, X)

#define WEFT_SHMEM_DISTINCT_BITWISE_REDUCE_TYPES(F, X) \
    WEFT_SHMEM_UNSIGNED(F, X) WEFT_SHMEM_NARROW_INT_N(F, X) WEFT_SHMEM_WIDE_INT_N(F, X)
#define WEFT_SHMEM_BITWISE_REDUCE_TYPES(F, X) \
    WEFT_SHMEM_DISTINCT_BITWISE_REDUCE_TYPES(F, X) WEFT_SHMEM_NARROW_UINT_N(F, X) \
    WEFT_SHMEM_WIDE_UINT_N(F, X) F(X, _size, size_t)

#define WEFT_SHMEM_DISTINCT_SUM_TYPES(F, X) \
    WEFT_SHMEM_DISTINCT_RMA_TYPES(F, X) WEFT_SHMEM_COMPLEXES(F, X)
#define WEFT_SHMEM_SUM_TYPES(F, X) WEFT_SHMEM_RMA_TYPES(F, X) WEFT_SHMEM_COMPLEXES(F, X)

/* The routines that are named by an element's bits get F(X, bits). */
#define WEFT_SHMEM_WIDTHS(F, X) F(X, 8) F(X, 16) F(X, 32) F(X, 64) F(X, 128)
/* clang-format on */

/* C++ has these only as an extension. */
__extension__ typedef float _Complex weft_complexf;
__extension__ typedef double _Complex weft_complexd;

#endif
