/*
 * How the tiles of a scan learn what lies before them, with joins in a fixed order.
 *
 * A group takes the tile that its ticket names, totals it, and posts the total. Tiles form batches,
 * as many to a batch as a group has `threads`. Everything before a tile is then the join of what
 * its threads fetch at once: the total of all earlier batches, posted by the last tile of the batch
 * before, and the totals of the earlier tiles of its own batch.
 */
#ifndef WEFT_DEVICE_CHAIN_H
#define WEFT_DEVICE_CHAIN_H

#include "cells.h"

/*
 * Returns the group's ticket, and sets `first` to what the tile's own total begins from. Only tile
 * 0 reads the start, and the last tile waits for it, so the result may overwrite it.
 */
static inline uint64_t weft_tile_begin(const weft_body *body, const weft_gpu_launch *launch,
                                       const void *start, void *first) {
    weft_announce(launch);
    if (weft_gpu_thread() == 0) {
        const uint64_t ticket = weft_ticket_draw(launch->scratch);
        weft_ticket_settle(launch->scratch, ticket);
        *weft_shared_ticket() = ticket;
        if (weft_ticket_number(ticket) > 0 || launch->start_kind == WEFT_START_IDENTITY)
            body->identity(first);
        else if (launch->start_kind == WEFT_START_IN_PARAMETER) weft_value_copy(body, first, start);
        else weft_value_copy(body, first, launch->start);
    }
    weft_gpu_barrier();
    return *weft_shared_ticket();
}

static inline void weft_tile_post(const weft_body *body, weft_scratch *scratch, uint64_t ticket,
                                  const weft_piece *total) {
    weft_cell_post(body, weft_cell(body, scratch, weft_ticket_number(ticket)),
                   weft_ticket_tag(ticket), total);
}

/* The batches' cells follow the tiles'. */
static inline uint64_t *weft_batch_cell(const weft_body *body, weft_scratch *scratch,
                                        uint32_t batch) {
    return weft_cell(body, scratch, weft_gpu_groups() + batch);
}

/* This thread's part of what lies before the tile. The parts join in the threads' order. */
static inline void weft_fetch_earlier(const weft_body *body, weft_scratch *scratch, uint64_t ticket,
                                      uint32_t threads, weft_piece *part) {
    const uint32_t thread = weft_gpu_thread(), tile = weft_ticket_number(ticket),
                   batch = tile / threads;
    const uint64_t *cell = thread == 0 ? weft_batch_cell(body, scratch, batch - 1)
                                       : weft_cell(body, scratch, batch * threads + thread - 1);
    if (thread == 0 ? batch > 0 : thread <= tile % threads)
        weft_cell_await(body, cell, weft_ticket_tag(ticket), part);
    else body->identity(part);
}

/* Passes on the join of everything up to this tile's end, if it ends a batch or the scan. */
static inline void weft_tile_pass_on(const weft_body *body, const weft_gpu_launch *launch,
                                     uint64_t ticket, uint32_t threads, const weft_piece *before,
                                     const weft_piece *total, weft_piece *through) {
    const uint32_t tile = weft_ticket_number(ticket);
    if (!weft_ticket_is_last(ticket) && (tile + 1) % threads != 0) return;
    weft_value_copy(body, through, before);
    body->join(through, total);
    if (weft_ticket_is_last(ticket)) weft_deliver(body, launch, through);
    else
        weft_cell_post(body, weft_batch_cell(body, launch->scratch, tile / threads),
                       weft_ticket_tag(ticket), through);
}

#endif
