/*
 * A team of several threads is a crew of fibers. Each runs in turn until it comes to a collective,
 * and when all have come the crew does that for them, in the order of their ranks.
 */
#include "backend/cpu/teams.h"
#include "base/fiber.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <weft/reducer.h>

typedef struct {
    weft_fiber *fiber;
    weft_member member;
    const weft_collective *waits_for; /* NULL once it has run the whole task */
} seat;

typedef struct weft_crew {
    const weft_kernel *kernel;
    const weft_cpu_task *task;
    const void *arguments;
    seat *running;
    void *conductor; /* where a fiber goes back to */
} weft_crew;

static _Thread_local weft_crew *current_crew;
static _Thread_local weft_fiber *idle_fibers;
static pthread_key_t thread_end;

static void destroy_idle_fibers(void *unused WEFT_UNUSED) { weft_fibers_destroy(&idle_fibers); }
__attribute__((constructor)) static void watch_threads(void) {
    pthread_key_create(&thread_end, destroy_idle_fibers);
}

void weft_crew_meet(weft_crew *crew, const weft_collective *what) {
    crew->running->waits_for = what;
    weft_fiber_switch(&crew->running->fiber->resume_at, crew->conductor);
}

static _Noreturn void run_seats(void) {
    for (;;) {
        weft_crew *crew = current_crew;
        weft_cpu_task task = *crew->task;
        task.member = &crew->running->member;
        crew->kernel->run(&task, crew->arguments);
        weft_crew_meet(crew, NULL);
    }
}

static void combine(const seat *seats, int size) {
    _Alignas(WEFT_MAX_VALUE_ALIGN) char total[WEFT_MAX_VALUE_BYTES], next[WEFT_MAX_VALUE_BYTES];
    const weft_collective *first = seats->waits_for;
    first->identity(total);
    for (const seat *s = seats; s < seats + size; s++) {
        memcpy(next, s->waits_for->value, first->size);
        memcpy(s->waits_for->value, total, first->size);
        first->join(total, next);
    }
    for (const seat *s = seats; s < seats + size; s++)
        memcpy(first->kind == WEFT_PREFIX ? s->waits_for->total : s->waits_for->value, total,
               first->size);
}

static void hold_meeting(const weft_crew *crew, const seat *seats, int size) {
    const weft_collective *first = seats->waits_for;
    for (int rank = 1; rank < size; rank++) {
        const weft_collective *own = seats[rank].waits_for;
        if (own && own->kind == first->kind && own->size == first->size &&
            own->source == first->source)
            continue;
        WEFT_STOP(
            "in kernel \"%s\" (%s:%d), threads 0 and %d of a team do not come to the same barrier, "
            "broadcast, reduction or scan; every thread must make each of those calls",
            crew->kernel->name, crew->kernel->file, crew->kernel->line, rank);
    }
    if (first->kind == WEFT_REDUCTION || first->kind == WEFT_PREFIX) combine(seats, size);
    for (int rank = 0; first->kind == WEFT_BROADCAST && rank < size; rank++)
        if (rank != first->source)
            memcpy(seats[rank].waits_for->value, seats[first->source].waits_for->value,
                   first->size);
}

/* Every body ends with a meeting, so the seats all finish the task in the same round. */
static void conduct(weft_crew *crew, seat *seats, int size) {
    weft_crew *const outer = current_crew;
    current_crew = crew;
    for (;;) {
        for (crew->running = seats; crew->running < seats + size; crew->running++)
            weft_fiber_switch(&crew->conductor, crew->running->fiber->resume_at);
        if (!seats->waits_for) break;
        hold_meeting(crew, seats, size);
    }
    current_crew = outer;
}

static bool run_as_crew(weft_crew crew, weft_member member) {
    const int size = member.shape->team_size;
    seat *seats = malloc((size_t)size * sizeof *seats);
    pthread_setspecific(thread_end, &thread_end);
    member.crew = &crew;
    for (member.thread = 0; seats && member.thread < size; member.thread++) {
        seats[member.thread] = (seat){weft_fiber_take(&idle_fibers, run_seats), member, NULL};
        if (!seats[member.thread].fiber) break;
    }
    const bool is_complete = member.thread == size;
    if (is_complete && seats) conduct(&crew, seats, size);
    while (seats && member.thread-- > 0) weft_fiber_give(&idle_fibers, seats[member.thread].fiber);
    free(seats);
    return is_complete;
}

void weft_cpu_run_teams(const weft_kernel *kernel, weft_cpu_league *league,
                        const weft_cpu_task *task, const void *arguments) {
    const weft_team_shape *shape = &league->shape;
    const size_t fast = (size_t)weft_level_bytes(shape, 0),
                 bytes = fast + (size_t)weft_level_bytes(shape, 1);
    char *scratch = bytes ? aligned_alloc(WEFT_SCRATCH_ALIGNMENT, bytes) : NULL;
    const weft_member member = {.shape = shape,
                                .level = {scratch, scratch ? scratch + fast : NULL}};
    weft_cpu_task alone = *task;
    alone.member = &member;
    bool has_run = scratch || !bytes;
    if (has_run && shape->team_size == 1) kernel->run(&alone, arguments);
    else if (has_run)
        has_run = run_as_crew((weft_crew){.kernel = kernel, .task = task, .arguments = arguments},
                              member);
    if (!has_run) league->lacked_memory = true;
    free(scratch);
}
