/*
 * Every collective is made of meetings: barriers at which each PE can leave a note for the others.
 *
 * A PE writes only its own row. It shows a higher tick there for each round of a meeting, and waits
 * for the ticks of a few others, until it has heard from all, at first or second hand. Ticks are
 * released and acquired, so all that a PE did before a meeting is seen after it.
 *
 * Meetings take turns on the two halves of a row. Nobody can be more than one meeting ahead, so a
 * note can be read until its reader's next meeting.
 */
#ifndef WEFT_SHMEM_MEETINGS_H
#define WEFT_SHMEM_MEETINGS_H

#include "shmem/teams.h"

/* The PEs of one call. */
typedef struct {
    const char *call;
    weft_shmem_team *team;
} weft_shmem_group;

weft_shmem_group weft_shmem_enter_team(const char *call, shmem_team_t team);
weft_shmem_group weft_shmem_enter_set(const char *call, int start, int log_stride, int size,
                                      long *sync);
void weft_shmem_leave_set(weft_shmem_group group);

void weft_shmem_meet(weft_shmem_group group);

/* A broadcast adds its root, and a statement its count of arguments. */
enum { WEFT_SHMEM_FOLDING = 1, WEFT_SHMEM_COLLECTING, WEFT_SHMEM_EXCHANGING, WEFT_SHMEM_STATING };
enum { WEFT_SHMEM_BROADCASTING = 16 };

/* A meeting that ends the job unless all have come for the same purpose and amount. */
void weft_shmem_meet_for(weft_shmem_group group, int purpose, size_t bytes);

/* This PE's for the next meeting, and a member's from the last. */
static inline void *weft_shmem_my_note(weft_shmem_group group) {
    return group.team->cells[group.team->rank][group.team->side].note;
}
static inline const void *weft_shmem_note_of(weft_shmem_group group, int rank) {
    return group.team->cells[rank][!group.team->side].note;
}

/* A meeting. Returns whether all members agree. */
bool weft_shmem_vote(weft_shmem_group group, bool agrees);

typedef struct {
    const char *name;
    int64_t value;
} weft_shmem_argument;

/* A meeting that ends the job unless all members have made the same call with these values. */
void weft_shmem_insist(weft_shmem_group group, const weft_shmem_argument *arguments, int count);

/* These take the arguments in braces. The second works, and evaluates them, only in SHMEM_DEBUG. */
#define WEFT_SHMEM_INSIST(group, ...)                                      \
    weft_shmem_insist(group, (const weft_shmem_argument[]){__VA_ARGS__},   \
                      sizeof((const weft_shmem_argument[]){__VA_ARGS__}) / \
                          sizeof(weft_shmem_argument))
#define WEFT_SHMEM_AGREE(...) \
    (weft_shmem_setting.is_debugging ? WEFT_SHMEM_INSIST(__VA_ARGS__) : (void)0)

/* Before a barrier or a data collective, whose data a queued kernel may still be writing. */
void weft_shmem_finish_kernels(const char *call);

#endif
