find_package(GTest REQUIRED)

# Tests of the public API link the shared library, as users do; *_unit.cpp reach the internals.
file(GLOB public_tests CONFIGURE_DEPENDS */*_test.cpp)
file(GLOB unit_tests CONFIGURE_DEPENDS */*_unit.cpp)
add_library(test_support OBJECT support/support.cpp)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_support PUBLIC GTest::gtest_main)
target_compile_definitions(test_support PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_compile_options(test_support PUBLIC -ffp-contract=off $<$<CONFIG:Release>:-O1>)

add_executable(clave_tests ${public_tests})
add_executable(clave_unit_tests ${unit_tests})
add_executable(process_cases runtime/process_cases.cpp)
target_link_libraries(clave_tests PRIVATE test_support clave::clave OpenCL::OpenCL)
target_precompile_headers(clave_tests PRIVATE support/support.hpp)
target_link_libraries(clave_unit_tests PRIVATE test_support clave_objects)
target_link_libraries(process_cases PRIVATE clave::clave)
clave_join_folders(clave_tests)
set_target_properties(clave_tests process_cases PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

# Most kernels here are built once, so that storing them would only cost time. tests/cli/test_cache.py has a cache.
set(no_cache CLAVE_CACHE_SIZE=0)

# Read here too, since it changes the suites; the scripts configure before each run.
string(COMPARE EQUAL "$ENV{CLAVE_THOROUGH}" 1 thorough)

function(add_suite name program filter overrides)
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter})
  # PoCL then offers a second device, for the tests that mix two up.
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200
                       ENVIRONMENT "CLAVE_TESTING=${overrides};POCL_DEVICES=pthread pthread;${no_cache};${ARGN}")
endfunction()

set(builtin_kernels "Elementwise*:Math*:Reduce*:Function.*:Random*:Matvec*:Vertices*")
# Those in which the test or the library starts threads, apart for the thread sanitizer.
set(threaded "*Thread*:Transfer.*:Pipeline.*:VerticesHost.*:Profile.*:Npy.*:Table.*:EvalFiles.*")
add_suite(library clave_tests "-SmallDevice.*:CheckMode.*:${threaded}" "")
add_suite(threads clave_tests "${threaded}" "")
add_suite(check_mode clave_tests "CheckMode.*:Launch.*-Launch.ThreadsShare*" "" CLAVE_CHECK=1)
# Both shapes share the code of the maths functions, so a few stand for all.
set(sampled "Elementwise*:Math.ALarge*:Math*/sin:Math*/pow:Reduce*:Function.*:Random*:Matvec*:Vertices*-*Past32Bits")
add_suite(gpu_shape clave_tests "$<IF:${thorough},${builtin_kernels},${sampled}>" "gpu_shape=1,portable=1")
add_suite(gpu_shape_algorithms clave_tests "Scan.*:Select*:Sort*:MergeSort*:Histogram*:Indexing*"
          "gpu_shape=1,portable=1,unified_memory=0,sort.skip_from=100000")
# Scatters look for repeats first, and take many indices in batches.
add_suite(gpu_shape_repeats clave_tests "Indexing.RepeatsKeepTheLastV*:Indexing.RepeatsOfMore*"
          "gpu_shape=1,indexing.survey_from=0,max_allocation=8388608,max_work_group_size=64,has_double=0")
# Tiles start last to first, so that each finds its predecessors stalled.
set(stalls "look_back.reversed=1,look_back.patience=1,wide_positions_from=0")
add_suite(gpu_shape_stalls clave_tests "Scan.Sizes*:Scan.Floats*:Select.Sizes*:Sort.SizesOfPairs*:Sort.Digits*"
          "gpu_shape=1,max_work_group_size=64,local_memory=16384,scan.fan=4,sort.portion=32768,${stalls}")
add_suite(cpu_shape_stalls clave_tests "Scan.Sizes*:Scan.Floats*:Select.Sizes*"
          "gpu_shape=0,scan.tile_bytes=4096,${stalls}")
add_suite(cpu_shape_streaming clave_tests
          "Elementwise.Sizes*:Vertices*:Scan.Sizes*:Select.SizesOfCompress*:Sort.Sizes*:Sort.*With*"
          "gpu_shape=0,stream_from_bytes=0,elementwise.per_group=64,vertices.per_group=16,sort.least_block=2048")
add_suite(cpu_shape_portable clave_tests "Elementwise.Sizes*:ElementwiseLayout.ShortStr*:Math*Neighbours*/sin:Matvec.Sizes*:Vertices.Sizes*"
          "gpu_shape=0,stream_from_bytes=0,portable=1")
