/*
 * A scan of large values, by the protocol of chain.h. The values stay in shared memory: on the
 * threads' stacks they would make the driver reserve hundreds of megabytes. Each thread runs a
 * contiguous stretch of items into one value, so that joins are few.
 */
#include "chain.h"

/* The slots of shared memory: these two, and then two rows with one for each thread. */
enum { START, THROUGH, ROWS };

static uint32_t threads_of(const weft_body *body) {
    return weft_group_size(WEFT_PATTERN_SCAN, body->value_size);
}

static void run_stretch(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                        const void *arguments, uint32_t tile, weft_piece *value, bool final) {
    const uint64_t first =
        ((launch->first_tile + tile) * threads_of(body) + weft_gpu_thread()) * items;
#pragma clang loop unroll(disable)
    for (uint64_t offset = first; offset < first + items && offset < launch->extent; offset++)
        body->call(arguments, &(int64_t){launch->begin + (int64_t)offset}, value, final);
}

/* Scans the first row, alternating between the two. Returns the one that has the result. */
static uint32_t scan_threads(const weft_body *body) {
    const uint32_t thread = weft_gpu_thread(), threads = threads_of(body);
    uint32_t from = ROWS, to = ROWS + threads;
    weft_gpu_barrier();
#pragma clang loop unroll(disable)
    for (uint32_t distance = 1; distance < threads; distance *= 2) {
        weft_piece *value = weft_large_slot(body, to + thread);
        weft_value_copy(body, value,
                        weft_large_slot(body, from + thread - (thread < distance ? 0 : distance)));
        if (thread >= distance) body->join(value, weft_large_slot(body, from + thread));
        weft_gpu_barrier();
        const uint32_t spent = from;
        from = to;
        to = spent;
    }
    return from;
}

/* Leaves the join of all earlier tiles in the first slot of `row`. */
static void look_back(const weft_body *body, weft_scratch *scratch, uint64_t ticket, uint32_t row) {
    const uint32_t thread = weft_gpu_thread(), threads = threads_of(body);
    weft_piece *value = weft_large_slot(body, row + thread);
    weft_fetch_earlier(body, scratch, ticket, threads, value);
#pragma clang loop unroll(disable)
    for (uint32_t distance = 1; distance < threads; distance *= 2) {
        weft_gpu_barrier();
        if ((thread & (2 * distance - 1)) == 0)
            body->join(value, weft_large_slot(body, row + thread + distance));
    }
    weft_gpu_barrier();
}

void weft_gpu_scan_large(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                         const void *arguments, const void *start) {
    const uint32_t thread = weft_gpu_thread(), threads = threads_of(body);
    const uint64_t ticket = weft_tile_begin(body, launch, start, weft_large_slot(body, START));
    const uint32_t tile = weft_ticket_number(ticket);

    weft_piece *value = weft_large_slot(body, ROWS + thread);
    if (thread == 0) weft_value_copy(body, value, weft_large_slot(body, START));
    else body->identity(value);
    run_stretch(body, items, launch, arguments, tile, value, false);
    const uint32_t sums = scan_threads(body), prefixes = sums == ROWS ? ROWS + threads : ROWS;
    const weft_piece *total = weft_large_slot(body, sums + threads - 1);
    if (thread == 0) weft_tile_post(body, launch->scratch, ticket, total);

    look_back(body, launch->scratch, ticket, prefixes);
    value = weft_large_slot(body, prefixes + thread);
    if (thread == 0)
        weft_tile_pass_on(body, launch, ticket, threads, value, total,
                          weft_large_slot(body, THROUGH));
    else weft_value_copy(body, value, weft_large_slot(body, prefixes));
    weft_gpu_barrier();
    body->join(value, weft_large_slot(body, thread == 0 ? START : sums + thread - 1));
    run_stretch(body, items, launch, arguments, tile, value, true);
}
