/* Taking a seat in a job, and mapping its PEs. */
#include "transport/node.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/settings.h"
#include "transport/statics.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

weft_node_state weft_node;
weft_shmem_map weft_node_map;
const weft_shmem_map *const weft_shmem_here = &weft_node_map;

/* What went wrong before main, which matters only to a program that starts SHMEM. */
static char obstacle[256];

/* When the pipe's last writer is gone, the kernel kills us, however many wrappers lie between. */
static bool hold_lifeline(const char *path) {
    const int line = weft_tucked_away(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (line < 0 || fcntl(line, F_SETOWN, getpid()) || fcntl(line, F_SETSIG, SIGKILL) ||
        fcntl(line, F_SETFL, O_ASYNC | O_NONBLOCK))
        return false;
    if (read(line, &(char){0}, 1) == 0) raise(SIGKILL);
    return true;
}

int64_t weft_node_statics_offset(int pe) {
    return weft_job_statics_offset(weft_node.job, pe, weft_statics_span().bytes);
}

static weft_status take_seat(const char *path) {
    int file, pe = -1;
    weft_job *job = weft_job_open(path, &file);
    if (!job)
        return weft_fail(WEFT_UNAVAILABLE, "cannot join the job at %s=%s: %s", WEFT_JOB_VARIABLE,
                         path,
                         errno == EPROTO ? "its weftrun is of another version" : strerror(errno));
    if (weft_setting_number(WEFT_PE_VARIABLE, 0, job->n_pes - 1, &pe)) return WEFT_BAD_SETTING;
    if (pe < 0) return weft_fail(WEFT_BAD_SETTING, "%s has been unset", WEFT_PE_VARIABLE);
    if (!weft_job_take_seat(file, pe)) { /* a PE's child, which is a job of its own */
        const bool may_be_wrapped = job->seats[pe].phase == 0;
        munmap(job, sizeof *job);
        close(file);
        if (!may_be_wrapped) return WEFT_OK;
        return weft_fail(WEFT_UNAVAILABLE,
                         "PE %d is the Weft program that started this one; have it "
                         "exec this one, or unset %s to run as a job of one PE",
                         pe, WEFT_JOB_VARIABLE);
    }
    weft_node = (weft_node_state){.job = job, .file = file, .pe = pe};
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ); /* weftrun's pipe would hold lines back */
    if (!hold_lifeline(job->seats[pe].lifeline))
        return weft_fail(WEFT_UNAVAILABLE, "cannot watch weftrun: %s", strerror(errno));
    if (job->n_pes == 1) return WEFT_OK;
    const weft_pages statics = weft_statics_span();
    job->seats[pe].statics_lead = (int64_t)((uintptr_t)statics.start % WEFT_HUGE_PAGE);
    if (weft_job_statics_stride(statics.bytes) > job->span)
        return weft_fail(WEFT_OUT_OF_MEMORY, "the static variables need a higher `ulimit -f`");
    weft_node.shares_statics = true;
    if (weft_statics_share(file, weft_node_statics_offset(pe))) return WEFT_OK;
    return weft_fail(WEFT_OUT_OF_MEMORY, "cannot share the static variables: %s", strerror(errno));
}

/* This early, the program has no threads whose writes to its variables could be lost. */
__attribute__((constructor(101))) static void arrive(void) {
    const int error = errno;
    weft_node_watch_forks();
    weft_statics_span();
    const char *path = getenv(WEFT_JOB_VARIABLE);
    if (path && *path && take_seat(path))
        snprintf(obstacle, sizeof obstacle, "%.255s", weft_error_text());
    errno = error;
}

/* Under another launcher, each process would otherwise run the whole program as PE 0 of 1. */
static weft_status start_own_job(void) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes && !getenv(WEFT_JOB_VARIABLE); k++) {
        int size = 1;
        if (weft_setting_number(sizes[k], 0, INT32_MAX, &size)) return WEFT_BAD_SETTING;
        if (size > 1)
            return weft_fail(WEFT_UNAVAILABLE,
                             "another launcher started this job (%s=%d); use weftrun -n %d",
                             sizes[k], size, size);
    }
    weft_node.job = weft_job_create(1, &weft_node.file);
    if (weft_node.job) return WEFT_OK;
    return weft_fail(WEFT_OUT_OF_MEMORY, "cannot make the shared memory: %s", strerror(errno));
}

