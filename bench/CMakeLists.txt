find_package(Boost REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(clblast REQUIRED IMPORTED_TARGET clblast)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
find_package(CUDAToolkit QUIET)

add_library(bench_opencl INTERFACE)
target_link_libraries(bench_opencl INTERFACE OpenCL::OpenCL)
target_compile_definitions(bench_opencl INTERFACE CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)

file(GLOB sources CONFIGURE_DEPENDS *.cpp peers/*.cpp)
add_executable(clave_bench ${sources})
target_include_directories(clave_bench PRIVATE . ../src)  # for measure/stopwatch.hpp
target_link_libraries(clave_bench PRIVATE clave::clave bench_opencl Boost::headers fmt::fmt
                      OpenMP::OpenMP_CXX PkgConfig::clblast PkgConfig::openblas)
set_source_files_properties(peers/native.cpp peers/native_algorithms.cpp peers/native_math.cpp
                            peers/native_sparse.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math")
set_target_properties(clave_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
if(TARGET CUDA::cublas AND CUDAToolkit_NVCC_EXECUTABLE)
  set(CLAVE_BENCH_CUDA_ARCH native CACHE STRING "The GPU that nvcc compiles CUB for, such as sm_90")
  add_custom_command(OUTPUT cub.o DEPENDS peers/cub.cu peers/cub.hpp algorithm.hpp VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -arch=${CLAVE_BENCH_CUDA_ARCH} -Xcompiler -fPIC
            -I${CMAKE_CURRENT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/peers/cub.cu -o cub.o)
  target_sources(clave_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cub.o)
  target_compile_definitions(clave_bench PRIVATE CLAVE_BENCH_CUDA)
  target_link_libraries(clave_bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cusparse)
endif()

# The peer of the compile-time job; building it here shows that it is a real program.
add_executable(clhpp_vector_add compile/clhpp_vector_add.cpp)
target_link_libraries(clhpp_vector_add PRIVATE OpenCL::OpenCL)

add_executable(bench_start start/start.cpp)
target_include_directories(bench_start PRIVATE .)
target_link_libraries(bench_start PRIVATE clave::clave bench_opencl)
set_target_properties(bench_start PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(clave_bench bench_start)

add_executable(bench_load load/load.cpp)
target_link_libraries(bench_load PRIVATE clave::clave)
set_target_properties(bench_load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)

add_executable(bench_programs programs/programs.cpp)
target_include_directories(bench_programs PRIVATE ../src)  # for measure/stopwatch.hpp
target_link_libraries(bench_programs PRIVATE clave::clave)
set_target_properties(bench_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)

add_executable(clave_vkfft vkfft/vkfft.cpp)
target_compile_definitions(clave_vkfft PRIVATE VKFFT_BACKEND=3)  # OpenCL
target_link_libraries(clave_vkfft PRIVATE clave::clave bench_opencl)
set_target_properties(clave_vkfft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
