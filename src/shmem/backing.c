#include "shmem/backing.h"
#include "base/arithmetic.h"
#include "base/room.h"

#include <stdlib.h>
#include <string.h>

enum { GRAIN = 256 << 10, GRAINS_A_HUGE_PAGE = WEFT_HUGE_PAGE / GRAIN, RESERVE = 32 << 20 };

/* Of the heap's addresses, which are 4 to 8 times a PE's share of the machine's memory. */
enum { SPARE_FRACTION = 128 };

static bool *is_backed; /* for each grain */
static size_t grains, backed_grains, freed_since_sweep;

typedef struct {
    size_t first, end;
} stretch;

/* Advances `rest` to past its first run of grains in that state. The run is empty if none is. */
static stretch take_run(stretch *rest, bool state) {
    while (rest->first < rest->end && is_backed[rest->first] != state) rest->first++;
    const size_t first = rest->first;
    while (rest->first < rest->end && is_backed[rest->first] == state) rest->first++;
    return (stretch){first, rest->first};
}

#define EACH_RUN(run, whole, state) \
    for (stretch rest = (whole), run; run = take_run(&rest, state), run.first < run.end;)

static void release(stretch run) {
    weft_node_release(run.first * GRAIN, (run.end - run.first) * GRAIN);
}

static void mark(stretch run, bool state) {
    memset(is_backed + run.first, state, run.end - run.first);
    backed_grains += state ? run.end - run.first : run.first - run.end;
}

static void sweep(const weft_arena *arena) {
    freed_since_sweep = 0;
    for (const weft_block *gap = arena->first; gap; gap = gap->after) {
        if (gap->asked) continue;
        /* Whole huge pages, since a hole would split one. */
        const size_t first = (size_t)weft_ceil_div((int64_t)gap->offset, WEFT_HUGE_PAGE) *
                             GRAINS_A_HUGE_PAGE,
                     end = (gap->offset + gap->bytes) / WEFT_HUGE_PAGE * GRAINS_A_HUGE_PAGE;
        EACH_RUN(run, ((stretch){first, weft_least(end, grains)}), true) {
            release(run);
            mark(run, false);
        }
    }
}

void weft_backing_note_freed(const weft_arena *arena, size_t freed, size_t still_used) {
    const size_t spare = weft_node.heap_capacity / SPARE_FRACTION;
    freed_since_sweep += freed;
    if (freed_since_sweep > spare && backed_grains * GRAIN > still_used + spare) sweep(arena);
}

/* A large block is widened to whole huge pages. */
static stretch grains_under(const weft_block *block) {
    const size_t unit = block->bytes >= WEFT_HUGE_PAGE / 2 ? GRAINS_A_HUGE_PAGE : 1,
                 last = (block->offset + block->bytes - 1) / GRAIN;
    return (stretch){block->offset / GRAIN / unit * unit, (last / unit + 1) * unit};
}

static void extend_record(const char *call, size_t count) {
    if (count <= grains) return;
    count = count > 2 * grains ? count : 2 * grains;
    bool *longer = weft_shmem_record(call, count, sizeof *longer);
    if (grains) memcpy(longer, is_backed, grains);
    free(is_backed);
    is_backed = longer;
    grains = count;
}

/* Linux would promise any amount, and then kill a process. Some room is left for the rest. */
static bool machine_has_room(weft_shmem_group world, size_t missing) {
    const int64_t need = (int64_t)(missing * GRAIN) * world.team->members.size;
    return weft_shmem_vote(world, world.team->rank != 0 ||
                                      need + need / 32 + RESERVE < weft_memory_room(""));
}

bool weft_backing_provide(weft_shmem_group world, const weft_arena *arena,
                          const weft_block *block) {
    const stretch whole = grains_under(block);
    extend_record(world.call, whole.end);
    size_t missing = 0;
    EACH_RUN(run, whole, false) missing += run.end - run.first;
    if (!missing) return true;
    if (!machine_has_room(world, missing)) {
        const size_t before = backed_grains;
        sweep(arena);
        if (backed_grains == before) return false;
        weft_shmem_meet(world);
        if (!machine_has_room(world, missing)) return false;
    }
    bool is_done = weft_node_map_heaps(whole.end * GRAIN);
    EACH_RUN(run, whole, false)
        is_done = is_done && weft_node_commit(run.first * GRAIN, (run.end - run.first) * GRAIN);
    is_done = weft_shmem_vote(world, is_done);
    EACH_RUN(run, whole, false) {
        if (is_done) mark(run, true);
        else release(run);
    }
    return is_done;
}

void weft_backing_forget(void) {
    weft_node_close_heaps();
    free(is_backed);
    is_backed = NULL;
    grains = backed_grains = freed_since_sweep = 0;
}
