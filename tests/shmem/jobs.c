/* Whole jobs, seen from outside: weftrun, faults, messages and settings. */
#include "../support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Both are on the PATH. A hang would be status 124. */
#define RUN "timeout 20 weftrun "

static void assert_job(const char *command, int status, const char *text) {
    const outcome *job = shell("%s", command);
    if (job->status != status || (*text ? !strstr(job->text, text) : *job->text))
        fail_msg("%s\ngave status %d, not %d with \"%s\":\n%s", command, job->status, status, text,
                 job->text);
}

typedef struct {
    const char *command;
    int status;
    const char *text; /* blank for silence */
} expectation;

static void assert_jobs(const expectation *jobs, int count) {
    for (int k = 0; k < count; k++) assert_job(jobs[k].command, jobs[k].status, jobs[k].text);
}

TEST(a_wrong_call_ends_the_job_with_its_name_and_cause) {
    static const char *const mistakes[][3] = {
        {"stack", "shmem_long_p", "is not symmetric"},
        {"malloc", "shmem_getmem", "is not symmetric"},
        {"null", "shmem_long_atomic_inc", "is not symmetric"},
        {"constant", "shmem_long_p", "is a constant"},
        {"'past heap' 1000000", "shmem_long_put", "past the end of the symmetric heap"},
        {"'past heap' 0x2000000000000001", "shmem_long_put", "past the end of the symmetric heap"},
        {"'past statics'", "shmem_long_iput", "past the end of the static variables"},
        {"misaligned", "shmem_long_atomic_add", "is not aligned"},
        {"'stack wait'", "shmem_long_wait_until", "is not symmetric"},
        {"'stack sum'", "shmem_long_sum_reduce", "is not symmetric"},
        {"'stack signal'", "shmem_putmem_signal", "is not symmetric"},
        {"'bad free'", "shmem_free", "is not a block"},
        {"overlap", "shmem_long_sum_reduce", "overlap"},
        {"pe 2", "shmem_long_p", "there is no PE 2; the job has PEs 0 to 1"},
        {"pe -1", "shmem_long_p", "there is no PE -1"},
        {"'invalid context'", "shmem_ctx_long_p", "SHMEM_CTX_INVALID"},
        {"'context pe'", "shmem_ctx_long_g", "there is no PE 2"},
        {"'dead context'", "shmem_ctx_long_p", "destroyed"},
        {"'invalid team'", "shmem_team_sync", "SHMEM_TEAM_INVALID"},
        {"root", "shmem_long_broadcast", "PE_root is 2"},
        {"set", "shmem_barrier", "are not a set of PEs 0 to 1"},
        {"outsider", "shmem_barrier", "is not in the set"},
        {"comparison", "shmem_long_test", "cmp is 77"},
        {"'unset lock'", "shmem_clear_lock", "is not set"},
        {"alignment", "shmem_align", "not a power of two"},
        {"'early put'", "shmem_long_p", "called before shmem_init"},
        {"'early quiet'", "shmem_quiet", "called before shmem_init"},
        {"'early query'", "shmem_my_pe", "called before shmem_init"},
        {"'early malloc'", "shmem_malloc", "called before shmem_init"},
        {"late", "shmem_long_p", "called after the last shmem_finalize"}};
    for (int k = 0; k < COUNT_OF(mistakes); k++) {
        const outcome *job = shell(RUN "-n 2 scenes %s", mistakes[k][0]);
        char who[64];
        snprintf(who, sizeof who, "weft: PE 1: %s: ", mistakes[k][1]);
        assert_contains(job->text, who);
        assert_contains(job->text, mistakes[k][2]);
        assert_int_equal(job->status, 1);
    }
    assert_job(RUN "-n 2 scenes fork", 0, "shmem_barrier_all: called in a forked child");
    assert_job(
        "mkfifo input$$; timeout 20 scenes pe 5 <>input$$; status=$?; rm input$$; exit $status", 1,
        "no PE 5");
    assert_job("scenes stack", 1, "is not symmetric");
}

