#include "transport/job.h"
#include "base/arithmetic.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(sizeof(weft_job) <= WEFT_BOARD_OFFSET, "the header must end before the board");

enum { SPANS_A_PE = 3 };
static const int64_t widest_span = (int64_t)1 << 44;

int64_t weft_job_board_bytes(int n_pes) {
    return (int64_t)WEFT_BOARD_ROWS * WEFT_ROW_BYTES * n_pes;
}

static int64_t first_offset(int n_pes) {
    return weft_round_up(WEFT_BOARD_OFFSET + weft_job_board_bytes(n_pes), WEFT_HUGE_PAGE);
}

int64_t weft_job_heap_offset(const weft_job *job, int pe) {
    return first_offset(job->n_pes) + job->span * pe;
}

int64_t weft_job_statics_stride(size_t bytes) {
    return (int64_t)2 << weft_log2((int64_t)bytes + WEFT_HUGE_PAGE);
}

/* Each stride has a place of its own, since a script's next program may have another. */
int64_t weft_job_statics_offset(const weft_job *job, int pe, size_t bytes) {
    return weft_job_heap_offset(job, job->n_pes) +
           (job->n_pes + pe) * weft_job_statics_stride(bytes) + job->seats[pe].statics_lead;
}

int weft_tucked_away(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static weft_job *give_up(int file, int error) {
    if (file >= 0) close(file);
    errno = error;
    return NULL;
}

static weft_job *map_header(int file) {
    weft_job *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return job == MAP_FAILED ? give_up(file, errno) : job;
}

/* `ulimit -f` applies to this file too. */
static int64_t span_for(int n_pes) {
    struct rlimit size;
    getrlimit(RLIMIT_FSIZE, &size);
    const int64_t allowed = size.rlim_cur > INT64_MAX ? INT64_MAX : (int64_t)size.rlim_cur;
    return weft_min(widest_span,
                    (allowed - first_offset(n_pes)) / n_pes / SPANS_A_PE & -WEFT_HUGE_PAGE);
}

weft_job *weft_job_create(int n_pes, int *file) {
    const int64_t span = span_for(n_pes);
    if (span <= 0) return give_up(-1, EFBIG);
    *file = weft_tucked_away(memfd_create("weft", MFD_CLOEXEC));
    if (*file < 0 || fchmod(*file, S_IRUSR | S_IWUSR) ||
        ftruncate(*file, first_offset(n_pes) + SPANS_A_PE * span * n_pes) ||
        fallocate(*file, 0, 0, sizeof(weft_job)))
        return give_up(*file, errno);
    weft_job *job = map_header(*file);
    if (job) *job = (weft_job){.version = SHMEM_VENDOR_STRING, .n_pes = n_pes, .span = span};
    return job;
}

weft_job *weft_job_open(const char *path, int *file) {
    static const char version[] = SHMEM_VENDOR_STRING;
    char found[sizeof version];
    *file = weft_tucked_away(open(path, O_RDWR | O_CLOEXEC));
    if (*file < 0) return NULL;
    if (pread(*file, found, sizeof found, 0) != sizeof found ||
        memcmp(found, version, sizeof found) != 0)
        return give_up(*file, EPROTO);
    return map_header(*file);
}

static struct flock lock_on(int pe) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = pe, .l_len = 1};
}

bool weft_job_take_seat(int file, int pe) {
    struct flock lock = lock_on(pe);
    return !fcntl(file, F_SETLK, &lock);
}

bool weft_job_seat_is_taken(int file, int pe) {
    struct flock lock = lock_on(pe);
    return fcntl(file, F_GETLK, &lock) || lock.l_type != F_UNLCK;
}

void weft_job_ring(weft_job *job, int pe) {
    job->seats[pe].bell++;
    syscall(SYS_futex, &job->seats[pe].bell, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void weft_job_await_bell(weft_job *job, int pe, unsigned last_heard, int64_t milliseconds) {
    const struct timespec longest = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    syscall(SYS_futex, &job->seats[pe].bell, FUTEX_WAIT, last_heard, &longest, NULL, 0);
}

void weft_job_end(weft_job *job) {
    job->is_ending = true;
    for (int pe = 0; pe < job->n_pes; pe++) weft_job_ring(job, pe);
}
