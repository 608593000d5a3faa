#include "core/setup/guess/guess.h"

#include "core/base/text.h"
#include "core/data/element_type.h"
#include "core/expr/call_text.h"
#include "core/expr/expression.h"
#include "core/setup/guess/name_roles.h"
#include "core/setup/guess/site_formulas.h"
#include "core/setup/launch_scope.h"
#include "core/setup/texture_text.h"
#include "core/source/tokens.h"

#include <algorithm>

namespace kp {
namespace {

void fillIfBlank(std::string& field, std::string guess) {
    if (trim(field).empty())
        field = std::move(guess);
}

bool isPointer(const ArgumentSlot& slot) {
    return slot.type.kind == TypeKind::Pointer;
}

std::vector<Lane> lanesOf(const ArgumentSlot& slot) {
    try {
        return ElementType::of(slot.type.element()).lanes;
    } catch (const Error& error) {
        throw SetupError(SetupField::Argument, slot.path, error.what());
    }
}

class Guesser {
public:
    Guesser(const Kernel& kernel, std::span<const Define> defines, LaunchSetup& setup)
        : m_kernel(kernel), m_traits(kernel.traits), m_slots(argumentSlots(kernel)), m_defines(defines), m_setup(setup),
          m_shape(guessShape(m_traits, m_slots)),
          m_marksInputs(std::any_of(m_slots.begin(), m_slots.end(), [](const ArgumentSlot& each) {
              return isPointer(each) && each.type.element().isConst;
          })) {}

    /// Gives the fields that start from the site.
    std::vector<FieldId> complete() {
        if (m_kernel.site)
            adoptSite(*m_kernel.site);
        if (m_shape.isSizeInvented && !isDefined(m_shape.sizes.front()) && !isGridAllThereIs() && mayNeedInventedSize())
            setText(m_setup.variables, m_shape.sizes.front(), guessSize({SetupField::Variable, m_shape.sizes.front()}));
        std::vector<NamedText> arguments;
        arguments.reserve(m_slots.size());
        for (const ArgumentSlot& slot : m_slots) {
            const std::string* given = findText(m_setup.arguments, slot.path);
            arguments.push_back({slot.path, given != nullptr ? *given : guessArgument(slot)});
        }
        m_setup.arguments = std::move(arguments);
        if (m_traits.requiredCluster)
            fillIfBlank(m_setup.cluster, toString(*m_traits.requiredCluster));
        if (trim(m_setup.grid).empty())
            m_setup.grid = guessGrid();
        if (trim(m_setup.block).empty())
            m_setup.block = chooseBlock();
        if (trim(m_setup.sharedBytes).empty())
            m_setup.sharedBytes = guessSharedBytes();
        if (!m_setup.isChain())
            fillIfBlank(m_setup.bytesMoved, guessBytesMoved());
        return std::move(m_fromSite);
    }

private:
    void adoptSite(const LaunchSite& site) {
        const ProblemShape usual = m_shape;
        fitTo(site);
        if (!m_site || !m_site->isOversized())
            return;
        m_shape = usual;
        fitTo({.block = site.block, .sharedBytes = site.sharedBytes});
    }

    void fitTo(const LaunchSite& site) {
        SiteNumbers numbers = readSite(m_kernel, site, m_shape, guessedBlock().value_or(Dim3{}));
        m_shape = numbers.shape;
        m_site.emplace(m_kernel, numbers, SiteChanges{});
        SiteChanges changes{.isBlockChanged = !trim(m_setup.block).empty(),
                            .mayGridUseBuffers = contains(m_setup.grid, ".size") || contains(m_setup.grid, ".bytes")};
        for (const auto& [name, value] : numbers.integers) {
            if (findText(m_setup.arguments, name) != nullptr || isDefined(name) || !sizeFromGivenBuffers(name).empty())
                changes.integers.push_back(name);
        }
        m_site.emplace(m_kernel, std::move(numbers), std::move(changes));
    }

    /// Nothing where a define that it names is no number.
    std::optional<Dim3> guessedBlock() const {
        const LaunchSetup setup{.block = guessBlock(m_traits, findBlockDefine()), .variables = m_setup.variables};
        try {
            return LaunchScope(setup, {}, m_defines).dimensions(SetupField::Block);
        } catch (const SetupError&) {
            return std::nullopt;
        }
    }

    /// Not where the whole launch is given without it, as a recorded one is.
    bool mayNeedInventedSize() const {
        const auto usesSize = [&](const std::string& text) { return hasWord(text, m_shape.sizes.front()); };
        const auto isUsedBy = [&](const LaunchSetting& setting) {
            return setting.text != nullptr ? usesSize(setting.textIn(m_setup))
                                           : std::ranges::any_of(setting.listIn(m_setup), usesSize, &NamedText::text);
        };
        return trim(m_setup.grid).empty() || m_setup.arguments.size() < m_slots.size() || m_setup.isChain() ||
               findText(m_setup.sliders, m_shape.sizes.front()) != nullptr ||
               std::ranges::any_of(launchSettings(), isUsedBy);
    }

