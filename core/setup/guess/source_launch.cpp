#include "core/setup/guess/source_launch.h"

#include "core/base/text.h"
#include "core/expr/simplification.h"
#include "core/setup/guess/name_roles.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::uint64_t usualThreads = 256;
constexpr std::uint64_t mostThreadsInBlock = 1024;
constexpr std::uint64_t mostGuessedPlaces = 1U << 26U;

class GapFiller {
public:
    GapFiller(const Kernel& kernel, std::span<const ArgumentSlot> slots, SourceLaunch& launch)
        : m_kernel(kernel), m_traits(kernel.traits), m_slots(slots), m_launch(launch), m_site(launch.site),
          m_values(launch.values) {}

    void fill() {
        dropUnusable();
        chooseShape();
        chooseBlock();
        const std::vector<std::string> usual = guessBlockCounts(m_traits, m_launch.shape);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::string& stated = m_site.gridSides.at(axis).text;
            m_values.set(sideName("gridDim", axis),
                         !stated.empty() ? stated : (axis < usual.size() ? usual[axis] : "1"));
        }
        if (m_kernel.site) {
            fitOpenSizes();
            flattenShape();
        }
    }

private:
    const std::string& statedNumber(const ArgumentSlot& slot) const { return m_launch.argumentFor(slot).number.text; }

    void dropUnusable() {
        NamedValues trial = m_values;
        for (std::size_t side = 0; side < 6; ++side)
            trial.set(sideName(side < 3 ? "blockDim" : "gridDim", side % 3), "32");
        for (const Parameter& parameter : m_kernel.parameters) {
            if (parameter.type.isNumeric())
                trial.set(parameter.name, "4096");
        }
        const auto dropIfUnusable = [&](SiteFormula& formula) {
            formula = !formula.text.empty() && trial.numberOf(formula.text) ? formula : SiteFormula();
        };
        std::ranges::for_each(m_site.gridSides, dropIfUnusable);
        std::ranges::for_each(m_site.blockSides, dropIfUnusable);
        dropIfUnusable(m_site.shared);
        m_site.arguments.resize(m_kernel.parameters.size());
        for (std::size_t index = 0; index < m_site.arguments.size(); ++index) {
            SiteArgument& argument = m_site.arguments[index];
            const Type& type = m_kernel.parameters[index].type;
            if (type.kind == TypeKind::Pointer && !argument.offset.empty() &&
                (type.element().size == 0 || !trial.numberOf(argument.offset)))
                argument = {};
            dropIfUnusable(argument.number);
            dropIfUnusable(argument.bytes);
            if (type.kind != TypeKind::Pointer && (!type.isNumeric() || !canHold(type, argument.number.text)))
                argument = {};
        }
    }

    static bool canHold(const Type& type, const std::string& text) {
        try {
            requireRepresentable(type.scalar, constantValueOf(text).value_or(Number()));
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    /// What the source makes 0, or computes from other arguments, is no side of the data.
    void chooseShape() {
        std::vector<ArgumentSlot> candidates;
        std::string knownSize;
        for (const ArgumentSlot& slot : m_slots) {
            const std::string& text = statedNumber(slot);
            if (canHoldSize(slot) && !text.empty() && !isIdentifier(text) && NamedValues().countOf(text) == 0)
                continue;
            candidates.push_back(slot);
            if (knownSize.empty() && canHoldSize(slot) && roleOfName(slot.path) == NameRole::Other &&
                hasWord(m_site.gridSides[0].text, slot.path))
                knownSize = slot.path;
        }
        ProblemShape& shape = m_launch.shape = guessShape(m_traits, candidates, knownSize);
        if (shape.isSizeInvented && std::ranges::count(m_slots, shape.sizes.front(), &ArgumentSlot::path) > 0)
            shape.extents.assign(shape.extents.size(), shape.sizes.front() = "elements");
        m_open = shape.sizes;
        for (const ArgumentSlot& slot : m_slots) {
            if (!slot.type.isNumeric())
                continue;
            const std::string& text = statedNumber(slot);
            m_values.set(slot.path, text.empty() ? guessScalar(slot, shape, m_slots) : text);
            if (!text.empty())
                std::erase(m_open, slot.path);
        }
        setOpenSizes(shape.sizeValue);
    }

    void setOpenSizes(const std::string& value) {
        m_launch.sizeValue = value;
        for (const std::string& size : m_open)
            m_values.set(size, value);
    }

    /// What is certain stands even if no GPU would launch it.
    void chooseBlock() {
        std::array<SiteFormula, 3>& stated = m_site.blockSides;
        std::vector<std::string> known{"1"};
        for (const SiteFormula& side : stated)
            known.push_back(side.text.empty() ? "1" : side.text);
        const std::uint64_t threads = NamedValues().countOf(productOf(known));
        const std::uint64_t most = std::min(mostThreadsInBlock, m_traits.maxBlock.value_or(Dim3{1024}).volume());
        if (threads > most && !std::ranges::all_of(stated, &SiteFormula::isCertain))
            stated = {};
        const std::uint64_t room = m_values.countOf(productOf(m_launch.block)) / std::max<std::uint64_t>(threads, 1);
        const bool hasOneGap = std::ranges::count(stated, "", &SiteFormula::text) == 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!stated.at(axis).text.empty())
                m_launch.block[axis] = stated.at(axis).text;
            else if (hasOneGap && (axis > 0 || threads != 1 || m_traits.dimensions > 1))
                m_launch.block[axis] = std::to_string(std::max<std::uint64_t>(room, 1));
            m_values.set(sideName("blockDim", axis), m_launch.block[axis]);
        }
    }

    bool followsOpenSize(const std::string& formula) const {
        return std::ranges::any_of(m_open, [&](const std::string& size) { return m_values.follows(formula, size); });
    }

    /// The largest sizes that keep within what the source does state.
    void fitOpenSizes() {
        const ProblemShape& shape = m_launch.shape;
        std::vector<std::pair<std::string, std::uint64_t>> bounds;
        const auto bound = [&](const std::string& formula, std::uint64_t most) {
            if (most > 0 && followsOpenSize(formula))
                bounds.emplace_back(formula, most);
        };
        const std::string grid = "gridDim.x * gridDim.y * gridDim.z";
        const std::vector<std::string> counts = guessBlockCounts(m_traits, shape);
        const bool isOneThread = m_values.countOf(grid + " * " + threadsPerBlock(3)) == 1; // It loops over the data.
        for (std::size_t axis = 0; axis < counts.size() && !isOneThread; ++axis) {
            if (const std::string& stated = m_site.gridSides.at(axis).text; !stated.empty() && !followsOpenSize(stated))
                bound(counts[axis], m_values.countOf(stated));
        }
        boundByBuffers(bound);
        const std::uint64_t usual = m_values.countOf(shape.sizeValue);
        std::uint64_t high = !bounds.empty() ? INT32_MAX : (isOneThread ? std::min(usual, usualThreads) : usual);
        bound(threadsPerBlock(3), usualThreads);
        bound(m_site.shared.text, 48U << 10U);
        bound(productOf(shape.extents), mostGuessedPlaces);

        std::uint64_t low = 1;
        while (low < high) {
            const std::uint64_t middle = low + (high - low + 1) / 2;
            setOpenSizes(std::to_string(middle));
            const auto holds = [&](const auto& each) { return m_values.countOf(each.first) - 1 < each.second; };
            if (std::ranges::all_of(bounds, holds))
                low = middle;
            else
                high = middle - 1;
        }
        setOpenSizes(low == usual ? shape.sizeValue : std::to_string(low));
        // A grid such as n / 1024 needs at least that many.
        for (std::uint64_t larger = 2 * low; m_values.countOf(grid) == 0 && larger <= 16 * low; larger *= 2)
            setOpenSizes(std::to_string(larger));
    }

    /// By the smallest of the large ones: one that is far smaller holds a filter or a sum.
    void boundByBuffers(const auto& bound) const {
        constexpr std::uint64_t widestRatio = 16;
        std::uint64_t largest = 0;
        std::vector<std::pair<const ArgumentSlot*, std::uint64_t>> stated;
        for (const ArgumentSlot& slot : m_slots) {
            if (slot.kind() != ArgumentKind::Buffer)
                continue;
            const std::string elements = m_launch.elementsOf(slot);
            if (elements.empty() || followsOpenSize(elements))
                return;
            largest = std::max(largest, stated.emplace_back(&slot, m_values.countOf(elements)).second);
        }
        for (const auto& [slot, count] : stated) {
            if (count >= largest / widestRatio && largest >= widestRatio)
                bound(productOf(guessBufferShape(m_kernel, m_launch.shape, *slot)), count);
        }
    }

    /// A histogram's n and numBins look like the sides of a matrix, until their product turns out to be absurd.
    void flattenShape() {
        ProblemShape& shape = m_launch.shape;
        if (m_traits.dimensions == 1 && m_traits.indexing.rows == RowOwner::None &&
            m_values.countOf(productOf(shape.extents)) > mostGuessedPlaces)
            shape.extents = {
                *std::ranges::max_element(shape.sizes, {}, [&](const auto& size) { return m_values.countOf(size); })};
    }

    const Kernel& m_kernel;
    const KernelTraits& m_traits;
    std::span<const ArgumentSlot> m_slots;
    SourceLaunch& m_launch;
    LaunchSite& m_site;
    NamedValues& m_values;
    std::vector<std::string> m_open; ///< The sizes that the site does not state.
};

} // namespace

const SiteArgument& SourceLaunch::argumentFor(const ArgumentSlot& slot) const {
    return site.arguments.at(slot.parameter);
}

std::string SourceLaunch::elementsOf(const ArgumentSlot& pointer) const {
    const std::string& bytes = argumentFor(pointer).bytes.text;
    return bytes.empty() ? ""
                         : fmt::format("cdiv({}, {})", bytes, std::max<std::uint64_t>(pointer.type.element().size, 1));
}

SourceLaunch readSourceLaunch(const Kernel& kernel, std::span<const ArgumentSlot> slots, std::span<const Define> names,
                              std::vector<std::string> guessedBlock) {
    SourceLaunch launch{.site = kernel.site.value_or(LaunchSite()), .block = std::move(guessedBlock)};
    for (const Define& name : names)
        launch.values.set(name.name, name.value.value_or("1"));
    GapFiller(kernel, slots, launch).fill();
    return launch;
}

std::string sideName(std::string_view extent, std::size_t axis) {
    return fmt::format("{}.{}", extent, "xyz"[axis]);
}

} // namespace kp
