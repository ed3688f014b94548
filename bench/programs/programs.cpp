// The programs of programs.py in C++, for compare.py. It prints the seconds of a call, and saves a sample of
// each result.

#include <clave/compile.hpp>
#include <clave/error.hpp>
#include <clave/io.hpp>
#include <clave/logic.hpp>
#include <clave/matmul.hpp>
#include <clave/reduce.hpp>

#include "measure/stopwatch.hpp"

#include <functional>
#include <iostream>
#include <map>

namespace {

using clave::Axis;
using clave::Expr;
using clave::keepdims;
using Floats = const clave::Array<float>&;
using Value = Expr<float>;

Value softmax_of(const Value& x) {
    const Value e = exp(x - max(x, Axis{1}, keepdims));
    return e / sum(e, Axis{1}, keepdims);
}

Value softmax(Floats x) { return softmax_of(x); }

Value layer_norm(Floats x, Floats gain, Floats bias) {
    const Value d = x - mean(x, Axis{1}, keepdims);
    return d / sqrt(mean(d * d, Axis{1}, keepdims) + 1e-5) * gain + bias;
}

Value standardize(Floats x) {
    const Value d = x - mean(x, Axis{0});
    return d / sqrt(mean(d * d, Axis{0}));
}

Value differences(Floats x, Floats centres) { return x.reshape({-1, 1, x.shape()[1]}) - centres; }

Value nearest_centre(Floats x, Floats centres) {
    const Value d = differences(x, centres);
    return min(sum(d * d, Axis{2}), Axis{1});
}

/// All but a margin, moved along one axis.
Value inner(Floats u, int margin, int axis = 0, int by = 0) {
    clave::View<const float> view = u;
    for (int each = 0; each < u.shape().rank(); ++each) {
        const int shift = each == axis ? by : 0;
        view = view.slice(margin + shift, static_cast<int>(u.shape()[each]) - margin + shift, Axis{each});
    }
    return view;
}

Value jacobi(Floats u) {
    return 0.25 * (inner(u, 1, 0, -1) + inner(u, 1, 0, 1) + inner(u, 1, 1, -1) + inner(u, 1, 1, 1));
}

Value heat(Floats u) {
    const Value c = inner(u, 1);
    return c + 0.1 * (inner(u, 1, 0, -1) + inner(u, 1, 0, 1) + inner(u, 1, 1, -1) + inner(u, 1, 1, 1) +
                      inner(u, 1, 2, -1) + inner(u, 1, 2, 1) - 6 * c);
}

std::tuple<Value, Value, Value> n_body(Floats x, Floats y, Floats z, Floats m) {
    const Value dx = x - x.reshape({-1, 1});
    const Value dy = y - y.reshape({-1, 1});
    const Value dz = z - z.reshape({-1, 1});
    const Value r2 = dx * dx + dy * dy + dz * dz + 0.01;
    const Value w = m / (r2 * sqrt(r2));
    return {sum(dx * w, Axis{1}), sum(dy * w, Axis{1}), sum(dz * w, Axis{1})};
}

std::tuple<Value, Value> option_prices(Floats s, Floats k, Floats t) {
    const auto phi = [](const Value& d) { return 0.5 + 0.5 * tanh(0.7978846 * (d + 0.044715 * d * d * d)); };
    const Value v = 0.3 * sqrt(t + 0.1);
    const Value d1 = (log((s + 1) / (k + 1)) + 0.065 * t) / v;
    const Value a = phi(d1);
    const Value b = phi(d1 - v);
    const Value e = (k + 1) * exp(-0.02 * t);
    return {(s + 1) * a - e * b, e * (1 - b) - (s + 1) * (1 - a)};
}

std::tuple<Value, Value, Value, Value> moments(Floats x) {
    return {min(x, Axis{0}), max(x, Axis{0}), sum(x, Axis{0}), sum(x * x, Axis{0})};
}

Value logistic_step(Floats x, Floats y, Floats w) {
    const Value p = 1 / (1 + exp(-matvec(x, w - 0.5)));
    return w - 1e-6 * matvec(x.transpose(), p - y);
}

Value mandelbrot(Floats a, Floats b) {
    const Value cr = 2.5 * a - 2;
    const Value ci = 2.5 * b - 1.25;
    Value zr = cr;
    Value zi = ci;
    Value count = 0 * cr;
    for (int i = 0; i < 32; ++i) {
        const Expr<bool> inside = zr * zr + zi * zi < 4;
        const Value next = where(inside, zr * zr - zi * zi + cr, zr);
        zi = where(inside, 2 * zr * zi + ci, zi);
        zr = next;
        count = where(inside, count + 1, count);
    }
    return count;
}

Value shortest_paths(Floats lengths) {
    Value d = lengths;
    for (int k = 0; k < 16; ++k) d = minimum(d, d.slice(k, k + 1, Axis{1}) + d.slice(k, k + 1));
    return d;
}

Value small_steps(Floats places, Floats speeds) {
    Value x = places;
    Value v = speeds;
    for (int i = 0; i < 20; ++i) {
        v = v - 0.01 * sin(x - mean(x, keepdims));
        x = x + 0.01 * v;
    }
    return x;
}

Value attention(Floats q, Floats k, Floats v) {
    return matmul(softmax_of(matmul(q, k.transpose()) * 0.125), v);
}

Expr<double> log_softmax(const clave::Array<double>& x) {
    const Expr<double> d = x - max(x, Axis{1}, keepdims);
    return d - log(sum(exp(d), Axis{1}, keepdims));
}

Value reflect(Floats rays, Floats normals) {
    const Value unit = normals / sqrt(sum(normals * normals, Axis{1}, keepdims));
    return rays - 2 * sum(rays * unit, Axis{1}, keepdims) * unit;
}

Expr<std::int64_t> label_points(Floats x, Floats centres) {
    return argmin(sum(abs(differences(x, centres)), Axis{2}), Axis{1});
}

Value wave(Floats u, Floats before) {
    Value laplacian = -49.0 / 9 * inner(u, 3);
    for (const auto& [r, weight] : {std::pair{1, 3.0 / 2}, {2, -3.0 / 20}, {3, 1.0 / 90}})
        laplacian = laplacian + weight * (inner(u, 3, 0, -r) + inner(u, 3, 0, r) + inner(u, 3, 1, -r) +
                                          inner(u, 3, 1, r));
    return 2 * inner(u, 3) - inner(before, 3) + 0.1 * laplacian;
}

Expr<int> quantize(const clave::Array<int>& x) {
    const Expr<int> low = min(x, Axis{1}, keepdims);
    return floor_divide((x - low) * 256, max(x, Axis{1}, keepdims) - low + 1);
}

Value dense_layer(Floats a, Floats b, Floats c) { return maximum(matmul(a, b) + c, 0); }

using Arrays = std::vector<clave::AnyArray>;
using Call = std::function<Arrays()>;

/// Calls a program on its inputs, plainly or compiled.
using Binder = std::function<Call(Arrays inputs, bool is_compiled)>;

template <class... T>
std::vector<clave::AnyExpr> listed(const std::tuple<Expr<T>...>& results) {
    return std::apply([](const auto&... each) { return std::vector<clave::AnyExpr>{each...}; }, results);
}
std::vector<clave::AnyExpr> listed(clave::AnyExpr result) { return {std::move(result)}; }

template <class... T>
Arrays released(std::tuple<clave::Array<T>...> results) {
    Arrays arrays;
    std::apply([&](auto&... each) { (arrays.push_back(std::move(each).release()), ...); }, results);
    return arrays;
}
template <class T>
Arrays released(clave::Array<T> result) {
    return released(std::tuple(std::move(result)));
}

template <class Results, class... T>
Binder binder(Results (*program)(const clave::Array<T>&...)) {
    return [program](Arrays inputs, bool is_compiled) -> Call {
        if (inputs.size() != sizeof...(T))
            throw clave::UsageError("that program takes another number of inputs");
        auto next = inputs.begin();
        using Inputs = std::tuple<clave::Array<T>...>;
        const auto typed = std::make_shared<const Inputs>(Inputs{clave::Array<T>(std::move(*next++))...});
        if (is_compiled)
            return [compiled = clave::compile(program), typed] {
                return released(std::apply(compiled, *typed));
            };
        return [program, typed] {
            // A statement of its own, so that nothing else holds the results while they run.
            std::vector<clave::AnyExpr> results = listed(std::apply(program, *typed));
            return clave::compute(std::move(results));
        };
    };
}

}  // namespace

