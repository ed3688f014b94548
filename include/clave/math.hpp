#pragma once

// The floating-point functions, which are element-wise functions like any other. Integers of up to 16 bits
// become `float`, and wider ones a `PromotedDouble`. Special values are C99's; docs/maths.md has the error
// bounds.

#include <clave/elementwise.hpp>
