file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /mpi/[^/]*$)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX /os/posix[^/]*$)
else()
  list(FILTER sources EXCLUDE REGEX /os/windows[^/]*$)
endif()
file(GLOB_RECURSE texts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl *.json)

add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${texts}" -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${texts} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

# The objects are a target of their own, so that tests of the internals can reach hidden symbols.
add_library(clave_objects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(clave_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(clave_objects SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS} PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(clave_objects PUBLIC CL_TARGET_OPENCL_VERSION=120 PRIVATE CLAVE_VERSION="${PROJECT_VERSION}")
target_compile_options(clave_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(clave_objects PUBLIC ${CMAKE_DL_LIBS} Threads::Threads fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
if(NOT WIN32)
  target_include_directories(clave_objects SYSTEM PRIVATE ${MINIZIP_INCLUDE_DIR})
  target_link_libraries(clave_objects PUBLIC ${MINIZIP_LIBRARY} Iconv::Iconv)
endif()
target_link_libraries(clave_objects PUBLIC ZLIB::ZLIB)
set_target_properties(clave_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_precompile_headers(clave_objects PRIVATE
  <algorithm> <cmath> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <vector> <fmt/format.h>)
clave_join_folders(clave_objects)

add_library(clave SHARED)
add_library(clave::clave ALIAS clave)
target_link_libraries(clave PRIVATE clave_objects)
target_compile_features(clave PUBLIC cxx_std_20)
target_include_directories(clave PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
include(${PROJECT_SOURCE_DIR}/cmake/std_abi.cmake)
if(WIN32)
  return()
endif()

# The library registers exit and fork handlers, so it must never be unloaded.
target_link_options(clave PRIVATE LINKER:-z,nodelete)
configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in exports.map @ONLY)
target_link_options(clave PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set_target_properties(clave PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0  # for ever; exports.map tells releases apart
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
