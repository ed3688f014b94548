# The DLL alone, as scripts/windows cross-compiles it. CLAVE_HEADERS holds the other dependencies, as headers only.
add_library(clave_headers INTERFACE IMPORTED GLOBAL)
target_compile_definitions(clave_headers INTERFACE FMT_HEADER_ONLY)
add_library(fmt::fmt ALIAS clave_headers)
add_library(nlohmann_json::nlohmann_json ALIAS clave_headers)
set(OpenCL_INCLUDE_DIRS ${CLAVE_HEADERS})
find_package(Threads REQUIRED)
# The compiler finds its own zlib, which `-static` puts into the DLL.
add_library(ZLIB::ZLIB INTERFACE IMPORTED GLOBAL)
target_link_libraries(ZLIB::ZLIB INTERFACE z)

add_compile_definitions(CLAVE_BUILDING NOMINMAX)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # The x87 keeps extra bits, which would change results. Callers align the stack to only four bytes.
  add_compile_options(-msse2 -mfpmath=sse -mstackrealign)
  # A 64-bit count that becomes a size_t is bounded by the device's largest allocation, or passes `to_size`.
  add_compile_options(-Wno-conversion -Wno-narrowing)
  add_link_options(LINKER:--kill-at)  # `name`, not `name@8`
endif()
add_link_options(-static -s)

add_subdirectory(src)
set_target_properties(clave PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                       ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # The linker's import library loses the `@8` on both sides, and callers need it on theirs.
  add_custom_target(import_library ALL COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_DLLTOOL} --kill-at -D clave.dll -l $<TARGET_LINKER_FILE:clave> $<TARGET_OBJECTS:clave_objects>)
  add_dependencies(import_library clave)
endif()
