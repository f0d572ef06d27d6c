/*
 * A team's barrier, broadcast, reduction and scan. Lanes join by shuffles, and a team's waves
 * through shared memory. Joins keep the threads' order, and every thread gets the same bits.
 */
#include "value.h"

/* The threads of the team that are in this one's hardware wave. */
typedef struct {
    uint32_t first, count, own;
} lanes;

static lanes lanes_of(const weft_team *team) {
    const uint32_t width = weft_gpu_wave_size(), rank = (uint32_t)team->rank,
                   size = (uint32_t)team->size;
    if (team->is_wave) return (lanes){weft_lane() - rank, size, rank};
    const uint32_t rest = size - (rank - weft_lane());
    return (lanes){0, rest < width ? rest : width, weft_lane()};
}

static weft_lane_set set_of(lanes l) { return weft_lanes_from(l.first, l.count); }

static bool spans_waves(const weft_team *team) {
    return !team->is_wave && (uint32_t)team->size > weft_gpu_wave_size();
}
static char *exchange_area(void) { return (char *)weft_gpu_shared() + WEFT_SHARED_HEADER; }

static void shuffle(const weft_body *type, lanes l, weft_piece *to, const weft_piece *from,
                    uint32_t lane) {
    WEFT_IN_BURSTS
    for (size_t k = 0; k * sizeof *to < type->value_size; k++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no value is below its alignment
        to[k] = weft_gpu_shuffle_among(from[k], l.first + lane, set_of(l));
}

/* Leaves in each lane the join of the values up to and including its own. */
static void scan_lanes(const weft_body *body, lanes l, weft_piece *value) {
    WEFT_VALUE(lower);
    for (uint32_t distance = 1; distance < weft_gpu_wave_size() && distance < l.count;
         distance *= 2) {
        shuffle(body, l, lower, value, l.own < distance ? l.own : l.own - distance);
        if (l.own < distance) continue;
        body->join(lower, value);
        weft_value_copy(body, value, lower);
    }
}

/* Given each wave's total in its last lane, finds that of the waves before, and of all. */
static void join_waves(const weft_body *body, const weft_team *team, lanes l, const weft_piece *own,
                       weft_piece *before, weft_piece *total) {
    const uint32_t size = (uint32_t)body->value_size, fit = WEFT_EXCHANGE_BYTES / size;
    const uint32_t waves = ((uint32_t)team->size - 1) / weft_gpu_wave_size() + 1;
    body->identity(total);
#pragma clang loop unroll(disable)
    for (uint32_t first = 0; first < waves; first += fit) {
        weft_gpu_barrier();
        if (l.own == l.count - 1 && weft_wave() - first < fit)
            weft_value_copy(body, exchange_area() + (size_t)((weft_wave() - first) * size), own);
        weft_gpu_barrier();
#pragma clang loop unroll(disable)
        for (uint32_t wave = first; wave < waves && wave - first < fit; wave++) {
            if (wave == weft_wave()) weft_value_copy(body, before, total);
            body->join(total, exchange_area() + (size_t)((wave - first) * size));
        }
    }
}

static void combine(const weft_team *team, const weft_collective *what) {
    const weft_body *body = &(weft_body){.value_size = what->size,
                                         .value_align = what->alignment,
                                         .identity = what->identity,
                                         .join = what->join};
    const lanes l = lanes_of(team);
    WEFT_VALUE(through);
    WEFT_VALUE(before);
    WEFT_VALUE(total);
    weft_value_copy(body, through, what->value);
    /* With constant lanes, the usual case unrolls and needs no check for divergence. */
    if (l.count == weft_gpu_wave_size() && what->size <= 16)
        scan_lanes(body, (lanes){0, weft_gpu_wave_size(), weft_lane()}, through);
    else scan_lanes(body, l, through);
    body->identity(before);
    if (spans_waves(team)) join_waves(body, team, l, through, before, total);
    else if (what->kind == WEFT_REDUCTION || what->total)
        shuffle(body, l, total, through, l.count - 1);
    if (what->kind == WEFT_REDUCTION) {
        weft_value_copy(body, what->value, total);
        return;
    }
    shuffle(body, l, through, through, l.own > 0 ? l.own - 1 : 0);
    if (l.own > 0) body->join(before, through);
    weft_value_copy(body, what->value, before);
    if (what->total) weft_value_copy(body, what->total, total);
}

static void broadcast(const weft_team *team, const weft_collective *what) {
    const weft_body *body = &(weft_body){.value_size = what->size, .value_align = what->alignment};
    if (!spans_waves(team)) {
        WEFT_VALUE(pieces);
        weft_value_copy(body, pieces, what->value);
        shuffle(body, lanes_of(team), pieces, pieces, (uint32_t)what->source);
        weft_value_copy(body, what->value, pieces);
        return;
    }
    for (size_t done = 0; done < what->size; done += WEFT_EXCHANGE_BYTES) {
        const size_t rest = what->size - done;
        const weft_body *part =
            &(weft_body){.value_size = rest < WEFT_EXCHANGE_BYTES ? rest : WEFT_EXCHANGE_BYTES,
                         .value_align = what->alignment};
        weft_gpu_barrier();
        if (team->rank == what->source)
            weft_value_copy(part, exchange_area(), (char *)what->value + done);
        weft_gpu_barrier();
        weft_value_copy(part, (char *)what->value + done, exchange_area());
    }
}

void weft_gpu_team_meet(const weft_team *team, const weft_collective *what) {
    if (what->kind == WEFT_BROADCAST) broadcast(team, what);
    else if (what->kind != WEFT_BARRIER) combine(team, what);
    else if (team->is_wave) weft_gpu_barrier_among(set_of(lanes_of(team)));
    else weft_gpu_barrier();
}
