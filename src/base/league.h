/* Settles what a league asks for against what a back end has. */
#ifndef WEFT_BASE_LEAGUE_H
#define WEFT_BASE_LEAGUE_H

#include <weft/detail/team.h>

enum {
    WEFT_MOST_TEAM_THREADS = 1024,
    WEFT_TEAM_SLACK = 256, /* bytes beyond what was asked, for alignment */
};
#define WEFT_MOST_LARGE_SCRATCH ((int64_t)1 << 30)

/* `usual_size` is a power of two, taken if the league names no size and its scratch allows. */
weft_status weft_settle_league(const weft_league *league, const weft_team_limits *limits,
                               int usual_size, weft_team_shape *shape);

#endif
