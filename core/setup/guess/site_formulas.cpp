#include "core/setup/guess/site_formulas.h"

#include "core/base/text.h"
#include "core/setup/guess/name_roles.h"

#include <algorithm>

namespace kp {
namespace {

/// The most that is taken for a count of channels or the width of a border.
constexpr std::uint64_t smallNumber = 64;

std::string productOf(std::span<const std::string> factors) {
    std::vector<std::string> terms;
    terms.reserve(factors.size());
    for (const std::string& factor : factors)
        terms.push_back(contains(factor, " + ") ? '(' + factor + ')' : factor);
    return join(terms, " * ");
}

std::string times(std::uint64_t factor, const std::string& formula) {
    return factor == 1 ? formula : fmt::format("{} * {}", factor, formula);
}

std::vector<std::string> reversed(std::vector<std::string> list) {
    std::reverse(list.begin(), list.end());
    return list;
}

std::vector<std::string> withChannels(std::vector<std::string> shape, std::uint64_t channels) {
    if (channels > 1)
        shape.push_back(std::to_string(channels));
    return shape;
}

std::size_t axesOf(const Dim3& size) {
    return size.z > 1 ? 3 : (size.y > 1 ? 2 : 1);
}

} // namespace

SiteFormulas::SiteFormulas(const Kernel& kernel, SiteNumbers numbers, SiteChanges changes)
    : m_kernel(kernel), m_slots(argumentSlots(kernel)), m_numbers(std::move(numbers)), m_changes(std::move(changes)),
      m_blockCounts(guessBlockCounts(kernel.traits, m_numbers.shape)) {
    if (!m_numbers.grid)
        return;
    const Dim3 grid = *m_numbers.grid;
    m_blockCounts.resize(std::max(m_blockCounts.size(), axesOf(grid)), "1");
    for (std::size_t axis = 0; axis < m_blockCounts.size(); ++axis) {
        const std::string usual = m_blockCounts[axis];
        const std::optional<std::string> explained = explainBlockCount(axis, usual, grid[axis]);
        m_blockCounts[axis] = explained.value_or(looseBlockCount(axis, usual, grid[axis]));
        m_doesGridOutrunSizes = m_doesGridOutrunSizes || (!explained && m_numbers.valueOf(usual) < grid[axis]);
    }
}

std::optional<std::string> SiteFormulas::explainBlockCount(std::size_t axis, const std::string& usual,
                                                           std::uint64_t count) const {
    if (gives(usual, count))
        return usual;
    const ProblemShape& shape = m_numbers.shape;
    if (axis >= static_cast<std::size_t>(m_kernel.traits.dimensions))
        return std::nullopt;
    std::vector<std::string> lengths{shape.extents.at(axis)};
    lengths.insert(lengths.end(), shape.sizes.begin(), shape.sizes.end());
    if (m_kernel.traits.dimensions == 1)
        lengths.push_back(productOf(shape.extents));
    const std::string side = fmt::format("blockDim.{}", "xyz"[axis]);
    const std::string reach = placesPerBlock(m_kernel.traits, axis);
    for (const std::string& length : lengths) {
        for (const std::string& formula :
             {fmt::format("cdiv({}, {})", length, reach), fmt::format("cdiv({}, {})", length, side), length}) {
            if (gives(formula, count))
                return formula;
        }
    }
    // A single block is single by design, as a rule; any other count may be that of equal shares.
    for (const std::string& length : lengths) {
        if (count == 1 || m_numbers.valueOf(length) % count != 0)
            continue;
        const std::uint64_t share = m_numbers.valueOf(length) / count;
        const std::uint64_t threads = m_numbers.block[axis];
        const bool followsBlock = threads > 1 && share % threads == 0 && contains(reach, side);
        return fmt::format("cdiv({}, {})", length, followsBlock ? times(share / threads, side) : std::to_string(share));
    }
    return std::nullopt;
}

std::string SiteFormulas::looseBlockCount(std::size_t axis, const std::string& usual, std::uint64_t count) const {
    const bool isUnchanged = m_changes.integers.empty() && !m_changes.isBlockChanged;
    if (isUnchanged || count == 1 || usual == "1")
        return std::to_string(count);
    if (count < 2 * m_numbers.valueOf(usual))
        return usual;
    // So many threads have some other reason than the sizes, and so their number is kept.
    return fmt::format("max({}, cdiv({}, blockDim.{}))", usual, count * m_numbers.block[axis], "xyz"[axis]);
}

std::string SiteFormulas::shapeOf(const ArgumentSlot& pointer) const {
    const auto stated = m_numbers.elements.find(pointer.path);
    return join(stated != m_numbers.elements.end() ? statedShape(pointer, stated->second) : guessedShape(pointer),
                ", ");
}

SiteFormulas::Shape SiteFormulas::statedShape(const ArgumentSlot& pointer, std::uint64_t count) const {
    const std::uint64_t channels = channelsOf(m_kernel, pointer);
    const bool isFlat = m_numbers.shape.extents.size() == 1;
    Shape usual = withChannels(reversed(isFlat ? m_numbers.shape.extents : m_numbers.roomyExtents()), channels);
    if (gives(productOf(usual), count))
        return usual;
    if (std::optional<Shape> product = productGiving(count))
        return *product;
    // A histogram's bins are often as many as the blocks, by chance.
    const bool holdsBins = contains(toLower(pointer.path), "hist") || contains(toLower(pointer.path), "bin");
    if (!m_changes.mayGridUseBuffers && !holdsBins && m_blockCounts.size() == 1) {
        if (gives(m_blockCounts.front(), count))
            return {"gridDim.x"};
        if (gives(m_blockCounts.front() + " * blockDim.x", count))
            return {"gridDim.x * blockDim.x"};
    }
    return variationGiving(count).value_or(Shape{grownWithSizes(count)});
}

/// Where several products give the count, any of them may be the true one, so the buffer follows the largest.
std::optional<SiteFormulas::Shape> SiteFormulas::productGiving(std::uint64_t count) const {
    constexpr std::size_t mostNames = 6;
    std::vector<std::string> names = reversed(m_numbers.shape.sizes);
    for (const auto& [name, value] : m_numbers.integers) {
        if (std::find(names.begin(), names.end(), name) == names.end() && roleOfName(name) != NameRole::Repeats)
            names.push_back(name);
    }
    std::erase_if(names, [this](const std::string& name) { return gives(name, 1); });
    names.resize(std::min(names.size(), mostNames));

    std::vector<Shape> matches;
    for (unsigned chosen = 1; chosen < 1U << names.size(); ++chosen) {
        Shape shape;
        for (std::size_t index = 0; index < names.size(); ++index) {
            if ((chosen >> index & 1U) != 0)
                shape.push_back(names[index]);
        }
        if (shape.size() == 1 && !gives(shape.front(), count))
            shape.push_back(shape.front());
        if (shape.size() <= 4 && gives(productOf(shape), count))
            matches.push_back(std::move(shape));
    }
    if (matches.size() <= 1)
        return matches.empty() ? std::nullopt : std::optional(matches.front());
    std::string largest;
    for (const Shape& each : std::span(matches).first(std::min(matches.size(), mostNames)))
        largest = largest.empty() ? productOf(each) : fmt::format("max({}, {})", largest, productOf(each));
    return Shape{largest};
}

/// The usual shape with channels, or with a border on each axis.
std::optional<SiteFormulas::Shape> SiteFormulas::variationGiving(std::uint64_t count) const {
    const Shape usual = reversed(m_numbers.shape.extents);
    const std::uint64_t places = m_numbers.valueOf(productOf(usual));
    if (places == 0 || count < places)
        return std::nullopt;
    if (count % places == 0 && count / places <= smallNumber)
        return withChannels(usual, count / places);
    for (std::uint64_t border = 1; border <= smallNumber; ++border) {
        Shape wider = usual;
        for (std::string& extent : wider)
            extent += fmt::format(" + {}", border);
        if (gives(productOf(wider), count))
            return wider;
    }
    return std::nullopt;
}

SiteFormulas::Shape SiteFormulas::guessedShape(const ArgumentSlot& pointer) const {
    Shape shape = reversed(m_numbers.roomyExtents());
    for (const auto& [name, value] : m_numbers.integers) {
        if (roleOfName(name) == NameRole::Start)
            shape.front() += " + " + name;
    }
    std::vector<std::string> reaches;
    reaches.reserve(m_blockCounts.size());
    for (std::size_t axis = 0; axis < m_blockCounts.size(); ++axis)
        reaches.push_back(fmt::format("gridDim.{} * {}", "xyz"[axis], placesPerBlock(m_kernel.traits, axis)));
    // A size far below the number of threads may be no bound on them at all.
    const std::string reach = productOf(reaches);
    const bool isFarBelow = shape.size() == 1 && m_numbers.valueOf(reach) / 2 >= m_numbers.valueOf(shape.front());
    if ((m_doesGridOutrunSizes || isFarBelow) && !m_changes.mayGridUseBuffers)
        shape = {fmt::format("max({}, {})", productOf(shape), reach)};
    shape = withChannels(std::move(shape), channelsOf(m_kernel, pointer));

    for (const ArgumentSlot& other : m_slots) {
        const auto stated = m_numbers.elements.find(other.path);
        const bool isLarger = stated != m_numbers.elements.end() &&
                              other.type.element().size == pointer.type.element().size &&
                              stated->second > m_numbers.valueOf(productOf(shape));
        if (isLarger)
            shape = statedShape(other, stated->second);
    }
    return shape;
}

/// It is not known how the count depends on the sizes, so it grows with each and shrinks with none.
std::string SiteFormulas::grownWithSizes(std::uint64_t count) const {
    std::string formula = std::to_string(count);
    const std::vector<std::string>& sizes = m_numbers.shape.sizes;
    for (const std::string& name : m_changes.integers) {
        if (std::find(sizes.begin(), sizes.end(), name) != sizes.end())
            formula += fmt::format(" * cdiv({}, {})", name, m_numbers.valueOf(name));
    }
    return formula;
}

std::optional<std::string> SiteFormulas::scalarFor(const std::string& path) const {
    const std::string* text = findText(m_numbers.scalars, path);
    if (text == nullptr)
        return std::nullopt;
    if (roleOfName(path) != NameRole::Pitch)
        return *text;
    std::string equals;
    for (const std::string& size : m_numbers.shape.sizes) {
        if (gives(size, m_numbers.valueOf(path)))
            equals = equals.empty() ? size : fmt::format("max({}, {})", equals, size);
    }
    return equals.empty() ? *text : equals;
}

std::string SiteFormulas::sharedBytesFor(std::uint64_t bytes) const {
    constexpr std::uint64_t largestElement = 16;
    const std::string threads = threadsPerBlock(axesOf(m_numbers.block));
    std::string formula;
    if (bytes > 0 && bytes % m_numbers.block.volume() == 0)
        formula = times(bytes / m_numbers.block.volume(), threads);
    // A size that equals the block is as likely to be the reason, but not one that sets the grid.
    for (const auto& [name, value] : m_numbers.integers) {
        const bool setsGrid = name == m_numbers.shape.extents.front() && m_numbers.shape.extents.size() == 1;
        if (bytes == 0 || bytes % value != 0 || bytes / value > largestElement || (setsGrid && !formula.empty()))
            continue;
        formula = formula.empty() ? times(bytes / value, name)
                                  : fmt::format("max({}, {})", formula, times(bytes / value, name));
    }
    if (!formula.empty())
        return formula;
    return bytes > 0 && m_changes.isBlockChanged
               ? fmt::format("{} * cdiv({}, {})", bytes, threads, m_numbers.block.volume())
               : std::to_string(bytes);
}

bool SiteFormulas::isOversized() const {
    constexpr std::uint64_t mostGuessedBytes = 1ULL << 30U;
    std::uint64_t mostStated = 0;
    for (const auto& [path, count] : m_numbers.elements)
        mostStated = std::max(mostStated, count);
    return std::any_of(m_slots.begin(), m_slots.end(), [&](const ArgumentSlot& slot) {
        if (slot.type.kind != TypeKind::Pointer || m_numbers.elements.contains(slot.path))
            return false;
        const std::uint64_t count = m_numbers.valueOf(productOf(guessedShape(slot)));
        const std::uint64_t most = mostGuessedBytes / std::max<std::uint64_t>(slot.type.element().size, 1);
        return count == 0 || count > std::max(most, mostStated);
    });
}

} // namespace kp
