/* Watching the PEs, and ending the job when one fails. */
#include "base/patience.h"
#include "weftrun/pes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 50, TICKS_A_DUMP_CHECK = 10 };

/* After a failure the others get a moment, since they often fail alike and one of them says why. */
typedef enum { RUNNING, FAILED, FLUSHING, TERMINATING, KILLED, OVERDUE } stage;
static const int stage_ms[] = {
    [FLUSHING] = 200, [TERMINATING] = 400, [KILLED] = 1200, [OVERDUE] = 10000};

typedef struct {
    job *j;
    int alive;
    stage now;
    int64_t failed_ms;
    int64_t vanished_ms[WEFT_SHMEM_MOST_PES]; /* when a PE's seat was first found empty */
    int suspect; /* a PE that was blamed before its own status was known, or -1 */
    sigset_t received;
    verdict outcome;
} watch;

static void begin_end(watch *w) {
    if (w->now != RUNNING) return;
    w->now = FAILED;
    w->failed_ms = weft_milliseconds();
}

/* The first failure gives the status. */
__attribute__((format(printf, 3, 4))) static void blame(watch *w, int status, const char *format,
                                                        ...) {
    if (!w->outcome.status) w->outcome.status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(w->outcome.cause, sizeof w->outcome.cause, format, values);
    va_end(values);
}

static unsigned phase_of(const watch *w, int pe) { return w->j->shared->seats[pe].phase; }

static void judge(watch *w, int pe, int how) {
    const unsigned phase = phase_of(w, pe);
    if (WIFSIGNALED(how)) {
        const int number = WTERMSIG(how);
        if (sigismember(&w->received, number)) w->outcome.signal = number;
        blame(w, 128 + number, "PE %d was killed by signal %d (%s)", pe, number, strsignal(number));
    } else if (*w->j->exec_error) {
        blame(w, WEXITSTATUS(how), "cannot run %s: %s", w->j->program, strerror(*w->j->exec_error));
    } else if (WEXITSTATUS(how)) {
        /* Nobody needs a PE that has finalised, and the others may still be writing results. */
        const bool is_done = phase > 0 && phase % 2 == 0;
        if (!is_done || !w->outcome.status)
            blame(w, WEXITSTATUS(how), "PE %d exited with status %d", pe, WEXITSTATUS(how));
        if (is_done) return;
    } else if (phase % 2) {
        blame(w, EXIT_FAILURE, "PE %d left without calling shmem_finalize", pe);
    } else {
        return;
    }
    begin_end(w);
}

static void notice_global_exit(watch *w) {
    const weft_job *shared = w->j->shared;
    if (w->now != RUNNING || weft_job_quitter(shared) < 0) return;
    if (weft_job_exit_status(shared))
        blame(w, weft_job_exit_status(shared), "PE %d called shmem_global_exit(%d)",
              weft_job_quitter(shared), weft_job_exit_status(shared));
    begin_end(w);
}

static void reap(watch *w) {
    int how;
    for (pid_t pid; (pid = waitpid(-1, &how, WNOHANG)) > 0;)
        for (int pe = 0; pe < w->j->shared->n_pes; pe++) {
            if (w->j->pids[pe] != pid) continue;
            w->j->pids[pe] = 0;
            w->alive--;
            notice_global_exit(w);
            const bool tells_more = pe == w->suspect && WIFSIGNALED(how) &&
                                    WTERMSIG(how) != SIGTERM && WTERMSIG(how) != SIGKILL;
            if (tells_more) w->outcome.status = 0;
            if (w->now == RUNNING || tells_more) judge(w, pe, how);
        }
}

static bool is_dumping_core(pid_t pid) {
    char path[32], line[256];
    sprintf(path, "/proc/%d/status", pid);
    FILE *status = fopen(path, "re");
    bool is_dumping = false;
    while (status && !is_dumping && fgets(line, sizeof line, status))
        is_dumping = !strcmp(line, "CoreDumping:\t1\n");
    if (status) fclose(status);
    return is_dumping;
}

/* The failures that no status shows, or none yet. */
static void inspect(watch *w, bool looks_for_dumps) {
    const int n_pes = w->j->shared->n_pes;
    int leader = 0;
    for (int pe = 0; pe < n_pes; pe++)
        if (phase_of(w, pe) > phase_of(w, leader)) leader = pe;
    for (int pe = 0; pe < n_pes && w->now == RUNNING; pe++) {
        const unsigned phase = phase_of(w, pe);
        const bool has_vanished =
            phase % 2 && !weft_job_seat_is_taken(w->j->file, pe) && phase == phase_of(w, pe);
        if (has_vanished && !w->vanished_ms[pe]) w->vanished_ms[pe] = weft_milliseconds();
        if (!w->j->pids[pe] && phase < phase_of(w, leader))
            blame(w, EXIT_FAILURE,
                  "PE %d left without calling shmem_init, where PE %d waits for it", pe, leader);
        /* Its script or wrapper has had time to end, which would have told more. */
        else if (has_vanished && weft_milliseconds() - w->vanished_ms[pe] > stage_ms[TERMINATING])
            blame(w, EXIT_FAILURE,
                  "PE %d's program crashed, or left without calling shmem_finalize", pe);
        else if (looks_for_dumps && w->j->pids[pe] && is_dumping_core(w->j->pids[pe]))
            blame(w, EXIT_FAILURE, "PE %d crashed", pe);
        else continue;
        w->suspect = pe;
        begin_end(w);
    }
}

/* Exit handlers get more time, and a core file all that it takes. */
static bool is_spared(const watch *w, int pe) {
    return (w->now < OVERDUE && w->j->shared->seats[pe].is_departing) ||
           (w->j->pids[pe] && is_dumping_core(w->j->pids[pe]));
}

static void press_on(watch *w) {
    if (w->now == OVERDUE || weft_milliseconds() - w->failed_ms < stage_ms[w->now + 1]) return;
    if (++w->now == FLUSHING) weft_job_end(w->j->shared);
    for (int pe = 0; w->now > FLUSHING && pe < w->j->shared->n_pes; pe++) {
        if (is_spared(w, pe)) continue;
        if (w->j->pids[pe]) kill(w->j->pids[pe], w->now >= KILLED ? SIGKILL : SIGTERM);
        if (w->now == KILLED) close(w->j->lifelines[pe]);
    }
}

static void pass_signal_on(watch *w, const siginfo_t *sent) {
    sigaddset(&w->received, sent->si_signo);
    /* A terminal's keys reach the PEs too, which are in weftrun's process group. */
    if (sent->si_code == SI_KERNEL && sent->si_signo != SIGHUP) return;
    for (int pe = 0; pe < w->j->shared->n_pes; pe++)
        if (w->j->pids[pe]) kill(w->j->pids[pe], sent->si_signo);
}

verdict supervise(job *j) {
    watch w = {.j = j, .alive = j->shared->n_pes, .suspect = -1};
    sigemptyset(&w.received);
    for (unsigned ticks = 0; w.alive;) {
        siginfo_t sent;
        const int number =
            sigtimedwait(&j->awaited, &sent, &(struct timespec){.tv_nsec = TICK_MS * 1000000L});
        if (number > 0 && number != SIGCHLD) pass_signal_on(&w, &sent);
        reap(&w);
        notice_global_exit(&w);
        if (w.now != RUNNING) press_on(&w);
        else if (number != SIGCHLD) inspect(&w, ++ticks % TICKS_A_DUMP_CHECK == 0);
    }
    return w.outcome;
}
