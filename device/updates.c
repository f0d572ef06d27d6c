/*
 * weft_atomic_update on a GPU. Lanes that mean the same object go to memory once, and take turns
 * among themselves.
 *
 * Every loop here ends by a vote of all the lanes that entered it, and no compiler may move code
 * across a vote. So a lane that has a lock or a ticket is never parked while its neighbours spin,
 * even where lanes run in lockstep.
 */
#include "crowd.h"
#include "locks.h"

enum { SHORTEST_NAP = 64, LONGEST_NAP = 1 << 18, NAP_IN_QUEUE = 256 };

static uint32_t rank_in(weft_crowd crowd) { return weft_count_of(weft_below(crowd.peers)); }

/* The value passes from peer to peer, and the last swaps it in. */
static void update_word(weft_object o, weft_apply *apply, const void *argument, void *old,
                        weft_order order) {
    const weft_crowd crowd = weft_crowd_at(o.address, weft_may_combine(order));
    bool waiting = true;
    for (uint32_t nap = SHORTEST_NAP;; nap = nap < LONGEST_NAP ? 2 * nap : nap) {
        uint64_t seen = waiting ? weft_word_load(o, WEFT_RELAXED) : 0;
        if (crowd.has_peers)
            seen = weft_shuffle_word(crowd, seen, o.size, weft_lowest(crowd.peers));
        uint64_t passed = seen, word = 0;
        for (uint32_t turn = 0;; turn++) {
            if (waiting && turn == rank_in(crowd)) {
                _Alignas(uint64_t) char value[sizeof word];
                weft_word_to(old, o.size, passed);
                weft_word_to(value, o.size, passed);
                apply(value, argument);
                word = weft_word_from(value, o.size);
            }
            if (!crowd.has_peers || !weft_any(crowd, waiting && turn < rank_in(crowd))) break;
            passed = weft_shuffle_word(crowd, word, o.size, weft_previous_in(crowd.peers));
        }
        const bool is_done =
            waiting && weft_lane() == weft_highest(crowd.peers) &&
            ((weft_may_combine(order) && word == seen) || weft_word_swap(o, &seen, word, order));
        waiting &= !(weft_gpu_vote(is_done, crowd.lanes) & crowd.peers);
        if (!weft_any(crowd, waiting)) return;
        weft_gpu_pause(nap);
    }
}

/* Every group's shared memory has the same addresses, and so has every thread's stack. */
static weft_gpu_lock *lock_of(uintptr_t address) {
    const void *object = (const void *)address; // NOLINT(performance-no-int-to-ptr)
    const uint64_t owner = weft_gpu_is_on_stack(object)
                               ? (uint64_t)weft_gpu_group() << 10 | weft_gpu_thread()
                           : weft_gpu_is_shared(object) ? weft_gpu_group()
                                                        : 0;
    return weft_gpu_locks() + weft_lock_number(address + (owner << 20));
}

/* The fence here and the one that follows each taking order the holders' accesses. */
static void release(weft_gpu_lock *lock) {
    weft_gpu_fence_device();
    weft_gpu_fetch_add(&lock->served, 1);
}

bool weft_gpu_try_lock(uintptr_t address) {
    weft_gpu_lock *lock = lock_of(address);
    const weft_word_pair seen = weft_gpu_load(&lock->drawn);
    uint64_t ticket = seen[1];
    if (seen[0] != ticket || !__atomic_compare_exchange_n(&lock->drawn, &ticket, ticket + 1, false,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return false;
    weft_gpu_fence_device();
    return true;
}

bool weft_gpu_unlock(uintptr_t address) {
    weft_gpu_lock *lock = lock_of(address);
    const weft_word_pair seen = weft_gpu_load(&lock->drawn);
    if (seen[0] != seen[1]) release(lock);
    return seen[0] != seen[1];
}

/*
 * The first of each set of peers queues for the lock. One with others ahead of it rests for as many
 * rounds before it looks again, so that thousands of waiters do not slow the holder.
 */
static void update_under_lock(weft_object o, weft_apply *apply, const void *argument, void *old) {
    const weft_crowd crowd = weft_crowd_at(o.address, true);
    weft_gpu_lock *lock = lock_of((uintptr_t)o.address);
    const bool is_first = rank_in(crowd) == 0;
    const uint32_t ticket = is_first ? (uint32_t)weft_gpu_fetch_add(&lock->drawn, 1) : 0;
    uint32_t rest = 0;
    for (bool waiting = true; weft_any(crowd, waiting);) {
        bool holds = false;
        if (waiting && is_first && rest-- == 0) {
            const uint32_t ahead = ticket - (uint32_t)weft_gpu_load(&lock->drawn)[1];
            holds = ahead == 0;
            rest = ahead - 1;
        }
        const weft_lane_set holders = weft_gpu_vote(holds, crowd.lanes);
        if (!holders) {
            weft_gpu_pause(NAP_IN_QUEUE);
            continue;
        }
        const bool is_served = holders & crowd.peers;
        weft_gpu_fence_device();
        for (uint32_t turn = 0; weft_any(crowd, is_served && turn <= rank_in(crowd)); turn++) {
            if (is_served && turn == rank_in(crowd)) {
                if (old) __builtin_memcpy(old, o.address, o.size);
                apply(o.address, argument);
            }
            weft_gpu_barrier_among(crowd.lanes);
        }
        if (holds) release(lock);
        waiting &= !is_served;
    }
}

void weft_gpu_update(const weft_object *object, weft_apply *apply, const void *argument, void *old,
                     weft_order order) {
    if (weft_is_word(*object)) {
        update_word(*object, apply, argument, old, order);
        return;
    }
    weft_check_alignment(*object);
    __atomic_thread_fence(weft_store_order(order));
    update_under_lock(*object, apply, argument, old);
    __atomic_thread_fence(weft_load_order(order));
}
