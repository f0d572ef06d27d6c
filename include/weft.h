/* Weft: parallel loops written once in C, for CPU threads and GPUs. weft/simd.h is apart. */
#ifndef WEFT_H
#define WEFT_H

#include <weft/error.h>
#include <weft/kernel.h>
#include <weft/memory.h>
#include <weft/policy.h>
#include <weft/range.h>
#include <weft/reducer.h>
#include <weft/team.h>
#include <weft/version.h>
#include <weft/view.h>

#endif
