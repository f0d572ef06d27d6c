/* The host's end of device/output.h. A thread empties the ring while kernels run, and so does each
 * wait. */
#include "backend/gpu/device.h"
#include "base/arithmetic.h"

#include <output.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_NAP = 50, LONGEST_NAP = 20000 }; /* in microseconds */

typedef struct weft_printer {
    weft_ring *ring;
    weft_output *output;
    pthread_t thread;
    atomic_bool is_closing;
    pthread_mutex_t lock;
    uint64_t record[WEFT_RING_WORDS + 1]; /* unwrapped, and ending with a zero */
} weft_printer;

typedef struct {
    const uint64_t *value, *values_end;
    const char *text, *texts_end;
} operands;

static const char *take_text(operands *from) {
    if (from->text >= from->texts_end) return "";
    const char *text = from->text;
    from->text += strlen(text) + 1;
    return text;
}

/* Writes each star's number into the conversion, so that it takes just one value. */
static void spell_out(char *spelled, const char *conversion, const char *end, operands *from) {
    for (const char *c = conversion; c < end; c++) {
        const int number = *c == '*' ? (int)*from->value++ : 0;
        if (*c != '*') *spelled++ = *c;
        else if (c[-1] == '.' && number < 0) spelled--;
        else spelled += sprintf(spelled, "%d", number);
    }
    *spelled = '\0';
}

static void print_conversion(FILE *file, const char *start, weft_conversion c, operands *from) {
    char format[(size_t)(c.end - start) + c.stars * sizeof "-2147483648" + 1];
    spell_out(format, start, c.end, from);
    const union {
        uint64_t bits;
        double real;
        void *pointer;
    } value = {*from->value++};
    if (c.takes == WEFT_TAKES_INT) fprintf(file, format, (int)value.bits);
    else if (c.takes == WEFT_TAKES_LONG) fprintf(file, format, value.bits);
    else if (c.takes == WEFT_TAKES_DOUBLE) fprintf(file, format, value.real);
    else if (c.takes == WEFT_TAKES_LABELLED) fputs(weft_label_of(value.pointer), file);
    else if (c.takes == WEFT_TAKES_POINTER) fprintf(file, format, value.pointer);
    else fprintf(file, format, value.pointer ? take_text(from) : NULL);
}

static void print_record(const uint64_t *record) {
    const weft_record_head head = {.bits = *record};
    operands from = {record + 1, record + 1 + head.values, (const char *)(record + 1 + head.values),
                     (const char *)(record + head.words)};
    FILE *file = head.stream == WEFT_STDERR ? stderr : stdout;
    flockfile(file);
    for (const char *format = take_text(&from); *format;) {
        const size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, file);
        format += plain;
        if (!*format) break;
        const weft_conversion c = weft_conversion_at(format);
        if (c.takes == WEFT_TAKES_NOTHING) fputc('%', file);
        else if (c.takes != WEFT_TAKES_UNKNOWN && from.values_end - from.value > c.stars)
            print_conversion(file, format, c, &from);
        format = c.end;
    }
    funlockfile(file);
}

/* Takes at most a ringful, which holds all that finished kernels wrote. Returns whether there was
 * any. */
static bool drain(weft_printer *printer) {
    weft_ring *ring = printer->ring;
    pthread_mutex_lock(&printer->lock);
    const uint64_t first = ring->consumed;
    uint64_t at = first;
    while (at - first < WEFT_RING_WORDS) {
        const weft_record_head head = {
            .bits = __atomic_load_n(&ring->words[at % WEFT_RING_WORDS], __ATOMIC_ACQUIRE)};
        if (head.values >= head.words || head.words > WEFT_RING_WORDS) break;
        for (uint32_t k = 0; k < head.words; k++, at++) {
            printer->record[k] = ring->words[at % WEFT_RING_WORDS];
            ring->words[at % WEFT_RING_WORDS] = 0;
        }
        printer->record[head.words] = 0;
        print_record(printer->record);
    }
    if (at != first) {
        fflush(stdout); /* before a failing kernel may trap, which on AMD ends the process */
        __atomic_store_n(&ring->consumed, at, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&printer->lock);
    return at != first;
}

static void *keep_draining(void *argument) {
    weft_printer *printer = argument;
    for (int64_t nap = SHORTEST_NAP; !printer->is_closing;) {
        nap = drain(printer) ? SHORTEST_NAP : weft_min(2 * nap, LONGEST_NAP);
        usleep((useconds_t)nap);
    }
    return NULL;
}

static void release(const weft_queue *queue, weft_printer *printer) {
    const weft_driver *driver = queue->device->driver;
    if (printer->output) driver->pool_free(printer->output, queue->stream);
    if (printer->ring) driver->shared_free(WEFT_PINNED, printer->ring);
    pthread_mutex_destroy(&printer->lock);
    free(printer);
}

static int start(weft_queue *queue) {
    const weft_device *device = queue->device;
    weft_printer *printer = calloc(1, sizeof *printer);
    if (!printer) return WEFT_HOST_OUT_OF_MEMORY;
    pthread_mutex_init(&printer->lock, NULL);
    int code =
        device->driver->shared_alloc(WEFT_PINNED, sizeof *printer->ring, (void **)&printer->ring);
    if (!code) memset(printer->ring, 0, sizeof *printer->ring);
    if (!code)
        code = device->driver->pool_alloc(device->pool, sizeof *printer->output, queue->stream,
                                          (void **)&printer->output);
    if (!code)
        code = device->driver->copy(printer->output, &(weft_output){.ring = printer->ring},
                                    sizeof *printer->output, queue->stream);
    if (!code && pthread_create(&printer->thread, NULL, keep_draining, printer))
        code = WEFT_HOST_OUT_OF_MEMORY;
    if (code) release(queue, printer);
    else queue->printer = printer;
    return code;
}

int weft_printer_open(weft_queue *queue, void **output) {
    const int code = queue->printer ? 0 : start(queue);
    if (!code) *output = queue->printer->output;
    return code;
}

void weft_printer_drain(const weft_queue *queue) {
    if (queue->printer) drain(queue->printer);
}

void weft_printer_close(weft_queue *queue) {
    weft_printer *printer = queue->printer;
    if (!printer) return;
    printer->is_closing = true;
    pthread_join(printer->thread, NULL);
    release(queue, printer);
}
