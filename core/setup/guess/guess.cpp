#include "core/setup/guess/guess.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/data/element_type.h"
#include "core/expr/call_text.h"
#include "core/expr/expression.h"
#include "core/expr/simplification.h"
#include "core/setup/guess/launch_proposals.h"
#include "core/setup/guess/name_roles.h"
#include "core/setup/linked_buffers.h"
#include "core/setup/tensor_map_text.h"
#include "core/setup/texture_text.h"
#include "core/source/tokens.h"

#include <algorithm>

namespace kp {
namespace {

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
    Guesser(const Kernel& kernel, std::span<const Define> defines, LaunchSetup& setup, const Kernel* reference)
        : m_kernel(kernel), m_reference(reference), m_traits(kernel.traits), m_slots(argumentSlots(kernel)),
          m_defines(withTemplateArguments(defines, kernel)), m_setup(setup),
          m_source(readSourceLaunch(kernel, m_slots, m_defines, guessBlock(kernel, findBlockDefine()))),
          m_shape(m_source.shape),
          m_marksInputs(std::any_of(m_slots.begin(), m_slots.end(), [](const ArgumentSlot& each) {
              return isPointer(each) && each.type.element().isConst;
          })) {}

    std::vector<Provenance> complete() {
        const LaunchProposals proposals(m_kernel, m_source, changes());
        const bool mayUseGrid =
            !contains(m_setup.grid, ".size") && !contains(m_setup.grid, ".bytes") && !contains(m_setup.grid, ".shape");
        if (m_traits.requiredCluster || !trim(m_setup.cluster).empty())
            fill(SetupField::Cluster, {toString(m_traits.requiredCluster.value_or(Dim3())), FieldOrigin::Source});
        fill(SetupField::Grid, proposals.grid(m_setup.cluster));
        const bool isBlockRead = std::ranges::all_of(m_source.site.blockSides, &SiteFormula::isCertain);
        fill(SetupField::Block, {listOfSides(m_source.block), isBlockRead ? FieldOrigin::Source : FieldOrigin::Guess});
        fill(SetupField::SharedBytes, proposals.sharedBytes(blockSides().size()));

        std::vector<NamedText> arguments;
        arguments.reserve(m_slots.size());
        for (const ArgumentSlot& slot : m_slots) {
            const FieldId id{SetupField::Argument, slot.path};
            if (const std::string* given = findText(m_setup.arguments, slot.path))
                arguments.push_back({slot.path, noteGiven(id, *given)});
            else if (slot.kind() != ArgumentKind::TensorMap)
                arguments.push_back({slot.path, isPointer(slot)
                                                    ? proposeBuffer(slot, shapeFromTensorMaps(slot).value_or(
                                                                              proposals.shapeOf(slot, mayUseGrid)))
                                                    : proposeOther(slot)});
        }
        for (const NamedText& variable : m_setup.variables)
            noteGiven({SetupField::Variable, variable.name}, variable.text);
        const std::string size = proposeSize(m_shape.sizes.front());
        m_setup.arguments = std::move(arguments);
        if (m_shape.isSizeInvented && !isDefined(m_shape.sizes.front()) && isUsed(m_shape.sizes.front()))
            setText(m_setup.variables, m_shape.sizes.front(),
                    note({SetupField::Variable, m_shape.sizes.front()}, {size}));
        noteDeviceVariables();
        if (!m_setup.isChain() && trim(m_setup.bytesMoved).empty())
            m_setup.bytesMoved = guessBytesMoved();
        return std::move(m_origins);
    }

private:
    std::string note(FieldId id, Proposal proposal, bool isOnlyData = false) {
        m_origins.push_back({std::move(id), proposal.origin, isOnlyData});
        return std::move(proposal.text);
    }

    std::string noteGiven(const FieldId& id, const std::string& text) {
        const std::string* recorded = findText(m_setup.recorded, keyOf(id));
        return note(id, {text, recorded != nullptr && *recorded == text ? FieldOrigin::Recorded : FieldOrigin::Given});
    }

    void fill(SetupField field, Proposal proposal) {
        std::string& text = *settingOf(field).text(m_setup);
        text = trim(text).empty() ? note({field}, std::move(proposal)) : noteGiven({field}, text);
    }

