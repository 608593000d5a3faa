#pragma once

#include <string>
#include <string_view>

namespace kp {

/// The source with the bodies of its kernels left out. Where two sources give the same text, their kernels have
/// the same parameters, so the slow compile that names parameters need not be repeated. In any doubt, a body stays.
std::string withoutKernelBodies(std::string_view source);

/// The same, but each body takes its parameters' addresses. Debug information leaves out a large or a __grid_constant__
/// parameter that nothing uses.
std::string withStubsForKernels(std::string_view source);

} // namespace kp
