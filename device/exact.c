/*
 * A reduction by weft_exact_sum_f64. Each thread keeps its sum in a few doubles, each holding the
 * rounding errors of the one before. What they cannot hold goes to its group's digits, in shared
 * memory, and at the end those go to the launch's. Integer additions commute, so atomics will do.
 */
#include "cells.h"
#include "items.h"

enum { LEVELS = 3 };

typedef struct {
    double level[LEVELS];
    double latest;                   /* the running item's term */
    double pending[WEFT_MOST_ITEMS]; /* those of its batch, whose loads no branch must part */
} gpu_intake;

static weft_exact *group_sum(void) {
    return (weft_exact *)((char *)weft_gpu_shared() + WEFT_SHARED_HEADER);
}

static bool add_to_launch(int64_t *word, int64_t amount) {
    return __builtin_add_overflow(__atomic_fetch_add(word, amount, __ATOMIC_RELAXED), amount,
                                  &amount);
}

/* In halves, since shared memory has no wider addition of its own. */
static bool add_to_group(int64_t *word, int64_t amount) {
    typedef uint32_t __attribute__((may_alias)) half;
    const uint32_t low = (uint32_t)amount;
    const bool carries = low && __atomic_fetch_add((half *)word, low, __ATOMIC_RELAXED) + low < low;
    const int64_t high = (amount >> 32) + carries;
    if (!high) return false;
    const int64_t sum =
        (int32_t)__atomic_fetch_add((half *)word + 1, (uint32_t)high, __ATOMIC_RELAXED) + high;
    return sum != (int32_t)sum;
}

static void spill(double x) {
    if (x != 0) weft_exact_take(group_sum()->word, x, add_to_group);
}

/* Knuth's two-sum. Returns what is left over, which is all of a term that could overflow. */
static double absorb(gpu_intake *intake, double x) {
    const bool is_moderate = __builtin_fabs(x) < 0x1p960;
    double error = is_moderate ? x : 0;
    for (int k = 0; k < LEVELS; k++) {
        const double level = intake->level[k], sum = level + error, taken = sum - level;
        intake->level[k] = sum;
        error = (level - (sum - taken)) + (error - taken);
    }
    return is_moderate ? error : x;
}

/* Spills any that are not zero, and leaves zeros. Each round takes one from every lane. */
static void spill_all(double *terms, uint32_t count) {
#pragma clang loop unroll(disable)
    for (;;) {
        double next = 0;
        bool has_next = false;
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < count; k++) has_next |= terms[k] != 0;
        if (!weft_gpu_vote(has_next, weft_whole_wave())) return;
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < count; k++) {
            const double held = next == 0 ? 0 : terms[k];
            next = next == 0 ? terms[k] : next;
            terms[k] = held;
        }
        spill(next);
    }
}

void weft_gpu_exact_add(weft_exact *sum, double x) {
    gpu_intake *intake = (gpu_intake *)sum->intake;
    if (!intake) {
        weft_exact_take(sum->word, x, weft_add_alone);
        return;
    }
    if (intake->latest != 0) spill(absorb(intake, intake->latest));
    intake->latest = x;
}

void weft_gpu_exact_join(weft_exact *left, const weft_exact *right) {
    if (left->intake) weft_exact_merge(group_sum()->word, right->word, add_to_group);
    else weft_exact_merge(left->word, right->word, weft_add_alone);
}

/* Where the body is inlined, only `intake` is ever used of its partial result. */
static void run_item(const void *kernel, const int64_t *index, void *partial, bool final) {
    const weft_inner_kernel *user = kernel;
    gpu_intake *intake = partial;
    weft_exact lent;
    lent.intake = partial;
    intake->latest = 0;
    user->body->call(user->arguments, index, &lent, final);
#pragma clang loop unroll(full)
    for (int k = WEFT_MOST_ITEMS - 1; k > 0; k--) intake->pending[k] = intake->pending[k - 1];
    intake->pending[0] = intake->latest;
}

static void sum_own_tiles(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                          const void *arguments) {
    gpu_intake intake = {.latest = 0};
#pragma clang loop unroll(disable)
    for (uint64_t tile = weft_gpu_group(); tile < launch->tiles; tile += weft_gpu_groups()) {
        weft_run_tile(WEFT_AROUND(body, run_item), items, launch,
                      &(weft_inner_kernel){body, arguments}, tile, &intake);
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < items; k++) intake.pending[k] = absorb(&intake, intake.pending[k]);
        spill_all(intake.pending, items);
    }
    spill_all(intake.level, LEVELS);
}

/* The last group to finish takes the launch's sum, and leaves zeros for the next. */
void weft_gpu_exact_reduce(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                           const void *arguments, const void *start WEFT_UNUSED) {
    const uint32_t thread = weft_gpu_thread();
    const bool has_word = thread < WEFT_EXACT_WORDS;
    int64_t *own = &group_sum()->word[thread], *total = &launch->scratch->exact_words[thread];
    weft_announce(launch);
    if (has_word) *own = 0;
    if (thread == 0) group_sum()->intake = NULL;
    weft_gpu_barrier();
    sum_own_tiles(body, items, launch, arguments);
    weft_gpu_barrier();
    if (weft_gpu_groups() > 1) {
        if (has_word && *own) weft_exact_raise(total, *own, add_to_launch);
        weft_gpu_barrier();
        if (thread == 0) {
            weft_gpu_fence_device();
            *weft_shared_ticket() = weft_ticket_draw(launch->scratch);
            weft_ticket_settle(launch->scratch, *weft_shared_ticket());
            weft_gpu_fence_device();
        }
        weft_gpu_barrier();
        if (!weft_ticket_is_last(*weft_shared_ticket())) return;
        if (has_word) *own = __atomic_exchange_n(total, 0, __ATOMIC_RELAXED);
        weft_gpu_barrier();
    }
    if (thread == 0) weft_deliver(body, launch, (const weft_piece *)group_sum());
}
