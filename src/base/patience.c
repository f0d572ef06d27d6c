#include "base/patience.h"
#include "base/arithmetic.h"

#include <sched.h>
#include <time.h>

/*
 * In nanoseconds. Each poll can take the cache line away from its writer, so polls come a beat
 * apart only while a neighbouring core could still be answering, and then more slowly.
 */
enum { BEAT = 25, QUICK_POLLS = 5, SLOW_BEATS = 3, SPINNING = 20000 };
enum { SHORTEST_NAP = 50000, LONGEST_NAP = 2000000 };
enum { TIME_SLICE = 700000, TURN = 5000 };

static int most_spins, pauses_a_beat, nap_divisor;
static int64_t turns; /* the time in which all processes could have a look */
static _Thread_local int64_t no_yield_until;

/* A pause takes from 3 to 60 ns, depending on the processor. */
static int measure_beat(void) {
    enum { SAMPLE = 128, MOST = 32 };
    const int64_t start = weft_nanoseconds();
    for (int k = 0; k < SAMPLE; k++) weft_pause();
    const int64_t took = weft_nanoseconds() - start + 1;
    return (int)weft_max(1, weft_min(MOST, ((int64_t)SAMPLE * BEAT + took / 2) / took));
}

void weft_patience_set(int processes, bool is_crowded) {
    most_spins = is_crowded ? 0 : SPINNING / (SLOW_BEATS * BEAT);
    turns = (int64_t)TURN * (is_crowded ? processes : 1);
    pauses_a_beat = measure_beat();
    /* A token that goes round all processes meets a nap at each, and must not make naps grow. */
    nap_divisor = 64 + 4 * processes;
}

int64_t weft_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)1000000000 + now.tv_nsec;
}

/* A yield to a busy process costs its whole time slice, whereas a sleeper is woken ahead of it. */
static void yield(int64_t now) {
    sched_yield();
    const int64_t took = weft_nanoseconds() - now;
    if (took > TIME_SLICE + 4 * turns)
        no_yield_until = now + 10 * weft_min(took, 4 * (int64_t)TIME_SLICE);
}

int64_t weft_patience_rest(weft_patience *patience) {
    if (patience->spins < most_spins) {
        const int beats = patience->spins++ < QUICK_POLLS ? 1 : SLOW_BEATS;
        for (int k = 0; k < beats * pauses_a_beat; k++) weft_pause();
        return 0;
    }
    const int64_t now = weft_nanoseconds();
    if (!patience->began) patience->began = now;
    const int64_t waited = now - patience->began, nap = waited / nap_divisor;
    if (nap < SHORTEST_NAP && now >= no_yield_until) yield(now);
    else
        nanosleep(
            &(struct timespec){.tv_nsec = weft_min(weft_max(nap, turns), LONGEST_NAP + 8 * turns)},
            NULL);
    return waited;
}

void weft_give_way(void) {
    if (!most_spins) sched_yield();
}
