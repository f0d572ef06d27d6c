/* A deprecated place for this header, which OpenSHMEM still requires. */
#include <shmemx.h>
