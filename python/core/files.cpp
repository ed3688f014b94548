// Files. A path crosses as bytes, since it need not be UTF-8.

#include "binding.hpp"

#include <clave/io.hpp>
#include <clave/sparse.hpp>

namespace clave::python {
namespace {

/// Keeps the warnings of a call until it has the GIL again.
class Remarks : public Observer {
public:
    void warn(std::string_view message) override { messages_.emplace_back(message); }

    std::vector<nb::str> texts() const {
        std::vector<nb::str> all;
        all.reserve(messages_.size());
        for (const std::string& message : messages_) all.push_back(text_of(message));
        return all;
    }

private:
    std::vector<std::string> messages_;
};

/// Runs `action` on the paths as strings, without the GIL.
auto with_paths(auto action, const auto&... paths) {
    return [&](const auto&... names) {
        const Unlocked others_run;
        return action(names...);
    }(string_of(paths)...);
}

std::string as_keyword(std::string_view name, std::string_view value) {
    if (name == "header") return "header=" + std::string(value == "0" ? "False" : value);
    return std::string(name) + "=\"" + std::string(value) + '"';
}

/// `header` is negative if it is not given.
std::pair<AnyView, std::vector<nb::str>> load_file(const Device& device, const nb::bytes& path,
                                                   const std::vector<std::string>& columns, DType real,
                                                   const std::string& separator, const std::string& decimal,
                                                   std::int64_t header, const std::string& comment,
                                                   const std::string& encoding) {
    Remarks remarks;
    const auto lines = header < 0 ? std::nullopt : std::optional<std::uint64_t>(header);
    const LoadOptions options{columns, real.scalar(), &remarks, separator, decimal,
                              lines,   comment,       encoding, as_keyword};
    const AnyView items = with_paths([&](auto& name) { return load(device, name, options).view(); }, path);
    return {items, remarks.texts()};
}

AnySparseMatrix load_matrix(const Device& device, const nb::bytes& path, std::optional<DType> dtype) {
    const auto read = [&](auto& name) {
        return dtype ? AnySparseMatrix::load(device, name, *dtype)
                     : load_sparse(device, name, {.real = ScalarType::float32});
    };
    return with_paths(read, path);
}

template <class Contents>
void save_file(const nb::bytes& path, const Contents& contents) {
    with_paths([&](auto& name) { save(name, contents); }, path);
}

void save_named(const nb::bytes& path, const std::vector<std::string>& names,
                const std::vector<AnyView>& values) {
    std::vector<NamedArray> arrays;
    for (std::size_t i = 0; i < names.size(); ++i) arrays.push_back({names[i], values.at(i)});
    with_paths([&](auto& name) { save_arrays(name, arrays); }, path);
}

std::vector<nb::str> transform_mesh(const Device& device, const std::vector<double>& matrix,
                                    const nb::bytes& input, const nb::bytes& output) {
    Remarks remarks;
    with_paths(
        [&](auto& from, auto& to) { transform_file(device, Mat4d::from_rows(matrix), from, to, &remarks); },
        input, output);
    return remarks.texts();
}

}  // namespace

void bind_files(nb::module_& module) {
    module.def("load", load_file)
        .def("load_sparse", load_matrix, nb::arg(), nb::arg(), nb::arg().none())
        .def("save", save_file<AnyView>)
        .def("save_arrays", save_named)
        .def("save_sparse", save_file<AnySparseMatrix>)
        .def("transform_file", transform_mesh);
}

}  // namespace clave::python
