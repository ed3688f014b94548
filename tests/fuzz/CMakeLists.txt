add_executable(clave_fuzz parsers.cpp)
target_link_libraries(clave_fuzz PRIVATE clave_objects)
target_link_options(clave_fuzz PRIVATE -fsanitize=fuzzer)
