#pragma once

// The ICD loader is opened at run time, so that a program still starts on a machine without one and can say
// so.

#include <CL/cl.h>

#include <string>

namespace clave::detail {

// clang-format off
#define CLAVE_OPENCL_FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateImage) \
    X(clCreateKernel) X(clCreateProgramWithBinary) X(clCreateProgramWithSource) X(clCreateSampler) \
    X(clCreateSubBuffer) X(clEnqueueBarrierWithWaitList) \
    X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImageToBuffer) \
    X(clEnqueueFillBuffer) X(clEnqueueMapBuffer) X(clEnqueueMarkerWithWaitList) X(clEnqueueNDRangeKernel) \
    X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) \
    X(clGetCommandQueueInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventInfo) \
    X(clGetEventProfilingInfo) X(clGetExtensionFunctionAddressForPlatform) \
    X(clGetKernelArgInfo) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) \
    X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo) \
    X(clGetProgramInfo) X(clGetSupportedImageFormats) X(clReleaseCommandQueue) X(clReleaseContext) \
    X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) X(clReleaseSampler) \
    X(clRetainCommandQueue) X(clRetainContext) X(clRetainEvent) X(clRetainMemObject) \
    X(clSetEventCallback) X(clSetKernelArg) X(clSetMemObjectDestructorCallback) X(clWaitForEvents)
// clang-format on

// These pointers hide the functions of the same names. One that is not listed fails to link.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared
#define CLAVE_DECLARE(function) inline decltype(&::function) function = nullptr;
CLAVE_OPENCL_FUNCTIONS(CLAVE_DECLARE)
#undef CLAVE_DECLARE

/// Sets the pointers; call it once. Gives the reason if there is no usable loader, and else nothing.
std::string open_loader();

}  // namespace clave::detail
