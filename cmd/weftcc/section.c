#include "weftcc/section.h"
#include "weftcc/path.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* What lies beyond the end of the file reads as zeros. */
static bytes read_range(int file, uint64_t offset, size_t size) {
    const bytes range = {memset(resize(NULL, size + 1, 1), 0, size + 1), size};
    if (pread(file, range.data, size, (off_t)offset) < 0) die("cannot read a compiled file");
    return range;
}

static bytes read_content(int file, const Elf64_Shdr *section) {
    return read_range(file, section->sh_offset, section->sh_size);
}

static section_table read_table(int file) {
    const Elf64_Ehdr *head = (const void *)read_range(file, 0, sizeof *head).data;
    if (memcmp(head->e_ident, ELFMAG, SELFMAG) != 0 || head->e_ident[EI_CLASS] != ELFCLASS64 ||
        head->e_shstrndx >= head->e_shnum)
        return (section_table){.count = 0};
    const Elf64_Shdr *sections =
        (const void *)read_range(file, head->e_shoff, head->e_shnum * sizeof *sections).data;
    return (section_table){sections, head->e_shnum,
                           read_content(file, &sections[head->e_shstrndx])};
}

section_content read_section(const char *path, const char *name) {
    section_content found = {.offset = 0};
    const int file = is_regular_file(path) ? open(path, O_RDONLY) : -1;
    if (file < 0) return found;
    const section_table table = found.table = read_table(file);
    for (const Elf64_Shdr *s = table.item; s < table.item + table.count && !found.offset; s++) {
        if (s->sh_name >= table.names.size || strcmp(table.names.data + s->sh_name, name) != 0)
            continue;
        found.content = read_content(file, s);
        found.offset = s->sh_offset;
    }
    close(file);
    return found;
}

bool has_section(const char *path, const char *name) {
    return read_section(path, name).content.size;
}

bool needs_library(const char *path, const char *name_prefix) {
    const bytes table = read_section(path, ".dynamic").content,
                names = read_section(path, ".dynstr").content;
    const Elf64_Dyn *entries = (const void *)table.data;
    for (size_t k = 0; k < table.size / sizeof *entries; k++)
        if (entries[k].d_tag == DT_NEEDED && entries[k].d_un.d_val < names.size &&
            starts_with(names.data + entries[k].d_un.d_val, name_prefix))
            return true;
    return false;
}
