// Expressions and the built-in operations.

#include "check.hpp"

#include <clave/clave.hpp>

#include <cstdint>
#include <numbers>
#include <span>
#include <type_traits>

namespace {

using clave::AnyExpr;
using clave::Array;
using clave::Axis;
using clave::Device;
using clave::Mat4;
using clave::out;
using clave::Shape;

template <class T, class Operand>
constexpr bool is_of = std::is_same_v<typename Operand::value_type, T>;

float rsqrt(float x) { return 1 / std::sqrt(x); }

/// For a host number and a device array alike.
auto maths(const auto& x, const auto& y) {
    using namespace std;
    return sqrt(x) - rsqrt(y) + exp(x) - exp2(y) + expm1(y) - log(x) + log2(y) - log10(x) + log1p(y) -
           sin(x) + cos(y) - tan(x) + asin(y) - acos(x) + atan(y) - sinh(x) + cosh(y) - tanh(x) + erf(y) -
           pow(x, y) + atan2(y, x) - hypot(x, y) + fma(x, y, x);
}

void expressions(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {-2.5F, -0.5F, 1.5F, 4});
    const Array<float> y = clave::upload<float>(device, {2, 2, 2, 2});
    const clave::Expr<float> twice = x + x;
    CHECK(twice.device() == device && twice.shape() == Shape{4} && twice.size() == 4 &&
          holds(twice.eval(), {-5, -1, 3, 8}));
    const auto rounded =
        clave::floor(x) + 10 * clave::ceil(x) + 100 * clave::round(x) + clave::sign(x) * clave::abs(-x);
    const auto chosen = clave::minimum(x, y) - clave::maximum(x, y) / y + clave::clip(x, -1, 1);
    const auto divided = clave::where(clave::isfinite(x) && !(clave::isnan(x) || clave::isinf(x)),
                                      clave::floor_divide(x, y) + x % y, y);
    // The three are {-225.5, -1.5, 222.5, 448}, {-4.5, -2, 1.5, 1} and {-0.5, 0.5, 1.5, 2}.
    CHECK(holds(rounded + chosen + divided, {-230.5, -3, 225.5, 451}));

    const auto i = clave::iota<int>(device, 4);
    const auto bit = [](const auto& condition, int place) { return clave::cast<int>(condition) << place; };
    const auto compared =
        bit(i == 1, 0) | bit(i != 1, 1) | bit(i < 1, 2) | bit(i <= 1, 3) | bit(i > 1, 4) | bit(i >= 1, 5);
    const auto spaced = clave::linspace<float>(device, 0, 3000, 4) + clave::full<float>(device, 4, 100) +
                        clave::zeros<float>(device, 4);
    // Those are {14, 41, 50, 50} and {100, 1100, 2100, 3100}, and the last term is {5, 4, 7, 6}.
    CHECK(holds(spaced + (compared + ((~i & 3) ^ (12 >> (i * 0 + 1)))), {119, 1145, 2157, 3156}));

    const auto bytes = clave::iota<std::uint8_t>(device, 4);
    static_assert(is_of<double, decltype(i / bytes)>);
    static_assert(is_of<double, decltype(i * 0.5)>);
    static_assert(is_of<float, decltype(x * 0.5)>);
    static_assert(is_of<int, decltype(i + bytes)> && is_of<std::uint8_t, decltype(bytes + 1)> &&
                  is_of<bool, decltype(x < i)>);
    static_assert(std::is_same_v<decltype(clave::sum(i)), std::int64_t> &&
                  std::is_same_v<decltype(clave::mean(i)), double>);
    CHECK((clave::iota<float>(device, {3, 1}) + x).shape() == Shape{3, 4});

    Array z = clave::upload<float>(device, {1, 2, 3, 4});
    const auto stale = z + z;
    z += z;
    z = z + z;
    CHECK(holds(z, {4, 8, 12, 16}));
    CHECK(holds(stale, {2, 4, 6, 8}));
}

