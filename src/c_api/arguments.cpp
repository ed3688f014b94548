#include "c_api/arguments.hpp"

#include "c_api/convert.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace clave::c_api {

class ArgumentList {
public:
    void add(Argument argument) {
        const std::scoped_lock lock(mutex_);
        if (argument.name.empty()) {
            if (!arguments_.empty() && !arguments_.back().name.empty())
                fail("an argument by position cannot follow '{}', which has a name", arguments_.back().name);
        } else if (std::ranges::count(arguments_, argument.name, &Argument::name) != 0) {
            fail("'{}' is given a value twice", argument.name);
        }
        arguments_.push_back(std::move(argument));
    }

    std::vector<Argument> take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(arguments_, {});
    }

private:
    std::mutex mutex_;
    std::vector<Argument> arguments_;
};

std::vector<Argument> take_arguments(clave_args args) {
    return args == CLAVE_NONE ? std::vector<Argument>() : held<ArgumentList>(args, "args")->take();
}

namespace {

/// The whole of a function that adds an argument, whose value `fill` sets.
std::int32_t add_argument(const char* function, clave_args args, const char* name, const auto& fill) {
    return guarded(function, [&] {
        const auto list = held<ArgumentList>(args, "args");
        Argument argument{.name = std::string(optional_text(name))};
        fill(argument);
        list->add(std::move(argument));
    });
}

}  // namespace
}  // namespace clave::c_api

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_args_create(clave_args* result) {
    return produce(__func__, result, [] { return hold<ArgumentList>(); });
}

int32_t CLAVE_CALL clave_args_array(clave_args args, const char* name, clave_array array) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        if (array != CLAVE_NONE) argument.array = held<HeldArray>(array, "array");
    });
}

int32_t CLAVE_CALL clave_args_number(clave_args args, const char* name, double value) {
    return add_argument(__func__, args, name, [&](Argument& argument) { argument.value = value; });
}

int32_t CLAVE_CALL clave_args_integer(clave_args args, const char* name, int64_t value) {
    return add_argument(__func__, args, name, [&](Argument& argument) { argument.value = value; });
}

int32_t CLAVE_CALL clave_args_item(clave_args args, const char* name, int32_t type, const void* item,
                                   int64_t bytes) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        const DType dtype = to_dtype(type);
        if (checked_bytes(item, bytes, "item") != dtype.size())
            fail("an item of {} has {} bytes, not {}", dtype, dtype.size(), bytes);
        if (dtype.is_number()) {
            argument.value = Number(dtype, item);
        } else {
            argument.for_kernel = Arg(dtype, item);
        }
    });
}

int32_t CLAVE_CALL clave_args_local(clave_args args, const char* name, int64_t count) {
    return add_argument(__func__, args, name,
                        [&](Argument& argument) { argument.for_kernel = local(count); });
}

int32_t CLAVE_CALL clave_args_sparse(clave_args args, const char* name, clave_sparse matrix) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        argument.value = *held<AnySparseMatrix>(matrix, "matrix");
    });
}

int32_t CLAVE_CALL clave_args_text(clave_args args, const char* name, const char* text) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        argument.value = std::string(required_text(text, "text"));
    });
}

int32_t CLAVE_CALL clave_args_list(clave_args args, const char* name, int32_t rank, const int64_t* items) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        require_list(rank, items, "items");
        argument.value = List{Shape(rank), {items, items + rank}};
    });
}

int32_t CLAVE_CALL clave_args_slice(clave_args args, const char* name, int64_t start, int64_t stop,
                                    int64_t step) {
    return add_argument(__func__, args, name, [&](Argument& argument) {
        argument.value = Slice{start, stop, step};
    });
}

int32_t CLAVE_CALL clave_args_release(clave_args args) {
    return release<ArgumentList>(__func__, args, "args");
}
