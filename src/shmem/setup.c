/* Starting, finishing, and the queries about the job. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "shmem/heap.h"
#include "shmem/meetings.h"
#include "transport/statics.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Held for a whole call, since threads may start and finish at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int depth, thread_level;
static bool finishes_at_exit;

/* What the PEs tell each other first. */
typedef struct {
    weft_shmem_settings settings;
    size_t static_bytes, heap_capacity;
} introduction;

static void introduce(weft_shmem_group world) {
    *(introduction *)weft_shmem_my_note(world) =
        (introduction){weft_shmem_setting, weft_statics_span().bytes, weft_node.heap_capacity};
    weft_shmem_meet(world);
    for (int pe = 0; pe < weft_node_map.n_pes; pe++) {
        const introduction *other = weft_shmem_note_of(world, pe);
        if (other->static_bytes != weft_statics_span().bytes)
            weft_shmem_die(world.call, "PE %d runs a different program", pe);
        weft_shmem_setting.is_debugging |= other->settings.is_debugging;
        weft_shmem_setting.heap_limit =
            weft_least(weft_shmem_setting.heap_limit, other->settings.heap_limit);
        weft_node.heap_capacity = weft_least(weft_node.heap_capacity, other->heap_capacity);
    }
}

static void start(const char *call) {
    if (weft_node_join()) weft_shmem_die(call, "%s", weft_error_text());
    weft_job *job = weft_node.job;
    if (job->seats[weft_node.pe].phase++ % 2)
        weft_shmem_die(call, "this PE's previous program left without shmem_finalize");
    weft_shmem_read_settings(call);
    weft_patience_set(job->n_pes, job->is_crowded);
    if (weft_keeper_start()) weft_shmem_die(call, "%s", weft_error_text());
    weft_shmem_teams_start(call);
    weft_node_map.is_crowded = job->is_crowded;
    weft_node_map.n_pes = job->n_pes;
    introduce(weft_shmem_enter_team(call, SHMEM_TEAM_WORLD));
    if (weft_node_map_statics()) weft_shmem_die(call, "%s", weft_error_text());
}

static void stop(void) {
    weft_shmem_teams_stop();
    weft_shmem_heap_stop();
    weft_node_map.n_pes = 0;
    weft_keeper_stop();
    weft_node.job->seats[weft_node.pe].phase++;
}

static void initialise(const char *call, int level) {
    if (weft_node.is_forked) weft_shmem_refuse_early(call);
    pthread_mutex_lock(&lock);
    if (!depth) start(call);
    if (!depth || level > thread_level) thread_level = level;
    depth++;
    pthread_mutex_unlock(&lock);
}

/* Exit handlers also run in a forked child, and after shmem_global_exit. */
static bool is_excused(void) {
    return weft_node.is_forked ||
           (weft_node.job && weft_node.job->seats[weft_node.pe].is_departing);
}

static void finalise(const char *call) {
    if (is_excused()) return;
    pthread_mutex_lock(&lock);
    const weft_shmem_group world = weft_shmem_enter_team(call, SHMEM_TEAM_WORLD);
    /* If a barrier of the others stood in for the last call, they would next wait for good. */
    if (depth == 1) weft_shmem_insist(world, NULL, 0);
    weft_shmem_finish_kernels(call);
    weft_shmem_meet(world);
    if (--depth == 0) stop();
    pthread_mutex_unlock(&lock);
}

/* A PE that fails must end the job, and not wait for it. */
static void finish_implicitly(int status, void *unused) {
    (void)unused;
    while (status == EXIT_SUCCESS && depth && !is_excused()) finalise("shmem_finalize");
}

/* weftrun does this for its PEs. Registered so early, it runs after the program's own handlers. */
static void check_finalised(int status, void *unused) {
    (void)unused;
    if (status == EXIT_SUCCESS && depth && !is_excused() &&
        !*weft_node.job->seats[weft_node.pe].lifeline)
        weft_shmem_die("exit", "left without calling shmem_finalize");
}

__attribute__((constructor)) static void watch_exit(void) { on_exit(check_finalised, NULL); }

void shmem_init(void) { initialise(__func__, SHMEM_THREAD_MULTIPLE); }
PROFILED(shmem_init);

int shmem_init_thread(int requested, int *provided) {
    if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE) {
        weft_shmem_say(__func__, "%d is not a SHMEM_THREAD level", requested);
        return -1;
    }
    initialise(__func__, requested);
    if (provided) *provided = thread_level;
    return 0;
}
PROFILED(shmem_init_thread);

void start_pes(int npes) {
    (void)npes;
    if (finishes_at_exit && depth) return;
    initialise(__func__, SHMEM_THREAD_MULTIPLE);
    if (!finishes_at_exit) on_exit(finish_implicitly, NULL);
    finishes_at_exit = true;
}
PROFILED(start_pes);

void shmem_finalize(void) { finalise(__func__); }
PROFILED(shmem_finalize);

void weft_shmem_depart(void) {
    static _Thread_local bool is_in_exit;
    const int status = weft_job_exit_status(weft_node.job);
    if (is_in_exit) weft_leave(status); /* a handler waits for PEs that are gone */
    if (atomic_exchange(&weft_node.job->seats[weft_node.pe].is_departing, true)) return;
    is_in_exit = true;
    exit(status);
}

void shmem_global_exit(int status) {
    weft_shmem_require_init(__func__);
    const int64_t farewell = (int64_t)(weft_node.pe + 1) << 8 | (status & 255);
    atomic_compare_exchange_strong(&weft_node.job->farewell, &(int64_t){0}, farewell);
    weft_shmem_depart();
    for (;;) pause();
}
PROFILED(shmem_global_exit) __attribute__((noreturn));

void shmem_query_initialized(int *initialized) { *initialized = depth > 0 && !weft_node.is_forked; }
PROFILED(shmem_query_initialized);

void shmem_query_thread(int *provided) {
    weft_shmem_require_init(__func__);
    *provided = thread_level;
}
PROFILED(shmem_query_thread);

/* Programs print these on their way out, which does no harm. */
static const weft_node_state *joined_node(const char *call) {
    if (!weft_node.board) weft_shmem_refuse_early(call);
    return &weft_node;
}

int shmem_my_pe(void) { return joined_node(__func__)->pe; }
PROFILED(shmem_my_pe);

int shmem_n_pes(void) { return joined_node(__func__)->job->n_pes; }
PROFILED(shmem_n_pes);

int _my_pe(void) { return joined_node(__func__)->pe; }
PROFILED(_my_pe);

int _num_pes(void) { return joined_node(__func__)->job->n_pes; }
PROFILED(_num_pes);

void shmem_info_get_version(int *major, int *minor) {
    *major = SHMEM_MAJOR_VERSION;
    *minor = SHMEM_MINOR_VERSION;
}
PROFILED(shmem_info_get_version);

void shmem_info_get_name(char *name) {
    memcpy(name, SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
}
PROFILED(shmem_info_get_name);

void shmem_pcontrol(int level, ...) { (void)level; }
PROFILED(shmem_pcontrol);
