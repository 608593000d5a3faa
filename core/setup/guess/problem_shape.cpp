#include "core/setup/guess/problem_shape.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/setup/guess/name_roles.h"
#include "core/setup/texture_text.h"

#include <algorithm>
#include <bit>

namespace kp {
namespace {

/// M, N and K are the sides of matrices; any other three or more sizes probably span one array.
bool spanOneArray(const std::vector<std::string>& sizes) {
    return sizes.size() >= 3 &&
           std::none_of(sizes.begin(), sizes.end(), [](const std::string& name) { return toLower(name) == "k"; });
}

/// Any other kernel keeps its problem when a printf is added to it.
bool onlyPrints(const KernelTraits& traits, std::span<const ArgumentSlot> arguments) {
    return traits.prints && traits.variableSymbols.empty() &&
           std::ranges::all_of(arguments, [](const ArgumentSlot& each) { return each.kind() == ArgumentKind::Scalar; });
}

/// M x K, K x N or M x N, for the three buffers of a kernel with just those sizes. Otherwise empty.
std::vector<std::string> shapeInProduct(const Kernel& kernel, const ProblemShape& shape, const ArgumentSlot& pointer) {
    std::vector<std::string> sizes = shape.sizes;
    std::ranges::sort(sizes, {}, toLower);
    std::vector<std::string> matrices;
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.type.kind == TypeKind::Pointer)
            matrices.push_back(parameter.name);
    }
    if (toLower(join(sizes, " ")) != "k m n" || matrices.size() != 3)
        return {};
    std::ranges::stable_sort(matrices, {}, namesAnOutput);
    if (pointer.path == matrices[0])
        return {sizes[1], sizes[0]};
    return {sizes[pointer.path == matrices[1] ? 0 : 1], sizes[2]};
}

/// The fixed side that the kernel assumes for a block, as in `blockIdx.x * TILE + threadIdx.x`; or 0.
std::uint32_t fixedSide(const KernelTraits& traits, std::size_t axis) {
    const BlockSpan& span = traits.indexing.blockSpans.at(axis);
    return span.isTimesBlockSize || span.count < 2 ? 0 : span.count;
}

std::string blocksAlong(const KernelTraits& traits, const ProblemShape& shape, std::size_t axis) {
    std::string places = shape.extents.at(axis);
    if (traits.dimensions == 1) {
        const RowOwner rows = shape.extents.size() > 1 ? traits.indexing.rows : RowOwner::None;
        places = join(std::span(shape.extents).subspan(rows == RowOwner::None ? 0 : 1), " * ");
        if (rows == RowOwner::Block)
            return places;
    }
    return fmt::format("cdiv({}, {})", places, placesPerBlock(traits, axis));
}

} // namespace

bool canHoldSize(const ArgumentSlot& slot) {
    if (slot.kind() == ArgumentKind::Texture)
        return false;
    return slot.type.kind == TypeKind::Scalar && !isFloating(slot.type.scalar) && slot.type.size >= 4 &&
           slot.bitWidth == 0;
}

