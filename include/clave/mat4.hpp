#pragma once

#include <clave/export.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>

namespace clave {

namespace detail {
CLAVE_API void require_sixteen(const char* what, std::size_t count);
}

/// A 4x4 matrix on the host, which acts on column vectors. It starts as the identity.
template <std::floating_point T>
class BasicMat4 {
public:
    BasicMat4() = default;
    template <class U>
    explicit(sizeof(U) > sizeof(T)) BasicMat4(const BasicMat4<U>& other) {
        for (int i = 0; i < 16; ++i) items_[i] = static_cast<T>(other(i / 4, i % 4));
    }

    /// From 16 numbers, a row after a row, as a matrix is written on paper.
    static BasicMat4 from_rows(std::span<const T> items) {
        detail::require_sixteen("Mat4::from_rows", items.size());
        BasicMat4 matrix;
        for (std::size_t i = 0; i < 16; ++i) matrix.items_[i] = items[i];
        return matrix;
    }
    static BasicMat4 from_rows(std::initializer_list<T> items) {
        return from_rows(std::span(items.begin(), items.size()));
    }
    template <std::same_as<T> U>
    static BasicMat4 from_rows(const U (&rows)[4][4]) {
        BasicMat4 matrix;
        for (int i = 0; i < 16; ++i) matrix.items_[i] = rows[i / 4][i % 4];
        return matrix;
    }

    /// From 16 numbers, a column after a column, as OpenGL and glm store them.
    static BasicMat4 from_columns(std::span<const T> items) {
        detail::require_sixteen("Mat4::from_columns", items.size());
        BasicMat4 matrix;
        for (std::size_t i = 0; i < 16; ++i) matrix.items_[i % 4 * 4 + i / 4] = items[i];
        return matrix;
    }
    static BasicMat4 from_columns(std::initializer_list<T> items) {
        return from_columns(std::span(items.begin(), items.size()));
    }

    /// Row and column are 0 to 3.
    T operator()(int row, int column) const { return items_[4 * row + column]; }
    T& operator()(int row, int column) { return items_[4 * row + column]; }

    /// The transform that applies `b` first and then `a`.
    friend BasicMat4 operator*(const BasicMat4& a, const BasicMat4& b) {
        BasicMat4 product;
        for (int i = 0; i < 16; ++i) {
            product.items_[i] = 0;
            for (int k = 0; k < 4; ++k) product.items_[i] += a(i / 4, k) * b(k, i % 4);
        }
        return product;
    }
    friend bool operator==(const BasicMat4&, const BasicMat4&) = default;

private:
    T items_[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
};

using Mat4 = BasicMat4<float>;
using Mat4d = BasicMat4<double>;

}  // namespace clave
