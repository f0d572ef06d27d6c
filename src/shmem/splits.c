/* New teams from a parent. */
#include "shmem/meetings.h"

#include <stdlib.h>

enum { MOST_PARTS = 2 };

/* This PE's team along one axis. */
typedef struct {
    weft_shmem_members within; /* by the parent's ranks */
    const shmem_team_config_t *config;
    long mask;
    shmem_team_t *handle;
} part;

typedef struct {
    weft_shmem_offer offers[MOST_PARTS];
    bool is_able;
} bid;

static bool is_well_configured(const part *p) {
    return !p->mask ||
           (p->mask == SHMEM_TEAM_NUM_CONTEXTS && p->config && p->config->num_contexts >= 0);
}

static shmem_team_t open_part(weft_shmem_group parent, const part *p, int index) {
    const weft_shmem_members outer = parent.team->members;
    weft_shmem_offer *offers =
        weft_shmem_record(parent.call, (size_t)p->within.size, sizeof *offers);
    for (int k = 0; k < p->within.size; k++) {
        const bid *theirs = weft_shmem_note_of(parent, weft_shmem_member(p->within, k));
        offers[k] = theirs->offers[index];
    }
    const weft_shmem_members members = {weft_shmem_member(outer, p->within.start),
                                        p->within.size > 1 ? outer.stride * p->within.stride : 1,
                                        p->within.size};
    weft_shmem_team *team = weft_shmem_team_open(parent.call, members, offers);
    free(offers);
    if (p->mask) team->config = *p->config;
    return team;
}

static int split(weft_shmem_group parent, const part *parts, int count) {
    bid mine = {.is_able = true};
    for (int k = 0; k < count; k++) {
        const bool is_member = weft_shmem_rank_in(parts[k].within, parent.team->rank) >= 0;
        mine.offers[k] = is_member ? weft_shmem_team_claim() : (weft_shmem_offer){-1, 0};
        if (is_member && mine.offers[k].row < 0)
            weft_shmem_say(parent.call, "a PE can be in at most %d teams; destroy some",
                           WEFT_BOARD_ROWS);
        mine.is_able &= !is_member || (mine.offers[k].row >= 0 && is_well_configured(&parts[k]));
    }
    *(bid *)weft_shmem_my_note(parent) = mine;
    weft_shmem_meet(parent);
    bool are_all_able = true;
    for (int rank = 0; rank < parent.team->members.size; rank++)
        are_all_able &= ((const bid *)weft_shmem_note_of(parent, rank))->is_able;
    for (int k = 0; k < count; k++) {
        if (!are_all_able) weft_shmem_team_release(mine.offers[k].row);
        else if (mine.offers[k].row >= 0) *parts[k].handle = open_part(parent, &parts[k], k);
    }
    return are_all_able ? 0 : -1;
}

int shmem_team_split_strided(shmem_team_t parent_team, int start, int stride, int size,
                             const shmem_team_config_t *config, long config_mask,
                             shmem_team_t *new_team) {
    const weft_shmem_group parent = {__func__, weft_shmem_team_of(__func__, parent_team)};
    *new_team = SHMEM_TEAM_INVALID;
    if (!parent.team) return -1;
    WEFT_SHMEM_INSIST(parent, {"start", start}, {"stride", stride}, {"size", size});
    if (size == 1) stride = 1;
    const int64_t last = start + (int64_t)stride * ((int64_t)size - 1),
                  count = parent.team->members.size;
    if (size < 1 || !stride || start < 0 || start >= count || last < 0 || last >= count) return -1;
    return split(parent, &(part){{start, stride, size}, config, config_mask, new_team}, 1);
}
PROFILED(shmem_team_split_strided);

int shmem_team_split_2d(shmem_team_t parent_team, int xrange,
                        const shmem_team_config_t *xaxis_config, long xaxis_mask,
                        shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,
                        long yaxis_mask, shmem_team_t *yaxis_team) {
    const weft_shmem_group parent = {__func__, weft_shmem_team_of(__func__, parent_team)};
    *xaxis_team = *yaxis_team = SHMEM_TEAM_INVALID;
    if (!parent.team) return -1;
    WEFT_SHMEM_INSIST(parent, {"xrange", xrange});
    if (xrange < 1) return -1;
    const int count = parent.team->members.size, width = xrange < count ? xrange : count,
              x = parent.team->rank % width, first = parent.team->rank - x;
    const weft_shmem_members row = {first, 1, count - first < width ? count - first : width},
                             column = {x, width, (count - x + width - 1) / width};
    const part parts[] = {{row, xaxis_config, xaxis_mask, xaxis_team},
                          {column, yaxis_config, yaxis_mask, yaxis_team}};
    return split(parent, parts, 2);
}
PROFILED(shmem_team_split_2d);