int main(int argc, char** argv) try {
    const std::map<std::string, Binder> programs{
        {"softmax", binder(softmax)},
        {"layer_norm", binder(layer_norm)},
        {"standardize", binder(standardize)},
        {"nearest_centre", binder(nearest_centre)},
        {"jacobi", binder(jacobi)},
        {"heat", binder(heat)},
        {"n_body", binder(n_body)},
        {"option_prices", binder(option_prices)},
        {"moments", binder(moments)},
        {"logistic_step", binder(logistic_step)},
        {"mandelbrot", binder(mandelbrot)},
        {"shortest_paths", binder(shortest_paths)},
        {"small_steps", binder(small_steps)},
        {"attention", binder(attention)},
        {"log_softmax", binder(log_softmax)},
        {"reflect", binder(reflect)},
        {"label_points", binder(label_points)},
        {"wave", binder(wave)},
        {"quantize", binder(quantize)},
        {"dense_layer", binder(dense_layer)},
    };
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() < 8 || !programs.contains(words[2]))
        throw clave::UsageError(
            "usage: bench_programs c++|c++.compile PROGRAM ROUNDS BATCH STEP SAMPLES.npz INPUT.npy...");
    const auto device = clave::Device::best();
    Arrays inputs;
    for (std::size_t i = 7; i < words.size(); ++i) inputs.push_back(clave::load(device, words[i]));
    const Call call = programs.at(words[2])(std::move(inputs), words[1] == "c++.compile");

    Arrays results = call();
    const clave::detail::Stopwatch stopwatch{
        .call = [&] { results = call(); }, .finish = [&] { device.finish(); }, .calls = std::stoi(words[4])};
    std::vector<double> times(std::stoul(words[3]));
    for (double& seconds : times) seconds = stopwatch.seconds();
    std::cout << clave::detail::median_of(times) << '\n';

    std::vector<clave::NamedArray> samples;
    for (const clave::AnyView result : results)
        samples.push_back({std::to_string(samples.size()),
                           result.reshape(-1).slice(0, result.size(), std::stoi(words[5]))});
    clave::save_arrays(words[6], samples);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
