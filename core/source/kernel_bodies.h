#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kp {

/// The source with the bodies of its kernels left out. Where two sources give the same text, their kernels have
/// the same parameters, so the slow compile that names parameters need not be repeated. In any doubt, a body stays.
std::string withoutKernelBodies(std::string_view source);

/// The same, but each body takes its parameters' addresses. Debug information leaves out a large or a __grid_constant__
/// parameter that nothing uses.
std::string withStubsForKernels(std::string_view source);

/// The source with a kernel of that name which calls the plain `function`, and has its parameters. What the function
/// returns goes to a last one, `result`. Lines stay where they were. Nothing where it defines no such function.
std::optional<std::string> withKernelCalling(std::string_view source, std::string_view function,
                                             std::string_view kernel);

} // namespace kp
