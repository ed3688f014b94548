// Lets tests/python/test_py_registry.py reach `clave::call` in its own process, which has the kernels at
// hand.

#include <clave/call.hpp>
#include <clave/io.hpp>

#include <sstream>

namespace {

using namespace clave;

std::vector<Number> integers_in(const std::string& text) {
    std::vector<Number> numbers;
    std::istringstream words(text);
    for (std::string word; std::getline(words, word, ',');) numbers.emplace_back(std::stoll(word));
    return numbers;
}

Value value_of(const std::string& type, const std::string& text) {
    if (type == "ndarray") return load(Device::best(), text);
    if (type == "float") return std::stod(text);
    if (type == "str") return text;
    if (type == "NoneType") return {};
    const std::vector<Number> numbers = integers_in(text);
    if (type == "list") return List{Shape(numbers.size()), numbers};
    const auto bound = [&](std::size_t i) { return static_cast<std::int64_t>(numbers.at(i).to_double()); };
    return type == "slice" ? Value(Slice{bound(0), bound(1), bound(2)}) : Value(numbers.at(0));
}

}  // namespace

/// A line for each operation: its name, its arity if it is element-wise or else 0, and the places that it
/// updates.
extern "C" const char* cpp_operations() {
    static std::string text;
    text.clear();
    for (const Operation* operation : Operation::all()) {
        const std::size_t count = operation->parameters.size();
        const bool is_elementwise = operation->kind == Operation::Kind::elementwise;
        text += std::string(operation->name) + ' ' + std::to_string(is_elementwise ? count - 1 : 0);
        for (std::size_t i = 0; i < count; ++i)
            text += operation->parameters[i].is_updated ? ' ' + std::to_string(i) : "";
        text += '\n';
    }
    return text.c_str();
}

/// An argument is three words: a keyword or `-`, a Python type, and a value. The results go to result0.npy
/// and so on. It gives the message of a refusal.
extern "C" const char* cpp_call(const char* name, const char* arguments) try {
    std::vector<Value> values;
    std::vector<std::string> keywords;
    std::istringstream words(arguments);
    for (std::string keyword, type, text; words >> keyword >> type >> text;) {
        values.push_back(value_of(type, text));
        if (keyword != "-") keywords.push_back(keyword);
    }
    int count = 0;
    for (const Value& result : call(name, values, {keywords.begin(), keywords.end()}))
        save("result" + std::to_string(count++) + ".npy", AnyArray(result.expr()));
    return nullptr;
} catch (const std::exception& error) {
    static std::string message;
    return (message = error.what()).c_str();
}
