/* Reads a linked program's two sections, and pairs the kernels of its two compilations. */
#include "common/unit.h"
#include "lower/lower.h"

#include <ctype.h>
#include <elf.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Object.h>
#include <stdlib.h>
#include <string.h>

static bytes read_section(LLVMBinaryRef binary, const char *wanted) {
    bytes content = {NULL, 0};
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    for (; !LLVMObjectFileIsSectionIteratorAtEnd(binary, section); LLVMMoveToNextSection(section)) {
        const char *name = LLVMGetSectionName(section);
        if (name && !strcmp(name, wanted))
            append(&content, LLVMGetSectionContents(section), LLVMGetSectionSize(section));
    }
    return content;
}

/* Compilers and linkers may leave zero words between the signatures. */
static kernel_list parse_signatures(bytes section) {
    kernel_list kernels = {NULL, 0};
    for (size_t at = 0; at + sizeof(weft_signature) < section.size; at += 8) {
        kernel k = {.name = section.data + at + sizeof k.signature};
        memcpy(&k.signature, section.data + at, sizeof k.signature);
        if (!k.signature.unit) continue;
        at += sizeof k.signature + strlen(k.name) / 8 * 8;
        kernels.item = resize(kernels.item, kernels.count + 1, sizeof k);
        kernels.item[kernels.count++] = k;
    }
    return kernels;
}

static LLVMValueRef member(LLVMValueRef global, size_t offset) {
    return LLVMGetAggregateElement(LLVMGetInitializer(global),
                                   (unsigned)(offset / sizeof(uint64_t)));
}

LLVMValueRef body_of(const gpu_program *program, const kernel *k) {
    return LLVMGetNamedGlobal(program->module, k->symbol);
}

LLVMValueRef body_member(const gpu_program *program, const kernel *k, size_t offset) {
    return member(body_of(program, k), offset);
}

/* Profilers show this name, and PTX allows only ASCII in it. */
static const char *entry_name(const kernel *k, size_t number) {
    char *name = text_of("%s$%zu", k->name, number);
    for (char *c = name; *c; c++)
        if (!isascii(*c)) *c = 'u';
    return name;
}

/* Gives the kernel's body a name that is unique in the whole program. */
static void claim_body(LLVMModuleRef unit, kernel *k, size_t number) {
    const char *file = LLVMGetSourceFileName(unit, &(size_t){0});
    LLVMValueRef description =
        LLVMGetNamedGlobal(unit, text_of("weft_device_kernel_of_%s", k->name));
    if (!description)
        die("%s: clang does not see kernel \"%s\", though the host compiler does; define it for "
            "both, or for the host only",
            file, k->name);
    if (LLVMConstIntGetZExtValue(member(description, offsetof(weft_device_kernel, layout))) !=
        k->signature.layout)
        die("%s: the host compiler and clang lay out the arguments or value of kernel \"%s\" "
            "differently; "
            "look for an _Atomic struct, or a type that depends on the compiler",
            file, k->name);
    LLVMValueRef body = member(description, offsetof(weft_device_kernel, body));
    if (LLVMGetLinkage(body) != LLVMExternalLinkage)
        rename_value(body, text_of("weft.body.%zu", number));
    LLVMSetLinkage(body, LLVMExternalLinkage);
    k->symbol = text_of("%s", name_of(body));
    k->entry = entry_name(k, number);
}

/* Gives each static variable the name by which weftcc exported the host's. */
static void name_statics(LLVMModuleRef unit, uint64_t id) {
    EACH_GLOBAL(g, unit)
        if (is_local_symbol(g) && !LLVMIsGlobalConstant(g))
            rename_value(g, text_of(WEFT_STATIC_ALIAS, id, name_of(g)));
}

static LLVMModuleRef load_unit(const weft_unit_header *header, const char *payload,
                               linked_program *program) {
    LLVMModuleRef unit = NULL;
    const char *errors = header->is_bitcode ? NULL : text_of("%.*s", (int)header->size, payload);
    if (errors) add(&program->unreadable, errors);
    else if (LLVMParseBitcodeInContext2(
                 llvm(),
                 LLVMCreateMemoryBufferWithMemoryRange(payload, header->size, "unit", false),
                 &unit))
        die("an object holds bitcode that this LLVM cannot read; compile it again");
    for (size_t n = 0; n < program->kernels.count; n++) {
        kernel *k = &program->kernels.item[n];
        if (k->signature.unit != header->id) continue;
        if (errors)
            die("the file with kernel \"%s\" did not compile for the GPU:\n%s", k->name, errors);
        claim_body(unit, k, n);
    }
    if (unit) name_statics(unit, header->id);
    if (header->is_forked) add(&program->forked, text_of(WEFT_STATIC_ALIAS, header->id, ""));
    return unit;
}

