/* What simulated GPU code and the simulator in the library know of each other. */
#ifndef WEFT_DEVICE_SIMULATOR_H
#define WEFT_DEVICE_SIMULATOR_H

#include "launch.h"

typedef struct {
    const char *name;
    void (*run)(const void *, const void *, const void *);
    uint64_t parameter_bytes[WEFT_MOST_PARAMETERS]; /* 0 for those that it lacks */
} weft_sim_function;

typedef struct {
    const void *start;
    uint64_t bytes;
} weft_sim_constant;

/* An image's code for the simulator is a pointer to this. Each list ends with NULL. */
typedef struct {
    const weft_sim_function *functions;
    const weft_sim_constant *constants;
} weft_sim_module;

/* The manner of an access is its alignment times WEFT_SIM_ALIGNED, plus these. */
enum {
    WEFT_SIM_WRITES = 1,
    WEFT_SIM_YIELDS = 2,
    WEFT_SIM_CONSTANT = 4,
    WEFT_SIM_CAPTURED = 8,
    WEFT_SIM_ALIGNED = 16
};

/*
 * weftcc adds calls of these. A `place` is "file:line", and perhaps the calls that lead there on a
 * second line. It is NULL in Weft's own code.
 */

/* Checks an access, and returns where its bytes really are. `base` is what it was derived from. */
WEFT_API void *weft_sim_access(void *pointer, size_t bytes, uint32_t manner, const void *base,
                               const char *place);
/* For a local, constant or captured object that weftcc could see. */
WEFT_API void weft_sim_check_bounds(int64_t offset, size_t bytes, uint32_t manner,
                                    size_t object_bytes, const char *place);
WEFT_API void weft_sim_check_division(uint32_t is_by_zero, uint32_t overflows, const char *place);
WEFT_API void weft_sim_trap(const char *place);
WEFT_API void weft_sim_item(const int64_t *index, uint32_t rank);
/* Names the barrier or shuffle that follows. Each in the program has a `number` of its own. */
WEFT_API void weft_sim_meeting(uint32_t number, const char *place);

/* A lane stays on its fiber, so these never change under it. */
#define WEFT_SIM_QUERY WEFT_API __attribute__((const))
WEFT_SIM_QUERY uint32_t weft_sim_thread(void);
WEFT_SIM_QUERY uint32_t weft_sim_group(void);
WEFT_SIM_QUERY uint32_t weft_sim_groups(void);
WEFT_SIM_QUERY uint32_t weft_sim_wave_size(void);
WEFT_SIM_QUERY void *weft_sim_shared(void);
WEFT_SIM_QUERY bool weft_sim_is_on_stack(const void *pointer);

WEFT_API uint32_t weft_sim_stack_depth(void);
WEFT_API void weft_sim_barrier(void);
WEFT_API void weft_sim_yield(void);
WEFT_API uint64_t weft_sim_gather(void);

/* Gives the value of lane `source`, or the set of those whose values are true, or equal its own. */
enum { WEFT_SIM_VOTE = 64, WEFT_SIM_MATCH };
WEFT_API uint64_t weft_sim_exchange(uint64_t value, uint32_t source, uint64_t lanes);

#endif
