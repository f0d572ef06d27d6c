#include "shmem/meetings.h"
#include "backend/gpu/gpu.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ARGUMENTS = 5, LISTED_PES = 8, PURPOSE_BITS = 16 };

weft_shmem_group weft_shmem_enter_team(const char *call, shmem_team_t team) {
    const weft_shmem_group group = {call, weft_shmem_team_of(call, team)};
    if (!group.team) weft_shmem_die(call, "the team is SHMEM_TEAM_INVALID");
    return group;
}

static uint64_t tick_of(const weft_shmem_team *team, int rank) {
    return atomic_load_explicit(&team->cells[rank][team->side].tick, memory_order_acquire);
}

static void report_absent(weft_shmem_group group, uint64_t first_tick, int64_t seconds) {
    char list[LISTED_PES * 16] = "";
    int absent = 0;
    for (int rank = 0; rank < group.team->members.size; rank++)
        if (tick_of(group.team, rank) < first_tick && absent++ < LISTED_PES)
            sprintf(list + strlen(list), "%sPE %d", absent > 1 ? ", " : "",
                    weft_shmem_member(group.team->members, rank));
    if (absent > LISTED_PES) sprintf(list + strlen(list), " and %d more", absent - LISTED_PES);
    if (absent) weft_shmem_say(group.call, "has waited %" PRId64 " s for %s", seconds, list);
}

/* With no branch on what it reads, so that the cache misses overlap. */
static bool round_is_over(const weft_shmem_team *team, int step) {
    const int size = team->members.size,
              reach = step * team->radix < size ? step * team->radix : size;
    bool have_all_come = true;
    for (int distance = step; distance < reach; distance += step) {
        const int rank = team->rank - distance;
        have_all_come &= tick_of(team, rank < 0 ? rank + size : rank) >= team->tick;
    }
    return have_all_come;
}

static void meet(weft_shmem_group group, uint64_t subject) {
    weft_shmem_team *team = group.team;
    team->cells[team->rank][team->side].subject = subject;
    const uint64_t first_tick = team->tick + 1;
    for (int step = 1; step < team->members.size; step *= team->radix) {
        atomic_store_explicit(&team->cells[team->rank][team->side].tick, ++team->tick,
                              memory_order_release);
        for (weft_shmem_wait wait = {0}; !round_is_over(team, step);)
            if (weft_shmem_rest(&wait)) report_absent(group, first_tick, wait.seconds);
    }
    team->side = !team->side;
}

void weft_shmem_meet(weft_shmem_group group) { meet(group, 0); }

void weft_shmem_meet_for(weft_shmem_group group, int purpose, size_t bytes) {
    const uint64_t mine = (uint64_t)bytes << PURPOSE_BITS | (uint16_t)purpose;
    meet(group, mine);
    for (int rank = 0; rank < group.team->members.size; rank++) {
        const uint64_t theirs = group.team->cells[rank][!group.team->side].subject;
        if (theirs == mine) continue;
        const int pe = weft_shmem_member(group.team->members, rank);
        if ((uint16_t)theirs != (uint16_t)mine)
            weft_shmem_die(group.call,
                           "PE %d is in a different collective call; SHMEM_DEBUG=1 tells more", pe);
        weft_shmem_die(group.call,
                       "the PEs disagree on the bytes: %zu here, but %" PRIu64 " in PE %d", bytes,
                       theirs >> PURPOSE_BITS, pe);
    }
}

bool weft_shmem_vote(weft_shmem_group group, bool agrees) {
    *(bool *)weft_shmem_my_note(group) = agrees;
    weft_shmem_meet(group);
    for (int rank = 0; rank < group.team->members.size; rank++)
        agrees &= *(const unsigned char *)weft_shmem_note_of(group, rank) != 0;
    return agrees;
}

/* The name comes last, so that a call which does not compare it reads one cache line. */
typedef struct {
    int64_t values[MOST_ARGUMENTS];
    char call[64];
} statement;

void weft_shmem_insist(weft_shmem_group group, const weft_shmem_argument *arguments, int count) {
    const bool compares_names = weft_shmem_setting.is_debugging;
    statement *mine = weft_shmem_my_note(group);
    for (int k = 0; k < count; k++) mine->values[k] = arguments[k].value;
    if (compares_names) snprintf(mine->call, sizeof mine->call, "%s", group.call);
    weft_shmem_meet_for(group, WEFT_SHMEM_STATING + (compares_names ? 0 : count), 0);
    for (int rank = 0; rank < group.team->members.size; rank++) {
        const statement *theirs = weft_shmem_note_of(group, rank);
        const int pe = weft_shmem_member(group.team->members, rank);
        if (compares_names && strncmp(theirs->call, group.call, sizeof theirs->call) != 0)
            weft_shmem_die(group.call, "PE %d called %.63s instead", pe, theirs->call);
        for (int k = 0; k < count; k++)
            if (theirs->values[k] != arguments[k].value)
                weft_shmem_die(group.call,
                               "the PEs disagree on %s: %" PRId64 " here, but %" PRId64 " in PE %d",
                               arguments[k].name, arguments[k].value, theirs->values[k], pe);
    }
}

void weft_shmem_finish_kernels(const char *call) {
    if (weft_gpu_is_started() && weft_fence(weft_par))
        weft_shmem_die(call, "%s", weft_error_text());
}

static void synchronise(weft_shmem_group group) {
    if (weft_shmem_setting.is_debugging) weft_shmem_insist(group, NULL, 0);
    else weft_shmem_meet(group);
}

static void barrier(weft_shmem_group group) {
    weft_shmem_finish_kernels(group.call);
    synchronise(group);
}

void shmem_barrier_all(void) { barrier(weft_shmem_enter_team(__func__, SHMEM_TEAM_WORLD)); }
PROFILED(shmem_barrier_all);

void shmem_sync_all(void) { synchronise(weft_shmem_enter_team(__func__, SHMEM_TEAM_WORLD)); }
PROFILED(shmem_sync_all);

int shmem_team_sync(shmem_team_t team) {
    synchronise(weft_shmem_enter_team(__func__, team));
    return 0;
}
PROFILED(shmem_team_sync);

void shmem_barrier(int PE_start, int logPE_stride, int PE_size, long *pSync) {
    const weft_shmem_group group =
        weft_shmem_enter_set(__func__, PE_start, logPE_stride, PE_size, pSync);
    barrier(group);
    weft_shmem_leave_set(group);
}
PROFILED(shmem_barrier);

void shmem_sync(int PE_start, int logPE_stride, int PE_size, long *pSync) {
    const weft_shmem_group group =
        weft_shmem_enter_set(__func__, PE_start, logPE_stride, PE_size, pSync);
    synchronise(group);
    weft_shmem_leave_set(group);
}
PROFILED(shmem_sync);
