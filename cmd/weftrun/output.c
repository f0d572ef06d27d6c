/*
 * A line is passed on once it is whole. One that is very long, or that pauses where someone may be
 * waiting for it, as for a prompt, is passed on as far as it goes. Other PEs' lines then wait for
 * its end, and break it only if they have grown too many or waited too long.
 */
#include "weftrun/output.h"
#include "base/patience.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE = 64 << 10,
    MOST_HELD = 16 << 20,
    PAUSE_MS = 100,
    TERMINAL_MS = 1000,
    OTHER_MS = 5000
};

typedef struct source source;

typedef struct {
    int descriptor;
    bool is_terminal, is_file, has_failed;
    source *open_line; /* whose unfinished line was written last */
} sink;

struct source {
    sink *to;
    int descriptor; /* -1 after its end */
    char *held;
    size_t bytes, capacity;
    int64_t since_ms; /* when the oldest held byte came */
};

static sink sinks[2];
static source *sources;
static int sink_count, source_count, events, stop_event;
static bool is_anything_held;
static pthread_t thread;

static void write_all(sink *to, const char *text, size_t bytes) {
    while (bytes && !to->has_failed) {
        const ssize_t done = write(to->descriptor, text, bytes);
        if (done >= 0) text += done, bytes -= (size_t)done;
        else if (errno == EAGAIN) poll(&(struct pollfd){to->descriptor, POLLOUT, 0}, 1, -1);
        else if (errno == EPIPE) exit(EXIT_FAILURE); /* as SIGPIPE does, unless it is ignored */
        else if (errno != EINTR) warn("cannot write the output"), to->has_failed = true;
    }
}

static int64_t age_ms(const source *from) { return weft_milliseconds() - from->since_ms; }

static bool must_wait(const source *from) {
    const source *other = from->to->open_line;
    if (!other || other == from || (other->descriptor < 0 && !other->bytes)) return false;
    return from->bytes < MOST_HELD &&
           age_ms(from) < (from->to->is_terminal ? TERMINAL_MS : OTHER_MS);
}

static void pass_on(source *from) {
    if (!from->bytes || must_wait(from)) return;
    sink *to = from->to;
    const char *newline = memrchr(from->held, '\n', from->bytes);
    const bool is_due =
        from->descriptor < 0 || (!newline && (to->open_line == from || from->bytes >= PIECE ||
                                              (!to->is_file && age_ms(from) >= PAUSE_MS)));
    const size_t bytes = is_due ? from->bytes : newline ? (size_t)(newline + 1 - from->held) : 0;
    if (!bytes) return;
    if (to->open_line && to->open_line != from) write_all(to, "\n", 1);
    write_all(to, from->held, bytes);
    to->open_line = from->held[bytes - 1] == '\n' ? NULL : from;
    memmove(from->held, from->held + bytes, from->bytes -= bytes);
    from->since_ms = weft_milliseconds();
}

static void pass_on_all(void) {
    is_anything_held = false;
    for (int k = 0; k < sink_count; k++)
        if (sinks[k].open_line) pass_on(sinks[k].open_line);
    for (source *from = sources; from < sources + source_count; from++) {
        pass_on(from);
        is_anything_held |= from->bytes > 0;
    }
}

static void end_source(source *from) {
    close(from->descriptor);
    from->descriptor = -1;
}

static ssize_t take_in(source *from) {
    if (from->capacity - from->bytes < PIECE) {
        from->capacity = 2 * from->bytes + PIECE;
        from->held =
            realloc(from->held, from->capacity); // NOLINT(bugprone-suspicious-realloc-usage)
        if (!from->held) err(EXIT_FAILURE, "cannot hold the output");
    }
    if (!from->bytes) from->since_ms = weft_milliseconds();
    const ssize_t done = read(from->descriptor, from->held + from->bytes, PIECE);
    if (done > 0) from->bytes += (size_t)done;
    else end_source(from);
    return done;
}

/* A PE's child may live on with the pipe, so this reads only what is there. */
static void take_in_the_rest(void) {
    for (source *from = sources; from < sources + source_count; from++) {
        int left = 0;
        if (from->descriptor >= 0) ioctl(from->descriptor, FIONREAD, &left);
        while (left > 0 && from->descriptor >= 0) left -= (int)take_in(from);
        if (from->descriptor >= 0) end_source(from);
    }
    pass_on_all();
}

/* Armed for one event at a time, pipes are listed in the order in which they were written to. */
static void watch(int operation, int descriptor, source *from) {
    if (epoll_ctl(events, operation, descriptor,
                  &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {.ptr = from}}))
        err(EXIT_FAILURE, "cannot watch the output");
}

static void *forward(void *unused) {
    for (bool goes_on = true; goes_on;) {
        struct epoll_event ready[64];
        const int count = epoll_wait(events, ready, 64, is_anything_held ? PAUSE_MS / 2 : -1);
        for (int k = 0; k < count; k++) {
            source *from = ready[k].data.ptr;
            goes_on &= from != NULL;
            if (!from) continue;
            if (take_in(from) > 0) watch(EPOLL_CTL_MOD, from->descriptor, from);
            pass_on(from);
            is_anything_held |= from->bytes > 0;
        }
        if (is_anything_held) pass_on_all();
    }
    take_in_the_rest();
    return unused;
}

void open_output(int n_pes) {
    struct stat files[2];
    for (int k = 0; k < 2; k++) {
        const int descriptor = STDOUT_FILENO + k;
        if (fstat(descriptor, &files[k])) err(EXIT_FAILURE, "cannot use the standard streams");
        sinks[k] = (sink){.descriptor = descriptor,
                          .is_terminal = isatty(descriptor),
                          .is_file = S_ISREG(files[k].st_mode)};
    }
    sink_count = files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino ? 1 : 2;
    sources = calloc((size_t)n_pes, 2 * sizeof *sources);
    events = epoll_create1(EPOLL_CLOEXEC);
    stop_event = eventfd(0, EFD_CLOEXEC);
    if (!sources || events < 0 || stop_event < 0) err(EXIT_FAILURE, "cannot watch the output");
    watch(EPOLL_CTL_ADD, stop_event, NULL);
}

void add_pipes(int writing_ends[2]) {
    for (int k = 0; k < sink_count; k++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC)) err(EXIT_FAILURE, "cannot make a pipe for each PE");
        sources[source_count] = (source){.to = &sinks[k], .descriptor = ends[0]};
        watch(EPOLL_CTL_ADD, ends[0], &sources[source_count++]);
        writing_ends[k] = writing_ends[1] = ends[1];
    }
}

void start_output(void) {
    errno = pthread_create(&thread, NULL, forward, NULL);
    if (errno) err(EXIT_FAILURE, "cannot start a thread");
}

bool finish_output(bool message_follows) {
    eventfd_write(stop_event, 1);
    pthread_join(thread, NULL);
    sink *errors = &sinks[sink_count - 1];
    if (message_follows && errors->open_line) write_all(errors, "\n", 1);
    return !sinks[0].has_failed && !sinks[1].has_failed;
}
