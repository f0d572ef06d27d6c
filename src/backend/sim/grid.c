#include "backend/sim/grid.h"

#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PARAMETER_ALIGNMENT = 256, JUNK = 0xdb };

_Thread_local weft_sim_lane *weft_sim_running;

static size_t round_up(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

uint32_t weft_sim_random_below(weft_sim_grid *grid, uint32_t limit) {
    uint64_t bits = grid->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    return (uint32_t)((bits >> 32) * limit >> 32);
}

static bool are_coprime(uint32_t a, uint32_t b) {
    for (uint32_t rest; b > 0; a = b, b = rest) rest = a % b;
    return a == 1;
}

weft_sim_grid *weft_sim_grid_create(const weft_sim_kernel *kernel, uint32_t groups,
                                    uint32_t threads, size_t shared_bytes, void *const *parameters,
                                    uint64_t seed) {
    const uint64_t *sizes = kernel->function->parameter_bytes;
    size_t offsets[WEFT_MOST_PARAMETERS],
        bytes = round_up(sizeof(weft_sim_grid), PARAMETER_ALIGNMENT);
    for (int k = 0; k < WEFT_MOST_PARAMETERS; k++) {
        offsets[k] = bytes;
        bytes += round_up(sizes[k], PARAMETER_ALIGNMENT);
    }
    weft_sim_grid *grid = aligned_alloc(PARAMETER_ALIGNMENT, bytes);
    if (!grid) return NULL;
    *grid = (weft_sim_grid){.kernel = kernel,
                            .groups = groups,
                            .threads = threads,
                            .shared_bytes = shared_bytes,
                            .parameters_end = (char *)grid + bytes,
                            .random = seed};
    for (int k = 0; k < WEFT_MOST_PARAMETERS; k++) {
        grid->parameters[k] = (char *)grid + offsets[k];
        if (sizes[k]) memcpy(grid->parameters[k], parameters[k], sizes[k]);
    }
    /* Such a stride visits every group once. */
    grid->next_group = weft_sim_random_below(grid, groups);
    do grid->group_stride = 1 + weft_sim_random_below(grid, groups);
    while (!are_coprime(grid->group_stride, groups));
    return grid;
}

/* After a fault some fibers are left in the middle of a kernel. */
void weft_sim_grid_destroy(weft_sim_grid *grid) {
    weft_fiber *abandoned = NULL;
    for (uint32_t k = 0; k < grid->resident_count; k++) {
        const weft_sim_lane *lanes = grid->resident[k]->lanes;
        for (uint32_t thread = 0; thread < grid->threads; thread++)
            if (lanes[thread].fiber) weft_fiber_give(&abandoned, lanes[thread].fiber);
        free(grid->resident[k]);
    }
    weft_fibers_destroy(&abandoned);
    free(grid);
}

static void describe_fault(const weft_sim_lane *lane, const char *place, const char *what) {
    const weft_sim_grid *grid = lane->group->grid;
    const char *name = grid->kernel->function->name, *calls = place ? strchr(place, '\n') : NULL;
    weft_error_set("kernel \"%.*s\" ", (int)(strrchr(name, '$') - name), name);
    if (place) weft_error_append("(%.*s) ", (int)strcspn(place, "\n"), place);
    weft_error_append("%.*s", (int)strcspn(what, "\n"), what);
    for (uint32_t d = 0; place && d < lane->rank; d++)
        weft_error_append("%s%" PRId64 "%s", d ? ", " : ", at index (", lane->index[d],
                          d + 1 < lane->rank ? "" : ")");
    if (strchr(what, '\n')) weft_error_append("\n  %s", strchr(what, '\n') + 1);
    if (calls) weft_error_append("\n  by way of %s", calls + 1);
    memcpy(grid->core->fault, weft_error_text(), sizeof grid->core->fault);
}

void weft_sim_fail(const char *place, const char *format, ...) {
    char what[WEFT_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    describe_fault(weft_sim_running, place, what);
    weft_sim_yield();
}

void weft_sim_yield(void) {
    const weft_sim_lane *lane = weft_sim_running;
    weft_fiber_switch(&lane->fiber->resume_at, lane->group->grid->core->scheduler);
}

void weft_sim_sometimes_yield(void) {
    if (weft_sim_random_below(weft_sim_running->group->grid, 4) == 0) weft_sim_yield();
}

/* A fiber whose lane has ended runs the next one that it is given. */
static _Noreturn void run_lanes(void) {
    for (;;) {
        const weft_sim_grid *grid = weft_sim_running->group->grid;
        grid->kernel->function->run(grid->parameters[0], grid->parameters[1], grid->parameters[2]);
        weft_sim_running->has_ended = true;
        weft_sim_yield();
    }
}

static void run_out_of_memory(weft_sim_core *core) {
    snprintf(core->fault, sizeof core->fault,
             "the host has no memory left for the simulator; free some");
}

static void give_turn(weft_sim_lane *lane, weft_sim_core *core) {
    if (!lane->fiber) lane->fiber = weft_fiber_take(&core->idle_fibers, run_lanes);
    if (!lane->fiber) {
        run_out_of_memory(core);
        return;
    }
    weft_sim_running = lane;
    lane->waits_at = NULL;
    weft_fiber_switch(&core->scheduler, lane->fiber->resume_at);
    if (!lane->has_ended) return;
    weft_fiber_give(&core->idle_fibers, lane->fiber);
    lane->fiber = NULL;
    lane->group->live_lanes--;
}

static void start_group(weft_sim_grid *grid) {
    const size_t alignment = _Alignof(weft_sim_group_state),
                 shared = round_up(grid->shared_bytes, alignment),
                 lanes = round_up(grid->threads * (sizeof(weft_sim_lane) + sizeof(uint16_t)),
                                  alignment);
    weft_sim_group_state *group = aligned_alloc(alignment, sizeof *group + shared + lanes);
    if (!group) {
        run_out_of_memory(grid->core);
        return;
    }
    memset(group, 0, sizeof *group);
    memset(group->shared, JUNK, grid->shared_bytes);
    group->lanes = group->barrier.lanes = memset(group->shared + shared, 0, lanes);
    group->order = (uint16_t *)(group->lanes + grid->threads);
    group->grid = grid;
    group->device = grid->core->device;
    group->number = grid->next_group;
    group->live_lanes = group->barrier.expected = grid->threads;
    for (uint32_t thread = 0; thread < grid->threads; thread++) {
        group->lanes[thread].group = group;
        group->lanes[thread].thread = thread;
        const uint32_t other = weft_sim_random_below(grid, thread + 1);
        group->order[thread] = group->order[other];
        group->order[other] = (uint16_t)thread;
    }
    grid->next_group = (grid->next_group + grid->group_stride) % grid->groups;
    grid->started++;
    grid->resident[grid->resident_count++] = group;
}

/* No lane can run, so some never came to the meeting that the others are at. */
static void report_stall(const weft_sim_group_state *group) {
    const weft_sim_lane *waiter = group->lanes;
    while (waiter->has_ended) waiter++;
    const weft_sim_meeting_point *point = waiter->waits_at;
    const bool is_barrier = point == &group->barrier;
    const weft_sim_lane *absent = point->lanes;
    while (absent->waits_at == point ||
           (!is_barrier && !(point->set >> (absent - point->lanes) & 1)))
        absent++;
    char what[256];
    snprintf(what, sizeof what,
             "waits at a barrier that %u of the %s's %u threads miss\nThread %u of group %u %s.",
             point->expected - point->arrived, is_barrier ? "group" : "wave", point->expected,
             absent->thread, group->number, absent->has_ended ? "has ended" : "waits at another");
    describe_fault(waiter, waiter->meeting_place, what);
}

/* Returns whether any lane came to a meeting. */
static bool run_group(weft_sim_group_state *group) {
    weft_sim_grid *grid = group->grid;
    const uint32_t live = group->live_lanes;
    bool has_run = false, has_met = false;
    for (uint32_t k = 0, at = weft_sim_random_below(grid, grid->threads);
         k < grid->threads && !*grid->core->fault; k++) {
        weft_sim_lane *lane = &group->lanes[group->order[at]];
        if (++at == grid->threads) at = 0;
        if (lane->has_ended || (lane->waits_at && lane->waits_at->round == lane->round)) continue;
        give_turn(lane, grid->core);
        has_run = true;
        has_met |= lane->waits_at != NULL;
    }
    if (!has_run) report_stall(group);
    else if (!has_met && group->live_lanes == live)
        sched_yield(); /* it may be waiting for another process */
    return has_met;
}

bool weft_sim_grid_step(weft_sim_grid *grid, weft_sim_core *core) {
    grid->core = core;
    while (!*core->fault && grid->resident_count < WEFT_SIM_RESIDENT_GROUPS &&
           grid->started < grid->groups)
        start_group(grid);
    if (*core->fault) return true;
    const uint32_t chosen = weft_sim_random_below(grid, grid->resident_count);
    weft_sim_group_state *group = grid->resident[chosen];
    /* A group that is getting on keeps its turn for a while, and its stacks stay in the cache. */
    while (run_group(group) && group->live_lanes > 0 && !*core->fault &&
           weft_sim_random_below(grid, 64) > 0) {
    }
    if (group->live_lanes == 0) {
        grid->resident[chosen] = grid->resident[--grid->resident_count];
        free(group);
    }
    return *core->fault || (grid->resident_count == 0 && grid->started == grid->groups);
}

void weft_sim_item(const int64_t *index, uint32_t rank) {
    weft_sim_lane *lane = weft_sim_running;
    lane->rank = rank;
    for (uint32_t d = 0; d < rank; d++) lane->index[d] = index[d];
}

uint32_t weft_sim_thread(void) { return weft_sim_running->thread; }
uint32_t weft_sim_group(void) { return weft_sim_running->group->number; }
uint32_t weft_sim_groups(void) { return weft_sim_running->group->grid->groups; }
uint32_t weft_sim_wave_size(void) { return weft_sim_running->group->grid->core->wave_size; }
void *weft_sim_shared(void) { return weft_sim_running->group->shared; }

bool weft_sim_is_on_stack(const void *pointer) {
    const weft_fiber *fiber = weft_sim_running->fiber;
    return (uintptr_t)pointer >= (uintptr_t)fiber->bottom && (uintptr_t)pointer < (uintptr_t)fiber;
}

uint32_t weft_sim_stack_depth(void) {
    return (uint32_t)((uintptr_t)weft_sim_running->fiber - (uintptr_t)__builtin_frame_address(0));
}
