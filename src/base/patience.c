#include "base/patience.h"
#include "base/arithmetic.h"

#include <sched.h>
#include <time.h>

enum { SPINS = 512, SHORTEST_NAP = 50000, LONGEST_NAP = 2000000 };

static int most_spins = SPINS, nap_divisor = 64;

void weft_patience_set(int processes, bool is_crowded) {
    most_spins = is_crowded ? 0 : SPINS;
    /* A token that goes round all processes meets a nap at each, and must not make naps grow. */
    nap_divisor = 64 + 4 * processes;
}

int64_t weft_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)1000000000 + now.tv_nsec;
}

int64_t weft_patience_rest(weft_patience *patience) {
    if (patience->spins < most_spins) {
        patience->spins++;
        weft_pause();
        return 0;
    }
    const int64_t now = weft_nanoseconds();
    if (!patience->began) patience->began = now;
    const int64_t waited = now - patience->began, nap = waited / nap_divisor;
    if (nap < SHORTEST_NAP) sched_yield();
    else nanosleep(&(struct timespec){.tv_nsec = weft_min(nap, LONGEST_NAP)}, NULL);
    return waited;
}

void weft_give_way(void) {
    if (!most_spins) sched_yield();
}
