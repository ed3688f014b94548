find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The build tree has the package as a wheel has it, so that PYTHONPATH can name this folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/clave)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clave clave/*.py clave/*.pyi clave/py.typed
     clave/numpy/*.py)
file(MAKE_DIRECTORY ${package}/numpy)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/clave/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(clave_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
# nanobind's own choice, -Os, copies structs so slowly that it shows in a launch.
target_compile_options(clave_python PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(clave_python PRIVATE clave::clave)
target_include_directories(clave_python SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
set_target_properties(clave_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN/lib)
clave_join_folders(clave_python)

# nanobind's own sources are not ours to warn of, and build several times faster as one text.
target_compile_options(nanobind-static PRIVATE -w $<$<CONFIG:Release>:-O2>)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# What a wheel has besides the Python files. A wheel cannot hold links, so the library takes its soname.
set(wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS clave_python DESTINATION clave ${wheel})
add_dependencies(clave_python clave_cli)
if(SKBUILD)
  set_target_properties(clave_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
endif()
install(TARGETS clave_cli DESTINATION clave/bin ${wheel})
install(FILES $<TARGET_FILE:clave> RENAME $<TARGET_SONAME_FILE_NAME:clave> DESTINATION clave/lib ${wheel})
