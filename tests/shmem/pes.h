/*
 * These suites run under weftrun. Every PE runs every test, with the same random numbers, and the
 * first failure ends the job. The type lists are the specification's, apart from the library's own.
 */
#ifndef WEFT_TESTS_SHMEM_PES_H
#define WEFT_TESTS_SHMEM_PES_H

#include "../support.h"

#include <shmemx.h>
#include <stdio.h>

extern int me, n_pes, next, previous; /* neighbours in a ring */

#define PE_CASE(name) cmocka_unit_test_setup_teardown(name, begin_test, end_on_pes)
int end_on_pes(void **state);

#define RUN_ON_PES(tests) run_on_pes(tests, COUNT_OF(tests))
int run_on_pes(const struct CMUnitTest *tests, size_t count);

/* Zeroed, and freed when the test ends. */
void *symmetric(size_t count, size_t size);

/* Alternates between the heap and a static array. Zeroed; lasts until the next call. */
enum { PLACE_BYTES = 1 << 16 };
void *symmetric_place(void);

/* Runs `body` on that many threads, and waits for them. */
void on_threads(int count, void (*body)(int thread));

// clang-format off
#define OLD_INTEGERS(F) F(int, int) F(long, long) F(longlong, long long)
#define BITWISE_AMO_TYPES(F) \
    F(uint, unsigned) F(ulong, unsigned long) F(ulonglong, unsigned long long) \
    F(int32, int32_t) F(int64, int64_t) F(uint32, uint32_t) F(uint64, uint64_t)
#define AMO_TYPES(F) OLD_INTEGERS(F) BITWISE_AMO_TYPES(F) F(size, size_t) F(ptrdiff, ptrdiff_t)
#define FLOATS(F) F(float, float) F(double, double)
#define REALS(F) FLOATS(F) F(longdouble, long double)
#define COMPLEXES(F) F(complexf, float _Complex) F(complexd, double _Complex)
#define NARROW_BITWISE_TYPES(F) \
    F(uchar, unsigned char) F(ushort, unsigned short) \
    F(int8, int8_t) F(int16, int16_t) F(uint8, uint8_t) F(uint16, uint16_t)
#define RMA_TYPES(F) \
    AMO_TYPES(F) REALS(F) NARROW_BITWISE_TYPES(F) F(char, char) F(schar, signed char) F(short, short)
// clang-format on

/* SPELLED calls a routine by one of its four names. */
enum { PLAIN, WITH_CONTEXT, GENERIC, GENERIC_WITH_CONTEXT, SPELLINGS };
extern shmem_ctx_t reversed; /* numbers the PEs backwards */

#define SPELLED_IN(prefix, how, name, routine, pe, ...)                             \
    ((how) == PLAIN ? prefix##_##name##_##routine(__VA_ARGS__, pe)                  \
     : (how) == WITH_CONTEXT                                                        \
         ? prefix##_ctx_##name##_##routine(reversed, __VA_ARGS__, n_pes - 1 - (pe)) \
     : (how) == GENERIC ? prefix##_##routine(__VA_ARGS__, pe)                       \
                        : prefix##_##routine(reversed, __VA_ARGS__, n_pes - 1 - (pe)))
#define SPELLED(...) SPELLED_IN(shmem, __VA_ARGS__)

#endif
