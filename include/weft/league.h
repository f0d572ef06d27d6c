/* Leagues: what a team kernel runs over. team.h has the kernels. */
#ifndef WEFT_LEAGUE_H
#define WEFT_LEAGUE_H

#include <weft/range.h>

/** An option that is 0 is left to Weft. */
typedef struct {
    weft_interval dim[1];
    int64_t team_size;
    int64_t lanes;                   /**< the most threads in a wave: a power of two */
    int64_t scratch, thread_scratch; /**< bytes of fast memory, for each team and each thread */
    int64_t large_scratch, large_thread_scratch; /**< and of the slower kind */
} weft_league;

/**
 * weft_league(teams, options...) takes the place of a range in weft_for and weft_reduce:
 * weft_league(n, .team_size = 64, .scratch = 4096).
 */
#define weft_league(...) ((weft_league){.dim[0].end = __VA_ARGS__})

/** What a league may ask for, with one kernel on one policy. */
typedef struct {
    int team_size, lanes;
    /** Bytes for a team and its threads together. A thread's count with up to 63 more. */
    int64_t scratch, large_scratch;
} weft_team_limits;

#endif
