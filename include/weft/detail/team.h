/* What a team's threads know, and what they do inline. A GPU's collectives are in the device
 * library. */
#ifndef WEFT_DETAIL_TEAM_H
#define WEFT_DETAIL_TEAM_H

#include <weft/detail/failure.h>
#include <weft/league.h>

/* Each level of scratch has an arena for the team, followed by one for each thread. */
enum {
    WEFT_TEAM_ARENA,
    WEFT_THREAD_ARENA,
    WEFT_LARGE_TEAM_ARENA,
    WEFT_LARGE_THREAD_ARENA,
    WEFT_ARENAS
};
enum { WEFT_SCRATCH_LEVELS = 2, WEFT_SCRATCH_ALIGNMENT = 64 };

/* The league's option that sizes an arena. */
WEFT_INLINE const char *weft_option_of(int arena) {
    return arena == WEFT_TEAM_ARENA         ? "scratch"
           : arena == WEFT_THREAD_ARENA     ? "thread_scratch"
           : arena == WEFT_LARGE_TEAM_ARENA ? "large_scratch"
                                            : "large_thread_scratch";
}

/* A league, as the library has settled it. */
typedef struct weft_team_shape {
    int32_t team_size, lanes_log2;
    uint64_t multiplier; /* these two divide by the team's size */
    int64_t shift;
    int64_t asked[WEFT_ARENAS], room[WEFT_ARENAS]; /* the room adds some for alignment */
} weft_team_shape;

WEFT_INLINE int64_t weft_level_bytes(const weft_team_shape *shape, int level) {
    const int arena = level ? WEFT_LARGE_TEAM_ARENA : WEFT_TEAM_ARENA;
    return (shape->room[arena] + shape->team_size * shape->room[arena + 1] +
            WEFT_SCRATCH_ALIGNMENT - 1) &
           -WEFT_SCRATCH_ALIGNMENT;
}

/* One thread of a team. */
typedef struct weft_member {
    const weft_team_shape *shape;
    int thread;
    char *level[WEFT_SCRATCH_LEVELS];
    struct weft_crew *crew; /* the fibers that are a CPU's team */
    int64_t taken[WEFT_ARENAS], end[WEFT_ARENAS];
} weft_member;

/* A body gets the address of this in place of its indices'. */
typedef struct {
    int64_t index, count;
    int rank, size;
    bool is_wave;
    weft_member *member;
} weft_team;

WEFT_INLINE weft_team weft_team_at(const void *index) { return *(const weft_team *)index; }

WEFT_INLINE weft_team weft_wave_of(weft_member *member) {
#ifdef WEFT_DEVICE_PASS
    const int shift = member->shape->lanes_log2;
#else
    const int shift = 0;
#endif
    return (weft_team){member->thread >> shift,
                       member->shape->team_size >> shift,
                       member->thread & ((1 << shift) - 1),
                       1 << shift,
                       true,
                       member};
}

WEFT_INLINE void *weft_take_scratch(weft_member *member, int arena, size_t size, size_t alignment) {
    const weft_team_shape *shape = member->shape;
    const int64_t start =
        arena % 2 ? shape->room[arena - 1] + member->thread * shape->room[arena] : 0;
    const int64_t at = (start + member->end[arena] + (int64_t)alignment - 1) & -(int64_t)alignment;
    const char *option = weft_option_of(arena);
    if (alignment - 1 >= WEFT_SCRATCH_ALIGNMENT || (alignment & (alignment - 1)))
        WEFT_STOP("scratch cannot be aligned to %zu; use a power of two up to 64", alignment);
    if (size > (size_t)(shape->asked[arena] - member->taken[arena]))
        WEFT_STOP("a kernel takes %zu bytes of scratch, but its league has .%s = %lld; raise that",
                  (size_t)member->taken[arena] + size, option, (long long)shape->asked[arena]);
    member->taken[arena] += (int64_t)size;
    member->end[arena] = at + (int64_t)size - start;
    if (member->end[arena] > shape->room[arena])
        WEFT_STOP("alignment takes a kernel's scratch to %lld bytes, but its league has .%s = "
                  "%lld; raise that",
                  (long long)member->end[arena], option, (long long)shape->asked[arena]);
    return member->level[arena / 2] + at;
}

/* Those who share a loop. A GPU's take turns, for memory's sake; a CPU's take a stretch each. */
typedef struct {
    int64_t rank, count;
    const weft_team_shape *shape; /* NULL if they are the lanes of a wave */
    int lanes_log2;               /* of each, if they are waves */
} weft_sharers;

