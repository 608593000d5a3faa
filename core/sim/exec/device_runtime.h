#pragma once

#include "core/device/launch_plan.h"

#include <map>
#include <variant>

namespace kp::sim {

/// A launch from a kernel. Its parameters are packed as the kernel has them.
struct ChildLaunch {
    DeviceAddress kernel = 0;
    Dim3 grid;
    Dim3 block;
    std::uint32_t sharedBytes = 0;
    Bytes parameters;
};

struct ChildCopy {
    DeviceRange target;
    DeviceAddress source = 0;
};

struct ChildFill {
    DeviceRange target;
    std::uint8_t value = 0;
};

using ChildWork = std::variant<ChildLaunch, ChildCopy, ChildFill>;

/// What the threads of one launch have asked of the device's own runtime. A kernel that can ask runs on one thread.
///
/// A kernel cannot wait for the work that it queues, so all of that runs once its grid has ended, in order.
struct DeviceRuntime {
    std::uint64_t heapBytes = 0;
    std::map<DeviceAddress, ChildLaunch> prepared; ///< By the buffer that is being filled with the parameters.
    std::vector<ChildWork> queued;
    std::vector<ChildWork> queuedAtTail;
    std::map<std::pair<std::uint64_t, unsigned>, std::uint32_t> lastErrors; ///< By block and thread.
    std::map<std::string_view, DeviceAddress> texts;
};

} // namespace kp::sim
