#include "lower/ir.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

LLVMTargetMachineRef machine_for(const char *triple, const char *processor, const char *features,
                                 LLVMCodeModel model) {
    LLVMTargetRef target;
    char *error;
    if (LLVMGetTargetFromTriple(triple, &target, &error))
        die("this LLVM cannot build for %s: %s", triple, error);
    return LLVMCreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelAggressive,
                                   LLVMRelocPIC, model);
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
    LLVMSetTarget(module, program->triple);
    LLVMSetModuleDataLayout(module, program->layout);
    LLVMSetModuleInlineAsm2(module, "", 0);
}

LLVMModuleRef open_library(const char *path) {
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
        die("cannot read %s: %s", path, error);
    if (LLVMGetBitcodeModule2(buffer, &library)) die("%s is not bitcode for this LLVM", path);
    return library;
}

void link_library(const gpu_program *program, LLVMModuleRef library) {
    retarget(program, library);
    EACH_FUNCTION(f, library)
        if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage)
            LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
    if (LLVMLinkModules2(program->module, library)) die("cannot link the device library");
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

LLVMValueRef callee_of(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *callee_name(LLVMValueRef instruction) {
    LLVMValueRef callee = callee_of(instruction);
    return callee ? name_of(callee) : "";
}

LLVMValueRef base_of(LLVMValueRef pointer) {
    while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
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

bool has_attribute(LLVMValueRef function, const char *name) {
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void add_attribute(LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind(name), 0));
}

void remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

static LLVMBuilderRef the_builder(LLVMMetadataRef location) {
    static LLVMBuilderRef builder;
    if (!builder) builder = LLVMCreateBuilder();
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

LLVMValueRef stack_slot(LLVMValueRef instruction, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    return LLVMBuildAlloca(build_before(first_instruction(function)), type, "");
}

void replace(LLVMValueRef instruction, LLVMValueRef with) {
    if (LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
}
