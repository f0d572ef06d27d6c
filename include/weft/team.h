/*
 * Teams: kernels whose threads work together. A launch runs a league of independent teams, and
 * every thread of a team runs the body.
 *
 * A team is made of waves, whose threads are a GPU's vector lanes. weft_team_wave gives one as a
 * weft_team, so every call here also works across a wave. On the CPU a wave is one thread, whose
 * loops the compiler vectorises.
 */
#ifndef WEFT_TEAM_H
#define WEFT_TEAM_H

#include <weft/kernel.h>

/** WEFT_TEAM_FOR(name, team, arguments...) { ... } names its weft_team `team`. */
#define WEFT_TEAM_FOR(name, ...) WEFT_DEFINE_FOR(WEFT_ANYWHERE, team, name, __VA_ARGS__)

/** WEFT_TEAM_REDUCE(name, team, (reducer, partial), arguments...) joins every thread's `*partial`.
 */
#define WEFT_TEAM_REDUCE(name, handle, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_ANYWHERE, reduce, (team, handle), name, __VA_ARGS__)

/** The same, for CPU policies only. */
#define WEFT_HOST_TEAM_FOR(name, ...) WEFT_DEFINE_FOR(WEFT_HOST_ONLY, team, name, __VA_ARGS__)
#define WEFT_HOST_TEAM_REDUCE(name, handle, ...) \
    WEFT_DEFINE_WITH_RESULT(WEFT_HOST_ONLY, reduce, (team, handle), name, __VA_ARGS__)

/** weft_team_limits_of(policy, kernel, &limits) */
#define weft_team_limits_of(policy, kernel, limits) \
    ((void)weft_body_of_##kernel, weft_query_team_limits(policy, WEFT_KERNEL(kernel), limits))
WEFT_API weft_status weft_query_team_limits(weft_policy policy, const weft_kernel *kernel,
                                            weft_team_limits *limits);

/** This team's number in its league, and their count; or a wave's, in its team. */
WEFT_INLINE int64_t weft_team_index(weft_team team) { return team.index; }
WEFT_INLINE int64_t weft_team_count(weft_team team) { return team.count; }

/** This thread's number in the team, and their count. */
WEFT_INLINE int weft_team_rank(weft_team team) { return team.rank; }
WEFT_INLINE int weft_team_size(weft_team team) { return team.size; }

/** The wave that this thread is in. */
WEFT_INLINE weft_team weft_team_wave(weft_team team) { return weft_wave_of(team.member); }

/** WEFT_TEAM_EACH(team, j, n) or (team, j, begin, end): a loop whose iterations the threads share.
 */
#define WEFT_TEAM_EACH(team, index, ...) WEFT_SHARED_LOOP(weft_threads_of(team), index, __VA_ARGS__)

/** The same, shared among the team's waves: all the threads of a wave get the same indices. */
#define WEFT_WAVE_EACH(team, index, ...) WEFT_SHARED_LOOP(weft_waves_of(team), index, __VA_ARGS__)

/**
 * WEFT_TEAM_REDUCE_EACH(team, (reducer, variable), j, n) variable += ...;
 * is WEFT_TEAM_EACH from the identity, and then weft_team_reduce. Knowing the reducer lets a CPU
 * use its vector lanes, which C forbids for a plain floating-point sum. The loop cannot be left
 * early.
 */
#define WEFT_TEAM_REDUCE_EACH(team, partial, index, ...) \
    WEFT_REDUCING_LOOP(WEFT_FRESH_NAME, team, WEFT_OPEN partial, index, __VA_ARGS__)

/** Runs the statement after it on the team's first thread. The others do not wait. */
#define WEFT_TEAM_SINGLE(team)       \
    if (weft_team_rank(team) != 0) { \
    } else

/* Every thread of the team must make each of the next four calls, in the same order. */

/** Waits for the team. What its threads wrote before, all of them then see. */
WEFT_INLINE void weft_team_barrier(weft_team team) {
    weft_team_meet(team, (weft_collective){.kind = WEFT_BARRIER}, NULL);
}

/** weft_team_broadcast(team, &value, rank) gives every thread that thread's value, of any type. */
#define weft_team_broadcast(team, pointer, rank) \
    WEFT_BROADCAST_WITH(WEFT_FRESH_NAME, team, pointer, rank)

/** weft_team_reduce(team, reducer, &value) gives every thread the join of all their values. */
#define weft_team_reduce(team, reducer, pointer) \
    WEFT_COMBINE_WITH(WEFT_FRESH_NAME, WEFT_REDUCTION, team, reducer, pointer, NULL)

/**
 * weft_team_scan(team, reducer, &value, &total) gives each thread the join of the values of lower
 * ranks, and the join of all unless `total` is NULL.
 */
#define weft_team_scan(team, reducer, pointer, total) \
    WEFT_COMBINE_WITH(WEFT_FRESH_NAME, WEFT_PREFIX, team, reducer, pointer, total)

/*
 * Each call takes the next block of the bytes that the league asked for, aligned to a power of two
 * up to 64. Threads that make the same calls get the same blocks of a team's scratch. It holds junk
 * at first, and lasts until the body ends.
 */

/** In a GPU's shared memory. */
WEFT_INLINE void *weft_team_scratch(weft_team team, size_t bytes, size_t alignment) {
    return weft_take_scratch(team.member, WEFT_TEAM_ARENA, bytes, alignment);
}

WEFT_INLINE void *weft_thread_scratch(weft_team team, size_t bytes, size_t alignment) {
    return weft_take_scratch(team.member, WEFT_THREAD_ARENA, bytes, alignment);
}

/** In a GPU's main memory. */
WEFT_INLINE void *weft_team_large_scratch(weft_team team, size_t bytes, size_t alignment) {
    return weft_take_scratch(team.member, WEFT_LARGE_TEAM_ARENA, bytes, alignment);
}

WEFT_INLINE void *weft_thread_large_scratch(weft_team team, size_t bytes, size_t alignment) {
    return weft_take_scratch(team.member, WEFT_LARGE_THREAD_ARENA, bytes, alignment);
}

#endif
