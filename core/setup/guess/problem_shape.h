#pragma once

#include "core/setup/argument_slots.h"

#include <span>

namespace kp {

/// A guess at the data that a kernel works on. It holds together because every size gets the same value, and
/// every buffer room for their product.
struct ProblemShape {
    std::vector<std::string> sizes;   ///< The parameters that hold sizes, or the name of a variable to stand in.
    bool isSizeInvented = false;      ///< No parameter does.
    std::string sizeValue;            ///< The guess for each.
    std::vector<std::string> extents; ///< The buffers' shape, x first, in terms of the sizes.
};

/// `knownSize` is a size even if its name does not tell; it may be empty.
ProblemShape guessShape(const KernelTraits& traits, std::span<const ArgumentSlot> arguments,
                        const std::string& knownSize);

/// For a scalar that is none of the sizes.
std::string guessScalar(const ArgumentSlot& slot, const ProblemShape& shape, std::span<const ArgumentSlot> all);

/// The slowest axis comes first.
std::vector<std::string> guessBufferShape(const Kernel& kernel, const ProblemShape& shape, const ArgumentSlot& pointer);

bool canHoldSize(const ArgumentSlot& slot);

/// The three sides. `define` is the name of a build's define that looks like the block's side, or empty.
std::vector<std::string> guessBlock(const Kernel& kernel, const std::string& define);

/// The 3 of `rgb[3 * i]`.
std::uint64_t channelsOf(const Kernel& kernel, const ArgumentSlot& pointer);

/// How far one block reaches along an axis: "blockDim.x", "4 * blockDim.x" or "32".
std::string placesPerBlock(const KernelTraits& traits, std::size_t axis);

/// Enough blocks to cover the shape, for each axis that the kernel reads.
std::vector<std::string> guessBlockCounts(const KernelTraits& traits, const ProblemShape& shape);

/// "16, 16" for 16, 16 and 1.
std::string listOfSides(std::vector<std::string> sides);

/// The text of a grid with at least these counts, in whole clusters.
std::string gridOf(std::vector<std::string> blockCounts, std::string_view cluster);

/// "blockDim.x * blockDim.y" for two axes.
std::string threadsPerBlock(std::size_t axes);

} // namespace kp
