#include "weftrun/options.h"
#include "transport/job.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { USAGE_STATUS = 2 };

static const char help[] = "Runs an OpenSHMEM program as several processes (PEs) on this machine.\n"
                           "Usage: weftrun [OPTION...] PROGRAM [ARGUMENT...]\n"
                           "  -n N, -np N        the number of PEs. Default: one for each core\n"
                           "  --no-bind          let every PE run on any processor\n"
                           "  --report-bindings  print each PE's processors\n"
                           "  --help, --version\n";

static int count_in(const char *text) {
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > WEFT_SHMEM_MOST_PES)
        errx(USAGE_STATUS, "the number of PEs is \"%s\", but must be from 1 to %d", text,
             WEFT_SHMEM_MOST_PES);
    return (int)count;
}

options parse_options(int argc, char **argv) {
    static const struct option known[] = {{"np", required_argument, NULL, 'n'},
                                          {"n", required_argument, NULL, 'n'},
                                          {"no-bind", no_argument, NULL, 'b'},
                                          {"report-bindings", no_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {NULL, 0, NULL, 0}};
    options chosen = {.binds = true};
    argv[0] = "weftrun"; /* for getopt's messages */
    for (int option; (option = getopt_long_only(argc, argv, "+n:h", known, NULL)) != -1;) {
        switch (option) {
        case 'n': chosen.n_pes = count_in(optarg); break;
        case 'b': chosen.binds = false; break;
        case 'r': chosen.reports_bindings = true; break;
        case 'h': exit(fputs(help, stdout) == EOF);
        case 'v': exit(puts(SHMEM_VENDOR_STRING) == EOF);
        default: errx(USAGE_STATUS, "see weftrun --help");
        }
    }
    if (optind == argc) errx(USAGE_STATUS, "name a program to run; see weftrun --help");
    chosen.command = argv + optind;
    return chosen;
}
