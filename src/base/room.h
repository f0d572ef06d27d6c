#ifndef WEFT_BASE_ROOM_H
#define WEFT_BASE_ROOM_H

#include <stdint.h>

/*
 * The bytes that could still be used before the kernel would kill a process: the least that the
 * machine and this process's control groups have left. `root` holds proc/ and sys/.
 */
int64_t weft_memory_room(const char *root);

#endif
