// NumPy's own reading and writing of these files is tested in tests/cli.

#include "support/support.hpp"

namespace clave::test {
namespace {

std::string npy(std::string_view header, std::string_view data = "") {
    return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + std::string(header) +
           std::string(data);
}

TEST(Npy, SavesViewsAndExpressionsInChunks) {
    const TempFolder folder;
    const auto host = random_values<std::int16_t>(3 * 1000003L, 1);
    const Array<std::int16_t> a = upload(dev(), host, {3, 1000003});
    save(folder.path("a.NPY"), a.transpose());
    const Array<std::int16_t> back(load(dev(), folder.path("a.NPY")));
    EXPECT_EQ(back.shape(), Shape(1000003, 3));
    EXPECT_TRUE(back.transpose().to_vector() == host);
    EXPECT_TRUE(refuses([&] { save(folder.path("b.npy"), zeros<float4>(dev(), 1)); }, {"as<T>"}));
}

TEST(Npy, ReadsHeadersAsOtherWritersSpellThem) {
    const TempFolder folder;
    const std::string path =
        folder.write("a.npy", npy(R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})", "\x07\x09"));
    EXPECT_EQ(Array<std::uint8_t>(load(dev(), path)).to_vector(), (std::vector<std::uint8_t>{7, 9}));
}

TEST(Npy, DamageIsNamed) {
    const TempFolder folder;
    const auto loading = [&](const std::string& content) {
        return [&, content] { load(dev(), folder.write("a.npy", content)); };
    };
    const std::string start = "{'descr': '<f4', 'fortran_order': False, ";
    EXPECT_TRUE(refuses<FileError>(loading(""), {"a.npy", "empty"}));
    EXPECT_TRUE(refuses<FileError>(loading("1,2,3\n4,5,6\n"), {"not a .npy"}));
    EXPECT_TRUE(refuses<FileError>(loading(npy(start + "}")), {"lacks"}));
    EXPECT_TRUE(refuses<FileError>(loading(npy(start + "'shape': (-1,)}")), {"extent"}));
    EXPECT_TRUE(refuses<FileError>(loading(npy(start + "'shape': (1000000000000,)}")), {"truncated"}));
    EXPECT_TRUE(
        refuses<FileError>(loading(npy(start + "'shape': (4294967296, 4294967296)}")), {"too large"}));
    EXPECT_TRUE(refuses<FileError>(loading(npy(start + "'shape': (1,)}", "12345")), {"1 bytes after"}));

    const std::string whole = npy(start + "'shape': (2,)}", "12345678");
    for (std::size_t length = 0; length < whole.size(); ++length) {
        EXPECT_TRUE(refuses<FileError>(loading(whole.substr(0, length)), {"a.npy"})) << length;
    }
}

}  // namespace
}  // namespace clave::test
