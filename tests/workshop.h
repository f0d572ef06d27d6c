/* A scratch folder, with a space in its name, for tests that run weftcc. */
#ifndef WEFT_TESTS_WORKSHOP_H
#define WEFT_TESTS_WORKSHOP_H

#include "support.h"

/* A group's set-up and tear-down. In between, tests run there with weftcc on the PATH. */
int open_workshop(void **state);
int close_workshop(void **state);

__attribute__((format(printf, 2, 3))) void write_source(const char *name, const char *format, ...);

/* These run a shell command and return what it printed. */
const char *succeeds(const char *command);
const char *fails(const char *command);

/* A command must print this both on the CPU and on the simulator, which needs the GPU code. */
void assert_runs_with_gpu_code(const char *command, const char *expected);

#endif
