/* The CPU back ends: seq, serial and OpenMP. */
#ifndef WEFT_BACKEND_CPU_H
#define WEFT_BACKEND_CPU_H

#include <weft/detail/descriptor.h>
#include <weft/league.h>

/* Runs a launch of `count` items to its end. */
weft_status weft_cpu_launch(weft_backend backend, const weft_launch *launch, int64_t count);

extern const weft_team_limits weft_cpu_team_limits;

/* True while this thread runs a kernel's body. */
extern _Thread_local bool weft_cpu_in_kernel;

/* How many threads a launch from this thread could have. */
int weft_cpu_threads(void);

void weft_cpu_describe(weft_description *description);

#endif
