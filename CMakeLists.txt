cmake_minimum_required(VERSION 3.25)
project(clave VERSION 0.1.0 DESCRIPTION "Checked, fast computing on OpenCL devices" LANGUAGES CXX)

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  find_package(GTest QUIET)
  set(clave_tests_by_default ${GTest_FOUND})
endif()
option(CLAVE_BUILD_TESTS "Build the tests and the examples" ${clave_tests_by_default})
option(CLAVE_BUILD_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

add_subdirectory(src)
add_subdirectory(cli)
include(cmake/install.cmake)

if(CLAVE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(CLAVE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