void more_expressions(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {0.25F, 0.5F}),
                       y = clave::upload<float>(device, {0.75F, 0.125F});
    CHECK(holds(maths(x, y), {maths(0.25F, 0.75F), maths(0.5F, 0.125F)}));

    // The first words of Philox 4x32-10 with a key and a counter of zero.
    CHECK(clave::random_uniform<std::uint32_t>(device, 2, 0).to_vector() ==
          std::vector{0x6627E8D5U, 0xE169C58DU});
    CHECK(std::abs(clave::mean(clave::random_normal<float>(device, 10000, 1))) < 0.1F);

    Array<int> i = clave::upload<int>(device, {5});
    i -= 1;
    i *= 7;
    i %= 10;
    i |= 3;
    i &= 14;
    i ^= 3;
    i <<= 3;
    i >>= 1;
    Array<float> z = i;
    z /= 8;
    CHECK(i.item() == 36 && z.item() == 4.5F);
    z.assign(2);
    CHECK(z.item() == 2);
}

void reductions(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {3, 1, 4, 2});
    auto total = Array<float>::uninitialized(device, {});
    clave::sum(x, out(total));
    CHECK(clave::sum(x) == 10 && total.item() == 10 && clave::argmax(x) == 2 && clave::dot(x, x) == 30);
    CHECK(holds(clave::sum(x.reshape({2, 2}), Axis{1}), {4, 6}));
    const clave::ReduceOptions options{.axis = {}, .real = clave::ScalarType::float32};
    CHECK(Array<float>(clave::reduce(AnyExpr(x), clave::Reduction::sum, options)).item() == 10);
    clave::reduce(AnyExpr(x), clave::Reduction::sum, {}, out(clave::AnyView(total)));
    CHECK_THROWS(clave::UsageError, clave::min(x.slice(0, 0)));
}

void more_reductions(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {3, 1, 4, 2});
    CHECK(clave::prod(x) == 24 && clave::min(x) == 1 && clave::max(x) == 4 && clave::argmin(x) == 1);
    CHECK(clave::mean(x) == 2.5F && near(clave::norm(x), std::sqrt(30)));
    CHECK(clave::any(x) && clave::all(x) && clave::count_nonzero(x) == 4);
    auto pair = Array<float>::uninitialized(device, 2);
    clave::dot(x.reshape({2, 2}), x.reshape({2, 2}), Axis{0}, out(pair));
    CHECK(holds(pair, {25, 5}));
    using enum clave::Reduction;
    for (const auto how : {sum, prod, min, max, argmin, argmax, mean, norm, any, all, count_nonzero})
        CHECK(clave::reduce(AnyExpr(x), how).size() == 1);

    const char* const source = "float last(float a, float b) { return b; }";
    const clave::Function<float(float, float)> last(source, "last");
    CHECK(holds(last(2, x), {3, 1, 4, 2}) && clave::reduce(x, last) == 2);
    CHECK(holds(clave::exclusive_scan(x, last, clave::initial(9.0F)), {9, 3, 1, 4}));
    const clave::DType real = clave::ScalarType::float32, parameters[] = {real, real};
    const clave::AnyFunction untyped(source, "last", real, parameters);
    CHECK(untyped({x, x}).dtype() == real && Array<float>(clave::reduce(AnyExpr(x), untyped)).item() == 2);
}

void algorithms(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {3, 1, 4, 2});
    auto result = Array<float>::uninitialized(device, 4);
    CHECK(holds(clave::inclusive_scan(x), {3, 4, 8, 10}));
    clave::exclusive_scan(x, clave::Sum{}, out(result));
    CHECK(holds(result, {0, 3, 4, 8}));
    const clave::ScanOptions options{
        .combine = clave::Combiner(clave::Reduction::sum), .heads = {}, .initial = {}};
    CHECK(holds(Array<float>(clave::inclusive_scan(AnyExpr(x), options)), {3, 4, 8, 10}));

    const Array<float> mask = clave::upload<float>(device, {1, 0, 0, 1});
    CHECK(holds(clave::compress(mask, x), {3, 2}) && clave::compress(mask, x, out(result)) == 2);
    result.assign(x);
    clave::sort(result);
    CHECK(holds(result, {1, 2, 3, 4}));
    const Array<std::int64_t> ids = clave::upload<std::int64_t>(device, {2, 0, -1, 0});
    CHECK(holds(clave::gather(x, ids), {4, 3, 2, 3}) && holds(clave::histogram(x, 2, 0, 4), {1, 3}));
}

