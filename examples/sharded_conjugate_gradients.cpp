// Solves Poisson's equation on a square grid by conjugate gradients, with the rows split over MPI ranks:
//   mpirun -np 4 sharded_conjugate_gradients

#include <clave/mpi.hpp>

#include <cstdio>
#include <utility>
#include <vector>

using clave::mpi::Sharded;

/// Each rank makes only its own rows.
clave::mpi::ShardedSparse<float> laplacian(const clave::mpi::Group& group, std::size_t side) {
    const clave::mpi::Partition own(group, side * side);
    std::vector<std::size_t> rows;
    std::vector<std::size_t> columns;
    std::vector<float> values;
    for (std::size_t i = own.first(); i < own.last(); ++i) {
        const auto add = [&](std::size_t column, float value) {
            rows.push_back(i - own.first());
            columns.push_back(column);
            values.push_back(value);
        };
        add(i, 4);
        for (const std::size_t stride : {std::size_t{1}, side}) {
            if (i / stride % side > 0) add(i - stride, -1);
            if (i / stride % side < side - 1) add(i + stride, -1);
        }
    }
    const clave::Device dev = group.device();
    return {group, clave::SparseMatrix<float>::from_triplets({own.last() - own.first(), side * side},
                                                             upload(dev, rows), upload(dev, columns),
                                                             upload(dev, values))};
}

int main() {
    constexpr std::size_t side = 24;
    const auto group = clave::mpi::Group::world();
    const auto a = laplacian(group, side);
    const Sharded<float> b = clave::mpi::full<float>(group, side * side, 1);

    Sharded<float> x = clave::mpi::zeros<float>(group, b.size());
    Sharded<float> residual = b.clone();
    Sharded<float> direction = b.clone();
    float squared = dot(residual, residual);
    const float enough = 1e-10F * squared;
    int iterations = 0;
    for (; iterations < 1000 && squared > enough; ++iterations) {
        const Sharded<float> image = matvec(a, direction);
        const float step = squared / dot(direction, image);
        x += step * direction;
        residual -= step * image;
        const float previous = std::exchange(squared, dot(residual, residual));
        direction = residual + squared / previous * direction;
    }

    // Every rank takes part in a reduction, also if only one prints it.
    const float average = mean(x);
    const float error = norm(b - matvec(a, x)) / norm(b);
    if (group.rank() == 0)
        std::printf("%d iterations, mean %.7g, relative residual %.1e\n", iterations, average, error);
}
