/* One source for Weft and its peer, so it keeps to OpenSHMEM 1.4 unless the library has more. */
#ifndef WEFT_BENCH_SHMEM_CASES_H
#define WEFT_BENCH_SHMEM_CASES_H

#include <shmem.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARRAY_BYTES = 64 << 20 };

/* `run` is collective. It sets up, calls start and stop around `repeats` operations, and checks. */
typedef struct {
    const char *name;
    bool (*run)(long repeats, size_t size);
    size_t size;
    double target; /* the peer's time over Weft's; 0 for none */
} bench_case;

/* Each ends with a case that has no name. */
extern const bench_case transfer_cases[], collective_cases[];

extern int me, n_pes;
extern void *first_array, *second_array; /* on the symmetric heap */

void start(void);
void stop(void);

#endif
