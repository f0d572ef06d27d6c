/* Teams: who is in them, and the rows of the board through which they meet. */
#ifndef WEFT_SHMEM_TEAMS_H
#define WEFT_SHMEM_TEAMS_H

#include "shmem/state.h"

#include <sys/queue.h>

/* Half a row. Its first cache line holds both the tick and a short note. */
typedef struct {
    _Atomic uint64_t tick;
    uint64_t subject;
    _Alignas(16) unsigned char note[WEFT_ROW_BYTES / 2 - 16];
} weft_shmem_cell;

enum { WEFT_SHMEM_NOTE_BYTES = sizeof((weft_shmem_cell *)0)->note };

typedef struct weft_shmem_team {
    _Alignas(128) weft_shmem_members members;
    int rank;
    int radix;
    int side;                /* which half of each row the next meeting uses */
    uint64_t tick;           /* the last that this PE has shown */
    weft_shmem_cell **cells; /* each member's row; NULL unless the team is open */
    int row;
    bool is_claimed;
    bool is_passing; /* an active set that lasts for one call */
    shmem_team_config_t config;
    LIST_HEAD(, weft_shmem_context) contexts;
} weft_shmem_team;

/* A member's number in the world, or -1. */
static inline int weft_shmem_member(weft_shmem_members members, int rank) {
    return rank >= 0 && rank < members.size ? members.start + rank * members.stride : -1;
}

/* The other way round. */
static inline int weft_shmem_rank_in(weft_shmem_members members, int pe) {
    const int rank = (pe - members.start) / members.stride;
    return pe >= 0 && weft_shmem_member(members, rank) == pe ? rank : -1;
}

/* NULL for SHMEM_TEAM_INVALID. Anything else that is not a live team ends the job. */
weft_shmem_team *weft_shmem_team_of(const char *call, shmem_team_t handle);
shmem_team_t weft_shmem_handle_of(weft_shmem_team *team);

/*
 * To make a team, each member claims a row, learns every member's offer and opens it.
 * An offer's row is negative if none was left.
 */
typedef struct {
    int64_t row;
    uint64_t tick; /* the last shown there */
} weft_shmem_offer;

weft_shmem_offer weft_shmem_team_claim(void);
weft_shmem_team *weft_shmem_team_open(const char *call, weft_shmem_members members,
                                      const weft_shmem_offer *offers);
void weft_shmem_team_release(int64_t row);

/* Collective: waits until nobody reads this PE's notes any more. */
void weft_shmem_team_close(const char *call, weft_shmem_team *team);

void weft_shmem_teams_start(const char *call);
void weft_shmem_teams_stop(void);

void weft_shmem_contexts_retire(weft_shmem_team *team);
void weft_shmem_sets_forget(void);

#endif
