#include "peers/peers.hpp"

#include <cmath>
#include <map>

namespace bench::native {
namespace {

/// The compiler turns each call into one of glibc's vector functions.
template <auto Function>
void loop(float* out, std::size_t count, const float* a, const float* b) {
#pragma omp parallel for simd
    for (std::size_t i = 0; i < count; ++i) out[i] = Function(a[i], b[i]);
}

}  // namespace

Contender math(const std::string& name, Floats a, Floats b) {
    const std::map<std::string, Loop> loops{{"cos", loop<[](float x, float) { return std::cos(x); }>},
                                            {"exp", loop<[](float x, float) { return std::exp(x); }>},
                                            {"log", loop<[](float x, float) { return std::log(x); }>},
                                            {"tanh", loop<[](float x, float) { return std::tanh(x); }>},
                                            {"pow", loop<[](float x, float y) { return std::pow(x, y); }>}};
    return run_loop(loops.at(name), a, b);
}

}  // namespace bench::native
