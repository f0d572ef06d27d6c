/* The CPU's loops for the other forms of kernel, and the plain loop that serves every form. */
#ifndef WEFT_DETAIL_CPU_FORMS_H
#define WEFT_DETAIL_CPU_FORMS_H

#include <weft/detail/cpu_loops.h>
#include <weft/detail/exact.h>
#include <weft/detail/team.h>

/* Runs one thread of the task's teams. The library runs the others beside it, as fibers. */
WEFT_INLINE void weft_cpu_teams(const weft_body *body, const weft_cpu_task *task,
                                const void *arguments, weft_temporaries t) {
    const weft_member fresh = *task->member;
    const int64_t end = task->first + task->count,
                  block = body->pattern == WEFT_PATTERN_FOR ? task->count : task->block;
    char *value = task->values;
    weft_member member = fresh;
    weft_team team = {task->first, task->dim->end, fresh.thread, fresh.shape->team_size,
                      false,       &member};
    while (team.index < end) {
        body->identity(t.partial);
        for (const int64_t stop = end - team.index < block ? end : team.index + block;
             team.index < stop; team.index++) {
            member = fresh;
            body->call(arguments, &team.index, t.partial, true);
            weft_team_meet(team, (weft_collective){.kind = WEFT_BODY_END}, NULL);
        }
        if (body->pattern == WEFT_PATTERN_FOR) return;
        weft_team_meet(team,
                       (weft_collective){WEFT_REDUCTION, body->value_size, body->value_align,
                                         body->identity, body->join, t.partial, NULL, 0},
                       t.strands);
        if (team.rank == 0) __builtin_memcpy(value, t.partial, body->value_size);
        value += body->value_size;
    }
}

/*
 * Runs the next `count` items as vectors of `lanes`. A partial result that is a vector has several
 * strands, to hide its latency, and they join `partial` at the end.
 */
WEFT_INLINE void weft_cursor_visit_vectors(weft_cursor *at, const weft_body *body,
                                           const void *arguments, int64_t count, int64_t lanes,
                                           void *partial, char *strands) {
    const size_t size = body->value_size, partial_lanes = (size_t)body->partial_lanes,
                 pitch = partial_lanes * size;
    int64_t *last = &at->index[body->rank - 1], *active = last + 1;
    for (size_t k = 0; k < WEFT_STRANDS * partial_lanes; k++) body->identity(strands + k * size);
    while (count > 0) {
        int64_t run = weft_cursor_run(at, body->rank, count);
        count -= run;
        *active = lanes;
        for (; partial_lanes && lanes > 1 && run >= WEFT_STRANDS * lanes;
             run -= WEFT_STRANDS * lanes) {
            WEFT_PRAGMA(GCC unroll 4)
            for (size_t s = 0; s < WEFT_STRANDS; s++, *last += lanes)
                body->call(arguments, at->index, strands + s * pitch, true);
        }
        for (; run >= lanes; run -= lanes, *last += lanes)
            body->call(arguments, at->index, partial_lanes ? strands : partial, true);
        *active = run;
        if (run > 0) body->call(arguments, at->index, partial_lanes ? strands : partial, true);
        *last += run;
        weft_cursor_carry(at, body->rank);
    }
    for (size_t s = 1; s < WEFT_STRANDS; s++)
        for (size_t k = 0; k < partial_lanes; k++)
            body->join(strands + k * size, strands + s * pitch + k * size);
    for (size_t k = 0; k < partial_lanes; k++) body->join(partial, strands + k * size);
}

WEFT_INLINE void weft_cpu_vectors(const weft_body *body, const weft_cpu_task *task,
                                  const void *arguments, weft_temporaries t, bool plain) {
    const int64_t block = body->pattern == WEFT_PATTERN_FOR ? task->count : task->block;
    char *value = task->values;
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, task->dim, task->first);
    for (int64_t left = task->count; left > 0; left -= block) {
        body->identity(t.partial);
        weft_cursor_visit_vectors(&at, body, arguments, left < block ? left : block,
                                  plain ? 1 : body->lanes, t.partial, t.strands);
        if (body->pattern == WEFT_PATTERN_FOR) return;
        __builtin_memcpy(value, t.partial, body->value_size);
        value += body->value_size;
    }
}

