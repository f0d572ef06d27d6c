/*
 * How the groups of one launch pass values to each other.
 *
 * Each group draws a ticket when it starts. The counter's low half numbers the groups in starting
 * order, and its high half counts launches: the last to draw resets the one and advances the other.
 * A group waits only for lower tickets, whose holders are already running, so no order of
 * scheduling can deadlock. All of this lives in device memory, so a recorded launch can be
 * replayed.
 *
 * A cell holds one value as 64-bit words, each of which is 32 bits of it under the launch's tag.
 * Every word proves its own freshness, so relaxed accesses suffice and nothing needs a fence or
 * clearing. The host zeroes the scratch before the tags could wrap.
 */
#ifndef WEFT_DEVICE_CELLS_H
#define WEFT_DEVICE_CELLS_H

#include "value.h"

static inline uint32_t weft_ticket_number(uint64_t ticket) { return (uint32_t)ticket; }
static inline uint32_t weft_ticket_tag(uint64_t ticket) { return (uint32_t)(ticket >> 32) + 1; }

static inline bool weft_ticket_is_last(uint64_t ticket) {
    return weft_ticket_number(ticket) == weft_gpu_groups() - 1;
}

static inline uint64_t weft_ticket_draw(weft_scratch *scratch) {
    return weft_gpu_fetch_add(&scratch->tickets, 1);
}

/* Separate from drawing, so that a reduction can work while its ticket is on the way. */
static inline void weft_ticket_settle(weft_scratch *scratch, uint64_t ticket) {
    if (weft_ticket_is_last(ticket))
        weft_gpu_store(&scratch->tickets, (uint64_t)weft_ticket_tag(ticket) << 32, 0);
}

static inline uint64_t *weft_cell(const weft_body *body, weft_scratch *scratch, uint32_t number) {
    return scratch->cells + number * weft_piece_count(body->value_size);
}

static inline uint64_t weft_tagged(const weft_body *body, uint32_t tag, const weft_piece *value,
                                   size_t k) {
    return (uint64_t)tag << 32 | (k * sizeof *value < body->value_size ? value[k] : 0);
}

static inline void weft_cell_post(const weft_body *body, uint64_t *cell, uint32_t tag,
                                  const weft_piece *value) {
    WEFT_IN_BURSTS
    for (size_t k = 0; k < weft_piece_count(body->value_size); k += 2)
        weft_gpu_store(cell + k, weft_tagged(body, tag, value, k),
                       weft_tagged(body, tag, value, k + 1));
}

/* Returns false, leaving rubbish in `value`, if it has not all arrived. */
static inline bool weft_cell_try(const weft_body *body, const uint64_t *cell, uint32_t tag,
                                 weft_piece *value) {
    bool fresh = true;
    WEFT_IN_BURSTS
    for (size_t k = 0; k < weft_piece_count(body->value_size); k += 2) {
        const weft_word_pair words = weft_gpu_load(cell + k);
        value[k] = (uint32_t)words[0];
        value[k + 1] = (uint32_t)words[1];
        fresh &= words[0] >> 32 == tag && words[1] >> 32 == tag;
    }
    return fresh;
}

static inline void weft_cell_await(const weft_body *body, const uint64_t *cell, uint32_t tag,
                                   weft_piece *value) {
    while (!weft_cell_try(body, cell, tag, value)) {
    }
}

/* Posts a group's part of a reduction. Returns whether it must finish that, and gives all its
 * threads the ticket. */
static inline bool weft_post_and_finish(const weft_body *body, const weft_gpu_launch *launch,
                                        uint64_t *ticket, const weft_piece *value) {
    if (weft_gpu_thread() == 0) {
        weft_cell_post(body, weft_cell(body, launch->scratch, weft_gpu_group()),
                       weft_ticket_tag(*ticket), value);
        *weft_shared_ticket() = *ticket;
    }
    weft_gpu_barrier();
    *ticket = *weft_shared_ticket();
    return weft_ticket_is_last(*ticket);
}

static inline void weft_announce(const weft_gpu_launch *launch) {
    if (weft_gpu_group() == 0 && weft_gpu_thread() == 0 && launch->started)
        weft_gpu_store_to_host(launch->started, launch->number, 0);
}

/* Hands a launch's result to whoever asked for it. */
static inline void weft_deliver(const weft_body *body, const weft_gpu_launch *launch,
                                const weft_piece *value) {
    if (launch->result) weft_value_copy(body, launch->result, value);
    if (!launch->mailbox) return;
    WEFT_IN_BURSTS
    for (size_t k = 0; k < weft_piece_count(body->value_size); k += 2)
        weft_gpu_store_to_host(launch->mailbox + k, weft_tagged(body, WEFT_MAILBOX_TAG, value, k),
                               weft_tagged(body, WEFT_MAILBOX_TAG, value, k + 1));
}

#endif