ProblemShape guessShape(const KernelTraits& traits, std::span<const ArgumentSlot> arguments,
                        const std::string& knownSize) {
    ProblemShape shape;
    bool isLoopedOver = false;
    for (const NameRole role : {NameRole::Width, NameRole::Count, NameRole::Height, NameRole::Depth}) {
        for (const ArgumentSlot& slot : arguments) {
            if (!canHoldSize(slot) || roleOfName(slot.path) != role ||
                shape.sizes.size() == limits::bufferDimensions - 1)
                continue;
            const bool isRowLength =
                traits.dimensions == 1 && traits.indexing.rowParameter == slot.parameter && !contains(slot.path, ".");
            shape.sizes.insert(isRowLength ? shape.sizes.begin() : shape.sizes.end(), slot.path);
            isLoopedOver = isLoopedOver || std::ranges::count(traits.loopParameters, slot.parameter) > 0;
        }
    }
    if (shape.sizes.empty() && !knownSize.empty())
        shape.sizes = {knownSize};
    const bool hasRows = shape.sizes.size() > 1 || traits.indexing.rows != RowOwner::None;
    const std::size_t rank =
        std::max<std::size_t>(traits.dimensions, spanOneArray(shape.sizes) ? shape.sizes.size() : (hasRows ? 2 : 1));

    constexpr std::array<std::string_view, 5> usual{"1<<20", "256", "64", "16", "8"};
    constexpr std::array<std::string_view, 5> few{"8", "4", "2", "2", "2"};
    const bool isFew = onlyPrints(traits, arguments);
    shape.sizeValue = (isFew ? few : usual).at(std::min(rank, usual.size()) - 1);
    // All the blocks must fit on the device at once, or the work grows with the square of the size.
    if ((traits.syncsGrid || (isLoopedOver && !isFew)) && rank == 1)
        shape.sizeValue = "1<<12";
    constexpr std::uint32_t shortestRow = 32;
    constexpr std::uint32_t longestRow = 8192;
    if (const std::uint32_t row = traits.indexing.rowLength;
        shape.sizes.empty() && traits.dimensions == 2 && row >= shortestRow && row <= longestRow)
        shape.sizeValue = std::to_string(row);

    shape.isSizeInvented = shape.sizes.empty();
    if (shape.isSizeInvented) {
        const bool isTaken =
            std::any_of(arguments.begin(), arguments.end(), [](const auto& each) { return each.path == "n"; });
        shape.sizes.emplace_back(isTaken ? "elements" : "n");
    }
    for (std::size_t axis = 0; axis < rank; ++axis)
        shape.extents.push_back(shape.sizes[std::min(axis, shape.sizes.size() - 1)]);
    return shape;
}

std::string guessScalar(const ArgumentSlot& slot, const ProblemShape& shape, std::span<const ArgumentSlot> all) {
    if (slot.type.kind == TypeKind::Enum)
        return slot.type.enumerators.empty() ? "0" : slot.type.enumerators.front().name;
    if (slot.type.kind == TypeKind::Array)
        return "1";
    if (slot.type.scalar == Scalar::Bool)
        return "true";
    if (isFloating(slot.type.scalar))
        return "2.0";
    const NameRole role = roleOfName(slot.path);
    if (role == NameRole::Start || slot.bitWidth != 0)
        return "0";
    if (role != NameRole::Pitch || !canHoldSize(slot) || shape.extents.size() < 2)
        return role == NameRole::Repeats ? "16" : "1";
    // cudaMallocPitch() gives a size_t, which counts bytes.
    const auto pointer = std::ranges::find(all, ArgumentKind::Buffer, &ArgumentSlot::kind);
    const bool isInBytes =
        slot.type.size == sizeof(std::size_t) && contains(toLower(slot.path), "pitch") && pointer != all.end();
    const std::uint64_t unit = isInBytes ? pointer->type.element().size : 1;
    return unit > 1 ? fmt::format("{} * {}", shape.extents.front(), unit) : shape.extents.front();
}

std::vector<std::string> guessBufferShape(const Kernel& kernel, const ProblemShape& shape,
                                          const ArgumentSlot& pointer) {
    if (std::vector<std::string> matrix = shapeInProduct(kernel, shape, pointer); !matrix.empty())
        return matrix;
    std::vector<std::string> axes(shape.extents.rbegin(), shape.extents.rend());
    if (const std::uint64_t channels = channelsOf(kernel, pointer); channels > 1)
        axes.push_back(std::to_string(channels));
    return axes;
}

