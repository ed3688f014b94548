file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /mpi/[^/]*$)
add_library(clave_commands OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(clave_commands PUBLIC .)
target_link_libraries(clave_commands PUBLIC clave::clave fmt::fmt ${CMAKE_DL_LIBS}
                      PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
clave_join_folders(clave_commands)
# The grammar is slow to compile, and needs no speed.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

function(add_command target name source)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE clave_commands ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
endfunction()

add_command(clave_cli clave mpi/hand_over.cpp)
if(CLAVE_BUILD_MPI)
  add_command(clave_mpi_cli clave-mpi mpi/ranks.cpp clave::mpi)
  add_dependencies(clave_cli clave_mpi_cli)
endif()