# No tuning may change a sum's bits.
add_suite(gpu_shape_small_groups clave_tests "Reduce.Tree*:ElementwiseLayout.Trans*"
          "gpu_shape=1,max_work_group_size=64,local_memory=16384,reduce.rounds=1,reduce.interleaved_rounds=4,reduce.vector_bytes=8")
add_suite(cpu_shape_short_runs clave_tests "Reduce.Tree*"
          "gpu_shape=0,portable=1,reduce.per_group=256,reduce.strip_bytes=64,reduce.vector_bytes=16")
add_suite(small_device clave_tests "SmallDevice.*:Promotion.*"
          "gpu_shape=1,global_memory=67108864,max_allocation=8388608,max_work_group_size=64,local_memory=16384,has_double=0,kept_kernels=2")
# A bus between host and device, and chunks so small that the ring goes round many times.
add_suite(staged_transfers clave_tests "Transfer.*:*Mapping*:Pipeline.*:Vertices*Host*:Profile.Counts*"
          "gpu_shape=1,unified_memory=0,transfer.chunk_bytes=524288,pipeline.chunk_bytes=1048576")
add_suite(gpu_shape_matmul clave_tests "Matmul.*" "gpu_shape=1,portable=1")
add_suite(gpu_shape_sparse clave_tests "SparseProduct.*" "gpu_shape=1,portable=1")
add_suite(gpu_shape_sparse_wide clave_tests "SparseProduct.Very*:SparseBuild.TheTranspose*"
          "gpu_shape=1,max_work_group_size=64,local_memory=16384,wide_positions_from=0")
# Gangs of work-items stand in for NVIDIA's warps; other GPUs have none.
add_suite(gpu_shape_fusion clave_tests "Seeded/Fusion.*/0:Seeded/Fusion.*/1" "gpu_shape=1,portable=1,rows.least_map=0")
add_suite(gpu_shape_gangs clave_tests "Seeded/Fusion.*/2:Seeded/Fusion.*/3" "gpu_shape=1,rows.least_map=0,rows.gang=4")
add_suite(gpu_shape_item_types clave_tests "$<IF:${thorough},ItemTypes.*,ItemTypes.Fusing*:ItemTypes.TheWidth*>"
          "gpu_shape=1,portable=1,rows.least_map=0,rows.gang=4")
add_suite(builds_ahead clave_tests "BuildAhead.*" "builds_ahead=1")
add_suite(units clave_unit_tests "*" "")

# Only for `ctest --build-config llvmpipe`, which scripts/test-drivers gives. Mesa's software device has no doubles,
# and would take hours over the arrays of billions.
set(on_llvmpipe "${builtin_kernels}:Logic.*:Scan*:AlongAxis.*:Select*:Sort*:MergeSort*:Histogram*:Indexing*:Matmul.*:Sparse*:*Fusion*:Fft.*:Convolve.*:Solvers.*")
foreach(shape IN ITEMS 0 1)
  add_test(NAME llvmpipe_shape_${shape} CONFIGURATIONS llvmpipe
           COMMAND clave_tests --gtest_filter=${on_llvmpipe}-*Double*:*Past32Bits*)
  set_tests_properties(llvmpipe_shape_${shape} PROPERTIES TIMEOUT 3600
                       ENVIRONMENT "CLAVE_TESTING=gpu_shape=${shape};${no_cache}")
endforeach()

