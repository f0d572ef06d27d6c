/* What every wait does between its polls. */
#include "shmem/state.h"

enum { FIRST_REPORT_SECONDS = 2, NS_BEFORE_DEPARTING = 50000000 };

bool weft_shmem_rest(weft_shmem_wait *wait) {
    const int64_t waited = weft_patience_rest(&wait->patience);
    /* Not at once, since a PE that is only slow may yet print why the job ends. */
    if (waited > NS_BEFORE_DEPARTING && weft_node.job->farewell) {
        if (wait->has_heard_farewell) weft_shmem_depart();
        wait->has_heard_farewell = true;
    }
    const int64_t due = wait->seconds ? 4 * wait->seconds : FIRST_REPORT_SECONDS;
    if (!weft_shmem_setting.is_debugging || waited / 1000000000 < due) return false;
    wait->seconds = due;
    return true;
}

void weft_shmem_note_poll(const void *address, uint64_t value) {
    enum { PLACES = 64, REPEATS = 256 };
    static _Thread_local struct {
        uint64_t last[PLACES];
        unsigned repeats;
    } polls;
    uint64_t *last = &polls.last[((uintptr_t)address * 0x9e3779b97f4a7c15 >> 32) % PLACES];
    const uint64_t digest = (uintptr_t)address ^ value * 0xd6e8feb86659fd93;
    if (*last != digest) *last = digest;
    else if (++polls.repeats % REPEATS == 0) weft_give_way();
}
