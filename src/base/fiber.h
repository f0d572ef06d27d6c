/* Stacks that take turns on one thread. swapcontext would make a system call at every turn. */
#ifndef WEFT_BASE_FIBER_H
#define WEFT_BASE_FIBER_H

#include <weft/detail/compiler.h>

/* Far more than a GPU thread may use. Below it lies a guard, where an overflow crashes. */
enum { WEFT_FIBER_BYTES = 1 << 20 };

/* It lies at the top of its own stack. */
typedef struct weft_fiber {
    void *resume_at;
    char *bottom;
    struct weft_fiber *next;
} weft_fiber;

/*
 * Takes a fiber from a list of idle ones, or else makes one whose first turn calls `body`. That
 * must never return, but loop. NULL if memory is short.
 */
weft_fiber *weft_fiber_take(weft_fiber **idle, void (*body)(void));
void weft_fiber_give(weft_fiber **idle, weft_fiber *fiber);
void weft_fibers_destroy(weft_fiber **list);

/* Saves the caller's place in *from, and goes on at `to`. */
void weft_fiber_switch(void **from, void *to);

#endif
