#pragma once

#include "core/device/device.h"
#include "core/gpu/handles.h"

namespace kp {

/// Queues a kernel on a grid and a block of one dimension.
template <typename... Arguments>
void launchPlainly(CUfunction function, unsigned blocks, unsigned threads, Arguments... arguments) {
    std::array<void*, sizeof...(Arguments)> addresses{&arguments...};
    KP_CUDA(cuLaunchKernel, function, blocks, 1, 1, threads, 1, 1, 0, nullptr, addresses.data(), nullptr);
}

/// Kernelpad's own small kernels. They are PTX, so a machine that only runs kernels needs no compiler.
class ServiceKernels {
public:
    /// Their names start with this, which tells them from the user's in a trace.
    static constexpr std::string_view namePrefix = "kernelpad_service_";

    ServiceKernels();

    /// A 64-bit sum over each range that any change of contents or order is all but sure to alter. It waits for them.
    std::vector<std::uint64_t> checksums(std::span<const DeviceRange> ranges);

    /// Measures the clock of the multiprocessors, by counting cycles for a known time.
    double clockMHz();

    /// Blocks the stream while it lives, so that what is queued behind it then runs with no gaps left by the host.
    class Hold {
    public:
        explicit Hold(ServiceKernels& kernels);
        Hold(const Hold&) = delete;
        Hold& operator=(const Hold&) = delete;
        ~Hold();

    private:
        volatile std::uint8_t* m_isReleased;
    };

private:
    CUfunction function(std::string_view name) const;

    ModuleHandle m_module;
    PinnedMemory m_mailbox;
    DeviceMemory m_sums;
    std::size_t m_sumCapacity = 0;
};

} // namespace kp
