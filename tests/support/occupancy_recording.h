#pragma once

#include "core/device/occupancy.h"

#include <map>

/// A driver's answers on occupancy, kept as text so that they can be checked again without a GPU.
namespace kp::test {

struct DriverAnswer {
    int blocks = 0;        ///< From cuOccupancyMaxActiveBlocksPerMultiprocessor; -1 where that failed.
    bool launches = false; ///< Whether cuLaunchKernel took such a block.
};

struct RecordedOccupancy {
    std::string symbol;
    KernelResources resources;     ///< Registers and shared memory are the driver's, barriers the compiler's.
    std::uint32_t launchBound = 0; ///< 0 without __launch_bounds__.
    /// By dynamic shared bytes, one for each of the recording's block sizes.
    std::map<std::uint32_t, std::vector<DriverAnswer>> answers;
};

struct OccupancyRecording {
    std::string origin; ///< The GPU and its driver.
    std::map<std::string, std::uint32_t> attributes;
    std::vector<std::uint32_t> blockSizes;
    std::vector<RecordedOccupancy> kernels;

    std::size_t answerCount() const;
};

std::string toText(const OccupancyRecording& recording);
OccupancyRecording parseOccupancyRecording(const std::string& text);

/// A line for each attribute that Kernelpad's table has otherwise.
std::vector<std::string> differencesInFacts(const OccupancyRecording& recording);
/// A line for each answer that Kernelpad gives otherwise. It must give 0 exactly where the launch was refused.
std::vector<std::string> differencesInAnswers(const OccupancyRecording& recording);
/// How many there are, and the first few; empty for none.
std::string summarizeDifferences(const std::vector<std::string>& differences);

} // namespace kp::test
