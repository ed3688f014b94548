// One step of a particle simulation: move the particles, sort them by their cell of a grid, find where each
// cell's particles start, and add up their energy.

#include <clave/clave.hpp>

#include <cinttypes>
#include <cstdio>

struct Particle {
    clave::float2 position;  ///< in the unit square
    clave::float2 velocity;
};
CLAVE_STRUCT(Particle, position, velocity);

constexpr int side = 4;
constexpr int cell_count = side * side;

constexpr const char* advance_source = R"(
kernel void advance(global Particle* particles, global int* cells, float dt, int side) {
    const size_t i = get_global_id(0);
    Particle p = particles[i];
    p.velocity.y -= 8 * dt;
    p.position += p.velocity * dt;
    p.position -= floor(p.position);  // what leaves on one side enters on the other
    const int2 cell = min(convert_int2(p.position * (float)side), side - 1);
    particles[i] = p;
    cells[i] = cell.y * side + cell.x;
})";

int main() {
    const auto device = clave::Device::best();
    clave::Array<Particle> particles(device);
    const auto spread = [](int i, int step) { return static_cast<float>(i * step % 1021) / 1024; };
    for (int i = 0; i < 10000; ++i)
        particles.push_back({{spread(i, 37), spread(i, 101)}, {spread(i, 211) - 0.5F, spread(i, 7)}});

    auto cells = clave::Array<int>::uninitialized(device, particles.size());
    const auto advance =
        device.build(advance_source, {.structs = {clave::dtype_of<Particle>()}}).kernel("advance");
    advance(particles.size(), particles, cells, 0.125, side);

    clave::sort_by_key(cells, particles);
    const auto starts = clave::exclusive_scan(clave::bincount(cells, cell_count));
    for (const std::int64_t start : starts.to_vector()) {
        const Particle first = particles.at(start);
        std::printf("%" PRId64 " %.9g %.9g\n", start, first.position.x, first.position.y);
    }

    const clave::Function<float(Particle)> energy(
        "float energy(Particle p) { return dot(p.velocity, p.velocity) / 2; }", "energy");
    std::printf("%.9g\n", clave::sum(energy(particles)));
}
