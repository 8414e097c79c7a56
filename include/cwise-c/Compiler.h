/*===- Compiler.h - From MLIR to functions that can be called -----*- C -*-===*\
|*
|* A function that can fail returns null on success, and otherwise an error.
|* The caller owns every error, module and program that it is given. A module
|* serves one thread at a time, and a program any number.
|*
\*===----------------------------------------------------------------------===*/

#ifndef CWISE_C_COMPILER_H
#define CWISE_C_COMPILER_H

#include "cwise-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CwiseError CwiseError;
/* Parsed MLIR, and the function in it that is to be called: its entry. */
typedef struct CwiseModule CwiseModule;
/* A compiled entry, loaded into this process. */
typedef struct CwiseProgram CwiseProgram;

/* Lives as long as `error`. */
CWISE_EXPORT const char *cwiseErrorGetMessage(const CwiseError *error);
/* CWISE_OUT_OF_MEMORY, CWISE_INTERRUPTED, or else CWISE_BAD_ARGUMENT. A module
 * whose work was interrupted can only be destroyed. */
CWISE_EXPORT CwiseStatus cwiseErrorGetStatus(const CwiseError *error);
CWISE_EXPORT void cwiseErrorDestroy(CwiseError *error);

/* Such as "0.2.0". */
CWISE_EXPORT const char *cwiseGetVersion(void);

/* The name of each elementwise op in turn, such as "cwise.add", then null. */
CWISE_EXPORT const char *cwiseGetElementwiseOpName(size_t index);

/* Parses text or bytecode, which messages call `name`. A null `entry` stands
 * for the only public function, else `main`. A declaration of `@f_vjp` beside
 * a definition of `@f` gets its body, in the order of the declarations. */
CWISE_EXPORT CwiseError *cwiseModuleParse(const char *source, size_t size,
                                          const char *name, const char *entry,
                                          CwiseModule **module);
CWISE_EXPORT void cwiseModuleDestroy(CwiseModule *module);

CWISE_EXPORT int32_t cwiseModuleGetArgumentCount(const CwiseModule *module);
CWISE_EXPORT int32_t cwiseModuleGetResultCount(const CwiseModule *module);
/* Sets the element type and the rank of `type`, -1 if it is unranked. */
CWISE_EXPORT CwiseError *cwiseModuleGetArgumentType(const CwiseModule *module,
                                                    int32_t index,
                                                    CwiseTensor *type);

/* Gives each unranked one of the first `count` arguments the rank listed in its
 * place. After a failure of this or the next, `module` can only be destroyed.
 */
CWISE_EXPORT CwiseError *
cwiseModuleSetRanks(CwiseModule *module, const int64_t *ranks, int32_t count);
/* Makes the entry's vector-Jacobian product the entry. */
CWISE_EXPORT CwiseError *cwiseModuleDifferentiate(CwiseModule *module);
/* Prints the module as it now is. The text lives until `module` is printed
 * again or destroyed. */
CWISE_EXPORT CwiseError *cwiseModulePrint(CwiseModule *module,
                                          const char **text);

/* Has later compiles for CUDA look for libdevice in the Python packages of
 * `folder` too, where the wheels of NVIDIA and of Triton put it. */
CWISE_EXPORT void cwiseAddPythonPackageFolder(const char *folder);

/* The targets are numbered from 0. The name is null past the last of them. */
CWISE_EXPORT const char *cwiseGetTargetName(int32_t index);
/* Whether a target compiles for one of several numbered devices. */
CWISE_EXPORT int cwiseTargetHasDevices(int32_t index);

/* Compiles for this machine's "cpu", "cuda", "opencl" or "gpu-emu". "cuda"
 * stands for the GPU of device 0, and "cuda:1" for that of device 1. */
CWISE_EXPORT CwiseError *cwiseModuleCompile(const CwiseModule *module,
                                            const char *target,
                                            CwiseProgram **program);

/* For `cwiseQueryResults` and `cwiseRun`. Lives as long as `program`. */
CWISE_EXPORT CwiseEntry cwiseProgramGetEntry(const CwiseProgram *program);
/* The object file, or an archive of several. Lives as long as `program`. */
CWISE_EXPORT const char *cwiseProgramGetObject(const CwiseProgram *program,
                                               size_t *size);
/* Loads such an object file, with no use of MLIR. It is machine code: trust it,
 * and load it only where `cwiseGetFingerprint` is as where it was compiled. */
CWISE_EXPORT CwiseError *cwiseProgramLoad(const char *object, size_t size,
                                          CwiseProgram **program);
/* For CUDA, this waits for the queued work of cwise, and unloads the kernels.
 */
CWISE_EXPORT void cwiseProgramDestroy(CwiseProgram *program);

/* Ends the compiler's work on all threads, and makes later work fail. Call it
 * before `exit` if any may be under way, as it is for a while after an
 * interrupt: it would crash once LLVM's globals are destroyed. */
CWISE_EXPORT void cwiseStopCompiler(void);

enum { CWISE_FINGERPRINT_BYTES = 32 };
/* Hashes all but the source that decides the code for `target`: this build of
 * cwise, the processor, and for CUDA the GPU and libdevice. */
CWISE_EXPORT CwiseError *
cwiseGetFingerprint(const char *target,
                    uint8_t fingerprint[CWISE_FINGERPRINT_BYTES]);

#ifdef __cplusplus
}
#endif

#endif /* CWISE_C_COMPILER_H */