std::vector<std::string> guessBlock(const Kernel& kernel, const std::string& define) {
    const KernelTraits& traits = kernel.traits;
    const auto dimensions = static_cast<std::size_t>(traits.dimensions);
    const auto sidesOf = [](const Dim3& size) {
        return std::vector{std::to_string(size.x), std::to_string(size.y), std::to_string(size.z)};
    };
    if (traits.requiredBlock)
        return sidesOf(*traits.requiredBlock);
    if (!define.empty() && dimensions < 3)
        return {define, dimensions == 2 ? define : "1", "1"};

    constexpr std::array<Dim3, 3> usual{{{256}, {16, 16}, {8, 8, 4}}};
    constexpr std::array<Dim3, 3> few{{{4}, {2, 2}, {2, 2, 2}}};
    Dim3 block = (onlyPrints(traits, argumentSlots(kernel)) ? few : usual).at(dimensions - 1);
    if (dimensions == 1 && traits.smallestSharedArray != 0)
        block.x = std::min(block.x, std::bit_floor(traits.smallestSharedArray));
    const std::array sides{&block.x, &block.y, &block.z};
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
        if (const std::uint32_t side = fixedSide(traits, axis))
            *sides.at(axis) = side;
    }
    constexpr std::uint64_t mostThreads = 1024;
    while (block.volume() >
           std::clamp<std::uint64_t>(traits.maxBlock.value_or(Dim3{mostThreads}).volume(), 1, mostThreads))
        (block.z > 1 ? block.z : (block.y > 1 ? block.y : block.x)) /= 2;
    return sidesOf(block);
}

std::uint64_t channelsOf(const Kernel& kernel, const ArgumentSlot& pointer) {
    constexpr std::uint64_t mostChannels = 64;
    const IndexPattern& indexing = kernel.traits.indexing;
    const bool isKnown =
        pointer.path == kernel.parameters[pointer.parameter].name && pointer.parameter < indexing.bytesPerIndex.size();
    const std::uint64_t stride = isKnown ? indexing.bytesPerIndex[pointer.parameter] : 0;
    const std::uint64_t elementBytes = pointer.type.element().size;
    if (stride == 0) // Room for whatever a void* is cast to.
        return elementBytes == 0 ? 16 : 1;
    const std::uint64_t step = std::max<std::uint64_t>(elementBytes, 1) * indexing.boundStep;
    return std::clamp<std::uint64_t>((stride + step - 1) / step, 1, mostChannels);
}

std::string placesPerBlock(const KernelTraits& traits, std::size_t axis) {
    const std::uint64_t step = axis == 0 ? traits.indexing.boundStep : 1;
    if (const std::uint32_t side = fixedSide(traits, axis))
        return std::to_string(side * step);
    const std::uint64_t factor = std::max(traits.indexing.blockSpans.at(axis).count, 1U) * step;
    return fmt::format("{}blockDim.{}", factor > 1 ? fmt::format("{} * ", factor) : "", "xyz"[axis]);
}

std::vector<std::string> guessBlockCounts(const KernelTraits& traits, const ProblemShape& shape) {
    std::vector<std::string> counts(static_cast<std::size_t>(traits.dimensions));
    for (std::size_t axis = 0; axis < counts.size(); ++axis)
        counts[axis] = blocksAlong(traits, shape, axis);
    return counts;
}

std::string listOfSides(std::vector<std::string> sides) {
    while (sides.size() > 1 && sides.back() == "1")
        sides.pop_back();
    return join(sides, ", ");
}

std::string gridOf(std::vector<std::string> blockCounts, std::string_view cluster) {
    const auto clusterSides = splitList(cluster);
    blockCounts.resize(std::clamp<std::size_t>(clusterSides.size(), blockCounts.size(), 3), "1");
    for (std::size_t axis = 0; axis < std::min(blockCounts.size(), clusterSides.size()); ++axis) {
        if (parseUnsigned(clusterSides[axis]).value_or(0) > 1)
            blockCounts[axis] = fmt::format("cdiv({0}, {1}) * {1}", blockCounts[axis], clusterSides[axis]);
    }
    return listOfSides(std::move(blockCounts));
}

std::string threadsPerBlock(std::size_t axes) {
    constexpr std::array<const char*, 3> products{"blockDim.x", "blockDim.x * blockDim.y",
                                                  "blockDim.x * blockDim.y * blockDim.z"};
    return products.at(std::clamp<std::size_t>(axes, 1, 3) - 1);
}

} // namespace kp