/* Takes addresses, and no memory. */
static char *reserve(void *wish, size_t bytes, size_t alignment) {
    char *start = mmap(wish, bytes + alignment, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return NULL;
    const size_t lead = -(uintptr_t)start & (alignment - 1);
    if (lead) munmap(start, lead);
    munmap(start + lead + bytes, alignment - lead);
    return start + lead;
}

/* At an address that suits huge pages. */
static char *map_shared(int64_t offset, size_t bytes) {
    const size_t lead = (size_t)offset % WEFT_HUGE_PAGE;
    char *room = reserve(NULL, lead + bytes, WEFT_HUGE_PAGE);
    return room && weft_node_map_at(room + lead, bytes, offset, false) ? room + lead : NULL;
}

static weft_status refuse_mapping(void) {
    return weft_fail(WEFT_OUT_OF_MEMORY, "cannot map the memory of %d PEs: %s; see `ulimit -v`",
                     weft_node.job->n_pes, strerror(errno));
}

weft_status weft_node_map_statics(void) {
    const weft_pages own = weft_statics_span();
    weft_shmem_region *region = &weft_node_map.statics;
    const int n_pes = weft_node.job->n_pes;
    if (!region->bytes && own.bytes && n_pes > 1) {
        const int64_t first = weft_node_statics_offset(0) & -WEFT_HUGE_PAGE;
        char *all = map_shared(first, (size_t)(n_pes * weft_job_statics_stride(own.bytes)));
        if (!all) return refuse_mapping();
        for (int pe = 0; pe < n_pes; pe++)
            region->in_pe[pe] = all + (weft_node_statics_offset(pe) - first);
    }
    region->in_pe[weft_node.pe] = own.start;
    region->start = (uintptr_t)own.start;
    region->bytes = own.bytes;
    return WEFT_OK;
}

static bool reserve_heaps(size_t capacity) {
    /* Not required, but some programs pass symmetric pointers between PEs. */
    void *const usual_address = (void *)0x200000000000;
    const size_t others = (size_t)weft_node.job->n_pes - 1;
    char *own =
        reserve(usual_address, capacity, (size_t)weft_min(WEFT_HEAP_ALIGNMENT, (int64_t)capacity));
    char *next = own && others ? reserve(NULL, others * capacity, WEFT_HUGE_PAGE) : own;
    if (own && !next) munmap(own, capacity);
    if (!next) return false;
    for (int pe = 0; pe < weft_node.job->n_pes; pe++)
        weft_node_map.heap.in_pe[pe] =
            pe == weft_node.pe ? own : next + (size_t)(pe - (pe > weft_node.pe)) * capacity;
    weft_node_map.heap.start = (uintptr_t)own;
    weft_node.heap_capacity = capacity;
    return true;
}

/* Several times a PE's share of the memory, since freed blocks leave gaps. */
static int64_t wanted_capacity(void) {
    struct sysinfo machine;
    struct rlimit addresses;
    sysinfo(&machine);
    getrlimit(RLIMIT_AS, &addresses);
    const uint64_t ample = 8 * (uint64_t)(machine.totalram + machine.totalswap) * machine.mem_unit,
                   allowed = addresses.rlim_cur / 2;
    const int64_t share = (int64_t)weft_least(ample, allowed) / weft_node.job->n_pes;
    return (int64_t)1 << weft_log2(weft_max(1, weft_min(share, weft_node.job->span)));
}

static bool map_board_and_heaps(void) {
    char *board = map_shared(
        WEFT_BOARD_OFFSET,
        (size_t)weft_round_up(weft_job_board_bytes(weft_node.job->n_pes), WEFT_BOARD_OFFSET));
    if (!board) return false;
    errno = ENOMEM;
    /* Valgrind and ThreadSanitizer leave a program fewer addresses than they admit to. */
    for (int64_t capacity = wanted_capacity(); capacity >= WEFT_HUGE_PAGE; capacity /= 2) {
        if (!reserve_heaps((size_t)capacity)) continue;
        weft_node.board = board;
        return true;
    }
    return false;
}

weft_status weft_node_join(void) {
    if (*obstacle) return weft_fail(WEFT_UNAVAILABLE, "%s", obstacle);
    const weft_status status = weft_node.job ? WEFT_OK : start_own_job();
    if (status) return status;
    if (fcntl(weft_node.file, F_GET_SEALS) < 0)
        return weft_fail(WEFT_UNAVAILABLE,
                         "the program has closed descriptor %d, which held the job's memory",
                         weft_node.file);
    weft_node_map.my_pe = weft_node.pe;
    return weft_node.board || map_board_and_heaps() ? WEFT_OK : refuse_mapping();
}
