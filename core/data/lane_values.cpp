#include "core/data/lane_values.h"

namespace kp {
namespace {

template <typename T>
void loadAs(const std::uint8_t* source, std::uint64_t stride, std::span<double> values) {
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = static_cast<double>(loadRaw<T>(source + index * stride));
}

/// There are few enough 16-bit floats to look each one up.
template <Scalar Short>
void loadShortFloats(const std::uint8_t* source, std::uint64_t stride, std::span<double> values) {
    static const std::vector<float> table = [] {
        std::vector<float> all(UINT16_MAX + 1);
        for (std::uint32_t bits = 0; bits < all.size(); ++bits)
            all[bits] = static_cast<float>(loadScalar(Short, reinterpret_cast<std::uint8_t*>(&bits)).toDouble());
        return all;
    }();
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = table[loadRaw<std::uint16_t>(source + index * stride)];
}

void loadMinifloats(Scalar scalar, const std::uint8_t* source, std::uint64_t stride, std::span<double> values) {
    std::array<std::optional<double>, UINT8_MAX + 1> known;
    for (std::size_t index = 0; index < values.size(); ++index) {
        std::optional<double>& value = known[source[index * stride]];
        if (!value)
            value = loadScalar(scalar, source + index * stride).toDouble();
        values[index] = *value;
    }
}

} // namespace

void loadLane(const std::uint8_t* elements, std::uint64_t stride, const Lane& lane, std::span<double> values) {
    if (isMinifloat(lane.scalar))
        return loadMinifloats(lane.scalar, elements + lane.offset, stride, values);
    // In the order of Scalar.
    constexpr std::array loaders{
        loadAs<std::uint8_t>,          loadAs<std::int8_t>,  loadAs<std::uint8_t>,  loadAs<std::int16_t>,
        loadAs<std::uint16_t>,         loadAs<std::int32_t>, loadAs<std::uint32_t>, loadAs<std::int64_t>,
        loadAs<std::uint64_t>,         loadAs<Int128>,       loadAs<UInt128>,       loadShortFloats<Scalar::F16>,
        loadShortFloats<Scalar::BF16>, loadAs<float>,        loadAs<double>};
    loaders.at(static_cast<std::size_t>(lane.scalar))(elements + lane.offset, stride, values);
}

} // namespace kp
