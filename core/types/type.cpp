#include "core/types/type.h"

#include <algorithm>
#include <fmt/format.h>

namespace kp {

const Type& Type::element() const {
    return members.at(0).type;
}

Type Type::ofScalar(Scalar scalar, std::string name) {
    return {.kind = TypeKind::Scalar, .name = std::move(name), .size = sizeOf(scalar), .scalar = scalar};
}

std::optional<Type> Type::ofLibraryFloat(const std::string& name) {
    using enum Scalar;
    // clang-format off
    constexpr auto known = std::to_array<std::pair<std::string_view, Scalar>>({
        {"__half", F16}, {"__nv_bfloat16", BF16}, {"__nv_fp8_e4m3", E4M3}, {"__nv_fp8_e5m2", E5M2},
        {"__nv_fp8_e8m0", E8M0}, {"__nv_fp6_e2m3", E2M3}, {"__nv_fp6_e3m2", E3M2}, {"__nv_fp4_e2m1", E2M1},
        {"half_t", F16}, {"bfloat16_t", BF16}, {"tfloat32_t", F32}, {"float_e4m3_t", E4M3}, {"float_e5m2_t", E5M2},
        {"float_ue8m0_t", E8M0},
    });
    // clang-format on
    constexpr std::size_t countAt = std::string_view("__nv_fp8").size();
    const std::string_view count =
        name.starts_with("__nv_fp") && name.size() > countAt ? std::string_view(name).substr(countAt, 2) : "";
    const bool isVector = count == "x2" || count == "x4";
    const std::string single = isVector ? std::string(name).erase(countAt, 2) : name;
    const auto* found = std::ranges::find(known, single, &std::pair<std::string_view, Scalar>::first);
    if (found == known.end())
        return std::nullopt;
    if (!isVector)
        return ofScalar(found->second, name);
    const std::uint64_t lanes = count == "x2" ? 2 : 4;
    const std::uint64_t inByte = found->second == E2M1 ? 2 : 1;
    Type vector{.kind = TypeKind::Struct, .name = name, .size = lanes / inByte};
    for (std::uint64_t lane = 0; lane < lanes; ++lane) {
        vector.members.push_back({std::string(1, "xyzw"[lane]),
                                  ofScalar(lane % inByte == 0 ? found->second : HighE2M1, single), lane / inByte});
    }
    return vector;
}

Type Type::pointerTo(Type element) {
    Type pointer{.kind = TypeKind::Pointer, .name = element.name + '*', .size = sizeof(std::uint64_t)};
    pointer.members.push_back({.type = std::move(element)});
    return pointer;
}

Type Type::arrayOf(Type element, std::uint64_t count) {
    Type array{.kind = TypeKind::Array, .name = element.name, .size = element.size * count, .count = count};
    array.name.insert(std::min(array.name.find('['), array.name.size()), fmt::format("[{}]", count));
    array.members.push_back({.type = std::move(element)});
    return array;
}

} // namespace kp
