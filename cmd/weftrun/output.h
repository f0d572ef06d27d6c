/* Passing on what the PEs print, in whole lines. A thread does it, since a write can block. */
#ifndef WEFTRUN_OUTPUT_H
#define WEFTRUN_OUTPUT_H

#include <stdbool.h>

void open_output(int n_pes);

/* Gives the pipes for one PE's standard output and error. They are one if weftrun's are. */
void add_pipes(int writing_ends[2]);

void start_output(void);

/* Passes on the rest, and ends an open line of errors if a message is to follow. */
bool finish_output(bool message_follows);

#endif
