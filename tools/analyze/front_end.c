/* From OpenCL C to LLVM's IR. Nothing is optimised, since a driver may make every access that the source has.
 */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <llvm-c/BitReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include "analyze.h"

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* The release of clang must be that of the library which reads its output. */
static const char *const compilers[] = {CLANG_PATH, "clang-" TEXT(LLVM_VERSION_MAJOR)};

#define LANGUAGE_FLAGS "-x cl -target spir64 -cl-std=CL1.2 -DYOKE_ANALYSIS -w"

const char language_flags[] = LANGUAGE_FLAGS;

/* At -O0 clang would leave out functions that are only `inline`. Lifetime markers would tangle each `break`.
 */
static char flags[] =
    LANGUAGE_FLAGS " -cl-kernel-arg-info -O1 -Xclang -disable-llvm-passes "
                   "-Xclang -disable-lifetime-markers -gline-tables-only -fdebug-compilation-dir=. "
                   "-fno-crash-diagnostics -emit-llvm -c -o - -";

static char *contents_of(int file, size_t *size)
{
    *size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = allocate(*size, 1);
    if (pread(file, bytes, *size, 0) != (ssize_t)*size)
        fail("cannot read clang's output: %s", strerror(errno));
    return bytes;
}

static _Noreturn void fail_with_log(int log)
{
    size_t size = 0;
    const char *text = contents_of(log, &size);
    const char *line = strstr(text, "error: ");
    if (!line)
        fail("clang failed");
    while (line > text && line[-1] != '\n')
        line--;
    fail("clang does not accept the source: %.*s", (int)strcspn(line, "\n"), line);
}

static void run_clang(char **options, int option_count, int output, int log)
{
    char **arguments = allocate(sizeof flags + (size_t)option_count, sizeof *arguments);
    size_t count = 1;
    for (char *flag = strtok(flags, " "); flag; flag = strtok(NULL, " "))
        arguments[count++] = flag;
    memcpy(arguments + count, options, (size_t)option_count * sizeof *options);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child = 0;
    int error = ENOENT;
    for (size_t i = 0; error && i < sizeof compilers / sizeof *compilers; i++) {
        arguments[0] = (char *)compilers[i];
        error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    }
    if (error)
        fail("cannot run %s: %s", arguments[0], strerror(error));
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        fail_with_log(log);
}

static unsigned volatile_kind(void)
{
    static const char name[] = "yoke.volatile";
    return LLVMGetMDKindID(name, sizeof name - 1);
}

bool was_volatile(LLVMValueRef instruction)
{
    return LLVMGetMetadata(instruction, volatile_kind());
}

static bool may_be_buffer(LLVMValueRef pointer)
{
    if (!is_pointer(pointer))
        return false;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    return space != SPACE_PRIVATE && space != SPACE_LOCAL;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

/* A function that only reads would go with its unused result. Releases differ in how they mark one. */
static void pin_call(LLVMValueRef call)
{
    static const char *const marks[] = {"readonly", "memory"};
    LLVMValueRef function = LLVMGetCalledValue(call);
    for (size_t i = 0; i < sizeof marks / sizeof *marks && LLVMIsAFunction(function); i++) {
        unsigned kind = attribute_kind(marks[i]);
        if (kind) {
            LLVMRemoveCallSiteEnumAttribute(call, WHOLE_FUNCTION, kind);
            LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, kind);
        }
    }
}

/* Volatile accesses are those that the passes leave alone: all to buffers, and none to private variables. */
static void pin_access(LLVMValueRef instruction)
{
    if (LLVMIsAMemIntrinsic(instruction)) {
        bool pinned =
            may_be_buffer(LLVMGetOperand(instruction, 0)) || may_be_buffer(LLVMGetOperand(instruction, 1));
        if (LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 3)))
            LLVMSetMetadata(instruction, volatile_kind(), LLVMMDNode(NULL, 0));
        LLVMSetOperand(instruction, 3, LLVMConstInt(LLVMInt1Type(), pinned, false));
    } else if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
        if (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
            LLVMSetMetadata(instruction, volatile_kind(), LLVMMDNode(NULL, 0));
        unsigned pointer = LLVMIsAStoreInst(instruction) != NULL;
        LLVMSetVolatile(instruction, may_be_buffer(LLVMGetOperand(instruction, pointer)));
    } else if (LLVMIsACallInst(instruction)) {
        for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
            if (may_be_buffer(LLVMGetOperand(instruction, i)))
                pin_call(instruction);
    }
}

static void prepare(LLVMValueRef function)
{
    LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind("noinline"));
    LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind("optnone"));
    LLVMAddAttributeAtIndex(
        function, WHOLE_FUNCTION,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), attribute_kind("alwaysinline"), 0));
    for (LLVMBasicBlockRef code = LLVMGetFirstBasicBlock(function); code; code = LLVMGetNextBasicBlock(code))
        EACH_INSTRUCTION(instruction, code)
    pin_access(instruction);
}

LLVMModuleRef compile_input(char **options, int option_count)
{
    int output = memfd_create("bitcode", MFD_CLOEXEC);
    int log = memfd_create("log", MFD_CLOEXEC);
    if (output < 0 || log < 0)
        fail("cannot make a file for clang's output: %s", strerror(errno));
    run_clang(options, option_count, output, log);

    size_t size = 0;
    const char *bitcode = contents_of(output, &size);
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "source", false), &module))
        fail("LLVM %d cannot read clang's output", LLVM_VERSION_MAJOR);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            prepare(function);
    LLVMErrorRef error =
        LLVMRunPasses(module, "function(sroa),always-inline,function(sroa,adce,loop-simplify)", NULL,
                      LLVMCreatePassBuilderOptions());
    if (error)
        fail("LLVM failed: %s", LLVMGetErrorMessage(error));
    return module;
}
