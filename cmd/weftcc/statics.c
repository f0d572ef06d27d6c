#include "weftcc/statics.h"
#include "common/unit.h"
#include "weftcc/section.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    section_content section;
    Elf64_Sym *first, *end;
    const char *names;
} symbol_table;

static symbol_table read_symbols(const char *object) {
    const section_content section = read_section(object, ".symtab");
    Elf64_Sym *first = (void *)section.content.data;
    return (symbol_table){section, first, first + section.content.size / sizeof *first,
                          read_section(object, ".strtab").content.data};
}

static bool needs_alias(const symbol_table *table, const Elf64_Sym *symbol) {
    const section_table *sections = &table->section.table;
    return symbol->st_info == ELF64_ST_INFO(STB_LOCAL, STT_OBJECT) &&
           symbol->st_shndx < sections->count &&
           sections->item[symbol->st_shndx].sh_flags & SHF_WRITE &&
           !starts_with(table->names + symbol->st_name, "weft_") &&
           !strchr(table->names + symbol->st_name, '=');
}

words alias_options(const char *object, uint64_t unit_id) {
    const symbol_table table = read_symbols(object);
    words options = {NULL, 0};
    for (const Elf64_Sym *s = table.first; s < table.end; s++)
        if (needs_alias(&table, s))
            add(&options, text_of("--add-symbol=" WEFT_STATIC_ALIAS "=0,weak", unit_id,
                                  table.names + s->st_name));
    return options;
}

/* The aliases are in the order of their variables. */
void complete_aliases(const char *object) {
    const symbol_table table = read_symbols(object);
    Elf64_Sym *alias = table.first;
    for (const Elf64_Sym *s = table.first; s < table.end; s++) {
        if (!needs_alias(&table, s)) continue;
        while (alias < table.end && !starts_with(table.names + alias->st_name, WEFT_STATIC_PREFIX))
            alias++;
        if (alias == table.end) die("objcopy left a symbol out of %s", object);
        *alias = (Elf64_Sym){alias->st_name, ELF64_ST_INFO(STB_WEAK, STT_OBJECT),
                             STV_HIDDEN,     s->st_shndx,
                             s->st_value,    s->st_size};
        alias++;
    }
    const bytes edited = table.section.content;
    const int file = open(object, O_WRONLY);
    if (file < 0 ||
        pwrite(file, edited.data, edited.size, (off_t)table.section.offset) !=
            (ssize_t)edited.size ||
        close(file))
        die("cannot write %s: %s", object, strerror(errno));
}
