#include "core/device/occupancy.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <cuda_occupancy.h>

#include <algorithm>

namespace kp {
namespace {

constexpr std::uint32_t deepestBlock = 64;

/// The calculator counts in int. Anything this large is over every limit already.
int capped(std::uint64_t amount) {
    return static_cast<int>(std::min<std::uint64_t>(amount, 1U << 19U));
}

cudaOccDeviceProp propertiesOf(const Architecture& architecture) {
    cudaOccDeviceProp properties;
    properties.computeMajor = architecture.capability / 10;
    properties.computeMinor = architecture.blocks > 0 ? 0 : architecture.capability % 10;
    properties.maxThreadsPerBlock = Architecture::threadsPerBlock;
    properties.maxThreadsPerMultiprocessor = static_cast<int>(architecture.warps * Architecture::threadsPerWarp);
    properties.regsPerBlock = static_cast<int>(architecture.registersPerBlock);
    properties.regsPerMultiprocessor = Architecture::registers;
    properties.warpSize = Architecture::threadsPerWarp;
    properties.sharedMemPerBlock = Architecture::usualSharedBytesPerBlock;
    properties.sharedMemPerMultiprocessor = architecture.sharedBytes;
    properties.sharedMemPerBlockOptin = architecture.sharedBytesPerBlock();
    properties.reservedSharedMemPerBlock = architecture.reservedSharedBytes();
    properties.numSms = 1;
    return properties;
}

cudaOccResult calculate(const OccupancyInput& input) {
    const cudaOccDeviceProp properties = propertiesOf(input.architecture);
    cudaOccFuncAttributes attributes;
    attributes.maxThreadsPerBlock = Architecture::threadsPerBlock;
    attributes.numRegs = capped(input.resources.registers);
    attributes.sharedSizeBytes = capped(input.resources.sharedBytes);
    attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    attributes.maxDynamicSharedSizeBytes = capped(input.shape.dynamicSharedBytes);
    attributes.numBlockBarriers = capped(input.resources.barriers);
    const cudaOccDeviceState state;
    cudaOccResult result{};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                                capped(input.shape.threads.volume()),
                                                attributes.maxDynamicSharedSizeBytes) != CUDA_OCC_SUCCESS) {
        throw missing("Kernelpad was built with CUDA headers that do not know sm_{}. Build it with a newer toolkit.",
                      input.architecture.capability);
    }
    if (const auto blocks = static_cast<int>(input.architecture.blocks); blocks > 0) {
        result.blockLimitBlocks = blocks;
        result.blockLimitBarriers = blocks / std::max(attributes.numBlockBarriers, 1); // It has one for each block.
        result.activeBlocksPerMultiprocessor =
            std::min(result.activeBlocksPerMultiprocessor, result.blockLimitBarriers);
    }
    return result;
}

struct Sweep {
    std::uint32_t stride = 1;
    std::uint32_t last = 0;
};

Sweep sweepOf(OccupancyAxis axis, const Architecture& architecture) {
    constexpr std::uint32_t finestSharedUnit = 128;
    if (axis == OccupancyAxis::SharedMemory)
        return {finestSharedUnit, architecture.sharedBytesPerBlock()};
    return {1, axis == OccupancyAxis::Registers ? Architecture::registersPerThread : Architecture::threadsPerBlock};
}

} // namespace

std::vector<OccupancyLimit> Occupancy::limits() const {
    std::vector<OccupancyLimit> reached;
    for (const BlockAllowance& each : allowances) {
        if (each.blocks == blocks)
            reached.push_back(each.limit);
    }
    return reached;
}

bool Occupancy::isLimitedBy(OccupancyLimit limit) const {
    return std::any_of(allowances.begin(), allowances.end(),
                       [&](const BlockAllowance& each) { return each.limit == limit && each.blocks == blocks; });
}

std::string blockSizeProblem(const OccupancyInput& input) {
    const Dim3& block = input.shape.threads;
    if (block.volume() == 0 || block.volume() > Architecture::threadsPerBlock) {
        return fmt::format("A block has from 1 to {} threads, not {}.", groupDigits(Architecture::threadsPerBlock),
                           groupDigits(block.volume()));
    }
    if (block.z > deepestBlock)
        return fmt::format("A block's z size is at most {}, not {}.", deepestBlock, block.z);
    if (input.requiredBlock && *input.requiredBlock != block)
        return fmt::format("The kernel was compiled for a block of {}.", toString(*input.requiredBlock));
    if (input.maxBlock && block.volume() > input.maxBlock->volume())
        return fmt::format("The kernel's __launch_bounds__ allow {}.", counted(input.maxBlock->volume(), "thread"));
    return {};
}

Occupancy occupancyOf(const OccupancyInput& input) {
    using enum OccupancyLimit;
    Occupancy occupancy{.maxWarps = input.architecture.warps};
    if (!blockSizeProblem(input).empty()) {
        occupancy.allowances = {{BlockSize, 0}};
        return occupancy;
    }
    const cudaOccResult result = calculate(input);
    const auto threads = static_cast<std::uint32_t>(input.shape.threads.volume());
    occupancy.blocks = static_cast<std::uint32_t>(result.activeBlocksPerMultiprocessor);
    occupancy.warps = occupancy.blocks * ((threads - 1) / Architecture::threadsPerWarp + 1);
    occupancy.allocatedSharedBytes = static_cast<std::uint32_t>(result.allocatedSharedMemPerBlock);
    // One barrier is what every block slot comes with, so only further ones are something to give up.
    const int byBarriers = input.resources.barriers > 1 ? result.blockLimitBarriers : INT_MAX;
    for (const auto& [limit, blocks] : {std::pair{Registers, result.blockLimitRegs},
                                        {SharedMemory, result.blockLimitSharedMem},
                                        {Barriers, byBarriers},
                                        {Warps, result.blockLimitWarps},
                                        {Blocks, result.blockLimitBlocks}}) {
        if (blocks != INT_MAX)
            occupancy.allowances.push_back({limit, static_cast<std::uint32_t>(blocks)});
    }
    return occupancy;
}

std::uint64_t valueOn(OccupancyAxis axis, const OccupancyInput& input) {
    if (axis == OccupancyAxis::SharedMemory)
        return input.sharedBytes();
    return axis == OccupancyAxis::Registers ? input.resources.registers : input.shape.threads.volume();
}

OccupancyInput withValue(OccupancyAxis axis, std::uint32_t value, OccupancyInput input) {
    switch (axis) {
    case OccupancyAxis::BlockSize:
        input.shape.threads = {value};
        input.requiredBlock.reset();
        break;
    case OccupancyAxis::Registers:
        input.resources.registers = value;
        break;
    case OccupancyAxis::SharedMemory:
        input.resources.sharedBytes = 0;
        input.shape.dynamicSharedBytes = value;
        break;
    }
    return input;
}

std::vector<OccupancyStep> occupancyCurve(OccupancyAxis axis, const OccupancyInput& input) {
    const Sweep sweep = sweepOf(axis, input.architecture);
    std::vector<OccupancyStep> steps;
    for (std::uint32_t value = sweep.stride; value <= sweep.last; value += sweep.stride) {
        const Occupancy here = occupancyOf(withValue(axis, value, input));
        if (!steps.empty() && steps.back().blocks == here.blocks && steps.back().warps == here.warps)
            steps.back().last = value;
        else
            steps.push_back({value, here.blocks, here.warps});
    }
    return steps;
}

} // namespace kp
