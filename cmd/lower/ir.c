#include "lower/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

LLVMContextRef llvm(void) {
    static LLVMContextRef context;
    if (!context) context = LLVMContextCreate();
    return context;
}

LLVMTypeRef int_type(unsigned bits) { return LLVMIntTypeInContext(llvm(), bits); }
LLVMTypeRef bytes_type(uint64_t count) { return LLVMArrayType2(int_type(8), count); }
LLVMTypeRef void_type(void) { return LLVMVoidTypeInContext(llvm()); }
LLVMValueRef int32(uint64_t value) { return LLVMConstInt(int_type(32), value, false); }
LLVMValueRef int64(uint64_t value) { return LLVMConstInt(int_type(64), value, false); }

LLVMTypeRef pointer_type(unsigned address_space) {
    return LLVMPointerTypeInContext(llvm(), address_space);
}

bool is_pointer(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

LLVMTargetMachineRef machine_for(const char *triple, const char *processor, const char *features,
                                 LLVMCodeGenOptLevel effort, LLVMCodeModel model) {
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        die("this LLVM cannot build for %s: %s", triple, error);
    return LLVMCreateTargetMachine(target, triple, processor, features, effort, LLVMRelocPIC,
                                   model);
}

gpu_program branch_for(const gpu_program *program, LLVMTargetMachineRef machine) {
    gpu_program branch = *program;
    branch.module = LLVMCloneModule(program->module);
    branch.machine = machine;
    branch.layout = LLVMCreateTargetDataLayout(machine);
    retarget(&branch, branch.module);
    return branch;
}

bytes emit(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMCodeGenFileType type) {
    LLVMMemoryBufferRef buffer;
    char *error;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &error, &buffer))
        die("LLVM: %s", error);
    bytes code = {NULL, 0};
    append(&code, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    return code;
}

