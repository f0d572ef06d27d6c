/* Stacks that take turns on one thread. swapcontext would make a system call at every turn. */
#ifndef WEFT_BACKEND_SIM_FIBER_H
#define WEFT_BACKEND_SIM_FIBER_H

#include <weft/detail/compiler.h>

/* Far more than the locals and recursion that weftcc and WEFT_STACK_BYTES allow. */
enum { WEFT_FIBER_BYTES = 1 << 20 };

/* It lies at the top of its own stack. */
typedef struct weft_fiber {
    void *resume_at;
    char *bottom;
    struct weft_fiber *next;
} weft_fiber;

/* Its first turn calls `body`, which must not return. NULL if memory is short. */
weft_fiber *weft_fiber_create(void (*body)(void));
void weft_fiber_destroy(weft_fiber *fiber);

/* Saves the caller's place in *from, and goes on at `to`. */
void weft_fiber_switch(void **from, void *to);

#endif
