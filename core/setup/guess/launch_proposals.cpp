#include "core/setup/guess/launch_proposals.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/expr/simplification.h"
#include "core/setup/guess/name_roles.h"

#include <algorithm>

namespace kp {
namespace {

Proposal proposalOf(const SiteFormula& formula) {
    return {formula.text, formula.isCertain ? FieldOrigin::Source : FieldOrigin::Guess};
}

} // namespace

LaunchProposals::LaunchProposals(const Kernel& kernel, const SourceLaunch& source, std::span<const NamedText> changes)
    : m_kernel(kernel), m_source(source), m_own(source.values), m_now(source.values) {
    for (const NamedText& change : changes)
        m_now.set(change.name, change.text);
    for (const NamedText& change : changes) {
        if (m_now.numberOf(change.name) == m_own.numberOf(change.name))
            continue;
        if (change.name.starts_with("blockDim."))
            m_changedSides.push_back(change.name);
        else if (std::ranges::count(source.shape.sizes, change.name) > 0)
            m_changedSizes.push_back(change.name);
    }
}

Proposal LaunchProposals::grid(std::string_view cluster) const {
    std::vector<std::string> counts = guessBlockCounts(m_kernel.traits, m_source.shape);
    counts.resize(3, "1");
    FieldOrigin origin = FieldOrigin::Source;
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        Proposal count = blockCount(axis, counts[axis]);
        counts[axis] = std::move(count.text);
        origin = std::max(origin, count.origin);
    }
    return {gridOf(std::move(counts), origin == FieldOrigin::Source ? "" : cluster), origin};
}

Proposal LaunchProposals::blockCount(std::size_t axis, const std::string& usual) const {
    const std::array<SiteFormula, 3>& sides = m_source.site.gridSides;
    const SiteFormula& stated = sides.at(axis);
    if (stated.text.empty())
        return {usual};
    const auto isIgnored = [&](const std::string& name) {
        return m_own.follows(usual, name) &&
               std::ranges::none_of(sides, [&](const SiteFormula& side) { return m_own.follows(side.text, name); });
    };
    const IndexPattern& indexing = m_kernel.traits.indexing;
    const BlockSpan& span = indexing.blockSpans.at(axis);
    const bool isUsual = m_own.countOf(usual) == m_own.countOf(stated.text);
    if (isUsual && span.isTimesBlockSize && std::ranges::any_of(m_changedSides, isIgnored))
        return {usual};
    const std::uint64_t needed = m_now.countOf(usual);
    const bool spreads = span.count > 0 || indexing.rows != RowOwner::None;
    if (std::ranges::none_of(m_changedSizes, isIgnored) || (stated.text == "1" && !spreads) ||
        (needed > 0 && needed <= std::max(m_own.countOf(usual), m_now.countOf(stated.text))))
        return proposalOf(stated);
    return {isUsual && spreads ? usual : stated.text};
}

Proposal LaunchProposals::sharedBytes(std::size_t blockAxes) const {
    const SiteFormula& stated = m_source.site.shared;
    if (stated.text.empty())
        return {m_kernel.traits.usesDynamicShared ? "16 * " + threadsPerBlock(blockAxes) : "0"};
    const std::uint64_t bytes = NamedValues().countOf(stated.text);
    const std::uint64_t threads = m_own.countOf(threadsPerBlock(3));
    if (bytes > 0 && threads > 0 && bytes % threads == 0 && m_now.countOf(threadsPerBlock(3)) > threads)
        return {fmt::format("{} * {}", bytes / threads, threadsPerBlock(blockAxes))};
    return bytes > 0 && !m_changedSizes.empty() ? Proposal{stated.text} : proposalOf(stated);
}

bool LaunchProposals::isFollowedByAllocation(const std::string& size) const {
    return std::ranges::any_of(m_source.site.arguments,
                               [&](const SiteArgument& each) { return m_own.follows(each.bytes.text, size); });
}

