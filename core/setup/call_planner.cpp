#include "core/setup/call_planner.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kp {
namespace {

void storeBitField(const ArgumentSlot& slot, const Number& value, std::uint8_t* target) {
    const auto bits = static_cast<UInt128>(value.toWhole().value_or(0));
    for (unsigned bit = 0; bit < slot.bitWidth; ++bit) {
        const unsigned position = slot.bitOffset + bit;
        target[position / 8] |= static_cast<std::uint8_t>(((bits >> bit) & 1U) << (position % 8));
    }
}

void flattenList(std::string_view text, std::vector<std::string_view>& items, int levelsLeft) {
    for (const std::string_view item : splitList(text)) {
        if (const auto inner = levelsLeft > 0 ? insideBrackets(item, '{') : std::nullopt)
            flattenList(*inner, items, levelsLeft - 1);
        else
            items.push_back(item);
    }
}

void storeArray(LaunchScope& scope, const ArgumentSlot& slot, std::uint8_t* target) {
    const Type* element = &slot.type;
    int rank = 0;
    for (; element->kind == TypeKind::Array; ++rank)
        element = &element->element();
    const std::uint64_t count = slot.type.size / element->size;
    std::vector<std::string_view> items;
    flattenList(scope.textOf(slot), items, rank);
    if (items.size() != count && items.size() != 1) {
        throw SetupError(SetupField::Argument, slot.path,
                         fmt::format("Give {}, or one for all, not {}.", counted(count, "value"), items.size()));
    }
    for (std::uint64_t index = 0; index < count; ++index) {
        if (index < items.size())
            scope.store(slot, *element, items[index], target + index * element->size);
        else
            std::copy_n(target, element->size, target + index * element->size);
    }
}

/// Nothing for a null pointer.
std::optional<std::size_t> bufferFor(LaunchScope& scope, const ArgumentSlot& slot, std::vector<BufferSpec>& buffers) {
    const ArgumentSlot* owner = scope.bufferOwner(slot);
    if (owner == nullptr)
        return std::nullopt;
    const BufferSpec& spec = scope.buffer(*owner);
    const auto index =
        static_cast<std::size_t>(std::ranges::find(buffers, spec.name, &BufferSpec::name) - buffers.begin());
    if (index == buffers.size())
        buffers.push_back(spec);
    return index;
}

void storeNumbers(LaunchScope& scope, const ArgumentSlot& slot, std::uint8_t* target) {
    if (slot.type.kind == TypeKind::Array)
        storeArray(scope, slot, target);
    else if (slot.bitWidth != 0)
        storeBitField(slot, scope.argument(slot, slot.type, scope.textOf(slot)), target);
    else
        scope.store(slot, slot.type, scope.textOf(slot), target);
}

void addArgument(LaunchScope& scope, const ArgumentSlot& slot, KernelCall& call, std::vector<BufferSpec>& buffers) {
    Bytes& parameter = call.launch.parameters.at(slot.parameter);
    const std::uint64_t size = slot.bitWidth != 0 ? (slot.bitOffset + slot.bitWidth + 7) / 8 : slot.type.size;
    if (slot.offset + size > parameter.size())
        throw SetupError(SetupField::Argument, slot.path, "The compiler placed this field outside its struct.");
    switch (scope.kindOf(slot)) {
    case ArgumentKind::Scalar:
        return storeNumbers(scope, slot, parameter.data() + slot.offset);
    case ArgumentKind::Buffer:
        if (const auto buffer = bufferFor(scope, slot, buffers))
            call.buffers.push_back({slot.parameter, slot.offset, *buffer, AsPointer{scope.offsetOf(slot)}});
        else
            storeRaw(parameter.data() + slot.offset, scope.offsetOf(slot));
        return;
    case ArgumentKind::TensorMap:
        return LaunchScope::inField(SetupField::Argument, slot.path, [&] {
            const auto buffer = bufferFor(scope, slot, buffers);
            if (!buffer)
                throw badInput("A tensor map needs a buffer.");
            const TensorMap map = tensorMapFor(scope.tensorMapOf(slot).value(), buffers[*buffer], scope.offsetOf(slot),
                                               [&](std::string_view text) { return scope.evaluate(text); });
            call.buffers.push_back(
                {slot.parameter, slot.offset, *buffer, AsTensorMap{map, slot.type.kind == TypeKind::Pointer}});
        });
    case ArgumentKind::Texture:
        if (const auto buffer = bufferFor(scope, slot, buffers)) {
            const TextureOptions options = LaunchScope::inField(SetupField::Argument, slot.path, [&] {
                return textureOptionsFor(scope.textureOf(slot).value(), buffers[*buffer], call.launch.traits);
            });
            call.buffers.push_back({slot.parameter, slot.offset, *buffer, options});
        }
        return;
    }
}

/// What the arguments are written over. Padding of another size is from before an edit of the type.
Bytes blankValueOf(const Parameter& parameter, const LaunchSetup& setup) {
    Bytes value(parameter.type.size);
    const std::string* digits = findText(setup.padding, parameter.name);
    for (std::size_t index = 0; digits != nullptr && digits->size() == 2 * value.size() && index < value.size();
         ++index) {
        const char* pair = digits->data() + 2 * index;
        if (std::from_chars(pair, pair + 2, value[index], 16).ptr != pair + 2)
            throw SetupError(SetupField::Padding, parameter.name, "It must be two hexadecimal digits for each byte.");
    }
    return value;
}

std::uint32_t sharedBytesOf(LaunchScope& scope, const std::string& text) {
    return LaunchScope::inField(SetupField::SharedBytes, "", [&] {
        const Number bytes = scope.evaluate(text);
        requireRepresentable(Scalar::U32, bytes);
        return static_cast<std::uint32_t>(bytes.toDouble());
    });
}

} // namespace

KernelCall planCall(LaunchScope& scope, const Kernel& kernel, const LaunchSetup& setup,
                    std::vector<BufferSpec>& buffers, std::vector<NamedText>& values) {
    for (const NamedText& variable : setup.variables)
        setText(values, variable.name, scope.variable(variable).toString());

    KernelCall call{{.symbol = kernel.symbol, .traits = kernel.traits}};
    const std::vector<ArgumentSlot> all = argumentSlots(kernel);
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        clearSlots(all, index, call.launch.parameters.emplace_back(blankValueOf(kernel.parameters[index], setup)));
    for (const ArgumentSlot& slot : all) {
        addArgument(scope, slot, call, buffers);
        if (slot.type.kind == TypeKind::Scalar && slot.bitWidth == 0 && scope.kindOf(slot) == ArgumentKind::Scalar)
            setText(values, slot.path,
                    formatScalar(slot.type.scalar, call.launch.parameters[slot.parameter].data() + slot.offset));
    }

    call.launch.block = scope.dimensions(SetupField::Block);
    call.launch.grid = scope.dimensions(SetupField::Grid);
    if (!trim(setup.cluster).empty())
        call.launch.cluster = scope.dimensions(SetupField::Cluster);
    call.launch.sharedBytes = sharedBytesOf(scope, setup.sharedBytes);
    return call;
}

} // namespace kp