void run_passes(const gpu_program *program, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMErrorRef error = LLVMRunPasses(program->module, passes, program->machine, options);
    if (error) die("LLVM cannot run %s: %s", passes, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

void retarget(const gpu_program *program, LLVMModuleRef module) {
    LLVMSetTarget(module, LLVMGetTargetMachineTriple(program->machine));
    LLVMSetModuleDataLayout(module, program->layout);
    LLVMSetModuleInlineAsm2(module, "", 0);
}

LLVMModuleRef open_library(const char *path) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
        die("cannot read %s: %s", path, error);
    if (LLVMGetBitcodeModuleInContext2(llvm(), buffer, &library))
        die("%s is not bitcode for this LLVM", path);
    return library;
}

static void yield_to_program(LLVMValueRef global) {
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

/* The library keeps its own layout, by which its bodies are still to be read. */
void link_library(const gpu_program *program, LLVMModuleRef library) {
    EACH_FUNCTION(f, library) yield_to_program(f);
    EACH_GLOBAL(g, library) yield_to_program(g);
    if (LLVMLinkModules2(program->module, library)) die("cannot link the device library");
}

LLVMModuleRef open_own_library(const gpu_program *program, const char *name) {
    return open_library(text_of("%s/%s.bc", program->library_dir, name));
}

void link_own_libraries(const gpu_program *program, words names) {
    for (size_t k = 0; k < names.count; k++)
        link_library(program, open_own_library(program, names.item[k]));
}

const char *name_of(LLVMValueRef value) { return LLVMGetValueName2(value, &(size_t){0}); }
void rename_value(LLVMValueRef value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

const char *constant_text(LLVMValueRef pointer) {
    LLVMValueRef text = LLVMIsAGlobalVariable(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (text && LLVMIsAConstantAggregateZero(text)) return "";
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text)) return NULL;
    size_t length;
    const char *characters = LLVMGetAsString(text, &length);
    return text_of("%.*s", (int)length, characters);
}

LLVMValueRef add_constant(LLVMModuleRef module, LLVMValueRef content) {
    LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(content), "");
    LLVMSetInitializer(global, content);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    return global;
}

LLVMValueRef add_text(LLVMModuleRef module, const char *text) {
    return add_constant(module, LLVMConstStringInContext2(llvm(), text, strlen(text), false));
}

bool is_local_symbol(LLVMValueRef global) {
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

LLVMValueRef callee_of(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *callee_name(LLVMValueRef instruction) {
    LLVMValueRef callee = callee_of(instruction);
    return callee ? name_of(callee) : "";
}

bool is_offset(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

LLVMValueRef base_of(LLVMValueRef pointer) {
    while (is_offset(pointer) || LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

bool has_constant_indices(LLVMValueRef address) {
    for (int k = 1; k < LLVMGetNumOperands(address); k++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(address, (unsigned)k))) return false;
    return true;
}

unsigned operand_number(LLVMUseRef use) {
    unsigned number = 0;
    while (LLVMGetOperandUse(LLVMGetUser(use), number) != use) number++;
    return number;
}

bool is_only_called(LLVMValueRef function) {
    EACH_USE(use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || operand_number(use) < LLVMGetNumArgOperands(user))
            return false;
    }
    return is_local_symbol(function) ||
           LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage; /* a library's */
}

LLVMValueRef function_of(LLVMValueRef instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef first_instruction(LLVMValueRef function) {
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef following_instruction(LLVMValueRef instruction) {
    if (!instruction) return NULL;
    if (LLVMGetNextInstruction(instruction)) return LLVMGetNextInstruction(instruction);
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef attribute_of(const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(llvm(), attribute_kind(name), value);
}

bool has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void add_attribute(LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_of(name, 0));
}

void remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void set_property(LLVMValueRef function, const char *key, const char *value) {
    LLVMAddTargetDependentFunctionAttr(function, key, value);
}

void pass_in_memory(LLVMValueRef function, unsigned parameter, const char *passing, uint64_t size,
                    uint64_t alignment) {
    LLVMAddAttributeAtIndex(
        function, parameter + 1,
        LLVMCreateTypeAttribute(llvm(), attribute_kind(passing), bytes_type(size)));
    LLVMAddAttributeAtIndex(function, parameter + 1, attribute_of("align", alignment));
}

static LLVMBuilderRef the_builder(LLVMMetadataRef location) {
    static LLVMBuilderRef builder;
    if (!builder) builder = LLVMCreateBuilderInContext(llvm());
    LLVMSetCurrentDebugLocation2(builder, location);
    return builder;
}

LLVMBuilderRef build_before(LLVMValueRef instruction) {
    LLVMBuilderRef builder = the_builder(LLVMInstructionGetDebugLoc(instruction));
    LLVMPositionBuilderBefore(builder, instruction);
    return builder;
}

LLVMBuilderRef build_at_end(LLVMBasicBlockRef block) {
    LLVMBuilderRef builder = the_builder(NULL);
    LLVMPositionBuilderAtEnd(builder, block);
    return builder;
}

LLVMValueRef build_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                        LLVMValueRef *arguments, unsigned count) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMTypeRef types[count + 1];
    for (unsigned k = 0; k < count; k++) types[k] = LLVMTypeOf(arguments[k]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return LLVMBuildCall2(builder, type, function ? function : LLVMAddFunction(module, name, type),
                          arguments, count, "");
}

LLVMValueRef stack_slot(LLVMValueRef instruction, LLVMTypeRef type, unsigned alignment) {
    LLVMValueRef first = first_instruction(function_of(instruction));
    LLVMBuilderRef builder = build_before(first);
    LLVMSetCurrentDebugLocation2(builder, NULL); /* with a line it would pass for alloca() */
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMSetAlignment(slot, alignment);
    return LLVMBuildPointerCast(builder, slot, pointer_type(0), "");
}

LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef offset) {
    return LLVMBuildGEP2(builder, int_type(8), pointer, &offset, 1, "");
}

LLVMValueRef build_distance(LLVMBuilderRef builder, LLVMTargetDataRef layout,
                            LLVMValueRef address) {
    LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(address), 0);
    LLVMValueRef sum = int64(0);
    for (int k = 1; k < LLVMGetNumOperands(address); k++) {
        LLVMValueRef index = LLVMGetOperand(address, (unsigned)k), step;
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            const unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
            step = int64(LLVMOffsetOfElement(layout, type, member));
            type = LLVMStructGetTypeAtIndex(type, member);
        } else {
            type = LLVMGetElementType(type);
            step = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, index, int_type(64), true, ""),
                                int64(LLVMABISizeOfType(layout, type)), "");
        }
        sum = LLVMBuildAdd(builder, sum, step, "");
    }
    return sum;
}

void replace(LLVMValueRef instruction, LLVMValueRef with) {
    if (LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
}
