/* Packs GPU code into an object file for the host. */
#include "backend/gpu/image.h"
#include "lower/lower.h"

#include <stdio.h>
#include <string.h>

enum { CODE_ALIGNMENT = 16 };

/* Adds data with its terminating NUL, and returns its offset. */
static uint64_t place(bytes *image, const char *data, size_t size, size_t alignment) {
    pad_to(image, alignment);
    const uint64_t offset = image->size;
    append(image, data, size + 1);
    return offset;
}

static bytes pack(kernel_list kernels, const target_code *codes, size_t count) {
    const weft_image header = {WEFT_ABI, (uint32_t)count, (uint32_t)kernels.count};
    bytes tables = {NULL, 0}, image = {NULL, 0};
    append(&tables, &header, sizeof header);
    append(&image, "", 1);
    pad_to(&image, sizeof header + count * sizeof(weft_image_code) +
                       kernels.count * sizeof(weft_image_kernel));
    for (const target_code *c = codes; c < codes + count; c++) {
        weft_image_code entry = {.offset =
                                     place(&image, c->code.data, c->code.size, CODE_ALIGNMENT)};
        snprintf(entry.target, sizeof entry.target, "%s", c->target);
        append(&tables, &entry, sizeof entry);
    }
    for (const kernel *k = kernels.item; k < kernels.item + kernels.count; k++) {
        weft_image_kernel entry = {.unit = k->signature.unit,
                                   .items = k->items,
                                   .threads = k->threads,
                                   .shared_bytes = k->shared_bytes,
                                   .writes = k->writes};
        entry.name_offset = place(&image, k->name, strlen(k->name), 1);
        entry.entry_offset = place(&image, k->symbol, strlen(k->symbol), 1);
        append(&tables, &entry, sizeof entry);
    }
    memcpy(image.data, tables.data, tables.size);
    return image;
}

void write_image(const char *path, const char *host_triple, kernel_list kernels,
                 const target_code *codes, size_t count) {
    const bytes image = pack(kernels, codes, count);
    LLVMTargetMachineRef host = machine_for(host_triple, "", "", LLVMCodeModelDefault);
    LLVMModuleRef module = LLVMModuleCreateWithName("weft_image");
    LLVMSetTarget(module, host_triple);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(host));
    LLVMValueRef content =
        LLVMConstStringInContext2(LLVMGetGlobalContext(), image.data, image.size, true);
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(content), "weft_linked_image");
    LLVMSetInitializer(global, content);
    LLVMSetGlobalConstant(global, true);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    LLVMSetAlignment(global, CODE_ALIGNMENT);
    write_file(path, emit(host, module, LLVMObjectFile));
}
