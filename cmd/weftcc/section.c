#include "weftcc/section.h"
#include "common/tool.h"
#include "weftcc/path.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* What lies beyond the end of the file reads as zeros. */
static bytes read_range(int file, uint64_t offset, size_t size) {
    const bytes range = {memset(resize(NULL, size + 1, 1), 0, size + 1), size};
    if (pread(file, range.data, size, (off_t)offset) < 0) die("cannot read the linked file");
    return range;
}

static bytes read_content(int file, const Elf64_Shdr *section) {
    return read_range(file, section->sh_offset, section->sh_size);
}

static bytes find_section(int file, const char *name) {
    const Elf64_Ehdr *head = (const void *)read_range(file, 0, sizeof *head).data;
    if (memcmp(head->e_ident, ELFMAG, SELFMAG) != 0 || head->e_ident[EI_CLASS] != ELFCLASS64 ||
        head->e_shstrndx >= head->e_shnum)
        return (bytes){NULL, 0};
    const Elf64_Shdr *sections =
        (const void *)read_range(file, head->e_shoff, head->e_shnum * sizeof *sections).data;
    const bytes names = read_content(file, &sections[head->e_shstrndx]);
    for (const Elf64_Shdr *s = sections; s < sections + head->e_shnum; s++)
        if (s->sh_name < names.size && !strcmp(names.data + s->sh_name, name))
            return read_content(file, s);
    return (bytes){NULL, 0};
}

static bytes read_section(const char *path, const char *name) {
    const int file = is_regular_file(path) ? open(path, O_RDONLY) : -1;
    if (file < 0) return (bytes){NULL, 0};
    const bytes content = find_section(file, name);
    close(file);
    return content;
}

bool has_section(const char *path, const char *name) { return read_section(path, name).size; }

bool needs_library(const char *path, const char *name_prefix) {
    const bytes table = read_section(path, ".dynamic"), names = read_section(path, ".dynstr");
    const Elf64_Dyn *entries = (const void *)table.data;
    for (size_t k = 0; k < table.size / sizeof *entries; k++)
        if (entries[k].d_tag == DT_NEEDED && entries[k].d_un.d_val < names.size &&
            starts_with(names.data + entries[k].d_un.d_val, name_prefix))
            return true;
    return false;
}
