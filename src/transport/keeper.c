/* A signal handler could not flush streams safely, so a thread does. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "transport/node.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_REST_MS = 10, LONGEST_REST_MS = 1000 };

static pthread_t keeper;
static atomic_bool is_wanted;

/* fflush(NULL) would wait for a thread that is reading. fcloseall does what exit does. */
void weft_leave(int status) {
    flockfile(stdout);
    fcloseall();
    _exit(status);
}

static void *keep(void *unused) {
    weft_job *job = weft_node.job;
    const int pe = weft_node.pe;
    int64_t rest_ms = SHORTEST_REST_MS;
    for (unsigned heard; heard = job->seats[pe].bell, is_wanted;) {
        if (job->is_ending && !job->seats[pe].is_departing) weft_leave(EXIT_FAILURE);
        weft_job_await_bell(job, pe, heard, rest_ms);
        if (job->seats[pe].bell != heard) continue;
        const int made = weft_node_tend_statics();
        rest_ms = made < 0 ? INT32_MAX
                  : made   ? SHORTEST_REST_MS
                           : weft_min(2 * rest_ms, LONGEST_REST_MS);
    }
    return unused;
}

weft_status weft_keeper_start(void) {
    if (weft_node.job->n_pes == 1) return WEFT_OK;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_wanted = true;
    const int error = pthread_create(&keeper, NULL, keep, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) return WEFT_OK;
    is_wanted = false;
    return weft_fail(WEFT_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
}

void weft_keeper_stop(void) {
    if (!atomic_exchange(&is_wanted, false)) return;
    weft_job_ring(weft_node.job, weft_node.pe);
    pthread_join(keeper, NULL);
}
