# It calls a few of the core's internals, which are exported for it, and so goes only with the same release.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clave_mpi SHARED ${sources})
add_library(clave::mpi ALIAS clave_mpi)
target_include_directories(clave_mpi PRIVATE ..)
target_link_libraries(clave_mpi PUBLIC clave::clave MPI::MPI_CXX PRIVATE fmt::fmt)
# The old C++ bindings of MPI would add a library, and warnings, to every user's program.
target_compile_definitions(clave_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_options(clave_mpi PRIVATE LINKER:-z,nodelete LINKER:-z,defs
                    LINKER:--version-script=${PROJECT_BINARY_DIR}/src/exports.map)
set_target_properties(clave_mpi PROPERTIES
  EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN)
clave_join_folders(clave_mpi)