    /// A kernel without sizes or buffers has nothing that its grid could follow.
    bool isGridAllThereIs() const {
        return m_site && m_site->numbers().grid && m_shape.isSizeInvented &&
               std::none_of(m_slots.begin(), m_slots.end(), isPointer);
    }

    std::string guessGrid() {
        if (!m_site)
            return gridOf(guessBlockCounts(m_traits, m_shape), m_setup.cluster);
        const std::optional<Dim3>& stated = m_site->numbers().grid;
        if (stated)
            m_fromSite.push_back({SetupField::Grid});
        return stated && isGridAllThereIs() ? toString(*stated) : gridOf(m_site->blockCounts(), m_setup.cluster);
    }

    std::string chooseBlock() {
        const std::string define = findBlockDefine();
        if (!m_site || !m_site->numbers().isBlockStated || findText(m_setup.variables, define) != nullptr)
            return guessBlock(m_traits, define);
        m_fromSite.push_back({SetupField::Block});
        const Dim3 stated = m_site->numbers().block;
        return guessedBlock() == stated ? guessBlock(m_traits, define) : toString(stated);
    }

    std::string guessSize(const FieldId& size) {
        if (std::string followed = sizeFromGivenBuffers(size.name); !followed.empty())
            return followed;
        return statedScalar(size).value_or(m_shape.sizeValue);
    }

    std::optional<std::string> statedScalar(const FieldId& field) {
        if (!m_site)
            return std::nullopt;
        std::optional<std::string> text = m_site->scalarFor(field.name);
        if (text && !m_site->numbers().guessedSizes.contains(field.name))
            m_fromSite.push_back(field);
        return text;
    }

    bool isDefined(const std::string& name) const {
        return findText(m_setup.variables, name) != nullptr ||
               std::any_of(m_defines.begin(), m_defines.end(), [&](const Define& each) { return each.name == name; });
    }

    bool isInput(const ArgumentSlot& pointer) const {
        return pointer.type.element().isConst || (!m_marksInputs && !namesAnOutput(pointer.path));
    }

    /// Whether the text might need the size's value, so that the size must not be taken from it.
    bool mayUseSize(std::string_view text) const {
        const std::vector<Token> tokens = tokenize(text);
        return std::any_of(tokens.begin(), tokens.end(), [&](const Token& token) {
            const std::string name(token.text);
            return name == "gridDim" || findText(m_setup.variables, name) != nullptr || name == m_shape.sizes.front() ||
                   std::any_of(m_slots.begin(), m_slots.end(), [&](const auto& slot) {
                       return slot.path.starts_with(name + '.') || slot.path == name;
                   });
        });
    }

    /// Given `x = rand(1000)` alone, the guess for n is x.size. Empty where no given buffer tells.
    std::string sizeFromGivenBuffers(const std::string& size) const {
        if (std::string side = sideOfGivenFile(size); !side.empty())
            return side;
        std::string smallest;
        for (const ArgumentSlot& slot : m_slots) {
            const std::string* text = findText(m_setup.arguments, slot.path);
            if (m_shape.extents != std::vector{size} || !isPointer(slot) || !isInput(slot) || text == nullptr ||
                splitCast(*text) || (!trim(*text).starts_with('@') && (!contains(*text, "(") || mayUseSize(*text))) ||
                !hasUsualShape(slot))
                continue;
            const std::uint64_t channels = channelsOf(m_kernel, slot);
            const std::string own = slot.path + ".size" + (channels > 1 ? fmt::format(" / {}", channels) : "");
            smallest = smallest.empty() ? own : fmt::format("min({}, {})", smallest, own);
        }
        return smallest;
    }

    /// Given `in = @cat.png` alone, the guess for width is in.shape[1]. Three sizes may be a matrix product's.
    std::string sideOfGivenFile(const std::string& size) const {
        const auto extent = std::find(m_shape.extents.begin(), m_shape.extents.end(), size);
        if (m_shape.extents.size() != 2 || m_shape.sizes.size() > 2 || extent == m_shape.extents.end())
            return {};
        for (const ArgumentSlot& slot : m_slots) {
            const std::string* text = findText(m_setup.arguments, slot.path);
            if (text != nullptr && contains(*text, "@") && !contains(*text, "shape") && hasUsualShape(slot) &&
                (!isPointer(slot) || isInput(slot)))
                return fmt::format("{}.shape[{}]", slot.path, m_shape.extents.end() - extent - 1);
        }
        return {};
    }

    /// False for one that the site shows to be of another size, such as a filter.
    bool hasUsualShape(const ArgumentSlot& pointer) const {
        return !m_site || !m_site->numbers().elements.contains(pointer.path) ||
               m_site->shapeOf(pointer) == usualShape(pointer);
    }

