#include "base/league.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <inttypes.h>
#include <launch.h>

static int64_t limit_of(const weft_team_limits *limits, int arena) {
    return arena < WEFT_LARGE_TEAM_ARENA ? limits->scratch : limits->large_scratch;
}

static weft_status check_option(const char *name, int64_t value, int64_t most) {
    if (value >= 0 && value <= most) return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "its league has .%s = %" PRId64 ", but here that goes from 0 to %" PRId64
                     "; see weft_team_limits_of",
                     name, value, most);
}

static int64_t bytes_with_threads(const weft_team_shape *shape, int arena) {
    return shape->asked[arena] + shape->team_size * shape->room[arena + 1];
}

/* The team's arena whose level is over its limit, or -1. */
static int overfull_level(const weft_team_shape *shape, const weft_team_limits *limits) {
    for (int arena = 0; arena < WEFT_ARENAS; arena += 2)
        if (bytes_with_threads(shape, arena) > limit_of(limits, arena)) return arena;
    return -1;
}

/* Fast memory is scarce, so this allows for no alignment above the size. */
static int64_t thread_room(int64_t asked) {
    const int64_t alignment = weft_min((int64_t)1 << weft_log2(asked), WEFT_SCRATCH_ALIGNMENT);
    return (asked + 7) / 8 * 8 + weft_max(8, alignment - 8);
}

static weft_status size_arenas(const weft_league *league, const weft_team_limits *limits,
                               weft_team_shape *shape) {
    *shape = (weft_team_shape){.asked = {league->scratch, league->thread_scratch,
                                         league->large_scratch, league->large_thread_scratch}};
    for (int arena = 0; arena < WEFT_ARENAS; arena++) {
        const int64_t asked = shape->asked[arena];
        const weft_status status =
            check_option(weft_option_of(arena), asked, limit_of(limits, arena));
        if (status) return status;
        if (asked)
            shape->room[arena] = arena % 2 ? thread_room(asked) : (asked + WEFT_TEAM_SLACK) / 8 * 8;
    }
    return WEFT_OK;
}

weft_status weft_settle_league(const weft_league *league, const weft_team_limits *limits,
                               int usual_size, weft_team_shape *shape) {
    weft_status status = check_option("team_size", league->team_size, limits->team_size);
    if (!status) status = size_arenas(league, limits, shape);
    if (status) return status;
    if (league->lanes < 0 || (league->lanes & (league->lanes - 1)))
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "its league has .lanes = %" PRId64 "; use a power of two", league->lanes);

    shape->team_size = league->team_size ? (int)league->team_size : usual_size;
    while (!league->team_size && shape->team_size > 1 &&
           (shape->team_size > limits->team_size || overfull_level(shape, limits) >= 0))
        shape->team_size /= 2;
    const int arena = overfull_level(shape, limits);
    if (arena >= 0)
        return weft_fail(
            WEFT_BAD_ARGUMENT,
            "its league's .%s and .%s come to %" PRId64
            " bytes for a team of %d, but here the most is %" PRId64 "; see weft_team_limits_of",
            weft_option_of(arena), weft_option_of(arena + 1), bytes_with_threads(shape, arena),
            shape->team_size, limit_of(limits, arena));

    const int64_t lanes = league->lanes ? weft_min(league->lanes, limits->lanes) : limits->lanes;
    shape->lanes_log2 = weft_log2(weft_min(lanes, shape->team_size & -shape->team_size));
    const weft_divisor divisor = weft_divisor_of((uint64_t)shape->team_size);
    shape->multiplier = divisor.multiplier;
    shape->shift = divisor.shift;
    return WEFT_OK;
}
