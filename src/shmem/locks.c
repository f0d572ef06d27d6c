/*
 * A lock is PE 0's copy of its word. The high half counts the tickets drawn and the low half those
 * served. The last holder to leave makes it 0 again.
 */
#include "shmem/state.h"

#include <inttypes.h>

static const uint64_t one_ticket = (uint64_t)1 << 32;

static uint32_t drawn(uint64_t word) { return (uint32_t)(word >> 32); }
static uint32_t served(uint64_t word) { return (uint32_t)word; }

static _Atomic uint64_t *word_of(const char *call, long *lock) {
    return weft_shmem_word(weft_shmem_target_of(call, SHMEM_CTX_DEFAULT, 0), lock, sizeof *lock,
                           true);
}

void shmem_set_lock(long *lock) {
    _Atomic uint64_t *word = word_of(__func__, lock);
    uint64_t seen = atomic_fetch_add(word, one_ticket);
    const uint32_t ticket = drawn(seen);
    for (weft_shmem_wait wait = {0}; served(seen) != ticket;) {
        if (weft_shmem_rest(&wait))
            weft_shmem_say(__func__,
                           "has waited %" PRId64 " s for the lock at %p, with %" PRIu32 " ahead",
                           wait.seconds, (void *)lock, ticket - served(seen));
        const uint64_t now = *word;
        if (served(now) != served(seen)) wait = (weft_shmem_wait){0}; /* the queue moves */
        seen = now;
    }
}
PROFILED(shmem_set_lock);

int shmem_test_lock(long *lock) {
    _Atomic uint64_t *word = word_of(__func__, lock);
    if (!*word && atomic_compare_exchange_strong(word, &(uint64_t){0}, one_ticket)) return 0;
    weft_give_way();
    return 1;
}
PROFILED(shmem_test_lock);

void shmem_clear_lock(long *lock) {
    _Atomic uint64_t *word = word_of(__func__, lock);
    uint64_t seen = one_ticket, next; /* the usual case, which saves a load */
    do {
        if (drawn(seen) == served(seen))
            weft_shmem_die(__func__, "the lock at %p is not set", (void *)lock);
        const uint32_t turn = served(seen) + 1;
        next = turn == drawn(seen) ? 0 : drawn(seen) * one_ticket + turn;
    } while (!atomic_compare_exchange_weak(word, &seen, next));
}
PROFILED(shmem_clear_lock);
