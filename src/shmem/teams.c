/* The table of this PE's teams, and the queries on them. */
#include "shmem/meetings.h"

#include <pthread.h>
#include <stdlib.h>

enum { WORLD, SHARED, FIRST_FREE_ROW };

/* A PE watches about this many others in the time that a second round would take. */
enum { WIDEST_ROUND = 32 };

static weft_shmem_team teams[WEFT_BOARD_ROWS];
static int rows_used; /* so that the rest of the table stays untouched */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

weft_shmem_team *weft_shmem_team_of(const char *call, shmem_team_t handle) {
    weft_shmem_require_init(call);
    if (handle == SHMEM_TEAM_WORLD) return &teams[WORLD];
    if (handle == SHMEM_TEAM_SHARED) return &teams[SHARED];
    if (handle == SHMEM_TEAM_INVALID) return NULL;
    const size_t offset = (uintptr_t)handle - (uintptr_t)teams;
    if (offset >= sizeof teams || offset % sizeof *teams)
        weft_shmem_die(call, "%p is not a team", (void *)handle);
    if (!handle->cells) weft_shmem_die(call, "the team has been destroyed");
    return handle;
}

shmem_team_t weft_shmem_handle_of(weft_shmem_team *team) {
    return team->row == WORLD ? SHMEM_TEAM_WORLD : team->row == SHARED ? SHMEM_TEAM_SHARED : team;
}

static weft_shmem_offer offer_of(int row) {
    const weft_shmem_cell *cells = weft_node_row(row, weft_node.pe);
    const uint64_t first = cells[0].tick, second = cells[1].tick;
    return (weft_shmem_offer){row, first > second ? first : second};
}

weft_shmem_offer weft_shmem_team_claim(void) {
    pthread_mutex_lock(&lock);
    int row = 0;
    while (row < rows_used && teams[row].is_claimed) row++;
    if (row == rows_used && row < WEFT_BOARD_ROWS && weft_node_commit_row(row)) rows_used++;
    const bool is_found = row < rows_used;
    if (is_found) teams[row].is_claimed = true;
    pthread_mutex_unlock(&lock);
    return is_found ? offer_of(row) : (weft_shmem_offer){-1, 0};
}

/* One round, or two that are equally wide. */
static int radix_for(int size) {
    /* PEs that take turns on a processor would pay a turn for each round. */
    if (size <= WIDEST_ROUND || weft_node.job->is_crowded) return size;
    int radix = 2;
    while (radix * radix < size) radix++;
    return radix;
}

weft_shmem_team *weft_shmem_team_open(const char *call, weft_shmem_members members,
                                      const weft_shmem_offer *offers) {
    const int rank = weft_shmem_rank_in(members, weft_node.pe);
    weft_shmem_team *team = &teams[offers[rank].row];
    team->members = members;
    team->rank = rank;
    team->radix = radix_for(members.size);
    team->row = (int)offers[rank].row;
    team->side = 0;
    team->tick = 0;
    team->is_passing = false;
    team->config = (shmem_team_config_t){0};
    team->cells =
        (weft_shmem_cell **)weft_shmem_record(call, (size_t)members.size, sizeof *team->cells);
    for (int k = 0; k < members.size; k++) {
        team->cells[k] = weft_node_row((int)offers[k].row, weft_shmem_member(members, k));
        if (offers[k].tick > team->tick) team->tick = offers[k].tick;
    }
    return team;
}

void weft_shmem_team_release(int64_t row) {
    if (row < 0) return;
    weft_shmem_contexts_retire(&teams[row]);
    free((void *)teams[row].cells);
    teams[row].cells = NULL;
    pthread_mutex_lock(&lock);
    teams[row].is_claimed = false;
    pthread_mutex_unlock(&lock);
}

void weft_shmem_team_close(const char *call, weft_shmem_team *team) {
    weft_shmem_meet((weft_shmem_group){call, team});
    weft_shmem_team_release(team->row);
}

/* Every PE has the same history in these two rows, so its own offer stands for all. */
void weft_shmem_teams_start(const char *call) {
    const int size = weft_node.job->n_pes;
    weft_shmem_offer *offers = weft_shmem_record(call, (size_t)size, sizeof *offers);
    for (int row = WORLD; row < FIRST_FREE_ROW; row++) {
        offers[0] = weft_shmem_team_claim();
        if (offers[0].row != row) weft_shmem_die(call, "the host is out of memory");
        for (int pe = 1; pe < size; pe++) offers[pe] = offers[0];
        weft_shmem_team_open(call, (weft_shmem_members){0, 1, size}, offers);
    }
    free(offers);
}

void weft_shmem_teams_stop(void) {
    weft_shmem_sets_forget();
    for (int row = 0; row < rows_used; row++) weft_shmem_team_release(row);
}

void shmem_team_destroy(shmem_team_t team) {
    weft_shmem_team *found = weft_shmem_team_of(__func__, team);
    if (!found) return;
    if (found->row < FIRST_FREE_ROW)
        weft_shmem_die(__func__, "a predefined team cannot be destroyed");
    weft_shmem_insist((weft_shmem_group){__func__, found}, NULL, 0);
    weft_shmem_team_close(__func__, found);
}
PROFILED(shmem_team_destroy);

int shmem_team_my_pe(shmem_team_t team) {
    const weft_shmem_team *found = weft_shmem_team_of(__func__, team);
    return found ? found->rank : -1;
}
PROFILED(shmem_team_my_pe);

int shmem_team_n_pes(shmem_team_t team) {
    const weft_shmem_team *found = weft_shmem_team_of(__func__, team);
    return found ? found->members.size : -1;
}
PROFILED(shmem_team_n_pes);

int shmem_team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config) {
    const weft_shmem_team *found = weft_shmem_team_of(__func__, team);
    if (!found || config_mask & ~SHMEM_TEAM_NUM_CONTEXTS || (config_mask && !config)) return -1;
    if (config_mask) *config = found->config;
    return 0;
}
PROFILED(shmem_team_get_config);

int shmem_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team) {
    const weft_shmem_team *from = weft_shmem_team_of(__func__, src_team),
                          *to = weft_shmem_team_of(__func__, dest_team);
    if (!from || !to) return -1;
    return weft_shmem_rank_in(to->members, weft_shmem_member(from->members, src_pe));
}
PROFILED(shmem_team_translate_pe);