typedef struct {
    uint64_t id;
    LLVMModuleRef module;
} loaded_unit;

/* In pairs, since each link walks the whole of its destination. */
static LLVMModuleRef link_units(loaded_unit *units, size_t count) {
    for (size_t stride = 1; stride < count; stride *= 2)
        for (size_t k = 0; k + stride < count; k += 2 * stride)
            if (LLVMLinkModules2(units[k].module, units[k + stride].module))
                die("cannot join the program's bitcode");
    return count ? units[0].module : NULL;
}

static LLVMModuleRef load_units(bytes section, linked_program *program) {
    loaded_unit *units = NULL;
    size_t count = 0;
    weft_unit_header header;
    for (size_t at = 0; at + sizeof header <= section.size; at += (header.size + 7) / 8 * 8) {
        memcpy(&header, section.data + at, sizeof header);
        at += sizeof header;
        if (header.abi != WEFT_ABI || header.size > section.size - at)
            die("an object was compiled by another version of weftcc; compile everything again");
        bool repeated = false; /* one file may be linked twice, if it exports nothing */
        for (size_t k = 0; k < count; k++) repeated |= units[k].id == header.id;
        LLVMModuleRef unit = repeated ? NULL : load_unit(&header, section.data + at, program);
        if (!unit) continue;
        units = resize(units, count + 1, sizeof *units);
        units[count++] = (loaded_unit){header.id, unit};
    }
    return link_units(units, count);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const host_symbol *)left)->name, ((const host_symbol *)right)->name);
}

static void read_symbols(LLVMBinaryRef binary, linked_program *program) {
    const bytes table = read_section(binary, ".symtab"), names = read_section(binary, ".strtab");
    Elf64_Sym symbol;
    program->symbols = resize(NULL, table.size / sizeof symbol, sizeof *program->symbols);
    for (size_t at = 0; at + sizeof symbol <= table.size; at += sizeof symbol) {
        memcpy(&symbol, table.data + at, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF) continue;
        program->symbols[program->symbol_count++] = (host_symbol){
            names.data + symbol.st_name, symbol.st_size, ELF64_ST_BIND(symbol.st_info) == STB_WEAK};
    }
    qsort(program->symbols, program->symbol_count, sizeof *program->symbols, by_name);
}

const host_symbol *find_symbol(const linked_program *program, const char *name) {
    return bsearch(&(host_symbol){.name = name}, program->symbols, program->symbol_count,
                   sizeof *program->symbols, by_name);
}

/* If the linker may have chosen a definition without bitcode, the weak one must not stand in. */
static void drop_if_overridden(LLVMValueRef global, const linked_program *program) {
    if (LLVMGetLinkage(global) != LLVMWeakAnyLinkage) return;
    const char *name = text_of("%s", name_of(global));
    const host_symbol *chosen = find_symbol(program, name);
    if (chosen && chosen->is_weak) return;
    LLVMModuleRef module = LLVMGetGlobalParent(global);
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    rename_value(global, "");
    LLVMValueRef missing = LLVMIsAFunction(global) ? LLVMAddFunction(module, name, type)
                                                   : LLVMAddGlobal(module, type, name);
    if (!LLVMIsAFunction(global)) LLVMSetGlobalConstant(missing, LLVMIsGlobalConstant(global));
    LLVMReplaceAllUsesWith(global, missing);
}

linked_program load_program(const char *path) {
    LLVMMemoryBufferRef file;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &error))
        die("cannot read %s: %s", path, error);
    LLVMBinaryRef binary = LLVMCreateBinary(file, NULL, &error);
    if (!binary) die("cannot read the linked program: %s", error);

    linked_program program = {.kernels =
                                  parse_signatures(read_section(binary, WEFT_KERNEL_SECTION))};
    if (program.kernels.count)
        program.module = load_units(read_section(binary, WEFT_UNIT_SECTION), &program);
    for (const kernel *k = program.kernels.item; k < program.kernels.item + program.kernels.count;
         k++)
        if (!k->symbol)
            die("the object with kernel \"%s\" has lost its " WEFT_UNIT_SECTION
                " section; compile it again",
                k->name);
    if (!program.module) return program;
    program.has_line_tables = read_section(binary, ".debug_line").size;
    read_symbols(binary, &program);
    EACH_FUNCTION(f, program.module) drop_if_overridden(f, &program);
    EACH_GLOBAL(g, program.module) drop_if_overridden(g, &program);
    return program;
}
