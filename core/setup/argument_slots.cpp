#include "core/setup/argument_slots.h"

#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/setup/tensor_map_text.h"
#include "core/setup/texture_text.h"
#include "core/types/cute_names.h"

#include <algorithm>
#include <functional>
#include <map>

namespace kp {
namespace {

bool isArrayOfNumbers(const Type& type) {
    return type.kind == TypeKind::Array && (type.element().isNumeric() || isArrayOfNumbers(type.element()));
}

bool isLeaf(const Type& type) {
    return type.isNumeric() || type.kind == TypeKind::Pointer || isArrayOfNumbers(type) || isTensorMapType(type);
}

/// The fields of a struct, or the elements of an array that is not a slot itself.
std::vector<ArgumentSlot> partsOf(const ArgumentSlot& whole) {
    std::vector<ArgumentSlot> parts;
    if (whole.type.kind == TypeKind::Struct && !isLeaf(whole.type)) {
        for (const Member& member : whole.type.members) {
            parts.push_back({whole.path + member.suffix(), member.type, whole.parameter, whole.offset + member.offset,
                             member.bitOffset, member.bitWidth});
        }
    } else if (whole.type.kind == TypeKind::Array && !isLeaf(whole.type)) {
        const Type& element = whole.type.element();
        for (std::uint64_t index = 0; index < whole.type.count; ++index)
            parts.push_back({fmt::format("{}[{}]", whole.path, index), element, whole.parameter,
                             whole.offset + index * element.size});
    }
    return parts;
}

void visitAll(const ArgumentSlot& slot, const std::function<void(const ArgumentSlot&)>& visit) {
    visit(slot);
    for (const ArgumentSlot& part : partsOf(slot))
        visitAll(part, visit);
}

/// Every parameter and every part of one, each before its own parts.
void visitAll(const Kernel& kernel, const std::function<void(const ArgumentSlot&)>& visit) {
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index)
        visitAll({kernel.parameters[index].name, kernel.parameters[index].type, index}, visit);
}

std::map<std::string, ArgumentSlot> everyPathOf(const Kernel& kernel) {
    std::map<std::string, ArgumentSlot> paths;
    visitAll(kernel, [&](const ArgumentSlot& slot) { paths.emplace(slot.path, slot); });
    return paths;
}

void spread(const ArgumentSlot& slot, std::string_view text, std::vector<NamedText>& result) {
    if (isLeaf(slot.type))
        return setText(result, slot.path, std::string(text));
    const std::vector<ArgumentSlot> parts = partsOf(slot);
    const bool isTuple = !parts.empty() && slot.type.kind == TypeKind::Struct && parts.front().path.ends_with(']');
    auto values = splitList(insideBrackets(text, isTuple && trim(text).starts_with('(') ? '(' : '{').value_or(text));
    if (isTuple) // CuTe writes a constant as _1.
        std::erase_if(values, [](std::string_view value) {
            return value.size() > 1 && value[0] == '_' && std::isdigit(value[1]) != 0;
        });
    if (values.size() != parts.size() && values.size() != 1 && parts.size() != 1) {
        throw SetupError(SetupField::Argument, slot.path,
                         fmt::format("{} has {}, but {} are given.", withCuteNotation(slot.type.name),
                                     counted(parts.size(), "part"), values.size()));
    }
    for (std::size_t index = 0; index < parts.size(); ++index)
        spread(parts[index], values.size() == parts.size() ? values[index] : text, result);
}

} // namespace

ArgumentKind ArgumentSlot::kind() const {
    if (isTensorMapType(type.kind == TypeKind::Pointer ? type.element() : type))
        return ArgumentKind::TensorMap;
    if (type.kind == TypeKind::Pointer)
        return ArgumentKind::Buffer;
    return isTextureType(type) || isSurfaceType(type) ? ArgumentKind::Texture : ArgumentKind::Scalar;
}

bool ArgumentSlot::canHoldAddress() const {
    const bool isInteger = type.kind == TypeKind::Scalar && !isFloating(type.scalar) && bitWidth == 0;
    return type.kind == TypeKind::Pointer || (isInteger && type.size == sizeof(std::uint64_t));
}

void clearSlots(std::span<const ArgumentSlot> all, std::size_t parameter, Bytes& value) {
    for (const ArgumentSlot& slot : all) {
        if (slot.parameter != parameter)
            continue;
        const std::uint64_t first = slot.offset * 8 + slot.bitOffset;
        const std::uint64_t end = first + (slot.bitWidth != 0 ? slot.bitWidth : slot.type.size * 8);
        for (std::uint64_t bit = first; bit < std::min(end, value.size() * 8); ++bit)
            value[bit / 8] &= static_cast<std::uint8_t>(~(1U << (bit % 8)));
    }
}

std::vector<ArgumentSlot> argumentSlots(const Kernel& kernel) {
    std::vector<ArgumentSlot> leaves;
    visitAll(kernel, [&](const ArgumentSlot& slot) {
        if (isLeaf(slot.type))
            leaves.push_back(slot);
    });
    return leaves;
}

std::vector<NamedText> spreadOverSlots(const Kernel& kernel, const std::vector<NamedText>& arguments) {
    const auto paths = everyPathOf(kernel);
    // A field that is given by itself wins over its struct's list, whichever came first.
    std::vector<NamedText> ordered = arguments;
    std::stable_sort(ordered.begin(), ordered.end(), [](const NamedText& left, const NamedText& right) {
        return left.name.size() < right.name.size();
    });
    std::vector<NamedText> result;
    for (const NamedText& argument : ordered) {
        const auto slot = paths.find(argument.name);
        if (slot == paths.end())
            throw SetupError(SetupField::Argument, argument.name,
                             fmt::format("There is none in {}.", signatureOf(kernel)));
        if (!trim(argument.text).empty())
            spread(slot->second, argument.text, result);
    }
    return result;
}

std::vector<NamedText> withoutStaleArguments(const Kernel& kernel, std::vector<NamedText> arguments) {
    const auto paths = everyPathOf(kernel);
    std::erase_if(arguments, [&](const NamedText& argument) { return !paths.contains(argument.name); });
    return arguments;
}

} // namespace kp
