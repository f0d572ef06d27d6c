/*
 * How kernels print. A thread puts the format, the values and the strings in a ring in pinned
 * memory, and the host's own printf formats them.
 *
 * A writer reserves words by adding to `reserved`, waits until the host has consumed enough for
 * them to fit, fills them, and stores the record's head last. The host takes records in order,
 * zeroes their words, and advances `consumed`. So a full ring slows a kernel down, and loses
 * nothing.
 */
#ifndef WEFT_DEVICE_OUTPUT_H
#define WEFT_DEVICE_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WEFT_RING_WORDS = 1 << 17 };

typedef struct {
    _Alignas(128) uint64_t consumed;
    _Alignas(128) uint64_t words[WEFT_RING_WORDS];
} weft_ring;

/* In device memory, where atomics are quick. */
typedef struct {
    uint64_t reserved;
    uint32_t failures, failure_is_shown;
    weft_ring *ring;
} weft_output;

typedef enum { WEFT_STDOUT, WEFT_STDERR } weft_stream;

/* After it come a word for each value, and then the format and the strings, each with its NUL. */
typedef union {
    struct {
        uint32_t words; /* of the whole record */
        uint16_t values, stream;
    };
    uint64_t bits;
} weft_record_head;

typedef enum {
    WEFT_TAKES_NOTHING,
    WEFT_TAKES_INT,
    WEFT_TAKES_LONG,
    WEFT_TAKES_DOUBLE,
    WEFT_TAKES_POINTER,
    WEFT_TAKES_STRING,
    WEFT_TAKES_LABELLED, /* Weft's own %k: an address, whose allocation's label is printed */
    WEFT_TAKES_UNKNOWN,
} weft_operand_kind;

typedef struct {
    const char *end;
    weft_operand_kind takes;
    uint32_t stars; /* each takes an int first */
    bool precision_is_star;
    uint32_t precision; /* UINT32_MAX if the format gives none */
} weft_conversion;

static inline bool weft_is_one_of(char c, const char *set) {
    while (*set && *set != c) set++;
    return *set;
}

static inline weft_operand_kind weft_operand_of(char size, char type) {
    if (weft_is_one_of(type, "diouxX"))
        return size && size != 'h' ? WEFT_TAKES_LONG : WEFT_TAKES_INT;
    if (weft_is_one_of(type, "aAeEfFgG")) return WEFT_TAKES_DOUBLE;
    if (size) return WEFT_TAKES_UNKNOWN;
    switch (type) {
    case '%': return WEFT_TAKES_NOTHING;
    case 'c': return WEFT_TAKES_INT;
    case 'k': return WEFT_TAKES_LABELLED;
    case 'p': return WEFT_TAKES_POINTER;
    case 's': return WEFT_TAKES_STRING;
    default: return WEFT_TAKES_UNKNOWN;
    }
}

/* Reads the conversion whose % is at `text`. */
static inline weft_conversion weft_conversion_at(const char *text) {
    weft_conversion c = {.precision = UINT32_MAX};
    for (text++; weft_is_one_of(*text, "-+ #'0123456789*."); text++) {
        const bool in_precision = c.precision != UINT32_MAX;
        c.stars += *text == '*';
        if (*text == '.') c.precision = 0;
        else if (in_precision && *text == '*') c.precision_is_star = true;
        else if (in_precision) c.precision = 10 * c.precision + (uint32_t)(*text - '0');
    }
    char size = 0;
    while (weft_is_one_of(*text, "hlztj")) size = *text++;
    c.takes = weft_operand_of(size, *text);
    c.end = text + (*text != '\0');
    return c;
}

/* What weftcc turns printf and its kin into. Each value is widened to a word. */
void weft_gpu_print(weft_output *output, weft_stream stream, const char *format,
                    const uint64_t *values, uint32_t count);

/* Prints for the first thread to fail, and returns when the host has it. The caller then traps. */
void weft_gpu_print_failure(weft_output *output, weft_stream stream, const char *format,
                            const uint64_t *values, uint32_t count);

#endif
