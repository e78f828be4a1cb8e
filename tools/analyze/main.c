/* yoke-analyze [CLANG-OPTION...] reads OpenCL C on its standard input, and prints a summary of its kernels.
 * With a topic before the options, it answers a request of lib/program/inquiry.h.
 * The library runs it, since LLVM within a user's process can clash with the LLVM of a driver. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analyze.h"

/* The library stops waiting sooner. This ends a helper whose library has gone. */
enum {
    CPU_SECONDS = 120
};

LLVMValueRef kernel_note(LLVMValueRef function, const char *name, unsigned index)
{
    size_t count = 0;
    LLVMValueMetadataEntry *notes = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(notes, i) != LLVMGetMDKindID(name, (unsigned)strlen(name)))
            continue;
        LLVMMetadataRef list = LLVMValueMetadataEntriesGetMetadata(notes, i);
        return LLVMGetOperand(LLVMMetadataAsValue(LLVMGetGlobalContext(), list), index);
    }
    return NULL;
}

static const char *note_text(LLVMValueRef function, const char *name, unsigned index)
{
    unsigned length = 0;
    LLVMValueRef note = kernel_note(function, name, index);
    const char *text = note ? LLVMGetMDString(note, &length) : NULL;
    return text ? text : "";
}

static bool is_number(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind || kind == LLVMVectorTypeKind || kind == LLVMHalfTypeKind ||
           kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static yk_summary_parameter describe_parameter(const kernel *self, unsigned index)
{
    static const yk_summary_kind by_space[] = {[SPACE_PRIVATE] = YK_TAKES_OTHER,
                                               [SPACE_GLOBAL] = YK_TAKES_GLOBAL,
                                               [SPACE_CONSTANT] = YK_TAKES_CONSTANT,
                                               [SPACE_LOCAL] = YK_TAKES_LOCAL};
    yk_summary_parameter result = {note_text(self->function, "kernel_arg_name", index), YK_TAKES_OTHER, 0};
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(self->function, index));
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(self->function, index + 1, by_value);
    if (copied || is_number(type)) {
        result.kind = YK_TAKES_VALUE;
        result.size = LLVMABISizeOfType(self->layout, copied ? LLVMGetTypeAttributeValue(copied) : type);
    } else if (LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
               strchr(note_text(self->function, "kernel_arg_base_type", index), '*') &&
               LLVMGetPointerAddressSpace(type) < SPACE_GENERIC) {
        result.kind = by_space[LLVMGetPointerAddressSpace(type)];
    }
    return result;
}

/* Each device would have a copy of its own of a program's variables. */
static bool has_variables(LLVMModuleRef module)
{
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SPACE_GLOBAL &&
            !LLVMIsGlobalConstant(variable))
            return true;
    return false;
}

static void summarize(LLVMModuleRef module, LLVMValueRef function)
{
    kernel *self = allocate(0, sizeof *self);
    self->function = function;
    self->layout = LLVMGetModuleDataLayout(module);
    self->parameter_count = LLVMCountParams(function);
    if (self->parameter_count > YK_SUMMARY_PARAMETERS)
        return;
    for (unsigned i = 0; i < self->parameter_count; i++)
        self->parameters[i] = describe_parameter(self, i);
    if (find_blocks(self) && !has_variables(module))
        find_accesses(self);
    else
        assume_anything(self, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
    output_kernel(self);
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    bool has_topic = argc > 1 && argv[1][0] != '-';
    char **options = argv + 1 + has_topic;
    int option_count = argc - 1 - has_topic;
    if (has_topic && !survey(argv[1], options, option_count))
        _exit(EXIT_SUCCESS);
    LLVMModuleRef module = compile_input(options, option_count);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv)
            summarize(module, function);
    output_end(NULL);
}
