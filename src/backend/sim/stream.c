#include "backend/sim/stream.h"
#include "backend/sim/memory.h"
#include "base/patience.h"
#include "base/settings.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DELAY_NS = 20000000,
    POLL_NS = 1000000,
    SECOND_NS = 1000000000,
    DEEPEST_QUEUE = 1024,
};

struct weft_sim_stream {
    weft_sim_device *device;
    weft_sim_stream *next;
    weft_sim_operation *first, *last;
    uint64_t submitted, wanted, done; /* counts of operations */
    uint64_t awaited;                 /* by a wait for the whole device */
};

struct weft_sim_device {
    pthread_t thread;
    weft_sim_core core; /* the thread's own, until it has faulted */
    int running_kernels;

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_progress;
    weft_sim_stream *streams, *last_served;
    int64_t deadline; /* for what nobody wants yet, or 0 */
    bool is_closing;
    weft_fault_report fault; /* its text is NULL until there is one */
};

static void wait_until(pthread_cond_t *condition, weft_sim_device *device, int64_t time) {
    pthread_cond_clockwait(condition, &device->lock, CLOCK_MONOTONIC,
                           &(struct timespec){time / SECOND_NS, time % SECOND_NS});
}

static int code_of(const weft_sim_device *device) {
    return device->fault.text ? WEFT_SIM_FAULT : 0;
}

static void want(weft_sim_stream *stream, uint64_t count) {
    if (count <= stream->wanted) return;
    stream->wanted = count;
    pthread_cond_signal(&stream->device->has_work);
}

static char *reach(weft_sim_device *device, const void *pointer, size_t bytes) {
    const weft_sim_block *block = weft_sim_block_near(pointer);
    char *content = block ? weft_sim_content(block, pointer, bytes) : (char *)pointer;
    if (block && !content)
        snprintf(device->core.fault, sizeof device->core.fault,
                 "a copy of %zu bytes %s \"%s\" (%zu bytes)%s", bytes,
                 block->content ? "left the bounds of" : "used", block->label, block->bytes,
                 block->content ? "" : ", which has been freed");
    return content;
}

static void copy(weft_sim_device *device, const weft_sim_operation *op) {
    char *to = reach(device, op->to, op->bytes);
    const char *from = op->from ? reach(device, op->from, op->bytes) : NULL;
    if (*device->core.fault) return;
    if (from) memcpy(to, from, op->bytes);
    else memset(to, 0, op->bytes);
}

/* Does some of it, and returns whether that was all. After a fault only memory is still freed. */
static bool perform(weft_sim_device *device, const weft_sim_operation *op) {
    if (op->kind == WEFT_SIM_FREE) weft_sim_release(op->to);
    if (op->kind == WEFT_SIM_COPY && !*device->core.fault) copy(device, op);
    if (op->kind != WEFT_SIM_RUN) return true;
    device->running_kernels += !op->grid->core;
    const bool has_ended = weft_sim_grid_step(op->grid, &device->core);
    device->running_kernels -= has_ended;
    return has_ended;
}

static void discard(const weft_sim_operation *op) {
    if (op->grid) weft_sim_grid_destroy(op->grid);
    free(op->staging);
}

static void retire(weft_sim_stream *stream) {
    weft_sim_device *device = stream->device;
    weft_sim_operation *op = stream->first;
    if (*device->core.fault && !device->fault.text)
        device->fault = (weft_fault_report){
            device->core.fault, op->grid ? stream : NULL,
            op->grid ? ((const weft_gpu_launch *)op->grid->parameters[0])->number : 0};
    stream->first = op->next;
    stream->done++;
    discard(op);
    free(op);
    pthread_cond_broadcast(&device->has_progress);
}

static bool is_ready(const weft_sim_stream *stream) {
    const weft_sim_operation *op = stream->first;
    if (!op || stream->done >= stream->wanted) return false;
    if (op->grid)
        return op->grid->core || stream->device->running_kernels < WEFT_SIM_MOST_RUNNING_KERNELS;
    return !op->leader || op->leader->done >= op->leader_end;
}

/* The streams take turns, so a kernel that waits for another's does not starve it. */
static weft_sim_stream *next_ready(weft_sim_device *device) {
    if (device->deadline && weft_nanoseconds() >= device->deadline) {
        device->deadline = 0;
        for (weft_sim_stream *s = device->streams; s; s = s->next) s->wanted = s->submitted;
    }
    for (const weft_sim_stream *s = device->streams, *next; s; s = next) {
        const weft_sim_operation *op = s->done < s->wanted ? s->first : NULL;
        const bool urges_leader = op && op->leader && op->leader->wanted < op->leader_end;
        if (urges_leader) op->leader->wanted = op->leader_end;
        next = urges_leader ? device->streams : s->next; /* that one may follow another */
    }
    for (weft_sim_stream *s = device->last_served ? device->last_served->next : NULL; s;
         s = s->next)
        if (is_ready(s)) return s;
    for (weft_sim_stream *s = device->streams; s; s = s->next)
        if (is_ready(s)) return s;
    return NULL;
}