Proposal LaunchProposals::shapeOf(const ArgumentSlot& pointer, bool mayUseGrid) const {
    const std::string elements = m_source.elementsOf(pointer);
    if (m_own.countOf(elements) == 0)
        return {join(guessedShape(pointer, mayUseGrid), ", ")};
    const Shape usual = guessBufferShape(m_kernel, m_source.shape, pointer);
    const bool isUsual = m_own.countOf(productOf(usual)) == m_own.countOf(elements);
    Shape shape = statedShape(pointer);
    FieldOrigin origin = proposalOf(m_source.argumentFor(pointer).bytes).origin;
    for (const std::string& size : m_changedSizes) {
        const bool isLoose = !isFollowedByAllocation(size);
        if (m_own.follows(elements, size) || !(isLoose || constantValueOf(elements)))
            continue;
        if (isUsual && m_own.follows(productOf(usual), size))
            return {join(usual, ", ")};
        origin = FieldOrigin::Guess;
        // It is not known how the count depends on the size, so it grows with it and never shrinks.
        if (isLoose && m_own.countOf(elements) > 1)
            shape.front() = fmt::format("({}) * cdiv({}, {})", shape.front(), size,
                                        std::max<std::uint64_t>(m_own.countOf(size), 1));
    }
    // The kernel may well know the constant that both the buffer and the launch's shape are made from.
    if (const bool usesGrid = contains(elements, "gridDim"); usesGrid || contains(elements, "blockDim")) {
        const std::uint64_t own = m_own.countOf(elements);
        if (usesGrid && !mayUseGrid)
            return {std::to_string(std::max(own, m_now.countOf(elements)))};
        if (!m_changedSides.empty() || m_now.countOf("gridDim.x") != m_own.countOf("gridDim.x"))
            return {fmt::format("max({}, {})", own, simplified(productOf(shape))), origin};
    }
    return {join(shape, ", "), origin};
}

/// The factors of the allocation's size are the axes, except that `width * height` has the rows first.
LaunchProposals::Shape LaunchProposals::statedShape(const ArgumentSlot& pointer) const {
    Shape shape;
    std::uint64_t bytes = 1;
    const std::vector<std::string> factors = factorsOf(m_source.argumentFor(pointer).bytes.text);
    for (const std::string& factor : factors) {
        if (const auto number = parseUnsigned(factor))
            bytes *= *number;
        else
            shape.push_back(factor);
    }
    const std::uint64_t elementBytes = std::max<std::uint64_t>(pointer.type.element().size, 1);
    if (bytes % elementBytes != 0 || shape.size() >= limits::bufferDimensions)
        return {simplified(m_source.elementsOf(pointer))};
    Shape usual = guessBufferShape(m_kernel, m_source.shape, pointer);
    if (shape.empty() && m_own.countOf(productOf(usual)) == bytes / elementBytes) {
        for (std::string& axis : usual)
            axis = std::to_string(m_own.countOf(axis));
        return usual;
    }
    constexpr std::uint64_t mostChannels = 16;
    if (bytes != elementBytes || shape.empty())
        shape.insert(parseUnsigned(factors.front()) > mostChannels ? shape.begin() : shape.end(),
                     std::to_string(bytes / elementBytes));
    const bool startsWithWidth = roleOfName(shape.front()) == NameRole::Width;
    return startsWithWidth && std::ranges::is_permutation(shape, usual) ? usual : shape;
}

LaunchProposals::Shape LaunchProposals::guessedShape(const ArgumentSlot& pointer, bool mayUseGrid) const {
    Shape shape = guessBufferShape(m_kernel, m_source.shape, pointer);
    if (!m_kernel.site)
        return shape;
    const std::vector<std::string>& extents = m_source.shape.extents;
    for (const Parameter& parameter : m_kernel.parameters) {
        const NameRole role = roleOfName(parameter.name);
        const std::uint64_t value = parameter.type.isNumeric() ? m_own.countOf(parameter.name) : 0;
        if (role == NameRole::Start && value > 0)
            shape.front() += " + " + parameter.name;
        if (role == NameRole::Pitch && parameter.type.size == 4 && extents.size() == 2 &&
            value > m_own.countOf(shape[1]))
            shape[1] = parameter.name;
    }
    // Sizes far below the number of threads may be no bound on them at all.
    std::vector<std::string> reaches;
    for (std::size_t axis = 0; axis < static_cast<std::size_t>(m_kernel.traits.dimensions); ++axis)
        reaches.push_back(fmt::format("{} * {}", sideName("gridDim", axis), placesPerBlock(m_kernel.traits, axis)));
    const std::uint64_t reach = m_own.countOf(productOf(reaches));
    const std::uint64_t places = m_own.countOf(productOf(extents));
    if (mayUseGrid && (m_source.shape.isSizeInvented ? reach > places : extents.size() == 1 && reach / 2 >= places)) {
        shape = {fmt::format("max({}, {})", join(extents, " * "), join(reaches, " * "))};
        if (const std::uint64_t channels = channelsOf(m_kernel, pointer); channels > 1)
            shape.push_back(std::to_string(channels));
    }
    if (const std::string& offset = m_source.argumentFor(pointer).offset; !offset.empty())
        shape = {simplified(fmt::format("{} + 2 * abs({})", productOf(shape), offset))};
    return shape;
}

} // namespace kp
