#include "kernel/build_log.hpp"

#include <gtest/gtest.h>

namespace clave::detail {
namespace {

TEST(BuildLog, EveryDriversFormReadsAlike) {
    const Source source("int a;\n x=1;\n", "add.cl", {.defines = {{"N"}}});
    for (const char* log :
         {"error: /cache/tempfile_Ab.cl:2:2: undeclared 'x'",
          "error: /cache/tempfile_Ab.cl:2:2 <Spelling=/cache/tempfile_Ab.cl:1:9>: undeclared 'x'",
          "<kernel>:5:2: error: undeclared 'x'\n x=1;\n ^\n",
          "1:2:2: error: undeclared 'x'\n    2 |  x=1;\n      |  ^\n",
          "input.cl:2:2: error: undeclared 'x'\n x=1;\n ^~~\n"}) {
        EXPECT_EQ(translate_log(log, source), "add.cl:2:2: error: undeclared 'x'\n     x=1;\n     ^") << log;
    }
    EXPECT_EQ(translate_log("ptxas fatal: Unresolved extern function 'f'\n", source),
              "ptxas fatal: Unresolved extern function 'f'");
}

}  // namespace
}  // namespace clave::detail
