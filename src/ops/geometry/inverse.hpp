#pragma once

#include <clave/mat4.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

namespace clave::detail {

/// The leading `size` rows and columns, for a message.
template <class T>
std::string rows_text(const BasicMat4<T>& matrix, int size) {
    std::string text = "[[";
    for (int i = 0; i < size * size; ++i) {
        text += fmt::format("{}{}", i == 0 ? "" : i % size == 0 ? "], [" : ", ", matrix(i / size, i % size));
    }
    return text + "]]";
}

/// Each row's largest item once every column's largest is 1. Pivots are weighed against these, so that
/// neither a large translation nor an uneven scale decides which is taken.
template <int Size, class T>
void measure_rows(const BasicMat4<T>& matrix, T (&sizes)[Size]) {
    for (int column = 0; column < Size; ++column) {
        T largest = 0;
        for (int row = 0; row < Size; ++row) largest = std::max(largest, std::abs(matrix(row, column)));
        for (int row = 0; row < Size; ++row) {
            sizes[row] = std::max(sizes[row], std::abs(matrix(row, column)) / largest);
        }
    }
}

/// The inverse of the leading `Size` rows and columns, by Gauss-Jordan elimination. There is none if an item
/// is not finite, or if changing each by `epsilon` of itself could make the determinant zero.
template <int Size, class T>
std::optional<BasicMat4<T>> invert(const BasicMat4<T>& matrix, T epsilon) {
    T sizes[Size] = {};
    measure_rows<Size>(matrix, sizes);
    BasicMat4<T> left = matrix;
    BasicMat4<T> inverse;
    for (int k = 0; k < Size; ++k) {
        int best = k;
        for (int row = k + 1; row < Size; ++row) {
            if (std::abs(left(row, k)) / sizes[row] > std::abs(left(best, k)) / sizes[best]) best = row;
        }
        const T pivot = left(best, k);
        if (pivot == 0) return std::nullopt;
        std::swap(sizes[k], sizes[best]);
        for (BasicMat4<T>* side : {&left, &inverse}) {
            for (int column = 0; column < Size; ++column) {
                std::swap((*side)(k, column), (*side)(best, column));
                (*side)(k, column) /= pivot;
            }
        }
        for (int row = 0; row < Size; ++row) {
            if (row == k) continue;
            const T factor = left(row, k);
            for (int column = 0; column < Size; ++column) {
                left(row, column) -= factor * left(k, column);
                inverse(row, column) -= factor * inverse(k, column);
            }
        }
    }

    // The determinant's relative change for such changes of the items. No scaling of rows or columns alters
    // it.
    T sensitivity = 0;
    for (int i = 0; i < Size * Size; ++i) {
        sensitivity += std::abs(matrix(i / Size, i % Size) * inverse(i % Size, i / Size));
    }
    if (sensitivity * epsilon < 1) return inverse;
    return std::nullopt;
}

}  // namespace clave::detail