    std::vector<std::string_view> blockSides() const {
        return splitList(insideBrackets(m_setup.block, '(').value_or(m_setup.block));
    }

    /// Whatever takes the place of a value of the source's launch.
    std::vector<NamedText> changes() const {
        std::vector<NamedText> texts = m_setup.variables;
        for (const ArgumentSlot& slot : m_slots) {
            const std::string* given = slot.type.isNumeric() ? findText(m_setup.arguments, slot.path) : nullptr;
            if (given != nullptr && findText(texts, slot.path) == nullptr)
                texts.push_back({slot.path, *given});
        }
        for (const std::string& size : m_shape.sizes) {
            if (const std::string followed = sizeFromGivenBuffers(size);
                !followed.empty() && findText(texts, size) == nullptr)
                texts.push_back({size, followed});
        }
        const std::vector<std::string_view> sides = blockSides();
        for (std::size_t axis = 0; axis < 3 && !sides.empty(); ++axis)
            texts.push_back({sideName("blockDim", axis), std::string(axis < sides.size() ? sides[axis] : "1")});
        return texts;
    }

    /// Not by a launch that is given in full, as a recorded one is.
    bool isUsed(const std::string& name) const {
        const auto uses = [&](const std::string& text) { return hasWord(text, name); };
        const auto isUsedBy = [&](const LaunchSetting& setting) {
            return setting.text != nullptr ? uses(setting.textIn(m_setup))
                                           : std::ranges::any_of(setting.listIn(m_setup), uses, &NamedText::text);
        };
        return !m_setup.steps.empty() || findText(m_setup.sliders, name) != nullptr ||
               std::ranges::any_of(launchSettings(), isUsedBy);
    }

    /// The kernel starts with the value in the variable's definition, which the program's launch does not.
    void noteDeviceVariables() {
        for (const DeviceVariable& variable : m_kernel.variables) {
            const FieldId id{SetupField::Symbol, variable.name};
            const std::string* given = findText(m_setup.symbols, variable.name);
            if (given != nullptr && !trim(*given).empty())
                noteGiven(id, *given);
            else if (std::ranges::count(m_kernel.variablesSetByHost,
                                        variable.name.substr(variable.name.rfind(':') + 1)) > 0 &&
                     std::ranges::count(m_traits.variableSymbols, variable.symbol) > 0 && m_setup.recorded.empty())
                note(id, {});
        }
    }

    std::string proposeSize(const std::string& size) const {
        if (std::string followed = sizeFromGivenBuffers(size); !followed.empty())
            return followed;
        const std::string* held = findText(m_setup.heldGuesses, size);
        return held != nullptr ? *held : m_source.sizeValue;
    }

    bool isDefined(const std::string& name) const {
        return findText(m_setup.variables, name) != nullptr ||
               std::any_of(m_defines.begin(), m_defines.end(), [&](const Define& each) { return each.name == name; });
    }

    bool isInput(const ArgumentSlot& pointer) const {
        return pointer.type.element().isConst || (!m_marksInputs && !namesAnOutput(pointer.path));
    }

    /// Zeros there would let a kernel pass that ignores the buffer's first values.
    bool shapesExpectedValues(const ArgumentSlot& pointer) const {
        const auto isLoaded = [&](std::size_t index) {
            const std::vector<Parameter>& theirs = m_reference->parameters;
            const bool hasName = std::ranges::count(theirs, pointer.path, &Parameter::name) > 0;
            return index < theirs.size() && theirs[index].type.kind == TypeKind::Pointer &&
                   !theirs[index].type.element().isConst &&
                   (hasName ? theirs[index].name == pointer.path : index == pointer.parameter);
        };
        return (m_reference != nullptr && std::ranges::any_of(m_reference->traits.loadedParameters, isLoaded)) ||
               std::ranges::any_of(m_setup.check.expected, [&](const NamedText& each) {
                   const std::vector<Token> tokens = tokenize(each.text);
                   return std::ranges::adjacent_find(tokens, [&](const Token& name, const Token& next) {
                              return name.text == pointer.path && next.text == "[";
                          }) != tokens.end();
               });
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
        const std::string stated = m_source.elementsOf(pointer);
        return stated.empty() || m_source.values.countOf(stated) ==
                                     m_source.values.countOf(productOf(guessBufferShape(m_kernel, m_shape, pointer)));
    }