void more_algorithms(const Device& device) {
    const Array<float> x = clave::upload<float>(device, {3, 1, 4, 2}),
                       keys = clave::upload<float>(device, {7, 7, 5, 7});
    const Array<bool> heads = clave::upload<bool>(device, {true, false, false, true});
    CHECK(holds(clave::inclusive_scan(x, clave::Max{}, clave::segments(heads)), {3, 3, 4, 2}));
    CHECK(holds(clave::inclusive_scan(x, clave::Prod{}), {3, 3, 12, 24}));

    auto a = Array<float>::uninitialized(device, 4), b = Array<float>::uninitialized(device, 4);
    CHECK(holds(clave::unique(keys), {5, 7}) && clave::unique(keys, out(a)) == 2);
    CHECK(holds(clave::unique_consecutive(keys), {7, 5, 7}) && clave::unique_consecutive(keys, out(a)) == 3);
    const clave::Runs<Array<float>, Array<float>> runs = clave::reduce_by_key(keys, x);
    CHECK(holds(runs.keys, {7, 5, 7}) && holds(runs.values, {4, 4, 2}));
    CHECK(clave::reduce_by_key(keys, x, out(a), out(b)) == 3 && b.at(0) == 4);
    CHECK(clave::reduce_by_key(keys, x, clave::Min{}, out(a), out(b)) == 3 && b.at(0) == 1);

    a.assign(keys);
    b.assign(x);
    clave::sort_by_key(a, b, clave::Order::descending);
    CHECK(holds(a, {7, 7, 7, 5}) && holds(b, {3, 1, 2, 4}));
    const clave::Function<bool(float, float)> above("bool above(float a, float b) { return a > b; }",
                                                    "above");
    clave::sort_by_key(b, a, above);
    clave::sort(a, above);
    CHECK(holds(a, {7, 7, 7, 5}) && holds(b, {4, 3, 2, 1}));
    Array<std::int64_t> ids = clave::argsort(x);
    CHECK(holds(ids, {1, 3, 0, 2}) && holds(clave::argsort(x, above), {2, 0, 3, 1}));
    clave::argsort(keys, clave::Order::ascending, out(ids));
    CHECK(holds(ids, {2, 0, 1, 3}));
    clave::argsort(x, out(ids));

    clave::gather(x, ids, out(a));
    clave::scatter(b, ids, a);
    clave::scatter_add(b, ids, 1);
    CHECK(holds(a, {1, 2, 3, 4}) && holds(b, {4, 2, 5, 3}) && holds(clave::searchsorted(a, x), {2, 0, 3, 1}));
    clave::searchsorted(a, x, clave::Side::right, out(ids));
    CHECK(holds(ids, {3, 1, 4, 2}) && holds(clave::bincount(ids, 6), {0, 1, 1, 1, 1, 0}));
    auto counts = Array<std::int64_t>::uninitialized(device, 5);
    clave::bincount(ids, out(counts));
    CHECK(holds(counts, {0, 1, 1, 1, 1}) && holds(clave::histogram(x, a), {1, 1, 2}));
    clave::histogram(x, 5, 0, 10, out(counts));
    CHECK(holds(counts, {1, 2, 1, 0, 0}));
    clave::histogram(x, a, out(counts.slice(0, 3)));
    CHECK(holds(counts, {1, 1, 2, 0, 0}));
}

