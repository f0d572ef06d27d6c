#ifndef WEFTRUN_OPTIONS_H
#define WEFTRUN_OPTIONS_H

#include <stdbool.h>

typedef struct {
    int n_pes; /* 0 for one on each core */
    bool binds, reports_bindings;
    char **command;
} options;

/* Exits after --help, --version or a mistake. */
options parse_options(int argc, char **argv);

#endif
