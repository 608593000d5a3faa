#pragma once

#include <string_view>

/// What a header is for, as its name tells.
namespace kp::adapt {

/// Of C, C++, POSIX or the host compiler.
bool isStandardHeader(std::string_view name);

/// Whether it includes <stdint.h>, as most of the C++ library and of the toolkit's libraries do.
bool bringsFixedWidthIntegers(std::string_view name);

/// One of the toolkit's that kernels use. The rest declare host functions, and many do not compile with NVRTC.
bool isDeviceHeader(std::string_view name);

} // namespace kp::adapt