static void *serve(void *argument) {
    weft_sim_device *device = argument;
    fesetenv(FE_DFL_ENV); /* a GPU has neither the program's traps nor its rounding mode */
    pthread_mutex_lock(&device->lock);
    while (!device->is_closing) {
        weft_sim_stream *stream = device->last_served = next_ready(device);
        if (stream) {
            const weft_sim_operation *op = stream->first;
            pthread_mutex_unlock(&device->lock);
            const bool is_done = perform(device, op);
            pthread_mutex_lock(&device->lock);
            if (is_done) retire(stream);
        } else if (device->deadline) {
            wait_until(&device->has_work, device, device->deadline);
        } else {
            pthread_cond_wait(
                &device->has_work,
                &device
                     ->lock); // NOLINT(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp)
        }
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

int weft_sim_device_open(int ordinal, weft_sim_device **opened) {
    weft_sim_device *device = malloc(sizeof *device);
    if (!device) return WEFT_HOST_OUT_OF_MEMORY;
    *device =
        (weft_sim_device){.core = {.device = ordinal, .wave_size = (uint32_t)weft_setting.sim_wave},
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .has_progress = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&device->thread, NULL, serve, device)) {
        free(device);
        return WEFT_HOST_OUT_OF_MEMORY;
    }
    *opened = device;
    return 0;
}

void weft_sim_device_close(weft_sim_device *device) {
    pthread_mutex_lock(&device->lock);
    device->is_closing = true;
    pthread_cond_signal(&device->has_work);
    pthread_mutex_unlock(&device->lock);
    pthread_join(device->thread, NULL);
    weft_fibers_destroy(&device->core.idle_fibers);
    free(device);
}

/* Waits for all that was submitted before, while streams may come and go. */
int weft_sim_device_wait(weft_sim_device *device) {
    pthread_mutex_lock(&device->lock);
    for (weft_sim_stream *s = device->streams; s; s = s->next) want(s, s->awaited = s->submitted);
    for (const weft_sim_stream *s = device->streams; s;) {
        const bool is_behind = s->done < s->awaited;
        if (is_behind)
            pthread_cond_wait(
                &device->has_progress,
                &device
                     ->lock); // NOLINT(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp)
        s = is_behind ? device->streams : s->next;
    }
    const int code = code_of(device);
    pthread_mutex_unlock(&device->lock);
    return code;
}

weft_fault_report weft_sim_device_fault(weft_sim_device *device) {
    pthread_mutex_lock(&device->lock);
    const weft_fault_report fault = device->fault;
    pthread_mutex_unlock(&device->lock);
    return fault;
}

bool weft_sim_device_has(weft_sim_device *device, const weft_sim_stream *stream) {
    pthread_mutex_lock(&device->lock);
    const weft_sim_stream *s = device->streams;
    while (s && s != stream) s = s->next;
    pthread_mutex_unlock(&device->lock);
    return s;
}

int weft_sim_stream_create(weft_sim_device *device, weft_sim_stream **created) {
    weft_sim_stream *stream = malloc(sizeof *stream);
    if (!stream) return WEFT_HOST_OUT_OF_MEMORY;
    pthread_mutex_lock(&device->lock);
    *stream = (weft_sim_stream){.device = device, .next = device->streams};
    *created = device->streams = stream;
    pthread_mutex_unlock(&device->lock);
    return 0;
}

/* Needs the lock. */
static void wait_for(weft_sim_stream *stream, uint64_t count) {
    want(stream, count);
    while (stream->done < count)
        pthread_cond_wait(&stream->device->has_progress, &stream->device->lock);
}

int weft_sim_stream_destroy(weft_sim_stream *stream) {
    weft_sim_device *device = stream->device;
    pthread_mutex_lock(&device->lock);
    wait_for(stream, stream->submitted);
    weft_sim_stream **link = &device->streams;
    while (*link != stream) link = &(*link)->next;
    *link = stream->next;
    if (device->last_served == stream) device->last_served = NULL;
    for (const weft_sim_stream *s = device->streams; s; s = s->next)
        for (weft_sim_operation *op = s->first; op; op = op->next)
            if (op->leader == stream) op->leader = NULL;
    pthread_mutex_unlock(&device->lock);
    free(stream);
    return 0;
}

int weft_sim_submit(weft_sim_stream *stream, weft_sim_operation operation) {
    weft_sim_device *device = stream->device;
    weft_sim_operation *op = malloc(sizeof *op);
    if (!op) {
        discard(&operation);
        return WEFT_HOST_OUT_OF_MEMORY;
    }
    *op = operation;
    pthread_mutex_lock(&device->lock);
    if (stream->submitted - stream->done >= DEEPEST_QUEUE)
        wait_for(stream, stream->submitted - DEEPEST_QUEUE / 2);
    if (op->leader) op->leader_end = op->leader->submitted;
    *(stream->first ? &stream->last->next : &stream->first) = op;
    stream->last = op;
    stream->submitted++;
    if (!device->deadline) {
        device->deadline = weft_nanoseconds() + DELAY_NS;
        pthread_cond_signal(&device->has_work);
    }
    const int code = code_of(device);
    pthread_mutex_unlock(&device->lock);
    return code;
}

int weft_sim_stream_wait(weft_sim_stream *stream) {
    pthread_mutex_lock(&stream->device->lock);
    wait_for(stream, stream->submitted);
    const int code = code_of(stream->device);
    pthread_mutex_unlock(&stream->device->lock);
    return code;
}

int weft_sim_stream_poll(weft_sim_stream *stream) {
    weft_sim_device *device = stream->device;
    pthread_mutex_lock(&device->lock);
    want(stream, stream->submitted);
    if (stream->done < stream->submitted)
        wait_until(&device->has_progress, device, weft_nanoseconds() + POLL_NS);
    const int code = code_of(device);
    pthread_mutex_unlock(&device->lock);
    return code;
}
