file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(clave_cli ${sources})
target_include_directories(clave_cli PRIVATE .)
target_link_libraries(clave_cli PRIVATE clave::clave CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  ${CMAKE_DL_LIBS})
set_target_properties(clave_cli PROPERTIES
  OUTPUT_NAME clave RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
clave_join_folders(clave_cli)
# The grammar is slow to compile, and needs no speed.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
