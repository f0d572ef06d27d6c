#include "output.h"
#include "primitives.h"

enum { NAP = 20000 };

/* Packs bytes into a record's words. Without a ring it only counts them. */
typedef struct {
    weft_ring *ring;
    uint64_t word, pending;
    uint32_t pending_bytes;
} writer;

static void put_word(writer *w, uint64_t word) {
    if (w->ring) w->ring->words[w->word % WEFT_RING_WORDS] = word;
    w->word++;
}

static void put_byte(writer *w, char byte) {
    w->pending |= (uint64_t)(unsigned char)byte << 8 * w->pending_bytes;
    if (++w->pending_bytes < sizeof w->pending) return;
    put_word(w, w->pending);
    w->pending = w->pending_bytes = 0;
}

static void put_string(writer *w, const char *text, uint32_t most) {
    for (uint32_t k = 0; k < most && text[k]; k++) put_byte(w, text[k]);
    put_byte(w, '\0');
}

/* Returns the word after the record that starts at `first`. */
static __attribute__((noinline)) uint64_t put_record(weft_ring *ring, uint64_t first,
                                                     const char *format, const uint64_t *values,
                                                     uint32_t count) {
    writer w = {.ring = ring, .word = first + 1};
    for (uint32_t k = 0; k < count; k++) put_word(&w, values[k]);
    put_string(&w, format, UINT32_MAX);
    for (const uint64_t *end = values + count; *format;) {
        if (*format++ != '%') continue;
        const weft_conversion c = weft_conversion_at(format - 1);
        format = c.end;
        values += c.stars;
        if (values >= end) break;
        /* A negative precision, which means none, becomes a huge one. */
        if (c.takes == WEFT_TAKES_STRING && *values) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            put_string(&w, (const char *)*values,
                       c.precision_is_star ? (uint32_t)values[-1] : c.precision);
        values += c.takes != WEFT_TAKES_NOTHING;
    }
    put_word(&w, w.pending);
    return w.word;
}

static uint64_t consumed(const weft_output *output) {
    return __atomic_load_n(&output->ring->consumed, __ATOMIC_ACQUIRE);
}

__attribute__((noinline)) void weft_gpu_print(weft_output *output, weft_stream stream,
                                              const char *format, const uint64_t *values,
                                              uint32_t count) {
    uint64_t words = put_record(NULL, 0, format, values, count);
    const bool too_long = words > WEFT_RING_WORDS;
    if (too_long) {
        stream = WEFT_STDERR;
        format = "weft: a kernel printed over 1 MiB in one call; print it in parts\n";
        words = put_record(NULL, 0, format, values, count = 0);
    }
    const weft_record_head head = {{(uint32_t)words, (uint16_t)count, (uint16_t)stream}};
    const uint64_t first = __atomic_fetch_add(&output->reserved, words, __ATOMIC_RELAXED);
    for (bool waiting = true; weft_gpu_any_in_step(waiting);) {
        if (waiting && first + words <= consumed(output) + WEFT_RING_WORDS) {
            put_record(output->ring, first, format, values, count);
            __atomic_store_n(&output->ring->words[first % WEFT_RING_WORDS], head.bits,
                             __ATOMIC_RELEASE);
            waiting = false;
        }
        if (waiting) weft_gpu_pause(NAP);
    }
    while (too_long && consumed(output) < first + words) weft_gpu_pause(NAP);
    if (too_long) __builtin_trap();
}

/* A trap stops every thread where it is, so none may trap while the message is on its way. */
__attribute__((noinline)) void weft_gpu_print_failure(weft_output *output, weft_stream stream,
                                                      const char *format, const uint64_t *values,
                                                      uint32_t count) {
    if (__atomic_fetch_add(&output->failures, 1, __ATOMIC_RELAXED) == 0) {
        weft_gpu_print(output, stream, format, values, count);
        const uint64_t end = __atomic_load_n(&output->reserved, __ATOMIC_RELAXED);
        while (consumed(output) < end) weft_gpu_pause(NAP);
        __atomic_store_n(&output->failure_is_shown, true, __ATOMIC_RELEASE);
    }
    while (!__atomic_load_n(&output->failure_is_shown, __ATOMIC_ACQUIRE)) weft_gpu_pause(NAP);
}
