/* Teams on the CPU. One thread runs all of a team's, so any size works on any number of cores. */
#ifndef WEFT_BACKEND_CPU_TEAMS_H
#define WEFT_BACKEND_CPU_TEAMS_H

#include "base/league.h"

#include <stdatomic.h>
#include <weft/detail/descriptor.h>

/* A launch of a team kernel. */
typedef struct {
    weft_team_shape shape;
    atomic_bool lacked_memory;
} weft_cpu_league;

void weft_cpu_run_teams(const weft_kernel *kernel, weft_cpu_league *league,
                        const weft_cpu_task *task, const void *arguments);

/* Runs a task of any kernel. `league` is NULL unless that has teams. */
static inline void weft_cpu_run(const weft_kernel *kernel, weft_cpu_league *league,
                                const weft_cpu_task *task, const void *arguments) {
    if (league) weft_cpu_run_teams(kernel, league, task, arguments);
    else kernel->run(task, arguments);
}

#endif
