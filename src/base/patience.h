/*
 * Waiting for a plain store from another process, which wakes nobody. A waiter spins, then yields,
 * and then naps for a small part of the time that it has waited.
 */
#ifndef WEFT_BASE_PATIENCE_H
#define WEFT_BASE_PATIENCE_H

#include <stdbool.h>
#include <stdint.h>

/* Starts as zeros. */
typedef struct {
    int spins;
    int64_t began; /* 0 while it spins */
} weft_patience;

/* `is_crowded` if the processes have fewer processors than they need to run at once. */
void weft_patience_set(int processes, bool is_crowded);

/* Lets a moment pass. Returns the nanoseconds since the spinning ended. */
int64_t weft_patience_rest(weft_patience *patience);

/* For a poll that found nothing, and whose caller may be about to poll again. */
void weft_give_way(void);

int64_t weft_nanoseconds(void);
static inline int64_t weft_milliseconds(void) { return weft_nanoseconds() / 1000000; }

static inline void weft_pause(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

#endif
