/* Launches the kernel of kernels.mlir with plain OpenCL, and none of cwise's
 * libraries. docs/opencl.md explains the arguments.
 *
 *   cwise-compile kernels.mlir --target=opencl -o kernels.spv
 *   cc main.c -lOpenCL && ./a.out kernels.spv */

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 6, GROUP_SIZE = 256, ACCESS_PLAIN = 0 };

static void check(cl_int status) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "OpenCL error %d\n", status);
    exit(1);
  }
}

static cl_kernel load(const char *path, cl_context context) {
  static cl_uint module[1 << 16];
  FILE *file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(1);
  }
  size_t size = fread(module, 1, sizeof module, file);
  fclose(file);

  cl_int status;
  cl_program program = clCreateProgramWithIL(context, module, size, &status);
  check(status);
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "cwise_kernel_i32", &status);
  check(status);
  return kernel;
}

int main(int argc, char **argv) {
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  cl_command_queue queue =
      clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status);
  cl_kernel kernel = load(argc > 1 ? argv[1] : "kernels.spv", context);

  /* x, y and the result. */
  float arrays[3][COUNT] = {{0, 1, 2, 3, 4, 5}, {0.5, 0.5, 0.5, 0.5, 0.5, 0.5}};
  cl_mem buffers[3];
  cl_int count = COUNT;
  cl_int access = ACCESS_PLAIN;
  cl_int stride = 1;
  cl_uint next = 0;
  check(clSetKernelArg(kernel, next++, sizeof count, &count));
  for (int operand = 0; operand < 3; ++operand) {
    buffers[operand] =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof arrays[0],
                       arrays[operand], &status);
    check(status);
    check(clSetKernelArg(kernel, next++, sizeof(cl_mem),
                         (const void *)&buffers[operand]));
    check(clSetKernelArg(kernel, next++, sizeof access, &access));
    check(clSetKernelArg(kernel, next++, sizeof stride, &stride));
  }

  size_t groupSize = GROUP_SIZE;
  size_t items = (COUNT + groupSize - 1) / groupSize * groupSize;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &groupSize, 0,
                               NULL, NULL));
  check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof arrays[2],
                            arrays[2], 0, NULL, NULL));
  for (int index = 0; index < COUNT; ++index)
    printf("%g\n", arrays[2][index]);
  return 0;
}
