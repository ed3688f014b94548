# Writes OUTPUT, a C++ file that defines `embedded` over FILES.
set(branches "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(APPEND branches "    if (path == \"${file}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded.hpp\"
#include \"core/fail.hpp\"

std::string_view clave::detail::embedded(std::string_view path) {
${branches}    fail<Error>(\"this build of Clave lacks its file {}\", path);
}
")
