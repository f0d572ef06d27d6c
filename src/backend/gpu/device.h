/*
 * The GPU back end's own state. Locks are taken in the order: the device list, a queue's mailbox, a
 * device, a queue. None but the mailbox's is held while waiting for a kernel.
 */
#ifndef WEFT_BACKEND_GPU_DEVICE_H
#define WEFT_BACKEND_GPU_DEVICE_H

#include "backend/gpu/driver.h"
#include "backend/gpu/gpu.h"
#include "backend/gpu/history.h"
#include "backend/gpu/image.h"
#include "base/error.h"

#include <launch.h>
#include <pthread.h>
#include <stdatomic.h>

struct weft_device {
    const weft_driver *driver;
    int ordinal;
    weft_device_facts facts;
    void *context, *pool;
    void *locks;         /* for atomics, from every image and queue */
    weft_queue *primary; /* the default queue, which orders allocations */

    pthread_mutex_t lock;
    weft_queue *extras;
    struct weft_module *modules;
    atomic_bool faulted, fault_is_known; /* to the program */
    char fault[WEFT_MESSAGE_BYTES];
};

struct weft_queue {
    weft_device *device;
    weft_queue *next;
    uint64_t id; /* never reused, so that a stale policy cannot name a newer queue */
    void *stream;
    bool owns_stream;

    pthread_mutex_t lock; /* keeps the parts of one launch together */
    weft_scratch *scratch;
    uint32_t tags_used;
    weft_history history;
    struct weft_table *tables;              /* copies of large captured variables */
    _Atomic(struct weft_printer *) printer; /* once a kernel that prints is launched */

    pthread_mutex_t mailbox_lock;
    uint64_t *mailbox;
};

/* The open device with this number, or NULL. All open ones are below the limit. */
weft_device *weft_device_if_open(int number);
int weft_device_limit(void);

/* Walks a device's queues from the primary one. Needs its lock. */
static inline weft_queue *weft_queue_after(const weft_queue *queue) {
    return queue == queue->device->primary ? queue->device->extras : queue->next;
}

/* Loads the driver, and gives the facts of its default device without opening it. */
weft_status weft_device_preview(weft_backend backend, weft_device_facts *facts, bool *absent);

/*
 * Driver calls stand between these two. Leaving restores the caller's context and turns `code` into
 * an error about `doing`, so it must hold no lock.
 */
typedef struct {
    weft_device *device;
    void *previous_context;
} weft_visit;

weft_status weft_device_enter(weft_device *device, weft_visit *visit);
weft_status weft_device_leave(const weft_visit *visit, int code, const char *doing);

/* These need a visit, and return the driver's code. */
int weft_queue_open(weft_device *device, void *const *stream, weft_queue **opened);
int weft_queue_close(weft_queue *queue);
int weft_queue_finish(weft_queue *queue);
int weft_device_finish(weft_device *device);
void weft_modules_unload(weft_device *device, const weft_image *only);

/* The extra queue with this id, or NULL. */
weft_queue *weft_queue_find(uint64_t id);

/* Waits for all of a device's queues, and if asked trims its pool. */
weft_status weft_device_wait(weft_device *device, bool trim);

/* A kernel, loaded on one device. */
typedef struct {
    void *function;
    const weft_image_kernel *traits;
    int resident_groups; /* or, of a team kernel: */
    int most_threads;
    uint32_t recursion_bytes;
} weft_entry;

weft_status weft_entry_find(weft_device *device, const weft_kernel *kernel, weft_entry *entry);

/* context.c. Filling needs the queue's lock, held until the launch is queued. */
int weft_context_fill(weft_queue *queue, const weft_entry *entry, char *arguments);
void weft_tables_free(weft_queue *queue);

/* printer.c. Opening needs the queue's lock, and gives the weft_output for kernels. */
int weft_printer_open(weft_queue *queue, void **output);
void weft_printer_drain(const weft_queue *queue);
void weft_printer_close(weft_queue *queue);

#endif
