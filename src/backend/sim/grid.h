/* One launch on a simulated GPU: a grid of groups, each of lanes that run as fibers. */
#ifndef WEFT_BACKEND_SIM_GRID_H
#define WEFT_BACKEND_SIM_GRID_H

#include "base/error.h"
#include "base/fiber.h"

#include <simulator.h>

enum {
    WEFT_SIM_PROCESSORS = 2,
    WEFT_SIM_GROUPS_PER_PROCESSOR = 4,
    WEFT_SIM_RESIDENT_GROUPS = WEFT_SIM_PROCESSORS * WEFT_SIM_GROUPS_PER_PROCESSOR,
    WEFT_SIM_MOST_RUNNING_KERNELS = 4,
    WEFT_SIM_WAVE_WIDTHS = 7, /* from 1 lane to 64 */
    WEFT_SIM_SHARED_BYTES = 64 << 10,
};

typedef struct {
    const weft_sim_function *function;
    const weft_sim_constant *constants; /* of its module, by address */
    size_t constant_count;
} weft_sim_kernel;

/* What a device's thread keeps from launch to launch. */
typedef struct {
    int device;
    uint32_t wave_size;
    weft_fiber *idle_fibers;
    void *scheduler; /* where a lane goes back to */
    char fault[WEFT_MESSAGE_BYTES];
} weft_sim_core;

typedef struct {
    const weft_sim_kernel *kernel;
    uint32_t groups, threads;
    size_t shared_bytes;
    char *parameters[WEFT_MOST_PARAMETERS], *parameters_end;

    weft_sim_core *core;
    uint64_t random;
    uint32_t started, next_group, group_stride;
    uint32_t resident_count;
    struct weft_sim_group *resident[WEFT_SIM_RESIDENT_GROUPS];
} weft_sim_grid;

/* A barrier, or an exchange among some lanes. Everyone has arrived when the round moves on. */
typedef struct {
    struct weft_sim_lane *lanes; /* of the group, or of the wave */
    uint64_t set;                /* of the wave's that take part */
    uint32_t expected, arrived, round;
    const struct weft_sim_lane *first;
} weft_sim_meeting_point;

typedef struct weft_sim_lane {
    struct weft_sim_group *group;
    weft_fiber *fiber; /* NULL before it starts, and after it ends */
    uint32_t thread;
    bool has_ended, seeks_company;
    const weft_sim_meeting_point *waits_at;
    uint32_t round, meeting, source;
    const char *meeting_place;
    uint64_t sent, received;
    /* Pending exchanges whose lowest lane is this: one for each width, and one that it gathered. */
    weft_sim_meeting_point exchanges[WEFT_SIM_WAVE_WIDTHS + 1];
    uint32_t rank; /* of the item that it runs, or 0 */
    int64_t index[WEFT_MAX_RANK];
} weft_sim_lane;

typedef struct weft_sim_group {
    weft_sim_grid *grid;
    int device;
    uint32_t number, live_lanes;
    weft_sim_meeting_point barrier;
    weft_sim_lane *lanes; /* these two follow its shared memory */
    uint16_t *order;
    _Alignas(WEFT_MAX_VALUE_ALIGN) char shared[];
} weft_sim_group_state;

extern _Thread_local weft_sim_lane *weft_sim_running;

/* Copies the parameters. NULL if memory is short. */
weft_sim_grid *weft_sim_grid_create(const weft_sim_kernel *kernel, uint32_t groups,
                                    uint32_t threads, size_t shared_bytes, void *const *parameters,
                                    uint64_t seed);
void weft_sim_grid_destroy(weft_sim_grid *grid);

/* Runs one group for a while. Returns whether the launch has ended, well or with a fault. */
bool weft_sim_grid_step(weft_sim_grid *grid, weft_sim_core *core);

uint32_t weft_sim_random_below(weft_sim_grid *grid, uint32_t limit);

/* Yields one time in a few, where always yielding would only starve a compare-and-swap. */
void weft_sim_sometimes_yield(void);

/* Ends the running lane's launch with a fault. The format goes on from the kernel's name and place.
 */
__attribute__((format(printf, 2, 3))) void weft_sim_fail(const char *place, const char *format,
                                                         ...);

#endif