    std::string findBlockDefine() const {
        for (const char* name : {"BLOCK", "BLOCK_SIZE", "BLOCKSIZE"}) {
            if (isDefined(name))
                return name;
        }
        return m_traits.dimensions == 1 && isDefined("THREADS") ? "THREADS" : "";
    }

    std::string proposeOther(const ArgumentSlot& slot) {
        const FieldId id{SetupField::Argument, slot.path};
        if (slot.kind() == ArgumentKind::Texture)
            return note(id, {guessTexture(slot.type, m_traits, m_shape.extents)});
        if (slot.type.isNumeric() && isDefined(slot.path))
            return note(id, {slot.path, FieldOrigin::Given});
        const SiteFormula& stated = m_source.argumentFor(slot).number;
        if (std::ranges::count(m_shape.sizes, slot.path) > 0 &&
            (stated.text.empty() || !sizeFromGivenBuffers(slot.path).empty()))
            return note(id, {proposeSize(slot.path)});
        const bool isReal = slot.type.kind == TypeKind::Scalar && isFloating(slot.type.scalar);
        if (stated.text.empty())
            return note(id, {guessScalar(slot, m_shape, m_slots)}, isReal);
        return note(id, {spelling(slot.type, stated.text), stated.isCertain ? FieldOrigin::Source : FieldOrigin::Guess},
                    isReal);
    }

    static std::string spelling(const Type& type, const std::string& text) {
        const auto value = constantValueOf(text);
        for (const Enumerator& each : type.enumerators) {
            if (value && value->toWhole() == each.value)
                return each.name;
        }
        return value && type.kind == TypeKind::Scalar && type.scalar == Scalar::Bool ? (text == "0" ? "false" : "true")
                                                                                     : text;
    }

    /// A buffer is the source's only if its contents are known too: it was cleared, or is an output that nothing
    /// filled.
    std::string proposeBuffer(const ArgumentSlot& slot, const Proposal& shape) {
        const FieldId id{SetupField::Argument, slot.path};
        const SiteArgument& stated = m_source.argumentFor(slot);
        if (stated.number.isCertain && stated.number.text == "0")
            return note(id, {"null", FieldOrigin::Source});
        if (slot.type.element().name == "function")
            return note(id, {"null"});
        const auto withOffset = [&](const std::string& buffer, const std::string& offset) {
            return offset.empty()
                       ? buffer
                       : fmt::format("({}*){} + {}", castNameOf(slot.type.element()), buffer, simplified(offset));
        };
        if (stated.sameAs && m_kernel.parameters.at(*stated.sameAs).type.kind == TypeKind::Pointer) {
            const std::string& earlier = m_source.site.arguments[*stated.sameAs].offset;
            const std::string offset =
                earlier.empty() ? stated.offset
                                : fmt::format("({}) - ({})", stated.offset.empty() ? "0" : stated.offset, earlier);
            return note(id, {withOffset(m_kernel.parameters[*stated.sameAs].name, offset),
                             stated.bytes.isCertain ? FieldOrigin::Source : FieldOrigin::Guess});
        }
        const bool isAlsoAnother =
            std::ranges::count(m_source.site.arguments, slot.parameter, &SiteArgument::sameAs) > 0;
        const bool isRead = isInput(slot) || isAlsoAnother || (stated.isFilled && shapesExpectedValues(slot));
        const bool isZero = !stated.isFilled && (stated.isCleared || !isRead);
        const std::string contents =
            isZero || !isRead ? fmt::format("zeros({})", shape.text) : guessInput(slot, shape.text);
        return note(id, {withOffset(contents, stated.offset), isZero ? shape.origin : FieldOrigin::Guess},
                    shape.origin == FieldOrigin::Source);
    }

