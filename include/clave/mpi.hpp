#pragma once

// Arrays over several devices and machines, one MPI rank a device. Link `clave::mpi`.

#include <clave/clave.hpp>
#include <clave/mpi/elementwise.hpp>
#include <clave/mpi/group.hpp>
#include <clave/mpi/io.hpp>
#include <clave/mpi/linalg.hpp>
#include <clave/mpi/operations.hpp>
#include <clave/mpi/sharded.hpp>