WEFT_INLINE weft_sharers weft_threads_of(weft_team team) {
    return (weft_sharers){team.rank, team.size, team.is_wave ? NULL : team.member->shape, 0};
}

WEFT_INLINE weft_sharers weft_waves_of(weft_team team) {
    const weft_team wave = weft_wave_of(team.member);
    if (team.is_wave) return (weft_sharers){0, 1, NULL, 0};
    return (weft_sharers){wave.index, wave.count, team.member->shape,
                          team.member->shape->lanes_log2};
}

#ifdef WEFT_DEVICE_PASS
WEFT_INLINE int64_t weft_share_start(weft_sharers s, int64_t count WEFT_UNUSED) { return s.rank; }
WEFT_INLINE int64_t weft_share_step(weft_sharers s) { return s.count; }

/* A compiler unrolls a loop only if it can count the trips, which it will not do by dividing. */
WEFT_INLINE int64_t weft_share_trips(weft_sharers s, int64_t count) {
    __extension__ typedef unsigned __int128 wide;
    const uint64_t rounded = (uint64_t)(count - s.rank + s.count - 1);
    if (!s.shape) return (int64_t)(rounded >> __builtin_ctz((unsigned)s.count));
    return (int64_t)((uint64_t)((wide)(2 * rounded << s.lanes_log2) * s.shape->multiplier >> 64) >>
                     s.shape->shift);
}
#else
WEFT_INLINE int64_t weft_share_start(weft_sharers s, int64_t count) {
    return s.count == 1
               ? 0
               : count / s.count * s.rank + (s.rank < count % s.count ? s.rank : count % s.count);
}
WEFT_INLINE int64_t weft_share_step(weft_sharers s WEFT_UNUSED) { return 1; }
WEFT_INLINE int64_t weft_share_trips(weft_sharers s, int64_t count) {
    return s.count == 1 ? count : count / s.count + (s.rank < count % s.count);
}
#endif

WEFT_INLINE int64_t weft_length(int64_t begin, int64_t end) {
    return end > begin ? end - begin : 0;
}

/* Declares the index, and the trips that are left. */
#define WEFT_SHARE(sharers, j, ...) \
    WEFT_CAT(WEFT_SHARE_, WEFT_COUNT(__VA_ARGS__))(sharers, j, __VA_ARGS__)
#define WEFT_SHARE_1(sharers, j, end) WEFT_SHARE_2(sharers, j, 0, end)
#define WEFT_SHARE_2(sharers, j, begin, end)                                              \
    weft_begin_of_##j = (begin), weft_count_of_##j = weft_length(weft_begin_of_##j, end), \
    weft_left_of_##j = weft_share_trips(sharers, weft_count_of_##j),                      \
    j = weft_begin_of_##j + weft_share_start(sharers, weft_count_of_##j)