# The command line, the examples and the installation are tested from outside, with NumPy as the reference.
function(has_pytest_and_numpy result candidate)
  execute_process(COMMAND ${candidate} -c "import numpy, pytest" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(CLAVE_TEST_PYTHON python3 VALIDATOR has_pytest_and_numpy)
if(NOT CLAVE_TEST_PYTHON)
  message(WARNING "No python3 has pytest and NumPy, so the tests that need them will not run")
endif()
add_subdirectory(faults)

# Its own OpenCL functions stand before Oclgrind's.
file(GLOB small_sizes CONFIGURE_DEPENDS oclgrind/*.cpp)
add_executable(small_sizes ${small_sizes})
target_link_libraries(small_sizes PRIVATE test_support clave::clave OpenCL::OpenCL)
set_target_properties(small_sizes PROPERTIES ENABLE_EXPORTS ON BUILD_RPATH_USE_ORIGIN ON)
clave_join_folders(small_sizes)

# tests/compat builds these as users would. This gives clang-tidy their flags.
file(GLOB released_programs CONFIGURE_DEPENDS compat/[0-9]*/*.cpp)
add_library(released_programs OBJECT EXCLUDE_FROM_ALL ${released_programs})
target_link_libraries(released_programs PRIVATE clave::clave $<TARGET_NAME_IF_EXISTS:clave::mpi>)

set(folders cli c_api compat install oclgrind)
if(CLAVE_BUILD_MPI)
  list(APPEND folders mpi)
  add_executable(clave_mpi_tests mpi/group_ranks.cpp mpi/operations_ranks.cpp)
  target_link_libraries(clave_mpi_tests PRIVATE test_support clave::mpi)
  set_target_properties(clave_mpi_tests PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  clave_join_folders(clave_mpi_tests)
endif()
foreach(folder IN LISTS folders)
  add_test(NAME ${folder} COMMAND ${CLAVE_TEST_PYTHON} -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES TIMEOUT 1200 ENVIRONMENT
    "CLAVE_BUILD_DIR=${PROJECT_BINARY_DIR};CLAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()

if(CLAVE_BUILD_PYTHON)
  function(add_python_suite name path)
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/${path})
    set(paths "CLAVE_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
      "${paths};POCL_DEVICES=pthread pthread;${no_cache};${ARGN}")
  endfunction()
  add_library(cpp_call MODULE registry/cpp_call.cpp)
  target_link_libraries(cpp_call PRIVATE clave::clave)
  add_python_suite(python python)
  add_python_suite(python_without_doubles python/test_py_types.py CLAVE_TESTING=has_double=0)
  add_python_suite(gpu_shape_products python/test_py_products.py$<$<NOT:${thorough}>:::test_each_kernel> CLAVE_TESTING=gpu_shape=1)
  # Small groups and tiles, so that short lines are cut too, and tiles that stall.
  set(small_tiles "max_work_group_size=64,local_memory=16384,scan.most_steps=8,sort.sample_from=100000")
  add_python_suite(gpu_shape_along_axis python/test_py_along_axis.py "CLAVE_TESTING=gpu_shape=1,${small_tiles},${stalls}")
  add_python_suite(gpu_shape_reindex python/test_py_reindex.py CLAVE_TESTING=gpu_shape=1,rows.least_map=0)
  add_python_suite(gpu_shape_subscripts python/test_py_indexing.py CLAVE_TESTING=gpu_shape=1,indexing.sort_from=2000)
  add_python_suite(gpu_shape_halves_and_complex python/test_py_ordered_types.py "CLAVE_TESTING=gpu_shape=1,${small_tiles}")
  # Tiles so small that short lengths take several passes.
  add_python_suite(gpu_shape_fft python/test_py_fft.py "CLAVE_TESTING=gpu_shape=1,max_work_group_size=64,local_memory=16384,wide_positions_from=0")
  add_python_suite(gpu_shape_convolve python/test_py_convolve.py CLAVE_TESTING=gpu_shape=1)
  # Blocks so small that short sides cross their edges.
  string(JOIN , small_blocks solvers.leaf=8 solvers.lu_panel=8 solvers.qr_panel=8 solvers.lu_block=32 solvers.qr_block=16
         solvers.cholesky_block=32 solvers.chunk_rows=32 solvers.band_leaf=16)
  add_python_suite(gpu_shape_solvers python/test_py_solvers.py "CLAVE_TESTING=gpu_shape=1,max_work_group_size=64,${small_blocks}")
  add_python_suite(docs docs)
  add_python_suite(numpy numpy)
  add_python_suite(numpy_without_doubles numpy$<$<NOT:${thorough}>:/test_np_creation.py> CLAVE_TESTING=has_double=0)
  set_tests_properties(python numpy PROPERTIES COST 250)
endif()

# The developer's own tuning must not change what is tested.
get_property(suites DIRECTORY PROPERTY TESTS)
set_property(TEST ${suites} APPEND PROPERTY ENVIRONMENT CLAVE_CONFIG_DIR=${CMAKE_CURRENT_BINARY_DIR}/config)

# Optimising takes most of PoCL's time for a kernel with barriers. `library` and the `cpu_shape` suites check
# what it makes of the kernels that a CPU is really given.
if(NOT thorough)
  set(unoptimised ${suites})
  list(FILTER unoptimised INCLUDE REGEX "^(gpu_shape|small_device|numpy)")
  set_property(TEST ${unoptimised} APPEND PROPERTY ENVIRONMENT POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
endif()

# These start many programs, and PoCL would compile each kernel again for each size of group.
list(FILTER suites INCLUDE REGEX "^(cli|mpi)$")
set_property(TEST ${suites} APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)

# The longest start first, so that no core idles at the end.
set_tests_properties(cli PROPERTIES COST 300)
set_tests_properties(library oclgrind PROPERTIES COST 200)
set_tests_properties(gpu_shape gpu_shape_algorithms PROPERTIES COST 100)
