/*
 * A simulated device and its streams. The device's thread starts an operation only when somebody
 * waits for it, or it has lain for a while, so a program that forgets to wait sees stale data.
 */
#ifndef WEFT_BACKEND_SIM_STREAM_H
#define WEFT_BACKEND_SIM_STREAM_H

#include "backend/gpu/driver.h"
#include "backend/sim/grid.h"

/* The driver's codes, beside WEFT_HOST_OUT_OF_MEMORY. */
enum { WEFT_SIM_FAULT = 1, WEFT_SIM_NOT_FOUND = 3 };

typedef struct weft_sim_device weft_sim_device;
typedef struct weft_sim_stream weft_sim_stream;

typedef struct weft_sim_operation {
    enum { WEFT_SIM_RUN, WEFT_SIM_COPY, WEFT_SIM_FREE, WEFT_SIM_FOLLOW } kind;
    weft_sim_grid *grid;
    void *to;
    const void *from; /* NULL to zero */
    size_t bytes;
    void *staging;           /* freed with the operation */
    weft_sim_stream *leader; /* followed as far as its present end */

    uint64_t leader_end;
    struct weft_sim_operation *next;
} weft_sim_operation;

int weft_sim_device_open(int ordinal, weft_sim_device **opened);
void weft_sim_device_close(weft_sim_device *device);
int weft_sim_device_wait(weft_sim_device *device);
weft_fault_report weft_sim_device_fault(weft_sim_device *device);
bool weft_sim_device_has(weft_sim_device *device, const weft_sim_stream *stream);

int weft_sim_stream_create(weft_sim_device *device, weft_sim_stream **created);
int weft_sim_stream_destroy(weft_sim_stream *stream);

/* Takes over the grid and the staging, even if it fails. */
int weft_sim_submit(weft_sim_stream *stream, weft_sim_operation operation);
int weft_sim_stream_wait(weft_sim_stream *stream);
/* Waits only briefly, which leaves the caller's processor to the device. */
int weft_sim_stream_poll(weft_sim_stream *stream);

#endif
