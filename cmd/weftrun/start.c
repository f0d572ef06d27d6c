#include "weftrun/binding.h"
#include "weftrun/output.h"
#include "weftrun/pes.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* What weftrun changes for itself, and a PE gets back. */
static struct rlimit own_descriptors;
static sigset_t own_mask;

static void make_ready(job *j) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigemptyset(&j->awaited);
    for (size_t k = 0; k < sizeof awaited / sizeof *awaited; k++)
        sigaddset(&j->awaited, awaited[k]);
    sigprocmask(SIG_BLOCK, &j->awaited, &own_mask);
    signal(SIGCHLD, SIG_DFL); /* if ignored, it would take the statuses with it */
    getrlimit(RLIMIT_NOFILE, &own_descriptors);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){own_descriptors.rlim_max, own_descriptors.rlim_max});
    j->exec_error =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (j->exec_error == MAP_FAILED) err(EXIT_FAILURE, "cannot start");
}

static void write_path(char path[static 32], int descriptor) {
    snprintf(path, 32, "/proc/%d/fd/%d", getpid(), descriptor);
}

static _Noreturn void become_pe(const job *j, int pe, pid_t parent, const int output[2],
                                char **command) {
    /* Covers programs that are not Weft's, and the time before one takes its lifeline. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent) _exit(EXIT_FAILURE);
    char number[16];
    sprintf(number, "%d", pe);
    bind_pe(pe);
    const int input = pe == 0 ? STDIN_FILENO : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output[0], STDOUT_FILENO) >= 0 &&
        dup2(output[1], STDERR_FILENO) >= 0 && !setenv(WEFT_PE_VARIABLE, number, true)) {
        setrlimit(RLIMIT_NOFILE, &own_descriptors);
        sigprocmask(SIG_SETMASK, &own_mask, NULL);
        execvp(*command, command);
        if (errno == ENOENT) execv(*command, command); /* here, where mpirun looks too */
    }
    *j->exec_error = errno;
    _exit(errno == ENOENT ? 127 : 126); /* as a shell would */
}

void start_pes_of(job *j, char **command) {
    make_ready(j);
    char path[32];
    write_path(path, j->file);
    setenv(WEFT_JOB_VARIABLE, path, true);
    j->program = *command;
    const pid_t self = getpid();
    for (int pe = 0; pe < j->shared->n_pes; pe++) {
        int output[2], lifeline[2];
        add_pipes(output);
        if (pipe2(lifeline, O_CLOEXEC)) err(EXIT_FAILURE, "cannot make a pipe for each PE");
        close(lifeline[0]);
        write_path(j->shared->seats[pe].lifeline, j->lifelines[pe] = lifeline[1]);
        j->pids[pe] = fork();
        if (j->pids[pe] < 0) err(EXIT_FAILURE, "cannot start PE %d", pe);
        if (j->pids[pe] == 0) become_pe(j, pe, self, output, command);
        close(output[0]);
        if (output[1] != output[0]) close(output[1]);
    }
}
