/* The executable's global and static variables, and how they come to lie in the job's file. */
#ifndef WEFT_TRANSPORT_STATICS_H
#define WEFT_TRANSPORT_STATICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *start;
    size_t bytes;
} weft_pages;

/*
 * The writable ones, from first to last. There are none if Weft was loaded by dlopen, since
 * threads may then be writing to them.
 */
weft_pages weft_statics_span(void);

/* Calls `visit` for each writable stretch of the span. */
void weft_statics_each(void (*visit)(weft_pages pages, void *context), void *context);

/* Moves the span to `offset` of the file, at its present address. No other thread may use it. */
bool weft_statics_share(int file, int64_t offset);

/* Whether these bytes are among the executable's constants, which are the same in every PE. */
bool weft_statics_are_constant(const void *address, size_t bytes);

#endif
