#pragma once

#include "core/base/members.h"

#include <compare>
#include <string>

namespace kp {

struct CudaVersion {
    int major = 0;
    int minor = 0;

    /// From the driver's form, in which 13.0 is 13000.
    static CudaVersion fromEncoded(int encoded) { return {encoded / 1000, encoded % 1000 / 10}; }
    int encoded() const { return 1000 * major + 10 * minor; }
    std::string toString() const { return std::to_string(major) + '.' + std::to_string(minor); }
    auto operator<=>(const CudaVersion&) const = default;
};
KP_MEMBERS(CudaVersion, major, minor)

} // namespace kp
