// Operands that do not lie as the output does, at sizes that take the special kernels. Both kernel shapes run
// these.

#include "support/support.hpp"

#include <cmath>

namespace clave::test {
namespace {

template <class T>
void expect_transposed(std::size_t planes, std::size_t rows, std::size_t columns) {
    const Shape shape(rows, planes, columns);
    const std::vector<T> items = random_values<T>(shape.size(), rows);
    const std::vector<T> got = upload(dev(), items, shape).transpose().clone().to_vector();
    for (std::size_t i = 0; i < got.size(); ++i) {
        ASSERT_EQ(got[i], items[(i % rows * planes + i / rows % planes) * columns + i / rows / planes])
            << shape.to_string() << " at " << i;
    }
}

TEST(ElementwiseLayout, TransposesAroundEveryTileEdge) {
    for (const auto& [rows, columns] :
         {std::pair(128, 128), {129, 255}, {260, 67}, {9001, 3}, {3, 9001}, {2048, 13}, {17, 1000}}) {
        expect_transposed<float>(1, rows, columns);
    }
    expect_transposed<std::uint8_t>(3, 272, 150);
    if (dev().info().has_double) expect_transposed<double>(1, 131, 129);
}

TEST(ElementwiseLayout, TilesMixWithOtherOperands) {
    constexpr int side = 200;
    const std::vector<int> items = random_values<int>(std::size_t{side} * side, 1);
    Array<int> a = upload(dev(), items, {side, side});
    a.assign((a.transpose().slice(side - 1, -1, -1) ^ a) | (a.slice(0, 1) & a.slice(5, 6, Axis{1})));
    const std::vector<int> got = a.to_vector();
    for (int i = 0; i < side * side; ++i) {
        const int y = i / side;
        const int x = i % side;
        ASSERT_EQ(got[i], (items[x * side + side - 1 - y] ^ items[i]) | (items[x] & items[y * side + 5]))
            << i;
    }
}

TEST(ElementwiseLayout, ShortAndOddRowsBroadcast) {
    for (const int columns : {2, 3, 15, 17, 63, 1001}) {
        const int rows = 70001 / columns;
        const std::vector<float> items = random_values<float>(rows * columns + 1, columns);
        const Array<float> a = upload(dev(), items);
        const View<const float> matrix = a.slice(1, a.size()).reshape({rows, columns});
        const std::vector<float> got =
            (matrix * a.slice(0, columns) + a.slice(0, rows).reshape({rows, 1}) + iota<float>(dev(), columns))
                .to_vector();
        for (int i = 0; i < rows * columns; ++i) {
            ASSERT_EQ(got[i], items[i + 1] * items[i % columns] + items[i / columns] +
                                  static_cast<float>(i % columns))
                << columns << " columns, at " << i;
        }
    }
}

/// Each input ends with its last item, and the outputs start at every place in a row.
template <class T>
void expect_short_periods(int period) {
    constexpr int rows = 16400;
    const std::vector<T> items = random_values<T>(std::size_t{rows} * period, period);
    const Array<T> a = upload(dev(), items);
    const std::vector<T> column = a.slice(period - 1, a.size(), period).clone().to_vector();
    for (int i = 0; i < rows; ++i)
        ASSERT_EQ(column[i], items[(i + 1) * period - 1]) << period << ", at " << i;

    Array<T> room = Array<T>::uninitialized(dev(), items.size() + 4);
    for (int start = 0; start <= 4; ++start) {
        const View<T> woven = room.slice(start, start + items.size()).reshape({rows, period});
        woven.assign(a.reshape({period, rows}).transpose());
        const std::vector<T> got = woven.to_vector();
        for (int i = 0; i < rows * period; ++i)
            ASSERT_EQ(got[i], items[i % period * rows + i / period])
                << period << " from " << start << ", at " << i;
    }
}

TEST(ElementwiseLayout, ShortStridesAndInterleavedColumns) {
    for (const int period : {2, 3, 4}) expect_short_periods<float>(period);
    expect_short_periods<std::int64_t>(4);
    expect_short_periods<std::uint8_t>(3);
}

TEST(ElementwiseLayout, HoistingChangesNoItem) {
    Array<float> row = upload(dev(), random_values<float>(256, 1));
    const std::vector<float> sines = sin(row).to_vector();
    const Expr<float> product = iota<float>(dev(), {512, 1}) * sin(row);
    const std::vector<float> got = product.to_vector();
    for (std::size_t i = 0; i < got.size(); ++i)
        ASSERT_EQ(got[i], static_cast<float>(i >> 8) * sines[i % 256]);
    row.set(0, 1);
    EXPECT_EQ(product.to_vector(), got);
}

}  // namespace
}  // namespace clave::test
