#pragma once

#include <clave/array.hpp>
#include <clave/cache.hpp>
#include <clave/device.hpp>
#include <clave/elementwise.hpp>
#include <clave/error.hpp>
#include <clave/eval.hpp>
#include <clave/geometry.hpp>
#include <clave/image.hpp>
#include <clave/io.hpp>
#include <clave/kernel.hpp>
#include <clave/linalg.hpp>
#include <clave/program.hpp>
#include <clave/sources.hpp>
#include <clave/structs.hpp>
#include <clave/vector_types.hpp>
