#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace kp {

/// What the addresses and the branches of one PTX entry depend on.
struct DataFlow {
    bool ignoresData = false; ///< As in KernelTraits.
    std::vector<std::size_t> loopParameters;

    std::vector<std::size_t> loadedParameters;
    /// The special registers, such as %ctaid.y, that addresses are made from. Nothing where calls hide some.
    std::optional<std::vector<std::string_view>> addressIndices;
};

/// It disregards the order of the instructions, and so errs on the side of a dependence.
DataFlow readDataFlow(std::string_view body);

} // namespace kp
