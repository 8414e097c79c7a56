/*===- Runtime.h - Calling compiled cwise functions ---------------*- C -*-===*/

#ifndef CWISE_C_RUNTIME_H
#define CWISE_C_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CWISE_EXPORT __attribute__((visibility("default")))

enum { CWISE_MAX_RANK = 64 };

/* DLPack's numbers for kinds of element and of memory. */
enum {
  CWISE_INT = 0,
  CWISE_UINT = 1,
  CWISE_FLOAT = 2,
  CWISE_BFLOAT = 4,
  /* `typeBits` counts both parts. */
  CWISE_COMPLEX = 5,
  CWISE_BOOL = 6,
  CWISE_FLOAT8_E4M3FN = 10,
  CWISE_FLOAT8_E5M2 = 12
};
enum {
  CWISE_HOST = 1,
  CWISE_CUDA = 2,
  /* Taken as host memory, and as that of whichever device the call is on. */
  CWISE_CUDA_PINNED = 3,
  CWISE_CUDA_MANAGED = 13
};

/* A strided view with the layout of DLPack's DLTensor. Strides count elements,
 * may be negative, and if null are those of C order. */
typedef struct {
  void *data;
  int32_t deviceType;
  int32_t deviceId;
  int32_t rank;
  uint8_t typeCode;
  uint8_t typeBits;
  uint16_t typeLanes;
  int64_t *shape;
  int64_t *strides;
  uint64_t byteOffset;
} CwiseTensor;

typedef enum {
  CWISE_OK = 0,
  /* An argument or result buffer does not suit the function's signature. */
  CWISE_BAD_ARGUMENT = 1,
  /* An op's operands do not suit it: a shape, an index, a divisor or a step. */
  CWISE_BAD_SHAPE = 2,
  CWISE_OUT_OF_MEMORY = 3,
  CWISE_DEVICE_ERROR = 4,
  /* A cf.assert of the program does not hold. */
  CWISE_ASSERTION_FAILED = 5,
  /* The check of `cwiseSetInterruptCheck` has asked to stop. */
  CWISE_INTERRUPTED = 6,
  /* An index of a gather or a scatter is out of bounds. */
  CWISE_BAD_INDEX = 7
} CwiseStatus;

/* A compiled public function. Call it only through this header. */
typedef void (*CwiseEntry)(void);

/* A scalar argument or result is a rank-0 tensor in host memory. A function
 * compiled for CUDA copies other host tensors over and waits for the copies;
 * with device tensors it only queues work on `stream`. It runs on the device of
 * its tensors, or if none is on a device, on device 0. */
typedef struct {
  const CwiseTensor *arguments;
  int32_t argumentCount;
  CwiseTensor *results;
  int32_t resultCount;
  /* A CUstream of the device's primary context, or null for the default. */
  void *stream;
} CwiseCall;

/* Sets the rank, element type and shape of each result, whose `shape` must have
 * room for CWISE_MAX_RANK extents. Computes elements only if shapes need them.
 */
CWISE_EXPORT CwiseStatus cwiseQueryResults(CwiseEntry entry,
                                           const CwiseCall *call);

/* Computes the results into the caller's buffers, which may overlap arguments
 * in host memory. After a failure their contents are unspecified. */
CWISE_EXPORT CwiseStatus cwiseRun(CwiseEntry entry, const CwiseCall *call);

/* Is given a result's rank, element type and shape, and sets the rest of
 * `result`. It returns 0 if it has no memory for it, which ends the call. */
typedef int (*CwisePlacer)(void *context, int32_t index, CwiseTensor *result);

/* `cwiseQueryResults` and `cwiseRun` in one pass, which asks `place` for each
 * result's buffer once its shape is known. Only their devices are set before.
 */
CWISE_EXPORT CwiseStatus cwiseRunPlacing(CwiseEntry entry,
                                         const CwiseCall *call,
                                         CwisePlacer place, void *context);

/* The launches of one call on the CPU, which one thread at a time may repeat
 * with no checks and no planning. It must not outlive the function's code. */
typedef struct CwiseRecording CwiseRecording;

/* `cwiseRunPlacing`, or with a null `place` `cwiseRun`, which also sets
 * `*recording`. That is null if the call fails or cannot be recorded. */
CWISE_EXPORT CwiseStatus cwiseRecord(CwiseEntry entry, const CwiseCall *call,
                                     CwisePlacer place, void *context,
                                     CwiseRecording **recording);
/* Whether each scalar argument in `data` has its recorded value. A replay fails
 * otherwise, since launches may depend on scalars in any way. */
CWISE_EXPORT int cwiseCanReplay(const CwiseRecording *recording,
                                void *const *data);
/* `data` holds the first element of each argument and then of each result. They
 * are laid out as in the recorded call, and no result overlaps another tensor.
 */
CWISE_EXPORT CwiseStatus cwiseReplay(CwiseRecording *recording,
                                     void *const *data);