#define WEFT_SHARED_LOOP(sharers, j, ...)                                    \
    for (int64_t WEFT_SHARE(sharers, j, __VA_ARGS__); weft_left_of_##j != 0; \
         weft_left_of_##j--, j += weft_share_step(sharers))

typedef enum {
    WEFT_BARRIER,
    WEFT_BROADCAST,
    WEFT_REDUCTION,
    WEFT_PREFIX,
    WEFT_BODY_END
} weft_collective_kind;

typedef struct {
    weft_collective_kind kind;
    size_t size, alignment;
    void (*identity)(void *value);
    void (*join)(void *left, const void *right);
    void *value, *total;
    int source;
} weft_collective;

void weft_gpu_team_meet(const weft_team *team, const weft_collective *what);
WEFT_API void weft_crew_meet(struct weft_crew *crew, const weft_collective *what);

/* `spare` holds two values. The library sees only those, so the caller's can stay in registers. */
WEFT_INLINE void weft_team_meet(weft_team team, weft_collective what, void *spare WEFT_UNUSED) {
    if (what.kind == WEFT_BROADCAST && (unsigned)what.source >= (unsigned)team.size)
        WEFT_STOP("a broadcast comes from rank %d, but there are %d threads", what.source,
                  team.size);
#ifdef WEFT_DEVICE_PASS
    weft_gpu_team_meet(&team, &what);
#else
    if (team.size == 1) {
        if (what.total) __builtin_memcpy(what.total, what.value, what.size);
        if (what.kind == WEFT_PREFIX) what.identity(what.value);
        return;
    }
    const weft_collective lent = {what.kind,
                                  what.size,
                                  what.alignment,
                                  what.identity,
                                  what.join,
                                  spare,
                                  spare ? (char *)spare + what.size : NULL,
                                  what.source};
    if (spare) __builtin_memcpy(lent.value, what.value, what.size);
    weft_crew_meet(team.member->crew, &lent);
    if (what.total) __builtin_memcpy(what.total, lent.total, what.size);
    if (spare) __builtin_memcpy(what.value, lent.value, what.size);
#endif
}

#define WEFT_BROADCAST_WITH(spare, team, pointer, rank)                    \
    __extension__({                                                        \
        __typeof__(*(pointer)) spare[2];                                   \
        weft_team_meet(team,                                               \
                       (weft_collective){.kind = WEFT_BROADCAST,           \
                                         .size = sizeof *spare,            \
                                         .alignment = __alignof__(*spare), \
                                         .value = (pointer),               \
                                         .source = (rank)},                \
                       spare);                                             \
    })

#define WEFT_COMBINE_WITH(spare, kind, team, reducer, pointer, total)                              \
    __extension__({                                                                                \
        weft_value(reducer) spare[2];                                                              \
        weft_team_meet(team,                                                                       \
                       (weft_collective){                                                          \
                           kind, sizeof *spare, __alignof__(*spare),                               \
                           WEFT_CAT(weft_identity_of_, reducer), WEFT_CAT(weft_join_of_, reducer), \
                           WEFT_TYPED(reducer, pointer),                                           \
                           _Generic((total), weft_value(reducer) *: (total), void *: (total)), 0}, \
                       spare);                                                                     \
    })

/* A CPU deals the items out to an array of partial results, and the variable stands for each in
 * turn. */
#define WEFT_PARTS_OF(reducer) (sizeof(weft_value(reducer)) <= 16 ? 16 : 1)

WEFT_INLINE void weft_parts_begin(void *parts, size_t count, size_t size,
                                  void (*identity)(void *)) {
    for (size_t k = 0; k < count; k++) identity((char *)parts + k * size);
}

WEFT_INLINE void weft_parts_join(void *parts, size_t count, size_t size,
                                 void (*join)(void *, const void *)) {
    WEFT_PRAGMA(GCC unroll 4)
    for (size_t half = count / 2; half > 0; half /= 2)
        for (size_t k = 0; k < half; k++)
            join((char *)parts + k * size, (char *)parts + (half + k) * size);
}

// clang-format off
#define WEFT_REDUCING_LOOP(...) WEFT_REDUCING_LOOP_OF(__VA_ARGS__)
#ifdef WEFT_DEVICE_PASS
#define WEFT_REDUCING_LOOP_OF(due, team, reducer, sum, j, ...)                                     \
    for (bool due = (weft_identity(reducer, &(sum)), true); due;                                   \
         (due) = false, weft_team_reduce(team, reducer, &(sum)))                                   \
        WEFT_TEAM_EACH(team, j, __VA_ARGS__)
#else
#define WEFT_REDUCING_LOOP_OF(due, team, reducer, sum, j, ...)                                     \
    for (weft_value(reducer) weft_parts_of_##j[WEFT_PARTS_OF(reducer)],                            \
             *due = (weft_identity(reducer, &(sum)),                                               \
                     weft_parts_begin(weft_parts_of_##j, WEFT_PARTS_OF(reducer), sizeof(sum),      \
                                      WEFT_CAT(weft_identity_of_, reducer)), weft_parts_of_##j);   \
         due;                                                                                      \
         (due) = NULL,                                                                             \
             weft_parts_join(weft_parts_of_##j, WEFT_PARTS_OF(reducer), sizeof(sum), WEFT_CAT(weft_join_of_, reducer)), \
             (sum) = weft_parts_of_##j[0], weft_team_reduce(team, reducer, &(sum)))                \
        for (int64_t WEFT_SHARE(weft_threads_of(team), j, __VA_ARGS__); weft_left_of_##j > 0;      \
             weft_left_of_##j -= WEFT_PARTS_OF(reducer))                                           \
            for (int64_t weft_part_of_##j = 0;                                                     \
                 weft_part_of_##j < (weft_left_of_##j < WEFT_PARTS_OF(reducer) ? weft_left_of_##j : WEFT_PARTS_OF(reducer)) && \
                     ((sum) = weft_parts_of_##j[weft_part_of_##j], true);                          \
                 weft_parts_of_##j[weft_part_of_##j++] = (sum), j++)
#endif
// clang-format on

#endif
