/* Weft: parallel loops written once in C, for CPU threads and GPUs. weft/simd.h is apart. */
#ifndef WEFT_H
#define WEFT_H

#include <weft/atomic.h>
#include <weft/error.h>
#include <weft/exact.h>
#include <weft/kernel.h>
#include <weft/memory.h>
#include <weft/policy.h>
#include <weft/random.h>
#include <weft/range.h>
#include <weft/reducer.h>
#include <weft/scatter.h>
#include <weft/select.h>
#include <weft/sort.h>
#include <weft/team.h>
#include <weft/tokens.h>
#include <weft/version.h>
#include <weft/view.h>

#endif
