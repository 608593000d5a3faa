#pragma once

#include "core/base/members.h"

#include <cstdint>

namespace kp {

/// As a kernel sees it.
using DeviceAddress = std::uint64_t;

struct DeviceRange {
    DeviceAddress address = 0;
    std::uint64_t bytes = 0;

    bool holds(DeviceAddress place) const { return place - address < bytes; }
};
KP_MEMBERS(DeviceRange, address, bytes)

} // namespace kp
