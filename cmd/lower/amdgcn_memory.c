/*
 * Where host code's idea of memory is not AMD's: the stack and the constants have address spaces of
 * their own, and a 16-byte integer is aligned to only 8.
 */
#include "lower/target.h"

#include <stdlib.h>

// NOLINTBEGIN(misc-no-recursion): types and constants nest

static bool moves(const gpu_program *program, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return moves(program, LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || LLVMIsOpaqueStruct(type)) return false;
    for (unsigned k = 0; k < LLVMCountStructElementTypes(type); k++)
        if (moves(program, LLVMStructGetTypeAtIndex(type, k)) ||
            LLVMOffsetOfElement(program->host_layout, type, k) !=
                LLVMOffsetOfElement(program->layout, type, k))
            return true;
    return LLVMABISizeOfType(program->host_layout, type) !=
           LLVMABISizeOfType(program->layout, type);
}

static uint64_t host_size(const gpu_program *program, LLVMTypeRef type) {
    return LLVMABISizeOfType(program->host_layout, type);
}

/* The same bytes, as packed structs with the host's padding spelled out. */
static LLVMValueRef pinned_constant(const gpu_program *program, LLVMValueRef constant) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!moves(program, type)) return constant;
    const bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    const size_t count = is_array ? LLVMGetArrayLength2(type) : LLVMCountStructElementTypes(type);
    LLVMValueRef *parts = (LLVMValueRef *)resize(NULL, 2 * count, sizeof(void *));
    for (size_t k = 0, end = 0; k < count; k++) {
        LLVMValueRef part = LLVMGetAggregateElement(constant, (unsigned)k);
        end += host_size(program, LLVMTypeOf(part));
        const uint64_t next = is_array ? end
                              : k + 1 < count
                                  ? LLVMOffsetOfElement(program->host_layout, type, (unsigned)k + 1)
                                  : host_size(program, type);
        parts[2 * k] = pinned_constant(program, part);
        parts[2 * k + 1] = LLVMConstNull(bytes_type(next - end));
        end = next;
    }
    LLVMValueRef pinned = LLVMConstStructInContext(llvm(), parts, (unsigned)(2 * count), true);
    free((void *)parts);
    return pinned;
}

/* The same address, in bytes by the host's layout. A constant stays one. */
static LLVMValueRef pinned_offset(const gpu_program *program, LLVMBuilderRef builder,
                                  LLVMValueRef address) {
    if (!is_offset(address) || !moves(program, LLVMGetGEPSourceElementType(address)))
        return address;
    return build_offset(builder, pinned_offset(program, builder, LLVMGetOperand(address, 0)),
                        build_distance(builder, program->host_layout, address));
}

// NOLINTEND(misc-no-recursion)

static void move_constant(const gpu_program *program, LLVMValueRef old) {
    LLVMValueRef content = pinned_constant(program, LLVMGetInitializer(old));
    LLVMValueRef moved =
        LLVMAddGlobalInAddressSpace(program->module, LLVMTypeOf(content), "", AMD_CONSTANT_SPACE);
    LLVMSetInitializer(moved, content);
    LLVMSetGlobalConstant(moved, true);
    LLVMSetLinkage(moved, LLVMInternalLinkage);
    LLVMSetAlignment(moved, LLVMPreferredAlignmentOfGlobal(program->host_layout, old));
    LLVMReplaceAllUsesWith(old, LLVMConstAddrSpaceCast(moved, pointer_type(0)));
}

static void adapt_instruction(const gpu_program *program, LLVMValueRef i) {
    for (int k = 0; k < LLVMGetNumOperands(i); k++) {
        LLVMValueRef operand = LLVMGetOperand(i, (unsigned)k);
        if (LLVMIsAConstantExpr(operand))
            LLVMSetOperand(i, (unsigned)k, pinned_offset(program, build_before(i), operand));
    }
    if (starts_with(callee_name(i), "llvm.lifetime.")) {
        if (LLVMTypeOf(LLVMGetOperand(i, LLVMGetNumArgOperands(i) - 1)) == pointer_type(0))
            LLVMInstructionEraseFromParent(i);
    } else if (LLVMIsAAllocaInst(i) && LLVMTypeOf(i) == pointer_type(0)) {
        LLVMTypeRef type = LLVMGetAllocatedType(i);
        if (moves(program, type)) type = bytes_type(host_size(program, type));
        replace(i, stack_slot(i, type, LLVMGetAlignment(i)));
    } else if (is_offset(i) && moves(program, LLVMGetGEPSourceElementType(i))) {
        replace(i, pinned_offset(program, build_before(i), i));
    }
}

void adapt_memory_to_amd(const gpu_program *program) {
    EACH_GLOBAL(g, program->module)
        if (is_local_symbol(g) && LLVMTypeOf(g) == pointer_type(0) && LLVMGetFirstUse(g))
            move_constant(program, g);
    EACH_FUNCTION(f, program->module)
        EACH_INSTRUCTION(i, f) adapt_instruction(program, i);
}
