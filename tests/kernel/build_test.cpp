#include "support/support.hpp"

namespace clave::test {
namespace {

int result_of(const Program& program) {
    Array<int> out = zeros<int>(dev(), 1);
    program.kernel("k")(1, out);
    return out.item();
}

TEST(Build, ErrorsStandAtTheUsersLine) {
    const TempFolder folder;
    const std::string path = folder.write(
        "sine.cl", "\xEF\xBB\xBF// A comment\r\nkernel calcSin(global float* d) {\r\n\td[0] = oops;\r\n}");
    EXPECT_TRUE(refuses<BuildError>(
        [&] {
            dev().build_file(path, {.defines = {{"A"}, {"B"}}});
        },
        {path + ":2:8: error", path + ":3:9: error", "\td[0] = oops;\n    \t       ^", "kernel void"}));
    EXPECT_TRUE(refuses<BuildError>([] { dev().build("\nint f(void) { return x; }"); }, {"<source>:2:22"}));

    EXPECT_TRUE(refuses<BuildError>([] { dev().build("void f(void) {\nint a;\n"); }, {"<source>:2:"}));

    folder.write("bad.h", "\nnonsense here;\n");
    EXPECT_TRUE(refuses<BuildError>([&] { dev().build_file(folder.write("a.cl", "#include \"bad.h\"")); },
                                    {folder.path("bad.h") + ":2:1", "nonsense here;"}));
}

TEST(Build, DefinesAndStructsTakeNoLines) {
    const Field field{"x", ScalarType::float32};
    const BuildOptions options{.defines = {{"A", "true"}, {"B", "oops"}},
                               .structs = {DType::structure(4, "S", {&field, 1})}};
    EXPECT_EQ(result_of(dev().build("enum { first = __LINE__ };\n#if A\n"
                                    "kernel void k(global int* a) { a[0] = 10 * first + __LINE__; }\n#endif",
                                    options)),
              13);
    EXPECT_TRUE(
        refuses<BuildError>([&] { dev().build("\nint f(void) { return B; }", options); }, {"<source>:2:22"}));
    EXPECT_TRUE(refuses<BuildError>(
        [] {
            dev().build("", {.defines = {{"A"}, {"B", "##"}}});
        },
        {"<defines>:2:", "#define B ##"}));

    const Function<int(int)> line("\nint line(int x) { return __LINE__; }", "line");
    EXPECT_EQ(line(iota<int>(dev(), 1)).eval().item(), 2);
}

TEST(Build, WarningsCanBeRead) {
    iota<int>(dev(), 1).eval();  // building a kernel of our own must not silence them
    // New source each time, since NVIDIA's own cache keeps no warnings.
    const std::string unique = "void f" + std::to_string(std::random_device()()) + "(void) {}";
    const Program program = dev().build(unique + "\nkernel void k(global int* a) { a[0] = 1.5; }");
    EXPECT_EQ(result_of(program), 1);
    EXPECT_TRUE(contains(program.log(), {"<source>:2:", "warning", "1.5"}));
    EXPECT_EQ(dev().build("kernel void k(global int* a) { a[0] = 1; }").log(), "");
}

TEST(Build, FindsHeadersAndSeesThemChange) {
    const TempFolder folder;
    folder.write("own.h", "#include <deep.h>\n");
    const std::string path =
        folder.write("k.cl", "#include \"own.h\"\nkernel void k(global int* a) { a[0] = BASE + EXTRA; }");
    const BuildOptions options{.defines = {{"EXTRA", "(int)sizeof(unsigned short) * 10"}},
                               .include_folders = {folder.path("more headers")}};
    for (const int base : {1, 2}) {
        folder.write("more headers/deep.h", "#define BASE " + std::to_string(base));
        EXPECT_EQ(result_of(dev().build_file(path, options)), 20 + base);
    }
}

TEST(Build, OptionsStayText) {
    const auto build = [](const BuildOptions& options) { return [options] { dev().build("", options); }; };
    EXPECT_TRUE(refuses(build({.defines = {{"A B"}}}), {"'A B'"}));
    EXPECT_TRUE(refuses(build({.defines = {{"A", "1\n#error"}}}), {"line"}));
    EXPECT_TRUE(refuses(build({.defines = {{"A", "1 /*"}}}), {"comment"}));
    EXPECT_TRUE(refuses(build({.flags = {"-w -DX"}}), {"one compiler flag"}));
    EXPECT_TRUE(refuses<FileError>(build({.include_folders = {"/no/such"}}), {"/no/such"}));
    EXPECT_EQ(result_of(dev().build(
                  "kernel void k(global int* a) { a[0] = __FAST_RELAXED_MATH__ + __OPENCL_C_VERSION__; }",
                  {.flags = {"-cl-fast-relaxed-math"}})),
              121);
}

TEST(Build, BadFilesAndNamesAreExplained) {
    const TempFolder folder;
    EXPECT_TRUE(
        refuses<FileError>([&] { dev().build_file(folder.path("none.cl")); }, {"none.cl", "No such file"}));
    EXPECT_TRUE(refuses<FileError>([&] { dev().build_file(folder.path("")); }, {"folder"}));
    EXPECT_TRUE(refuses<BuildError>(
        [&] {
            dev().build_file(folder.write("wide.cl", {"\xFF\xFEk\0", 4}));
        },
        {"UTF-16"}));
    EXPECT_TRUE(refuses([] { dev().build("").kernel("k"); }, {"no kernels"}));
    EXPECT_TRUE(refuses(
        [] {
            dev().build("kernel void apple(int a) {} kernel void VectorAdd(int a) {}").kernel("vector_add");
        },
        {"'vector_add'", "VectorAdd, apple"}));
}

}  // namespace
}  // namespace clave::test
