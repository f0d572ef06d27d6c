#include "transport/statics.h"
#include "base/arithmetic.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A sanitizer's own variables can be among those that move, and it would fault our red zones. */
#define UNWATCHED __attribute__((no_sanitize("address", "thread")))

static struct dl_phdr_info program;
static size_t page;
static weft_pages span;

static int note_first(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    program = (struct dl_phdr_info){
        .dlpi_addr = info->dlpi_addr, .dlpi_phdr = info->dlpi_phdr, .dlpi_phnum = info->dlpi_phnum};
    return 1;
}

static char *address_of(uintptr_t linked) {
    return (char *)(program.dlpi_addr + linked); // NOLINT(performance-no-int-to-ptr)
}

#define EACH_SEGMENT(segment, type)                                   \
    for (const ElfW(Phdr) *segment = program.dlpi_phdr;               \
         segment < program.dlpi_phdr + program.dlpi_phnum; segment++) \
        if (segment->p_type == (type))

/* Without the pages at its start that the loader has made read-only. */
static weft_pages pages_of(const ElfW(Phdr) * segment) {
    uintptr_t start = segment->p_vaddr & -page;
    const uintptr_t end = (segment->p_vaddr + segment->p_memsz + page - 1) & -page;
    EACH_SEGMENT(sealed, PT_GNU_RELRO) {
        if (sealed->p_vaddr - segment->p_vaddr < segment->p_memsz)
            start = (sealed->p_vaddr + sealed->p_memsz) & -page;
    }
    return (weft_pages){address_of(start), start < end ? end - start : 0};
}

void weft_statics_each(void (*visit)(weft_pages pages, void *context), void *context) {
    EACH_SEGMENT(segment, PT_LOAD) {
        const weft_pages pages = pages_of(segment);
        if (segment->p_flags & PF_W && pages.bytes) visit(pages, context);
    }
}

/* Segments come in the order of their addresses. */
static void widen_span(weft_pages pages, void *unused) {
    (void)unused;
    if (!span.start) span.start = pages.start;
    span.bytes = (size_t)(pages.start + pages.bytes - span.start);
}

/* A library joins the program's scope before its constructors run only if it came with it. */
static bool came_with_program(void) {
    void *scope = dlopen(NULL, RTLD_LAZY);
    const bool is_found = dlsym(scope, "weft_shmem_locate_slowly");
    dlclose(scope);
    dlerror();
    return is_found;
}

weft_pages weft_statics_span(void) {
    if (page) return span;
    page = (size_t)getpagesize();
    dl_iterate_phdr(note_first, NULL);
    if (came_with_program()) weft_statics_each(widen_span, NULL);
    return span;
}

bool weft_statics_are_constant(const void *address, size_t bytes) {
    EACH_SEGMENT(segment, PT_LOAD) {
        const size_t offset = (uintptr_t)address - (uintptr_t)address_of(segment->p_vaddr);
        const bool is_fixed = !(segment->p_flags & PF_W) || (const char *)address < span.start;
        if (is_fixed && offset < segment->p_memsz && bytes <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

typedef struct {
    int file, page_map;
    int64_t offset;
} destination;

UNWATCHED static bool write_out(const destination *to, const char *start, size_t bytes) {
    for (ssize_t done; bytes; start += done, bytes -= (size_t)done) {
        done = syscall(SYS_pwrite64, to->file, start, bytes, to->offset + (start - span.start));
        if (done <= 0) return false;
    }
    return true;
}

/* Large arrays of zeros cost nothing until they are used, and should stay that way. */
UNWATCHED static bool write_touched(const destination *to, const char *start, size_t pages) {
    enum { BATCH = 2048, PRESENT_OR_SWAPPED = 62 };
    for (size_t count; pages; pages -= count) {
        uint64_t entries[BATCH];
        count = pages < BATCH ? pages : BATCH;
        const bool is_known =
            syscall(SYS_pread64, to->page_map, entries, count * sizeof *entries,
                    (uintptr_t)start / page * sizeof *entries) == (long)(count * sizeof *entries);
        for (size_t k = 0; k < count; k++, start += page) {
            const bool is_touched = is_known ? entries[k] >> PRESENT_OR_SWAPPED
                                             : *start || memcmp(start, start + 1, page - 1) != 0;
            if (is_touched && !write_out(to, start, page)) return false;
        }
    }
    return true;
}

/* Constants that lie between two writable segments are copied too, for other PEs to read. */
UNWATCHED static bool move_segment(const destination *to, const ElfW(Phdr) * segment) {
    const weft_pages pages = pages_of(segment);
    if (!weft_overlap(pages.start, pages.bytes, span.start, span.bytes)) return true;
    const int64_t from_file = address_of(segment->p_vaddr + segment->p_filesz) - pages.start;
    const size_t loaded = (size_t)weft_round_up(weft_max(from_file, 0), (int64_t)page);
    return write_out(to, pages.start, loaded) &&
           write_touched(to, pages.start + loaded, (pages.bytes - loaded) / page) &&
           (!(segment->p_flags & PF_W) ||
            syscall(SYS_mmap, pages.start, pages.bytes, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_FIXED, to->file,
                    to->offset + (pages.start - span.start)) != -1);
}

bool weft_statics_share(int file, int64_t offset) {
    if (!weft_statics_span().bytes) return true;
    /* A script may have run another program in this seat before. */
    if (fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, (off_t)span.bytes))
        return false;
    const destination to = {file, open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC), offset};
    bool has_moved = true;
    EACH_SEGMENT(segment, PT_LOAD) has_moved = has_moved && move_segment(&to, segment);
    if (to.page_map >= 0) close(to.page_map);
    return has_moved;
}
