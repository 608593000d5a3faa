#pragma once

#include "resources/runtime/stand_in/streams.h"

namespace kp::runtime {

/// A kernel that the server has loaded.
struct Kernel {
    std::uint64_t id = 0;
    KernelFacts facts{};
    std::vector<std::uint64_t> parameterBytes;
    int mostDynamicSharedBytes = 0;
    int sharedCarveout = cudaSharedmemCarveoutDefault;
    bool allowsLargeClusters = false;
};

/// By the address of its stub on the host.
Kernel& kernelOf(const void* function);

/// A launch with its own copy of the arguments.
struct KernelWork {
    const void* function = nullptr;
    dim3 grid;
    dim3 block;
    std::size_t sharedBytes = 0;
    Shape cluster{};
    bool isCooperative = false;
    std::string parameters;
    std::vector<void*> arguments; ///< Into `parameters`.
};

/// Fills in the parameters. Throws for a launch that the device would refuse.
Work launchWork(KernelWork launch, void** arguments);

} // namespace kp::runtime