TEST(a_lost_pe_ends_the_job_with_its_number_and_cause) {
    static const expectation jobs[] = {
        {RUN "-n 3 scenes signal 6", 134, "weftrun: PE 2 was killed by signal 6 (Aborted)\n"},
        {RUN "-n 3 scenes signal 9", 137, "unfinished line of PE 0\n"},
        {RUN "-n 3 scenes exit 7", 7, "weftrun: PE 2 exited with status 7\n"},
        {RUN "-n 3 scenes exit 0", 1, "weftrun: PE 2 left without calling shmem_finalize\n"},
        {"scenes exit 0", 1, "left without calling shmem_finalize"},
        {RUN "-n 3 scenes 'early finalize'", 1,
         "PE 0: shmem_finalize: PE 1 is in a different collective"},
        {RUN "-n 2 scenes exec", 1, "PE 1's program crashed, or left without"},
        {RUN "-n 2 sh -c 'trap \"\" TERM; scenes signal 9; exec sleep 30'", 1,
         "PE 1's program crashed"},
        {RUN "-n 2 sh -c '[ $WEFT_PE = 0 ] || exec scenes'", 1,
         "PE 0 left without calling shmem_init, where PE 1 waits"},
        {RUN "-n 2 sh -c '[ $WEFT_PE = 0 ] && exit 3; exec sleep 30'", 3,
         "PE 0 exited with status 3"},
        {RUN "-n 2 scenes 'late failure'", 5, "results\nweftrun: PE 0 exited with status 5\n"},
        {RUN "-n 3 scenes start_pes 4", 4, "PE 2 exited with status 4"}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

TEST(a_global_exit_flushes_every_pe) {
    assert_job(RUN "-n 3 scenes usage 2>/dev/null | sort | xargs", 0,
               "handler of PE 0 handler of PE 1 handler of PE 2 usage\n");
    assert_job(RUN "-n 3 scenes 'global exit' 9", 9, "weftrun: PE 2 called shmem_global_exit(9)\n");
    assert_job("(" RUN "-n 3 scenes 'global exit' 0 && echo && echo fine) | sort", 0,
               "fine\nunfinished line of PE 0\nunfinished line of PE 1\nunfinished line of PE 2\n");
}

TEST(shmem_starts_in_every_way_and_again) {
    static const expectation jobs[] = {
        {"scenes restart 2>/dev/null", 0, ""},
        {RUN "-np 3 scenes restart 2>/dev/null", 0, ""},
        {RUN "-n3 scenes start_pes 0", 0, ""},
        {RUN "-n 2 -- sh -c 'scenes restart && scenes restart' 2>/dev/null", 0, ""},
        {RUN "-n 2 scenes <&- >&- 2>&-", 0, ""},
        {"ulimit -f 4000000; ulimit -Sn 32; " RUN "--np=20 scenes", 0, ""},
        {"ulimit -f 100; " RUN "-n 2 scenes", 1, "ulimit -f"},
        {"OMPI_COMM_WORLD_SIZE=4 scenes", 1, "use weftrun -n 4"},
        {RUN "-n 2 scenes wrapper", 1, "is the Weft program that started this one"},
        {"run=$(which weftrun); cd $(dirname $(which scenes)); PATH=/nowhere $run -n 2 scenes", 0,
         ""},
        {"WEFT_JOB=/dev/null scenes", 1, "cannot join the job"}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

TEST(the_heap_limit_is_exact_in_every_spelling) {
    static const char *const limits[][2] = {
        {"1M", "1048576"},        {"5000", "5000"}, {"3.1M", "3250586"}, {".5m", "524288"},
        {"20kk", "20480"},        {"2KiB", "2048"}, {"' 3 k '", "3072"}, {"0.001g", "1073742"},
        {"0.000001T", "1099512"}, {"1e4", "10000"}};
    for (int k = 0; k < COUNT_OF(limits); k++) {
        const outcome *job =
            shell("SHMEM_SYMMETRIC_SIZE=%s SMA_SYMMETRIC_SIZE=1 " RUN "-n 2 scenes limit %s",
                  limits[k][0], limits[k][1]);
        assert_contains(job->text, "would exceed SHMEM_SYMMETRIC_SIZE");
        assert_int_equal(job->status, 0);
    }
    static const expectation jobs[] = {
        {"SMA_SYMMETRIC_SIZE=4k scenes limit 4096", 0, "no room for 8192 bytes"},
        {"SHMEM_SYMMETRIC_SIZE=1000t scenes", 0, ""},
        {"SHMEM_SYMMETRIC_SIZE=lots scenes", 1, "SHMEM_SYMMETRIC_SIZE=\"lots\" is malformed"},
        {"SHMEM_SYMMETRIC_SIZE=-1 scenes", 1, "malformed"},
        {"SHMEM_SYMMETRIC_SIZE=1,5G scenes", 1, "malformed"},
        {"SHMEM_SYMMETRIC_SIZE=inf scenes", 1, "malformed"},
        {"SHMEM_VERSION=1 " RUN "-n 3 scenes | grep -c 'OpenSHMEM 1.6'", 0, "1\n"},
        {"SMA_INFO=yes SHMEM_SYMMETRIC_SIZE=2k SHMEM_DEBUG=0 scenes", 0, "now 2048 bytes"}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

TEST(debugging_finds_disagreements_and_long_waits) {
    static const expectation jobs[] = {
        {RUN "-n 2 scenes 'extra malloc'", 1, "shmem_malloc: PE 1 is in a different collective"},
        {RUN "-n 2 scenes counts", 1, "disagree on the bytes: 8 here, but 16 in PE 1"},
        {RUN "-n 2 scenes roots", 1, "is in a different collective"},
        {RUN "-n 2 scenes sizes", 1, "shmem_malloc: the PEs disagree on the size: "},
        {"SHMEM_DEBUG=1 " RUN "-n 2 scenes counts", 1,
         "disagree on the count: 1 here, but 2 in PE 1"},
        {"SHMEM_DEBUG=1 " RUN "-n 2 scenes arrays", 1, "disagree on the offset of dest"},
        {"SHMEM_DEBUG=1 " RUN "-n 2 scenes roots", 1, "disagree on PE_root"},
        {"SMA_DEBUG=on " RUN "-n 2 scenes calls", 1,
         "shmem_finalize: PE 1 called shmem_long_max_reduce instead"}};
    assert_jobs(jobs, COUNT_OF(jobs));
    const char *report = shell("SHMEM_DEBUG=1 " RUN "-n 4 scenes stuck")->text;
    assert_contains(report, "PE 0: shmem_barrier_all: has waited 2 s for PE 1, PE 2, PE 3\n");
    assert_contains(report, ", which is -5, to be >= 7\n");
    assert_contains(report, "PE 2: shmem_set_lock: has waited 2 s for the lock at ");
}

TEST(memory_is_small_and_goes_back) {
    if (*SANITIZERS) skip(); /* which take memory and addresses of their own */
    assert_job("ulimit -v 4000000; " RUN "-n 2 scenes 'free much'", 0,
               "no room for 2147483648 bytes");
    const outcome *job = shell(RUN "-n 64 scenes memory");
    assert_int_equal(job->status, 0);
    assert_in_range(strtol(job->text, NULL, 10), 100, 2048);
}

TEST(lines_stay_whole_and_input_goes_to_pe_0) {
    static const expectation jobs[] = {
        {RUN "-n 3 scenes lines 4 | sort | uniq -c | xargs", 0, "20 aaaa 20 bbbb 20 cccc\n"},
        {RUN "-n 2 scenes lines 200000 | tr -s ab | sort | uniq -c | xargs", 0, "20 a 20 b\n"},
        {RUN "-n 2 sh -c 'echo out; echo error >&2' 2>/dev/null | xargs", 0, "out out\n"},
        {RUN "-n 2 sh -c 'echo out; echo error >&2' 2>&1 >/dev/null | xargs", 0, "error error\n"},
        {"echo in | " RUN "-n 3 sh -c 'echo $WEFT_PE$(cat)' | sort | xargs", 0, "0in 1 2\n"},
        {"[ \"$(" RUN "-n 2 sh -c '[ $WEFT_PE = 1 ] || cat $(which scenes)' | cksum)\" = \"$(cksum "
         "<$(which scenes))\" ]",
         0, ""},
        {RUN "-n 2 yes | head -n 1", 0, "y\n"},
        {RUN "-n 2 echo lost >/dev/full", 1, "cannot write the output"},
        {RUN "-n 1 printf '[%s]' 'a b' '$x' -n ''", 0, "[a b][$x][-n][]"}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

/* Of 2 packages of 3 cores of 2 threads. */
#define ON_MODEL "HWLOC_SYNTHETIC='package:2 core:3 pu:2' " RUN
#define SHARES " --report-bindings true 2>&1 | sed 's/.*: //' | xargs"

TEST(pes_share_out_the_cores) {
    static const expectation jobs[] = {
        {ON_MODEL "-n 2" SHARES, 0, "0-5 6-11\n"},
        {ON_MODEL "-n 4" SHARES, 0, "0-3 4-5 6-9 10-11\n"},
        {ON_MODEL SHARES, 0, "0-1 2-3 4-5 6-7 8-9 10-11\n"},
        {ON_MODEL "-n 12" SHARES, 0, "0 1 2 3 4 5 6 7 8 9 10 11\n"},
        {"unset OMP_NUM_THREADS; " ON_MODEL "-n 3 --no-bind printenv OMP_NUM_THREADS | xargs", 0,
         "4 4 4\n"},
        {"unset OMP_NUM_THREADS; " ON_MODEL "-n 13 printenv OMP_NUM_THREADS | uniq", 0, "1\n"},
        {"[ $(" RUN
         "-n $(nproc) grep Cpus_allowed: /proc/self/status | sort -u | wc -l) = $(nproc) ]",
         0, ""}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

TEST(a_wrong_command_line_is_explained) {
    static const expectation jobs[] = {
        {"weftrun -n 0 true", 2, "must be from 1 to 1024"},
        {"weftrun -n two true", 2, "\"two\""},
        {"weftrun -n 2", 2, "name a program"},
        {"weftrun --nonsense true", 2, "--help"},
        {"weftrun --help", 0, "-np N"},
        {"weftrun -n 2 ./absent", 127, "weftrun: cannot run ./absent: No such file"},
        {"weftrun -n 2 /dev/null", 126, "Permission denied"}};
    assert_jobs(jobs, COUNT_OF(jobs));
}

/* A job whose PEs wait for SIGUSR1. */
typedef struct {
    FILE *output;
    pid_t launcher, pes[2];
} waiting_job;

static pid_t read_pid(FILE *output) {
    char line[256];
    assert_non_null(fgets(line, sizeof line, output));
    return (pid_t)strtol(line, NULL, 10);
}

static waiting_job start_waiting(const char *program) {
    char command[256];
    snprintf(command, sizeof command, "echo $$; exec weftrun -n 2 %s 2>&1", program);
    waiting_job job = {.output = popen(command, "r")}; // NOLINT(cert-env33-c)
    if (!job.output) abort();
    job.launcher = read_pid(job.output);
    for (int pe = 0; pe < 2; pe++) job.pes[pe] = read_pid(job.output);
    return job;
}

static int signal_and_finish(waiting_job job, pid_t whom, int number) {
    assert_true(whom > 1 && !kill(whom, number));
    while (!feof(job.output) && !ferror(job.output)) fgetc(job.output);
    const int status = pclose(job.output);
    for (int pe = 0; pe < 2; pe++)
        assert_int_equal(shell("timeout 20 sh -c 'while grep -qs \"^State:.[RS]\" /proc/%d/status; "
                               "do sleep 0.01; done'",
                               job.pes[pe])
                             ->status,
                         0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

TEST(signals_are_passed_on_and_jobs_keep_apart) {
    const waiting_job first = start_waiting("scenes await"), second = start_waiting("scenes await"),
                      third = start_waiting("scenes await");
    assert_string_equal(
        shell(
            "for f in /proc/%d/fd/*; do readlink $f | grep -q '^/memfd:' && stat -Lc %%a $f; done",
            first.pes[0])
            ->text,
        "600\n");
    assert_string_equal(
        shell("grep ' ...s ' /proc/%d/maps | grep -vc '/memfd:weft (deleted)'", first.pes[0])->text,
        "0\n");
    assert_int_equal(signal_and_finish(first, first.launcher, SIGTERM), 128 + SIGTERM);
    assert_int_equal(signal_and_finish(second, second.pes[1], SIGKILL), 128 + SIGKILL);
    assert_int_equal(signal_and_finish(third, third.launcher, SIGUSR1), 0);
}

TEST(no_pe_survives_weftrun) {
    static const char *const programs[] = {"scenes await", "sh -c 'timeout 60 scenes await; :'",
                                           "sh -c 'echo $$; exec sleep 60'"};
    for (int k = 0; k < COUNT_OF(programs); k++) {
        const waiting_job job = start_waiting(programs[k]);
        assert_int_equal(signal_and_finish(job, job.launcher, SIGKILL), -SIGKILL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(a_wrong_call_ends_the_job_with_its_name_and_cause),
                                       CASE(a_lost_pe_ends_the_job_with_its_number_and_cause),
                                       CASE(a_global_exit_flushes_every_pe),
                                       CASE(shmem_starts_in_every_way_and_again),
                                       CASE(the_heap_limit_is_exact_in_every_spelling),
                                       CASE(debugging_finds_disagreements_and_long_waits),
                                       CASE(memory_is_small_and_goes_back),
                                       CASE(lines_stay_whole_and_input_goes_to_pe_0),
                                       CASE(pes_share_out_the_cores),
                                       CASE(a_wrong_command_line_is_explained),
                                       CASE(signals_are_passed_on_and_jobs_keep_apart),
                                       CASE(no_pe_survives_weftrun)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