void products(const Device& device) {
    const Array<float> m = clave::upload<float>(device, {1, 2, 3, 4}, {2, 2}),
                       x = clave::upload<float>(device, {1, 10});
    Array<float> y = clave::matvec(m, x), c = clave::matmul(m, m);
    CHECK(holds(y, {21, 43}) && holds(c, {7, 10, 15, 22}));
    clave::matvec(m, x, out(y));
    clave::matmul(m, m, out(c));
    clave::matmul(m, m, clave::Precision::full, out(c));
    CHECK(holds(Array<float>(clave::matvec(AnyExpr(m), AnyExpr(x))), {21, 43}));
    CHECK(holds(Array<float>(clave::matmul(AnyExpr(m), AnyExpr(m))), {7, 10, 15, 22}));
}

void scaled_and_sparse_products(const Device& device) {
    const Array<float> m = clave::upload<float>(device, {1, 2, 3, 4}, {2, 2}),
                       x = clave::upload<float>(device, {1, 10});
    Array<float> y = x.clone(), c = m.clone();
    clave::gemv(2, m, x, -1, y);
    clave::gemm(2, m, m, -1, c, clave::Precision::tf32);
    CHECK(holds(y, {41, 76}) && holds(c, {13, 18, 27, 40}));

    using Sparse = clave::SparseMatrix<float>;
    const Array<int> rows = clave::upload<int>(device, {0, 0, 1}),
                     columns = clave::upload<int>(device, {0, 1, 1});
    const Array<float> values = clave::upload<float>(device, {1, 2, 3});
    const Sparse a = Sparse::from_triplets({2, 2}, rows, columns, values);
    CHECK(a.device() == device && a.shape() == Shape{2, 2} && a.nonzeros() == 3);
    CHECK(holds(clave::matvec(a, x), {21, 30}) && holds(clave::matvec(a.transpose(), x), {1, 32}));
    clave::matvec(Sparse::from_csr({2, 2}, clave::upload<int>(device, {0, 2, 3}), columns, values), x,
                  out(y));
    clave::save("a.mtx", a);
    clave::gemv(2, Sparse::load(device, "a.mtx"), x, 1, y);
    CHECK(holds(y, {63, 90}) && clave::is_sparse_file("a.mtx"));

    const auto untyped = clave::AnySparseMatrix::load(device, "a.mtx", clave::ScalarType::float32);
    CHECK(untyped && untyped.dtype() == clave::ScalarType::float32 && Sparse(untyped).nonzeros() == 3);
    const std::vector<clave::SparseBinding> named{{.name = "A", .value = untyped}};
    CHECK(holds(Array<float>(clave::eval("A @ x", {{"x", x}}, named, {})), {21, 30}));
    CHECK(clave::eval_lazily("A @ x", {{"x", x}}, named, {}).shape() == Shape{2});
}

void matrices() {
    const Mat4 moved = Mat4::translate({1, 2, 3});
    CHECK(moved == Mat4::from_rows({1, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1}));
    const float columns[4][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {1, 2, 3, 1}};
    CHECK(moved == Mat4::from_columns(columns) && moved * moved.inverse() == Mat4());
    CHECK((Mat4::scale(2) * moved)(1, 3) == 4 && Mat4::scale(clave::float3{1, 2, 3})(2, 2) == 3);
    CHECK(near(Mat4::rotate(std::numbers::pi / 2, {0, 0, 1})(1, 0), 1));
    CHECK(near(Mat4::look_at({0, 0, 5}, {0, 0, 0}, {0, 1, 0})(2, 3), -5));
    CHECK(near(Mat4::perspective(std::numbers::pi / 2, 2, 1, 3)(0, 0), 0.5));
    CHECK(near(Mat4::orthographic(0, 4, 0, 2, 1, 3)(0, 0), 0.5));
    clave::Mat4d wide = moved;
    wide(0, 3) = 9;
    CHECK(clave::BasicMat4<float>(wide)(0, 3) == 9);
}