    static std::string guessInput(const ArgumentSlot& slot, const std::string& sizes) {
        const Type& element = slot.type.element();
        if (element.size == 0 || element.kind == TypeKind::Pointer || element.kind == TypeKind::Enum)
            return fmt::format("zeros({})", sizes);
        const std::vector<Lane> lanes = lanesOf(slot);
        if (std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return isFloating(lane.scalar); }))
            return fmt::format("rand({})", sizes);
        // Integers may be indices, so they stay below the smallest size that is ever guessed for a buffer.
        const bool hasBool =
            std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return lane.scalar == Scalar::Bool; });
        return fmt::format("randint(0, {}, {})", hasBool ? 2 : 8, sizes);
    }

    /// Each buffer once, which is the least that a kernel using all of it must move.
    /// Nothing where it has none, or one with a mistake, which the planner names.
    std::optional<TensorMapText> givenTensorMap(const ArgumentSlot& slot) const try {
        const std::string* text = findText(m_setup.arguments, slot.path);
        return text != nullptr ? parseTensorMap(*text) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }

    /// A buffer that a tensor map describes is as large as that says, or else one box.
    std::optional<Proposal> shapeFromTensorMaps(const ArgumentSlot& buffer) const {
        for (const ArgumentSlot& slot : m_slots) {
            if (const auto map = givenTensorMap(slot); map && map->buffer == buffer.path && map->strides.empty())
                return Proposal{join(map->shape.empty() ? map->box : map->shape, ", ")};
        }
        return std::nullopt;
    }

    std::string guessBytesMoved() const {
        constexpr std::size_t mostTerms = 64;
        std::vector<std::string> terms;
        for (const ArgumentSlot& slot : m_slots) {
            const auto map = givenTensorMap(slot);
            const auto cast = map ? splitCast(map->buffer) : std::nullopt;
            if (map ? std::ranges::count(m_slots, cast ? cast->operand : map->buffer, &ArgumentSlot::path) == 0
                    : isPointer(slot))
                terms.push_back(slot.path + ".bytes");
        }
        return terms.size() <= mostTerms ? join(terms, " + ") : "";
    }

    const Kernel& m_kernel;

    const Kernel* m_reference;
    const KernelTraits& m_traits;
    std::vector<ArgumentSlot> m_slots;
    std::vector<Define> m_defines;
    LaunchSetup& m_setup;
    SourceLaunch m_source;
    const ProblemShape& m_shape;
    bool m_marksInputs; ///< With const.
    std::vector<Provenance> m_origins;
};

} // namespace

CompletedSetup completeSetup(const Kernel& kernel, std::span<const Define> defines, LaunchSetup setup,
                             const Kernel* reference) {
    setup.arguments = spreadOverSlots(kernel, setup.arguments);
    std::erase_if(setup.variables, [](const NamedText& variable) { return trim(variable.text).empty(); });
    std::vector<Provenance> origins = Guesser(kernel, defines, setup, reference).complete();
    return {std::move(setup), std::move(origins)};
}

std::vector<Define> withTemplateArguments(std::span<const Define> names, const Kernel& kernel) {
    std::vector<Define> all(names.begin(), names.end());
    const std::vector<std::string> arguments = templateArgumentsOf(kernel.name);
    for (std::size_t index = 0; index < std::min(arguments.size(), kernel.templateParameters.size()); ++index) {
        const std::string& text = arguments[index];
        const std::string_view plain =
            text == "true" ? "1" : (text == "false" ? "0" : std::string_view(text).substr(text.rfind(')') + 1));
        if (const auto value = constantValueOf(plain))
            all.push_back({kernel.templateParameters[index], value->toString()});
    }
    return all;
}

std::vector<FieldId> fieldsFrom(FieldOrigin origin, std::span<const Provenance> origins) {
    std::vector<FieldId> fields;
    for (const Provenance& each : origins) {
        if (each.origin == origin)
            fields.push_back(each.id);
    }
    return fields;
}

std::string listFields(std::span<const FieldId> fields) {
    constexpr std::size_t mostListed = 16;
    constexpr std::array<const char*, 4> shapeNames{"the grid", "the block", "the cluster", "the shared bytes"};
    std::vector<std::string> names;
    for (const FieldId& each : fields.first(std::min(fields.size(), mostListed))) {
        if (each.field == SetupField::Step || each.field == SetupField::Reference)
            names.push_back(
                fmt::format("the launch of {}{}", each.field == SetupField::Step ? "step " : "", each.name));
        else
            names.push_back(each.name.empty() ? shapeNames.at(static_cast<std::size_t>(each.field)) : each.name);
    }
    if (fields.size() > mostListed)
        names.push_back(fmt::format("{} more", fields.size() - mostListed));
    return listed(names);
}

} // namespace kp
