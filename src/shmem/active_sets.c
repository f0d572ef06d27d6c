/*
 * An active set becomes a team at its first call. Each member shows its offer in its own pSync,
 * which nobody else writes. If all have room they keep the team, and never need pSync again.
 * The array stays part of the key, since it is what tells two threads' calls apart.
 */
#include "shmem/meetings.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT = 128, PLACES = 2 * MOST_KEPT };

typedef struct {
    long key; /* released last */
    weft_shmem_offer offer;
    long has_room;
} poster;
_Static_assert(sizeof(poster) <= SHMEM_SYNC_SIZE * sizeof(long), "a poster must fit pSync");

/* Entries are only added, so a search needs no lock. */
static struct {
    long key;
    const long *sync;
    _Atomic(weft_shmem_team *) team;
} kept[PLACES];
static atomic_int promised;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns the entry, or the empty place where it would go. */
static size_t place_of(long key, const long *sync, weft_shmem_team **team) {
    size_t at = ((uint64_t)key + (uintptr_t)sync) * 0x9e3779b97f4a7c15 >> 40;
    for (;; at++) {
        at %= PLACES;
        *team = atomic_load_explicit(&kept[at].team, memory_order_acquire);
        if (!*team || (kept[at].key == key && kept[at].sync == sync)) return at;
    }
}

static void keep(long key, const long *sync, weft_shmem_team *team) {
    pthread_mutex_lock(&lock);
    const size_t at = place_of(key, sync, &(weft_shmem_team *){NULL});
    kept[at].key = key;
    kept[at].sync = sync;
    kept[at].team = team;
    pthread_mutex_unlock(&lock);
}

void weft_shmem_sets_forget(void) {
    memset((void *)kept, 0, sizeof kept);
    promised = 0;
}

static const poster *await_poster(const char *call, int pe, const long *sync, long key) {
    const poster *theirs = (const poster *)weft_shmem_in_pe(call, pe, sync, sizeof *theirs, true);
    for (weft_shmem_wait wait = {0}; __atomic_load_n(&theirs->key, __ATOMIC_ACQUIRE) != key;)
        if (weft_shmem_rest(&wait))
            weft_shmem_say(call,
                           "has waited %" PRId64
                           " s for PE %d to come with the same active set and pSync",
                           wait.seconds, pe);
    return theirs;
}

static weft_shmem_team *gather(const char *call, weft_shmem_members members, long key, long *sync) {
    poster *mine = (poster *)weft_shmem_in_pe(call, weft_node.pe, sync, sizeof *mine, true);
    mine->offer = weft_shmem_team_claim();
    if (mine->offer.row < 0)
        weft_shmem_die(call, "a PE can be in at most %d teams; destroy some", WEFT_BOARD_ROWS);
    mine->has_room = promised++ < MOST_KEPT;
    __atomic_store_n(&mine->key, key, __ATOMIC_RELEASE);

    weft_shmem_offer *offers = weft_shmem_record(call, (size_t)members.size, sizeof *offers);
    bool have_all_room = true;
    for (int rank = 0; rank < members.size; rank++) {
        const poster *theirs = await_poster(call, weft_shmem_member(members, rank), sync, key);
        offers[rank] = theirs->offer;
        have_all_room &= theirs->has_room != 0;
    }
    weft_shmem_team *team = weft_shmem_team_open(call, members, offers);
    free(offers);
    /* The call itself meets again, so nobody returns while a poster is still up. */
    weft_shmem_meet((weft_shmem_group){call, team});
    *mine = (poster){SHMEM_SYNC_VALUE};

    team->is_passing = !have_all_room;
    if (have_all_room) keep(key, sync, team);
    else promised--;
    return team;
}

weft_shmem_group weft_shmem_enter_set(const char *call, int start, int log_stride, int size,
                                      long *sync) {
    weft_shmem_require_init(call);
    if (size == 1) log_stride = 0;
    if (start < 0 || size < 1 || log_stride < 0 || log_stride > 30 ||
        start + ((int64_t)(size - 1) << log_stride) >= weft_node_map.n_pes)
        weft_shmem_die(call,
                       "PE_start %d, logPE_stride %d and PE_size %d are not a set of PEs 0 to %d",
                       start, log_stride, size, weft_node_map.n_pes - 1);
    /* The top bits are so that what an uninitialised pSync holds is unlikely to pass for a key. */
    const long key = 0x5e7L << 52 | (long)start << 28 | (long)size << 5 | log_stride;
    weft_shmem_team *team;
    place_of(key, sync, &team);
    if (team) return (weft_shmem_group){call, team};
    const weft_shmem_members members = {start, 1 << log_stride, size};
    if (weft_shmem_rank_in(members, weft_node.pe) < 0)
        weft_shmem_die(call,
                       "this PE is not in the set of PE_start %d, logPE_stride %d and PE_size %d",
                       start, log_stride, size);
    return (weft_shmem_group){call, gather(call, members, key, sync)};
}

void weft_shmem_leave_set(weft_shmem_group group) {
    if (group.team->is_passing) weft_shmem_team_close(group.call, group.team);
}