/* Exact sums can be regrouped, so the task's first block takes it all. */
WEFT_INLINE void weft_cpu_exact_sum(const weft_body *body, const weft_cpu_task *task,
                                    const void *arguments) {
    _Alignas(64) double batch[WEFT_EXACT_BATCH];
    weft_exact *totals = task->values, lent;
    for (int64_t done = 0; done < task->count; done += task->block) body->identity(totals++);
    weft_intake intake = {batch, 0, task->values};
    lent.intake = &intake;
    weft_cursor at;
    weft_cursor_seek(&at, body->rank, task->dim, task->first);
    weft_cursor_visit(&at, body, arguments, task->count, &lent, true, false);
    weft_cpu_exact_add_batch(task->values, batch, intake.count);
}

/* A selection's task fills these buffers, unless they are NULL. */
typedef struct {
    char *chosen, *rest;
    int64_t count; /* of the chosen */
} weft_picks;

/* Every item is stored, and only those that belong are kept, so nothing is mispredicted. */
WEFT_INLINE int64_t weft_pick_items(const weft_body *body, const weft_cpu_task *task,
                                    const void *arguments, int buffers) {
    const weft_picks picks = *(const weft_picks *)task->values;
    const int64_t size = (int64_t)body->item_size, first = task->first, count = task->count;
    const char *from = (const char *)((const weft_selection *)arguments)->from + first * size;
    int64_t passed = 0;
    WEFT_PRAGMA(GCC unroll 4)
    for (int64_t k = 0; k < count; k++) {
        weft_pick pick = {from + k * size, false};
        body->call(arguments, &(int64_t){first + k}, &pick, true);
        if (buffers > 0)
            __builtin_memcpy(picks.chosen + passed * size, pick.address, body->item_size);
        if (buffers > 1)
            __builtin_memcpy(picks.rest + (k - passed) * size, pick.address, body->item_size);
        passed += pick.passes;
    }
    return passed;
}

WEFT_INLINE void weft_cpu_select(const weft_body *body, const weft_cpu_task *task,
                                 const void *arguments, weft_temporaries t WEFT_UNUSED,
                                 bool plain WEFT_UNUSED) {
    weft_picks *picks = task->values;
    picks->count = picks->rest     ? weft_pick_items(body, task, arguments, 2)
                   : picks->chosen ? weft_pick_items(body, task, arguments, 1)
                                   : weft_pick_items(body, task, arguments, 0);
}

/* A league inside a GPU kernel. Its thread is each team in turn, as a wave of one lane. */
WEFT_INLINE void weft_plain_teams(const weft_body *body, const weft_launch *launch, void *partial) {
    const weft_league *league = (const void *)launch->dim;
    const weft_team_shape shape = {.team_size = 1};
    if (league->team_size > 1)
        WEFT_STOP("a league inside a GPU kernel has teams of 1, not %lld",
                  (long long)league->team_size);
    if (league->scratch || league->thread_scratch || league->large_scratch ||
        league->large_thread_scratch)
        WEFT_STOP("a league inside a GPU kernel can have no %s", "scratch");
    for (int64_t index = 0; index < league->dim->end; index++) {
        weft_member member = {.shape = &shape};
        const weft_team team = {index, league->dim->end, 0, 1, true, &member};
        body->call(launch->arguments, &team.index, partial, true);
    }
}

/* A whole launch as one plain loop: weft_hot, and any launch inside a GPU kernel. */
WEFT_INLINE weft_status weft_plain_loop(const weft_body *body, const weft_launch *launch,
                                        void *partial) {
    int64_t count = 1;
    const int64_t rank = body->rank;
    WEFT_PRAGMA(GCC unroll 6)
    for (int64_t d = 0; d < rank; d++)
        count *= weft_length(launch->dim[d].begin, launch->dim[d].end);
    if (launch->start) __builtin_memcpy(partial, launch->start, body->value_size);
    else body->identity(partial);
    if (body->is_team) {
        weft_plain_teams(body, launch, partial);
    } else if (count > 0) {
        weft_cursor at;
        weft_cursor_seek(&at, body->rank, launch->dim, 0);
        if (body->lanes)
            weft_cursor_visit_vectors(&at, body, launch->arguments, count, body->lanes, partial,
                                      (char *)partial + body->value_size);
        else weft_cursor_visit(&at, body, launch->arguments, count, partial, true, false);
    }
    if (launch->result) __builtin_memcpy(launch->result, partial, body->value_size);
    return WEFT_OK;
}

#endif
