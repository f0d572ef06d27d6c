/* Where a group's lanes wait for each other: barriers, and exchanges within a wave. */
#include "backend/sim/grid.h"

#include <string.h>

#define EACH_LANE(k, set)              \
    for (uint64_t rest_##k = (set), k; \
         rest_##k && ((k) = (uint64_t)__builtin_ctzll(rest_##k), true); rest_##k &= rest_##k - 1)

static const uint64_t junk = 0xdbdbdbdbdbdbdbdb;

static uint64_t lanes_that_sent(const weft_sim_meeting_point *point, uint64_t value) {
    uint64_t set = 0;
    EACH_LANE(k, point->set) set |= (uint64_t)(point->lanes[k].sent == value) << k;
    return set;
}

static void deliver(const weft_sim_meeting_point *point) {
    const uint64_t votes = point->first->source == WEFT_SIM_VOTE ? lanes_that_sent(point, true) : 0;
    EACH_LANE(k, point->set) {
        weft_sim_lane *lane = &point->lanes[k];
        lane->received = lane->source == WEFT_SIM_VOTE    ? votes
                         : lane->source == WEFT_SIM_MATCH ? lanes_that_sent(point, lane->sent)
                         : point->set >> lane->source & 1 ? point->lanes[lane->source].sent
                                                          : junk;
    }
}

static void meet(weft_sim_lane *lane, weft_sim_meeting_point *point) {
    if (point->arrived++ == 0) point->first = lane;
    const weft_sim_lane *first = point->first;
    if (first->meeting != lane->meeting) {
        const char *other = first->meeting_place ? first->meeting_place : "Weft's own code";
        weft_sim_fail(lane->meeting_place,
                      "waits at a barrier that other threads miss\nThread %u of group %u waits at "
                      "another, in %.*s.",
                      first->thread, lane->group->number, (int)strcspn(other, "\n"), other);
    }
    lane->waits_at = point;
    lane->round = point->round;
    if (point->arrived == point->expected) {
        deliver(point);
        point->arrived = 0;
        point->round++;
    }
    weft_sim_yield();
}

void weft_sim_meeting(uint32_t number, const char *place) {
    weft_sim_lane *lane = weft_sim_running;
    lane->meeting = number;
    lane->meeting_place = place;
    if (!place) lane->rank = 0; /* a pattern's own, between items */
}

void weft_sim_barrier(void) { meet(weft_sim_running, &weft_sim_running->group->barrier); }

static weft_sim_lane *wave_of(const weft_sim_lane *lane) {
    return &lane->group->lanes[lane->thread & -weft_sim_wave_size()];
}

static weft_sim_meeting_point *point_for(weft_sim_lane *wave, uint64_t set) {
    weft_sim_lane *lowest = &wave[__builtin_ctzll(set)];
    weft_sim_meeting_point *vacant = NULL;
    for (int k = 0; k <= WEFT_SIM_WAVE_WIDTHS; k++) {
        weft_sim_meeting_point *point = &lowest->exchanges[k];
        if (point->set == set) return point;
        if (!point->arrived && !vacant) vacant = point;
    }
    if (!vacant) __builtin_trap(); /* a lane is in no more sets than it has points */
    vacant->lanes = wave;
    vacant->set = set;
    vacant->expected = (uint32_t)__builtin_popcountll(set);
    return vacant;
}

uint64_t weft_sim_exchange(uint64_t value, uint32_t source, uint64_t lanes) {
    weft_sim_lane *lane = weft_sim_running;
    lane->sent = value;
    lane->source = source;
    meet(lane, point_for(wave_of(lane), lanes));
    return lane->received;
}

/* A lane waits one turn for others to come to the same call, and now and then leaves some out. */
uint64_t weft_sim_gather(void) {
    weft_sim_lane *lane = weft_sim_running, *wave = wave_of(lane);
    weft_sim_grid *grid = lane->group->grid;
    lane->seeks_company = true;
    weft_sim_yield();
    if (!lane->seeks_company) return lane->received;
    const bool is_choosy = weft_sim_random_below(grid, 4) == 0;
    uint64_t set = 0;
    for (uint32_t k = 0; k < weft_sim_wave_size() && wave->thread + k < grid->threads; k++)
        if (wave[k].seeks_company && wave[k].meeting == lane->meeting &&
            (&wave[k] == lane || !is_choosy || weft_sim_random_below(grid, 2)))
            set |= (uint64_t)1 << k;
    EACH_LANE(k, set) {
        wave[k].seeks_company = false;
        wave[k].received = set;
    }
    return set;
}
