#pragma once

#include "harness.hpp"
#include "peers/peers.hpp"

#include <clave/device.hpp>

#include <vector>

namespace bench {

/// The jobs, each with its size, its peers and its target on this kind of device.
class Jobs {
public:
    explicit Jobs(clave::Device device);

    Job iota() const;
    Job add() const;
    Job sin() const;
    Job cos() const;
    Job exp() const;
    Job log() const;
    Job tanh() const;
    Job pow() const;
    Job sum() const;
    Job fused() const;
    /// Along each axis of tall, wide and square shapes.
    void axes(Suite& suite) const;
    /// Transposed and broadcast operands.
    void layouts(Suite& suite) const;
    Job vertices() const;
    void transfers(Suite& suite) const;
    void frames(Suite& suite) const;
    Job matvec() const;
    void matmul(Suite& suite) const;
    /// Transposed, skinny, odd and batched.
    void matvec_shapes(Suite& suite) const;
    Job scan() const;
    Job compress() const;
    /// Of several kinds of key and of data, and with a comparison.
    void sorts(Suite& suite) const;
    void histograms(Suite& suite) const;
    /// On a 3D Laplacian and on a power-law graph, in float and double.
    void sparse(Suite& suite) const;
    /// The algorithms beside Boost.Compute, from 2^10 items up.
    void sizes(Suite& suite) const;
    /// What the algorithms allocate beyond their inputs and outputs.
    void memory(Suite& suite) const;
    /// Ten times the size, beside the size itself.
    void growth(Suite& suite) const;
    void graphs(Suite& suite) const;
    Job launch() const;
    Job small_add() const;
    Job push_back() const;
    Job compile() const;
    Job start() const;

private:
    /// A job over large arrays, which moves so many floats.
    Job large(std::string name, std::size_t floats, Target on_gpu, Target on_cpu) const;
    Job small(std::string name, Target target) const;
    /// A maths function, with each operand random between two bounds.
    Job math(const std::string& name, double (*exact)(double, double),
             std::initializer_list<std::pair<float, float>> ranges) const;
    /// A job that moves so many floats, beside a copy of as many.
    Job beside_copy(std::string name, std::size_t floats, Contender clave) const;
    /// Clave, and Boost.Compute if it has the algorithm.
    Job beside_boost(std::string name, const Problem& problem) const;
    /// The same with every peer, for a problem that moves so many words.
    Job beside_all(std::string name, const Problem& problem, std::size_t words, Target on_gpu,
                   Target on_cpu) const;
    /// Random, from 0 to 10240.
    Floats angles(std::size_t count) const { return Floats(angles_).first(count); }
    /// Random, from -1 to 1.
    Floats units(std::size_t count) const { return Floats(units_).first(count); }

    clave::Device device_;
    OpenClPtr cl_;
    bool on_cpu_;
    bool on_nvidia_;
    std::size_t count_;
    std::vector<float> angles_;
    std::vector<float> units_;
    Problems problems_{count_};
};

}  // namespace bench
