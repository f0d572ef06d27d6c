/*
 * Tests launch on weft_par, and ctest runs each program once for every WEFT_BACKEND.
 * An error that a test does not claim with assert_failed fails it.
 */
#ifndef WEFT_TESTS_SUPPORT_H
#define WEFT_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define TEST(name) static void name(void **state WEFT_UNUSED)
#define CASE(name) cmocka_unit_test_setup_teardown(name, begin_test, end_test)
int begin_test(void **state);
int end_test(void **state);

/* These end the program as a counted skip: always, or if the back end cannot run here. */
_Noreturn void skip_suite(const char *reason);
void require_backend(void);
weft_backend backend_in_use(void);
bool on_gpu(void); /* a simulated one too */

/* A count of trials or items, cut to a tenth for the simulator's speed. */
int64_t affordable(int64_t count);

/* The last call must have reported this status, with a message that contains `text`. */
void assert_failed(weft_status status, const char *text);
void assert_contains(const char *whole, const char *part);

/* Seeded afresh for each test, from WEFT_TEST_SEED if that is set. */
uint64_t random_bits(void);
int64_t random_in(int64_t low, int64_t high); /* both included */
int64_t random_size(int64_t most); /* small and large alike, and often next to a power of two */

/* These are zeroed or copied, and are freed when the test ends. */
void *host_array(int64_t count, size_t size);
void *device_array(int64_t count, size_t size);
void *uploaded(const void *host, int64_t count, size_t size);
void *downloaded(const void *device, int64_t count, size_t size);
void free_arrays(void);

typedef struct {
    int status;
    char text[16384]; /* standard output and error together */
} outcome;

/* Runs a shell command, or this very program with `environment` set and one argument. */
__attribute__((format(printf, 1, 2))) const outcome *shell(const char *format, ...);
const outcome *run_self(const char *environment, const char *argument);

#endif
