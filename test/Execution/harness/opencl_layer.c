/* A layer between the OpenCL loader and a driver. It has spirv-val check each
 * module, and these variables make it do more:
 *
 *   LAYER_LOG   a file that gets a line for each call that makes or frees
 *   LAYER_LACKS the features that the devices are to deny, as words */

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

static void note(const char *what) {
  const char *path = getenv("LAYER_LOG");
  FILE *log = path ? fopen(path, "a") : NULL;
  if (log) {
    fprintf(log, "%s\n", what);
    fclose(log);
  }
}

static int lacks(const char *feature) {
  const char *features = getenv("LAYER_LACKS");
  return features && strstr(features, feature);
}

static cl_int getDeviceInfo(cl_device_id device, cl_device_info what,
                            size_t size, void *value, size_t *needed) {
  // PoCL does not tell its subgroup sizes.
  if (what == CL_DEVICE_SUB_GROUP_SIZES_INTEL && value) {
    memcpy(value, (size_t[]){8, 16}, 2 * sizeof(size_t));
    return CL_SUCCESS;
  }
  cl_int status = driver->clGetDeviceInfo(device, what, size, value, needed);
  if (status != CL_SUCCESS || !value)
    return status;
  cl_ulong *number = value;
  if (what == CL_DEVICE_SINGLE_FP_CONFIG && lacks("subnormals"))
    *number &= ~(cl_ulong)CL_FP_DENORM;
  if (what == CL_DEVICE_SINGLE_FP_CONFIG && lacks("division"))
    *number &= ~(cl_ulong)CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  if ((what == CL_DEVICE_DOUBLE_FP_CONFIG && lacks("f64")) ||
      (what == CL_DEVICE_SVM_CAPABILITIES && lacks("svm")))
    *number = 0;
  if ((what == CL_DEVICE_MAX_WORK_GROUP_SIZE && lacks("items")) ||
      (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && lacks("memory")))
    *number = 128;
  if (what == CL_DEVICE_IL_VERSION && lacks("spirv"))
    *(char *)value = 0;
  return status;
}

static cl_int getKernelInfo(cl_kernel kernel, cl_device_id device,
                            cl_kernel_work_group_info what, size_t size,
                            void *value, size_t *needed) {
  cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, what, size,
                                                   value, needed);
  if (what == CL_KERNEL_LOCAL_MEM_SIZE && lacks("local"))
    *(cl_ulong *)value = 1 << 30;
  if (what == CL_KERNEL_WORK_GROUP_SIZE && lacks("registers"))
    *(size_t *)value = 128;
  return status;
}

static cl_int awaitEvents(cl_uint count, const cl_event *events) {
  cl_int status = driver->clWaitForEvents(count, events);
  return lacks("completion") ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                             : status;
}

static int isValid(const void *module, size_t size) {
  /* NOLINTNEXTLINE(bugprone-command-processor) */
  FILE *validator = popen("spirv-val --target-env opencl2.2 -", "w");
  if (!validator)
    return 0;
  fwrite(module, 1, size, validator);
  return pclose(validator) == 0;
}

static cl_program createProgram(cl_context context, const void *module,
                                size_t size, cl_int *status) {
  if (!isValid(module, size)) {
    *status = CL_INVALID_VALUE;
    return NULL;
  }
  note("build");
  return driver->clCreateProgramWithIL(context, module, size, status);
}

static cl_int releaseProgram(cl_program program) {
  note("release");
  return driver->clReleaseProgram(program);
}

static void *allocate(cl_context context, cl_svm_mem_flags flags, size_t size,
                      cl_uint alignment) {
  note("allocate");
  return driver->clSVMAlloc(context, flags, size, alignment);
}

static void deallocate(cl_context context, void *data) {
  note("free");
  driver->clSVMFree(context, data);
}

cl_int clGetLayerInfo(cl_layer_info what, size_t size, void *value,
                      size_t *needed) {
  if (what != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  if (value)
    *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (needed)
    *needed = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *given,
                   const cl_icd_dispatch **ours) {
  driver = next;
  layer.clGetDeviceInfo = getDeviceInfo;
  layer.clGetKernelWorkGroupInfo = getKernelInfo;
  layer.clWaitForEvents = awaitEvents;
  layer.clCreateProgramWithIL = createProgram;
  layer.clReleaseProgram = releaseProgram;
  layer.clSVMAlloc = allocate;
  layer.clSVMFree = deallocate;
  *given = sizeof layer / sizeof(void *);
  *ours = &layer;
  return CL_SUCCESS;
}
