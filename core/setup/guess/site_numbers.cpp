#include "core/setup/guess/site_numbers.h"

#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/setup/guess/name_roles.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::uint64_t mostThreads = 1024;

bool isListed(const std::string& name, const std::vector<std::string>& names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

/// Nothing for a text that is no number, or one that the parameter cannot hold.
std::optional<Number> numberFor(const Type& type, const std::string& text) {
    try {
        const Number value = Expression(text).evaluate([](const std::string&) { return std::optional<Number>(); });
        requireRepresentable(type.scalar, value);
        return value;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string spelling(const Type& type, const Number& value, const std::string& written) {
    for (const Enumerator& each : type.enumerators) {
        if (value.toWhole() == each.value)
            return each.name;
    }
    if (type.kind == TypeKind::Scalar && type.scalar == Scalar::Bool)
        return value.toDouble() != 0 ? "true" : "false";
    return written;
}

bool canLaunch(const KernelTraits& traits, const Dim3& block) {
    const std::uint64_t most = std::min(mostThreads, traits.maxBlock.value_or(Dim3{mostThreads}).volume());
    return block.volume() > 0 && block.volume() <= most && traits.requiredBlock.value_or(block) == block;
}

class SiteReader {
public:
    SiteReader(const Kernel& kernel, ProblemShape shape, Dim3 guessedBlock)
        : m_kernel(kernel), m_traits(kernel.traits),
          m_slots(argumentSlots(kernel)), m_numbers{.shape = std::move(shape), .block = guessedBlock} {}

    SiteNumbers read(const LaunchSite& site) {
        for (const ArgumentSlot& slot : m_slots) {
            if (slot.parameter < site.arguments.size() && slot.path == m_kernel.parameters[slot.parameter].name)
                readArgument(slot, site.arguments[slot.parameter]);
        }
        m_numbers.isBlockStated = site.block && canLaunch(m_traits, *site.block);
        if (m_numbers.isBlockStated)
            m_numbers.block = *site.block;
        // With another block than the program's, its grid would not suit its sizes.
        const bool statesSizes = !m_numbers.elements.empty() || openSizes().size() < m_numbers.shape.sizes.size();
        if (site.grid && site.grid->volume() > 0 && (m_numbers.isBlockStated || !statesSizes))
            m_numbers.grid = site.grid;
        recogniseSize();
        flattenShape();
        fillOpenSizes();
        return std::move(m_numbers);
    }

private:
    void readArgument(const ArgumentSlot& slot, const SiteArgument& argument) {
        if (slot.type.kind == TypeKind::Pointer && argument.bufferBytes > 0) {
            const std::uint64_t elementBytes = std::max<std::uint64_t>(slot.type.element().size, 1);
            m_numbers.elements[slot.path] = (argument.bufferBytes - 1) / elementBytes + 1;
        }
        const auto value = slot.type.isNumeric() ? numberFor(slot.type, argument.value) : std::nullopt;
        if (!value)
            return;
        const Int128 whole = value->toWhole().value_or(0);
        if (canHoldSize(slot) && whole > 0)
            m_numbers.integers[slot.path] = static_cast<std::uint64_t>(whole);
        else if (isListed(slot.path, m_numbers.shape.sizes))
            return;
        setText(m_numbers.scalars, slot.path, spelling(slot.type, *value, argument.value));
    }

    std::vector<std::string> openSizes() const {
        std::vector<std::string> open = m_numbers.shape.sizes;
        std::erase_if(open, [this](const std::string& size) { return m_numbers.integers.contains(size); });
        return open;
    }

    /// For each stated buffer, its elements without the channels; rising.
    std::vector<std::uint64_t> statedPlaces() const {
        std::vector<std::uint64_t> places;
        for (const ArgumentSlot& slot : m_slots) {
            if (const auto stated = m_numbers.elements.find(slot.path); stated != m_numbers.elements.end())
                places.push_back(std::max<std::uint64_t>(1, stated->second / channelsOf(m_kernel, slot)));
        }
        std::sort(places.begin(), places.end());
        return places;
    }

    /// A parameter whose name does not tell is still the size, if it gives the site's largest buffer or its grid.
    void recogniseSize() {
        const std::vector<std::uint64_t> places = statedPlaces();
        for (const ArgumentSlot& slot : m_slots) {
            if (!m_numbers.shape.isSizeInvented || !m_numbers.integers.contains(slot.path) ||
                roleOfName(slot.path) != NameRole::Other)
                continue;
            const ProblemShape shape{.sizes = {slot.path},
                                     .sizeValue = m_numbers.shape.sizeValue,
                                     .extents = std::vector(m_numbers.shape.extents.size(), slot.path)};
            const bool givesBuffer = !places.empty() && m_numbers.valueOf(join(shape.extents, " * ")) == places.back();
            const bool givesGrid = m_numbers.grid && m_numbers.grid->x > 1 &&
                                   m_numbers.valueOf(guessBlockCounts(m_traits, shape).front()) == m_numbers.grid->x;
            if (givesBuffer || givesGrid)
                m_numbers.shape = shape;
        }
    }

    /// A histogram's n and numBins look like the sides of a matrix, until its largest buffer turns out to have n.
    void flattenShape() {
        const std::vector<std::uint64_t> places = statedPlaces();
        if (m_traits.dimensions > 1 || places.empty() ||
            m_numbers.valueOf(join(m_numbers.shape.extents, " * ")) == places.back())
            return;
        for (const std::string& size : m_numbers.shape.sizes) {
            if (m_numbers.valueOf(size) == places.back()) {
                m_numbers.shape.extents = {size};
                return;
            }
        }
    }

    /// Gives the sizes the largest value at which the formula stays within `most`, and returns it.
    std::uint64_t solve(const std::vector<std::string>& sizes, const std::string& formula, std::uint64_t most) {
        std::uint64_t low = 1;
        for (std::uint64_t high = INT32_MAX; low < high;) {
            const std::uint64_t middle = low + (high - low + 1) / 2;
            assign(sizes, middle);
            const std::uint64_t value = m_numbers.valueOf(formula);
            if (value != 0 && value <= most)
                low = middle;
            else
                high = middle - 1;
        }
        assign(sizes, low);
        return low;
    }

    void assign(const std::vector<std::string>& sizes, std::uint64_t value) {
        for (const std::string& size : sizes)
            m_numbers.integers[size] = value;
    }

    /// Makes the sizes as large as what the grid reaches, and returns those on which it has a bearing.
    std::vector<std::string> coverGrid(const std::vector<std::string>& open, const Dim3& grid) {
        const std::vector<std::string> counts = guessBlockCounts(m_traits, m_numbers.shape);
        const std::vector<std::string>& extents = m_numbers.shape.extents;
        std::map<std::string, std::uint64_t> needed;
        for (std::size_t axis = 0; axis < counts.size(); ++axis) {
            std::vector<std::string> sizes = counts.size() == 1 ? extents : std::vector{extents[axis]};
            std::erase_if(sizes, [&](const std::string& size) { return !isListed(size, open); });
            const std::uint64_t value = solve(sizes, counts[axis], grid[axis]);
            if (value == INT32_MAX) // The count does not depend on them.
                continue;
            const bool fallsShort = m_numbers.valueOf(counts[axis]) < grid[axis];
            for (const std::string& size : sizes)
                needed[size] = std::max(needed[size], value + (fallsShort ? 1 : 0));
        }
        assign(open, m_numbers.valueOf(m_numbers.shape.sizeValue));
        std::vector<std::string> covered;
        covered.reserve(needed.size());
        for (const auto& [size, value] : needed) {
            m_numbers.integers[size] = value;
            covered.push_back(size);
        }
        return covered;
    }

    /// The smallest of the large buffers: one that is far smaller holds a filter or partial sums.
    std::optional<std::uint64_t> placesToFit() const {
        constexpr std::uint64_t widestRatio = 16;
        const std::vector<std::uint64_t> places = statedPlaces();
        if (places.empty())
            return std::nullopt;
        return *std::lower_bound(places.begin(), places.end(), places.back() / widestRatio);
    }

    void fillOpenSizes() {
        const std::vector<std::string> open = openSizes();
        const std::uint64_t usual = m_numbers.valueOf(m_numbers.shape.sizeValue);
        assign(open, usual);
        std::vector<std::string> derived =
            m_numbers.grid ? coverGrid(open, *m_numbers.grid) : std::vector<std::string>();
        if (!m_numbers.shape.isSizeInvented && m_numbers.grid == Dim3{} && m_numbers.block == Dim3{}) {
            constexpr std::uint64_t enoughForOneThread = 256; // It loops over the data.
            assign(open, std::min(usual, enoughForOneThread));
            derived.clear();
        }
        const std::string room = join(m_numbers.roomyExtents(), " * ");
        const std::optional<std::uint64_t> places = placesToFit();
        const bool doesGridTell = !derived.empty() && m_numbers.shape.extents.size() > 1;
        if (places && !(doesGridTell && m_numbers.valueOf(room) <= *places)) {
            solve(open, room, *places);
            derived = open;
        }
        for (const std::string& size : open) {
            setText(m_numbers.scalars, size,
                    m_numbers.integers[size] == usual ? m_numbers.shape.sizeValue
                                                      : std::to_string(m_numbers.integers[size]));
            if (!isListed(size, derived))
                m_numbers.guessedSizes.insert(size);
        }
    }

    const Kernel& m_kernel;
    const KernelTraits& m_traits;
    std::vector<ArgumentSlot> m_slots;
    SiteNumbers m_numbers;
};

} // namespace

std::uint64_t SiteNumbers::valueOf(std::string_view formula) const {
    const auto lookUp = [this](const std::string& name) -> std::optional<Number> {
        if (const auto known = integers.find(name); known != integers.end())
            return Number::integer(known->second);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (name == fmt::format("blockDim.{}", "xyz"[axis]))
                return Number::integer(block[axis]);
            if (grid && name == fmt::format("gridDim.{}", "xyz"[axis]))
                return Number::integer((*grid)[axis]);
        }
        return std::nullopt;
    };
    try {
        const Int128 whole = Expression(formula).evaluate(lookUp).toWhole().value_or(0);
        return whole > 0 && whole <= UINT64_MAX ? static_cast<std::uint64_t>(whole) : 0;
    } catch (const Error&) {
        return 0;
    }
}

std::vector<std::string> SiteNumbers::spareSizes() const {
    std::vector<std::string> spare;
    for (const auto& [name, value] : integers) {
        if (!isListed(name, shape.extents) && (isListed(name, shape.sizes) || roleOfName(name) == NameRole::Pitch))
            spare.push_back(name);
    }
    return spare;
}

std::vector<std::string> SiteNumbers::roomyExtents() const {
    std::vector<std::string> extents = shape.extents;
    for (const std::string& spare : spareSizes()) {
        for (std::string& extent : extents)
            extent = fmt::format("max({}, {})", extent, spare);
    }
    return extents;
}

SiteNumbers readSite(const Kernel& kernel, const LaunchSite& site, ProblemShape shape, Dim3 guessedBlock) {
    return SiteReader(kernel, std::move(shape), guessedBlock).read(site);
}

} // namespace kp
