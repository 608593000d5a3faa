#include "core/device/device.h"

namespace kp {

DeviceInfo simulatorInfo() {
    return {.kind = DeviceKind::Simulator,
            .name = "CPU simulator",
            .capability = 90,
            .maxThreadsPerBlock = 1024,
            .maxBlock = {1024, 1024, 64},
            .maxGrid = {2'147'483'647, 65'535, 65'535},
            .maxSharedBytesPerBlock = 227U << 10U,
            .hasClusters = true};
}

} // namespace kp
