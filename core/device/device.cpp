#include "core/device/device.h"

#include <fmt/format.h>

namespace kp {

std::string DeviceId::text() const {
    if (kind == DeviceKind::Simulator)
        return host.empty() ? "cpu" : host + ":cpu";
    return fmt::format("{}:{}", host.empty() ? "gpu" : host, index);
}

std::string DeviceInfo::description() const {
    return id.host.empty() ? name : fmt::format("{} on {}", name, id.host);
}

bool DeviceInfo::isSameModelAs(const DeviceInfo& other) const {
    return id.kind == other.id.kind && name == other.name && multiprocessors == other.multiprocessors;
}

DeviceInfo simulatorInfo() {
    return {.id = {DeviceKind::Simulator},
            .name = "CPU simulator",
            .capability = 90,
            .can = {.measureTime = false,
                    .interpretPtx = true,
                    .observeThreads = true,
                    .stopKernels = true,
                    .launchClusters = true},
            .maxThreadsPerBlock = 1024,
            .maxBlock = {1024, 1024, 64},
            .maxGrid = {2'147'483'647, 65'535, 65'535},
            .maxSharedBytesPerBlock = 227U << 10U};
}

} // namespace kp
