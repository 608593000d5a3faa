#include "core/ptx/module.h"

#include <unordered_map>

namespace kp::ptx {

std::optional<Type> typeNamed(std::string_view name) {
    using enum TypeKind;
    // clang-format off
    static const std::unordered_map<std::string_view, Type> types{
        {"pred", {Predicate, 1}},
        {"b8", {Bits, 8}}, {"b16", {Bits, 16}}, {"b32", {Bits, 32}}, {"b64", {Bits, 64}}, {"b128", {Bits, 128}},
        {"u8", {Unsigned, 8}}, {"u16", {Unsigned, 16}}, {"u32", {Unsigned, 32}}, {"u64", {Unsigned, 64}},
        {"s8", {Signed, 8}}, {"s16", {Signed, 16}}, {"s32", {Signed, 32}}, {"s64", {Signed, 64}},
        {"u16x2", {Unsigned, 32, 2}}, {"s16x2", {Signed, 32, 2}},
        {"b1", {Bits, 1}}, {"u2", {Unsigned, 2}}, {"s2", {Signed, 2}}, {"u4", {Unsigned, 4}}, {"s4", {Signed, 4}},
        {"f16", {Float, 16}}, {"f32", {Float, 32}}, {"f64", {Float, 64}},
        {"f16x2", {Float, 32, 2}}, {"f32x2", {Float, 64, 2}},
        {"bf16", {BFloat, 16}}, {"bf16x2", {BFloat, 32, 2}},
        {"tf32", {Other, 32}},
        {"e4m3", {Other, 8}}, {"e4m3x2", {Other, 16, 2}}, {"e4m3x4", {Other, 32, 4}},
        {"e5m2", {Other, 8}}, {"e5m2x2", {Other, 16, 2}}, {"e5m2x4", {Other, 32, 4}},
        {"e2m3", {Other, 8}}, {"e2m3x2", {Other, 16, 2}}, {"e2m3x4", {Other, 32, 4}},
        {"e3m2", {Other, 8}}, {"e3m2x2", {Other, 16, 2}}, {"e3m2x4", {Other, 32, 4}},
        {"e2m1", {Other, 4}}, {"e2m1x2", {Other, 8, 2}}, {"e2m1x4", {Other, 16, 4}},
        {"ue4m3", {Other, 8}}, {"ue8m0", {Other, 8}}, {"ue8m0x2", {Other, 16, 2}},
        {"texref", {Other, 64}}, {"samplerref", {Other, 64}}, {"surfref", {Other, 64}},
    };
    // clang-format on
    const auto found = types.find(name);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::string Instruction::spelling() const {
    std::string text = opcode;
    for (const std::string& modifier : modifiers)
        text.append(".").append(modifier);
    return text;
}

} // namespace kp::ptx
