/* Reports the host's touch of simulated memory that it cannot reach, and ends the program. */
#include "backend/sim/memory.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 4, MOST_HANDLER_FRAMES = 4 };

static struct sigaction earlier_action;

// NOLINTBEGIN(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): the fault is synchronous, and
// the last act

/* binutils, which weftcc needs anyway, knows the file and line of a program built with -g. */
static void print_frame(const char *code) {
    Dl_info symbol;
    struct link_map *object;
    if (!dladdr1(code, &symbol, (void **)&object, RTLD_DL_LINKMAP)) return;
    char program[32], offset[32];
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    snprintf(offset, sizeof offset, "%zx", (size_t)((uintptr_t)code - object->l_addr));
    char *command[] = {"addr2line",
                       "--pretty-print",
                       "--functions",
                       "--inlines",
                       "--basenames",
                       "--exe",
                       *object->l_name ? object->l_name : program,
                       offset,
                       NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    dprintf(STDERR_FILENO, "  in ");
    if (posix_spawnp(&child, *command, &actions, NULL, command, environ) == 0)
        waitpid(child, NULL, 0);
    else dprintf(STDERR_FILENO, "%s+0x%s\n", symbol.dli_fname, offset);
    posix_spawn_file_actions_destroy(&actions);
}

static void on_segmentation_fault(int number, siginfo_t *fault, void *context) {
    const weft_sim_block *block = fault->si_code > 0 ? weft_sim_block_near(fault->si_addr) : NULL;
    if (!block) {
        if (earlier_action.sa_flags & SA_SIGINFO)
            earlier_action.sa_sigaction(number, fault, context);
        else if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN)
            earlier_action.sa_handler(number);
        else if (signal(number, SIG_DFL) != SIG_ERR) raise(number);
        return;
    }
    if (!ftrylockfile(stdout)) fflush(stdout);
    dprintf(STDERR_FILENO, "weft: the host touched byte %td of \"%s\" (%zu bytes), which %s\n",
            (char *)fault->si_addr - block->address, block->label, block->bytes,
            !block->content ? "has been freed"
            : block->space != WEFT_DEVICE
                ? "is outside it"
                : "is device memory; use weft_copy, or WEFT_MANAGED memory");
    void *frames[MOST_HANDLER_FRAMES + MOST_FRAMES];
    const int count = backtrace(frames, MOST_HANDLER_FRAMES + MOST_FRAMES);
    int first = 1;
    while (first < count && frames[first - 1] != __builtin_return_address(0)) first++;
    /* After the first, each is where a call returns to, which may be on the next line. */
    for (int k = first; k < count && k < first + MOST_FRAMES; k++)
        print_frame((char *)frames[k] - (k > first));
    _Exit(EXIT_FAILURE);
}

// NOLINTEND(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c)

void weft_sim_watch_host(void) {
    const struct sigaction action = {.sa_sigaction = on_segmentation_fault,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier_action);
}
