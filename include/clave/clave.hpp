#pragma once

// All of the C++ library but <clave/call.hpp> and <clave/compile.hpp>, which few programs need, and
// <clave/opencl.hpp> and <clave/mpi.hpp>, which need OpenCL's and MPI's headers.
// Names in `clave::detail` are not public, and may change in any release.

#include <clave/array.hpp>
#include <clave/cache.hpp>
#include <clave/capture.hpp>
#include <clave/compare.hpp>
#include <clave/compute.hpp>
#include <clave/convolve.hpp>
#include <clave/device.hpp>
#include <clave/elementwise.hpp>
#include <clave/error.hpp>
#include <clave/eval.hpp>
#include <clave/eval_files.hpp>
#include <clave/fft.hpp>
#include <clave/function.hpp>
#include <clave/geometry.hpp>
#include <clave/half.hpp>
#include <clave/histogram.hpp>
#include <clave/host_array.hpp>
#include <clave/image.hpp>
#include <clave/indexing.hpp>
#include <clave/interrupt.hpp>
#include <clave/io.hpp>
#include <clave/kernel.hpp>
#include <clave/linalg.hpp>
#include <clave/logic.hpp>
#include <clave/math.hpp>
#include <clave/matmul.hpp>
#include <clave/observer.hpp>
#include <clave/pending.hpp>
#include <clave/pipeline.hpp>
#include <clave/print.hpp>
#include <clave/profile.hpp>
#include <clave/program.hpp>
#include <clave/reduce.hpp>
#include <clave/reindex.hpp>
#include <clave/scan.hpp>
#include <clave/select.hpp>
#include <clave/solvers.hpp>
#include <clave/sort.hpp>
#include <clave/sources.hpp>
#include <clave/sparse.hpp>
#include <clave/statistics.hpp>
#include <clave/structs.hpp>
#include <clave/tune.hpp>
#include <clave/tune_kernel.hpp>
#include <clave/vector_types.hpp>
