// The ranges are ones in which glibc stays on its fast path. peers/pytorch.py repeats them.

#include "jobs.hpp"

#include <clave/clave.hpp>

#include <cmath>

namespace bench {

Job Jobs::math(const std::string& name, double (*exact)(double, double),
               std::initializer_list<std::pair<float, float>> ranges) const {
    Job job = large(name, (ranges.size() + 1) * count_, {"PyTorch", 0.99}, {"native", 1.0});
    const auto inputs = std::make_shared<std::vector<std::vector<float>>>();
    std::vector<clave::AnyExpr> operands;
    for (const auto& [low, high] : ranges) {
        std::vector<float>& input = inputs->emplace_back(count_);
        for (std::size_t i = 0; i < count_; ++i) {
            const float fraction = operands.empty() ? (units_[i] + 1) / 2 : angles_[i] / 10240;
            input[i] = low + (high - low) * fraction;
        }
        operands.emplace_back(clave::upload(device_, input));
    }
    job.expected = [=](std::size_t i) {
        const double value = exact(inputs->front()[i], inputs->back()[i]);
        return Expected{value, 0x1p-21 * std::abs(value)};
    };

    const auto out = std::make_shared<clave::Array<float>>(clave::full<float>(device_, count_, NAN));
    const auto call = [=] { *out = clave::Expr<float>(clave::AnyExpr::call(name, operands)); };
    job.contenders.push_back(
        {"Clave", timed(call, [this] { device_.finish(); }), [out] { return out->to_vector(); }});
    if (on_cpu_) job.contenders.push_back(native::math(name, inputs->front(), inputs->back()));
    if (on_nvidia_) {
        if (auto peer = cuda::pytorch(name, count_)) job.contenders.push_back(std::move(*peer));
    }
    return job;
}

Job Jobs::cos() const {
    return math("cos", [](double x, double) { return std::cos(x); }, {{-100, 100}});
}

Job Jobs::exp() const {
    return math("exp", [](double x, double) { return std::exp(x); }, {{-80, 80}});
}

Job Jobs::log() const {
    return math("log", [](double x, double) { return std::log(x); }, {{0.001F, 10240}});
}

Job Jobs::tanh() const {
    return math("tanh", [](double x, double) { return std::tanh(x); }, {{-5, 5}});
}

Job Jobs::pow() const {
    return math("pow", [](double x, double y) { return std::pow(x, y); }, {{0.001F, 100}, {-8, 8}});
}

}  // namespace bench