    std::string usualShape(const ArgumentSlot& pointer) const {
        std::vector<std::string> shape(m_shape.extents.rbegin(), m_shape.extents.rend());
        if (const std::uint64_t channels = channelsOf(m_kernel, pointer); channels > 1)
            shape.push_back(std::to_string(channels));
        return join(shape, ", ");
    }

    std::string findBlockDefine() const {
        for (const char* name : {"BLOCK", "BLOCK_SIZE", "BLOCKSIZE"}) {
            if (isDefined(name))
                return name;
        }
        return m_traits.dimensions == 1 && isDefined("THREADS") ? "THREADS" : "";
    }

    std::string guessArgument(const ArgumentSlot& slot) {
        if (isPointer(slot))
            return guessBuffer(slot);
        if (slot.kind() == ArgumentKind::Texture)
            return guessTexture(slot.type, m_traits, m_shape.extents);
        if (slot.type.isNumeric() && isDefined(slot.path))
            return slot.path;
        if (std::find(m_shape.sizes.begin(), m_shape.sizes.end(), slot.path) != m_shape.sizes.end())
            return guessSize({SetupField::Argument, slot.path});
        return statedScalar({SetupField::Argument, slot.path}).value_or(guessScalar(slot));
    }

    std::string guessScalar(const ArgumentSlot& slot) const {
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
        if (role == NameRole::Pitch && canHoldSize(slot) && m_shape.extents.size() > 1)
            return m_shape.extents.front();
        return role == NameRole::Repeats ? "16" : "1";
    }

    std::string guessBuffer(const ArgumentSlot& slot) {
        const Type& element = slot.type.element();
        if (element.name == "function")
            return "null";
        const std::string sizes = m_site ? m_site->shapeOf(slot) : usualShape(slot);
        if (m_site && m_site->numbers().elements.contains(slot.path))
            m_fromSite.push_back({SetupField::Argument, slot.path});

        if (!isInput(slot) || element.size == 0 || element.kind == TypeKind::Pointer || element.kind == TypeKind::Enum)
            return fmt::format("zeros({})", sizes);
        const std::vector<Lane> lanes = lanesOf(slot);
        if (std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return isFloating(lane.scalar); }))
            return fmt::format("rand({})", sizes);
        // Integers may be indices, so they stay below the smallest size that is ever guessed for a buffer.
        const bool hasBool =
            std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return lane.scalar == Scalar::Bool; });
        return fmt::format("randint(0, {}, {})", hasBool ? 2 : 8, sizes);
    }

    std::string guessSharedBytes() {
        const std::uint64_t stated = m_kernel.site ? m_kernel.site->sharedBytes.value_or(0) : 0;
        if (m_site && stated > 0 && stated <= UINT32_MAX) {
            m_fromSite.push_back({SetupField::SharedBytes});
            return m_site->sharedBytesFor(stated);
        }
        const std::size_t axes = splitList(insideBrackets(m_setup.block, '(').value_or(m_setup.block)).size();
        return m_traits.usesDynamicShared ? "16 * " + threadsPerBlock(axes) : "0";
    }

    /// Each buffer once, which is the least that a kernel using all of it must move.
    std::string guessBytesMoved() const {
        constexpr std::size_t mostTerms = 64;
        std::vector<std::string> terms;
        for (const ArgumentSlot& slot : m_slots) {
            if (isPointer(slot))
                terms.push_back(slot.path + ".bytes");
        }
        return terms.size() <= mostTerms ? join(terms, " + ") : "";
    }

    const Kernel& m_kernel;
    const KernelTraits& m_traits;
    std::vector<ArgumentSlot> m_slots;
    std::span<const Define> m_defines;
    LaunchSetup& m_setup;
    ProblemShape m_shape;
    bool m_marksInputs; ///< With const.
    std::optional<SiteFormulas> m_site;
    std::vector<FieldId> m_fromSite;
};

} // namespace

CompletedSetup completeSetup(const Kernel& kernel, std::span<const Define> defines, LaunchSetup setup) {
    setup.arguments = spreadOverSlots(kernel, setup.arguments);
    std::erase_if(setup.variables, [](const NamedText& variable) { return trim(variable.text).empty(); });
    std::vector<FieldId> fromSite = Guesser(kernel, defines, setup).complete();
    return {std::move(setup), std::move(fromSite)};
}

std::string listFields(std::span<const FieldId> fields) {
    constexpr std::array<const char*, 4> shapeNames{"the grid", "the block", "the cluster", "the shared bytes"};
    std::string list;
    for (const FieldId& each : fields) {
        if (!list.empty())
            list += &each == &fields.back() ? " and " : ", ";
        list += each.name.empty() ? shapeNames.at(static_cast<std::size_t>(each.field)) : each.name;
    }
    return list;
}

} // namespace kp
