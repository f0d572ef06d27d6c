/* Apart from compiler.h, since old programs that include shmem.h have a `bool` of their own. */
#ifndef WEFT_DETAIL_API_H
#define WEFT_DETAIL_API_H

#include <stddef.h>
#include <stdint.h>

#define WEFT_API __attribute__((visibility("default")))

#endif
