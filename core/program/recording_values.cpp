#include "core/program/recording_values.h"

#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/expr/expression.h"

#include <algorithm>

namespace kp {
namespace {

bool readsBackAs(const std::string& text, Scalar scalar, const std::uint8_t* value) {
    std::array<std::uint8_t, sizeof(Int128)> stored{};
    try {
        storeScalar(scalar, Expression(text).evaluate([](const std::string&) { return std::nullopt; }), stored.data());
    } catch (const Error&) {
        return false;
    }
    return std::equal(value, value + sizeOf(scalar), stored.begin());
}

std::string textOfNumber(const Type& type, const std::uint8_t* value) {
    const Number number = loadScalar(type.scalar, value);
    for (const Enumerator& enumerator : type.enumerators) {
        if (number.toWhole() == enumerator.value)
            return enumerator.name;
    }
    std::string text = formatScalar(type.scalar, value);
    if (isFloating(type.scalar) && text.find_first_of(".en") == npos)
        text += ".0";
    if (readsBackAs(text, type.scalar, value))
        return text;
    if (type.size == sizeof(Int128))
        return fmt::format("bits({})", loadRaw<Int128>(value));
    std::uint64_t bits = 0;
    std::memcpy(&bits, value, type.size);
    return fmt::format("bits({:#x})", bits);
}

std::string textOfBitField(const ArgumentSlot& slot, const std::uint8_t* value) {
    Int128 number = 0;
    for (unsigned bit = 0; bit < slot.bitWidth; ++bit) {
        const unsigned position = slot.bitOffset + bit;
        number |= static_cast<Int128>((value[position / 8] >> (position % 8)) & 1U) << bit;
    }
    // An enum's may be given either way.
    if (slot.type.kind != TypeKind::Enum && number > rangeOf(slot.type.scalar, slot.bitWidth).highest)
        number -= Int128{1} << slot.bitWidth;
    return fmt::format("{}", number);
}

} // namespace

std::string exactTextOf(const ArgumentSlot& slot, const std::uint8_t* value) {
    if (slot.bitWidth != 0)
        return textOfBitField(slot, value);
    const Type* element = &slot.type;
    while (element->kind == TypeKind::Array)
        element = &element->element();
    std::vector<std::string> items;
    for (std::uint64_t offset = 0; offset < slot.type.size; offset += element->size)
        items.push_back(textOfNumber(*element, value + offset));
    if (std::ranges::adjacent_find(items, std::not_equal_to()) == items.end())
        items.resize(1, "0");
    return join(items, ", ");
}

std::vector<NamedText> paddingOf(const Kernel& kernel, std::vector<Bytes> parameters) {
    const std::vector<ArgumentSlot> arguments = argumentSlots(kernel);
    std::vector<NamedText> padding;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        clearSlots(arguments, index, parameters[index]);
        if (asText(parameters[index]).find_first_not_of('\0') != npos)
            padding.push_back({kernel.parameters.at(index).name, toHex(parameters[index])});
    }
    return padding;
}

} // namespace kp
