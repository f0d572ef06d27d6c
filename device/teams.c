/* A league: each group is one team after another. */
#include "cells.h"

static weft_team team_of(const weft_gpu_launch *launch, int64_t index, weft_member *member) {
    const weft_team_shape *shape = &launch->teams.shape;
    const int thread = (int)weft_gpu_thread();
    *member = (weft_member){
        .shape = shape,
        .thread = thread,
        .level = {(char *)weft_gpu_shared() + WEFT_TEAM_HEADER,
                  launch->teams.large_scratch + weft_gpu_group() * weft_level_bytes(shape, 1)}};
    return (weft_team){index, (int64_t)launch->extent, thread, shape->team_size, false, member};
}

static void run_teams(const weft_body *body, const weft_gpu_launch *launch, const void *arguments,
                      void *partial) {
    weft_announce(launch);
#pragma clang loop unroll(disable)
    for (uint64_t index = weft_gpu_group(); index < launch->extent; index += weft_gpu_groups()) {
        if (launch->teams.has_scratch && index != weft_gpu_group()) weft_gpu_barrier();
        weft_member member;
        const weft_team team = team_of(launch, (int64_t)index, &member);
        body->call(arguments, &team.index, partial, true);
    }
}

void weft_gpu_team_for(const weft_body *body, uint32_t items WEFT_UNUSED,
                       const weft_gpu_launch *launch, const void *arguments,
                       const void *start WEFT_UNUSED) {
    run_teams(body, launch, arguments, NULL);
}

static void join_threads(const weft_body *body, const weft_gpu_launch *launch, weft_piece *value) {
    weft_member member;
    const weft_team group = team_of(launch, 0, &member);
    weft_gpu_team_meet(&group,
                       &(weft_collective){WEFT_REDUCTION, body->value_size, body->value_align,
                                          body->identity, body->join, value, NULL, 0});
}

/* As in reduce.c, the last group to start joins what the others post. */
void weft_gpu_team_reduce(const weft_body *body, uint32_t items WEFT_UNUSED,
                          const weft_gpu_launch *launch, const void *arguments,
                          const void *start WEFT_UNUSED) {
    const bool leader = weft_gpu_thread() == 0;
    uint64_t ticket = leader ? weft_ticket_draw(launch->scratch) : 0;
    WEFT_VALUE(value);
    WEFT_VALUE(posted);
    body->identity(value);
    run_teams(body, launch, arguments, value);
    join_threads(body, launch, value);
    if (!weft_post_and_finish(body, launch, &ticket, value)) return;
    body->identity(value);
#pragma clang loop unroll(disable)
    for (uint32_t group = weft_gpu_thread(); group < weft_gpu_groups();
         group += (uint32_t)launch->teams.shape.team_size) {
        weft_cell_await(body, weft_cell(body, launch->scratch, group), weft_ticket_tag(ticket),
                        posted);
        body->join(value, posted);
    }
    join_threads(body, launch, value);
    if (!leader) return;
    weft_deliver(body, launch, value);
    weft_ticket_settle(launch->scratch, ticket);
}