CWISE_EXPORT void cwiseRecordingDestroy(CwiseRecording *recording);

/* Why this thread's last failed call failed. */
CWISE_EXPORT const char *cwiseLastError(void);

/* Limits the threads of later calls. 0 stands for one per available core, or
 * fewer if OMP_NUM_THREADS or else the process's CPU quota says so. */
CWISE_EXPORT void cwiseSetThreads(int32_t count);

/* A thread in a long call or compilation asks `check` about ten times a second,
 * and gives up with CWISE_INTERRUPTED if that returns nonzero. `check` may
 * itself call cwise. There is one for the process, null at first. */
typedef int (*CwiseInterruptCheck)(void);
CWISE_EXPORT void cwiseSetInterruptCheck(CwiseInterruptCheck check);
CWISE_EXPORT CwiseInterruptCheck cwiseGetInterruptCheck(void);

/* Is told of a kernel that has run: the lines of the program that it computes,
 * as numbers parted by spaces, the bytes that it read and wrote, and its time.
 */
typedef void (*CwiseLaunchObserver)(void *context, const char *lines,
                                    double bytes, double seconds);
/* Until it is set to null, this thread's calls wait for each launch in turn,
 * and tell `observer` of it. */
CWISE_EXPORT void cwiseObserveLaunches(CwiseLaunchObserver observer,
                                       void *context);

/* Is given a few lines of text, for people to read, on how a launch is run. */
typedef void (*CwiseLaunchExplainer)(void *context, const char *text);
/* Until it is set to null, this thread's calls tell `explainer` of each launch.
 * Unlike an observer, it does not change how they run. */
CWISE_EXPORT void cwiseExplainLaunches(CwiseLaunchExplainer explainer,
                                       void *context);

/* Memory from the runtime's pools: CWISE_HOST, on huge pages when large, or
 * CWISE_CUDA, on device 0 and ordered by the default stream. */
CWISE_EXPORT CwiseStatus cwiseAllocate(int32_t deviceType, size_t bytes,
                                       void **data);
CWISE_EXPORT void cwiseFree(int32_t deviceType, void *data);
/* Gives the freed memory that the pools hold, on GPUs too, back to the system
 * now. That otherwise happens once it has lain unused for a second or two. */
CWISE_EXPORT void cwiseReleaseMemory(void);

/* Waits for the work queued on a stream of a CUDA device. */
CWISE_EXPORT CwiseStatus cwiseCudaSynchronize(int32_t deviceId, void *stream);
/* Has what is queued on `later` from now on wait for the work that is now on
 * `earlier`. The host does not wait. */
CWISE_EXPORT CwiseStatus cwiseCudaOrderStreams(int32_t deviceId, void *earlier,
                                               void *later);
/* As 10 * major + minor. This makes no context on the device. */
CWISE_EXPORT CwiseStatus cwiseCudaDeviceCapability(int32_t deviceId,
                                                   int32_t *majorAndMinor);

/* CUDA device 0, for callers that have no CUDA library of their own. The
 * copies are done with their host memory when they return. */
CWISE_EXPORT CwiseStatus cwiseCudaCapability(int32_t *majorAndMinor);
CWISE_EXPORT CwiseStatus cwiseCudaUpload(void *device, const void *host,
                                         size_t bytes);
CWISE_EXPORT CwiseStatus cwiseCudaDownload(void *host, const void *device,
                                           size_t bytes);
/* `cwiseRun`, timed on the device by events. */
CWISE_EXPORT CwiseStatus cwiseCudaTimeRun(CwiseEntry entry,
                                          const CwiseCall *call,
                                          float *milliseconds);

/* What an OpenCL device says of itself. It lasts as long as the process. */
typedef struct {
  const char *name;
  const char *platform;
  /* Null, or why cwise can run nothing on it, as in "does not take SPIR-V". The
   * fields below are then 0. */
  const char *problem;
  int32_t hasF64;
  /* Whether it keeps subnormals in f32, and can round f32 quotients and roots
   * correctly. */
  int32_t hasSubnormals;
  int32_t roundsDivision;
  int64_t maxGroupSize;
  /* The most work-items in a subgroup, or 0 if the device does not say. */
  int64_t subgroupSize;
  int64_t localBytes;
  int64_t maxArrayBytes;
} CwiseOpenClDevice;

/* The devices of all platforms. It fails if there are none. */
CWISE_EXPORT CwiseStatus
cwiseOpenClGetDevices(const CwiseOpenClDevice **devices, int32_t *count);
/* The device that runs the opencl target. CWISE_OPENCL_DEVICE, read on first
 * use, selects it by its number, or by a part of its or its platform's name.
 * By default it is the first usable GPU, else the first
 * usable device. */
CWISE_EXPORT CwiseStatus
cwiseOpenClGetChosenDevice(const CwiseOpenClDevice **device);

#ifdef __cplusplus
}
#endif

#endif /* CWISE_C_RUNTIME_H */