void vertices(const Device& device) {
    const Mat4 moved = Mat4::translate({1, 2, 3});
    const std::vector<float> xyz{0, 0, 0, 1, 1, 1};
    const std::vector<double> expected{1, 2, 3, 1, 2, 3, 4, 1};
    std::vector<float> xyzw(8);
    clave::transform_vertices(device, moved, std::span(xyz), std::span(xyzw));
    const Array<float> points = clave::upload(device, xyz, {2, 3});
    Array<float> result = clave::transform_vertices(moved, points);
    CHECK(same(xyzw, expected) && holds(result, expected) && result.shape() == Shape{2, 4});
    clave::transform_vertices(moved, points, out(result));
    CHECK(holds(result, expected) &&
          holds(Array<float>(clave::transform_vertices(moved, AnyExpr(points))), expected));
}

void projections_and_normals(const Device& device) {
    struct Vertex {
        float position[3];
        int colour;
    };
    const std::vector<Vertex> mesh{{{0, 0, 0}, 7}, {{2, 0, 0}, 7}};
    const clave::Interleaved positions(mesh, &Vertex::position);
    const std::vector<Mat4> poses{Mat4(), Mat4::translate({1, 2, 3})};
    std::vector<clave::float4> posed(4);
    clave::transform_vertices(device, poses, positions, posed);
    CHECK(posed[1] == clave::float4{2, 0, 0, 1} && posed[3] == clave::float4{3, 2, 3, 1});

    using clave::ClipFlags;
    static_assert(ClipFlags::left == 1 && ClipFlags::right == 2 && ClipFlags::bottom == 4 &&
                  ClipFlags::top == 8);
    static_assert(ClipFlags::near_plane == 16 && ClipFlags::far_plane == 32 && ClipFlags::no_position == 64);
    const clave::Viewport viewport(100, 50), placed(1, 2, 3, 4, 5, 6);
    CHECK(
        same(std::vector{placed.x, placed.y, placed.width, placed.height, placed.min_depth, placed.max_depth},
             {1, 2, 3, 4, 5, 6}));
    Array<float> points = clave::upload<float>(device, {0, 0, 0, 2, 0, 0}, {2, 3});
    const std::vector<double> expected{50, 25, 0.5, 1, 150, 25, 0.5, 1};
    auto [screen, flags] = clave::project_vertices(Mat4(), points, viewport);
    CHECK(holds(screen, expected) && holds(flags, {0, ClipFlags::right}));
    clave::project_vertices(Mat4(), points, viewport, out(screen), out(flags));
    std::vector<float> host(8);
    std::vector<std::uint8_t> host_flags(2);
    clave::project_vertices(device, Mat4(), clave::Interleaved(mesh[0].position, 2, sizeof(Vertex)), viewport,
                            host, host_flags);
    CHECK(holds(screen, expected) && same(host, expected) && same(host_flags, {0, ClipFlags::right}));

    const Mat4 mirror = Mat4::scale({-3, 1, 1});
    CHECK(holds(clave::transform_normals(mirror, points), {0, 0, 0, -1, 0, 0}));
    clave::transform_normals(mirror, points, out(points));
    clave::transform_normals(device, mirror, positions, host);
    CHECK(holds(points, {0, 0, 0, -1, 0, 0}) && same(host, {0, 0, 0, 0, -1, 0, 0, 0}));

    clave::save("points.npy", points);
    clave::transform_file(device, mirror, "points.npy", "moved.npy");
    CHECK(holds(Array<float>(clave::load(device, "moved.npy")), {0, 0, 0, 3, 0, 0}));
}

}  // namespace

int main(int argc, char** argv) {
    const Device device = Device::best();
    matrices();
    for (const auto part : {expressions, reductions, algorithms, products, vertices, projections_and_normals})
        part(device);
    if (!wants_all(argc, argv)) return 0;
    for (const auto part : {more_expressions, more_reductions, more_algorithms, scaled_and_sparse_products})
        part(device);
}
