#include "core/data/generator.h"

#include "core/base/parallel.h"
#include "core/data/formula_fill.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kp {
namespace {

/// Output `index` of SplitMix64.
std::uint64_t randomBits(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31U);
}

/// Takes only as many bits as the type holds, so that rounding cannot reach 1.
double unitFraction(std::uint64_t bits, int precision) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> (64 - precision))) /
           static_cast<double>(std::int64_t{1} << precision);
}

double normalValue(std::uint64_t seed, std::uint64_t index) {
    const double radius = std::sqrt(-2 * std::log(1 - unitFraction(randomBits(seed, 2 * index), 53)));
    return radius * std::cos(2 * std::numbers::pi * unitFraction(randomBits(seed, 2 * index + 1), 53));
}

/// One lane of a run of elements.
struct Column {
    Scalar scalar;
    std::uint8_t* start;
    std::uint64_t stride;
    std::uint64_t count;
    std::uint64_t firstIndex; ///< Among all the buffer's scalars.
    std::uint64_t indexStep;

    /// `valueAt` gives a double or an Int128. The common types get a loop of their own, free of conversions.
    template <typename ValueAt>
    void fill(ValueAt valueAt) const {
        constexpr bool isReal = std::is_same_v<decltype(valueAt(0)), double>;
        const auto each = [&](auto store) {
            for (std::uint64_t row = 0; row < count; ++row)
                store(start + row * stride, valueAt(firstIndex + row * indexStep));
        };
        if (scalar == Scalar::F32)
            each([](std::uint8_t* target, auto value) { storeRaw(target, static_cast<float>(value)); });
        else if (!isReal && (scalar == Scalar::I32 || scalar == Scalar::U32))
            each([](std::uint8_t* target, auto value) { storeRaw(target, static_cast<std::uint32_t>(value)); });
        else if constexpr (isReal)
            each([&](std::uint8_t* target, double value) { storeScalar(scalar, Number::real(value), target); });
        else
            each([&](std::uint8_t* target, Int128 value) { storeScalar(scalar, Number::integer(value), target); });
    }
};

void fillRange(const BufferSpec& spec, const Column& column) {
    if (isFloating(column.scalar)) {
        const double start = spec.first.toDouble();
        const double step = spec.second.toDouble();
        column.fill([=](std::uint64_t index) { return start + static_cast<double>(index) * step; });
    } else { // Unsigned, so that it wraps as a narrow type will anyway.
        const auto start = static_cast<UInt128>(spec.first.toWhole().value_or(0));
        const auto step = static_cast<UInt128>(spec.second.toWhole().value_or(0));
        column.fill([=](std::uint64_t index) { return static_cast<Int128>(start + index * step); });
    }
}

void fillColumn(const BufferSpec& spec, const Column& column) {
    const std::uint64_t seed = spec.seed;
    if (spec.fill == Fill::Range) {
        fillRange(spec, column);
    } else if (spec.fill == Fill::Integers) {
        const Int128 low = spec.first.toWhole().value_or(0);
        const auto span = static_cast<UInt128>(spec.second.toWhole().value_or(1) - low);
        column.fill(
            [=](std::uint64_t index) { return low + static_cast<Int128>((randomBits(seed, index) * span) >> 64U); });
    } else if (!isFloating(column.scalar)) {
        return; // The integers of a mixed struct stay zero.
    } else if (spec.fill == Fill::Uniform) {
        const int precision = std::min(precisionOf(column.scalar), -std::ilogb(smallestAboveZero(column.scalar)));
        column.fill([=](std::uint64_t index) { return unitFraction(randomBits(seed, index), precision); });
    } else {
        column.fill([=](std::uint64_t index) { return normalValue(seed, index); });
    }
}

void fillConstant(const BufferSpec& spec, std::span<std::uint8_t> target) {
    for (const Lane& lane : spec.element.lanes)
        storeScalar(lane.scalar, spec.first, target.data() + lane.offset);
    for (std::size_t filled = spec.element.size; filled < target.size(); filled *= 2)
        std::memcpy(target.data() + filled, target.data(), std::min(filled, target.size() - filled));
}

void fillValues(const BufferSpec& spec, std::uint64_t firstElement, std::span<std::uint8_t> target) {
    std::uint64_t next = firstElement * spec.element.lanes.size();
    for (std::size_t start = 0; start < target.size(); start += spec.element.size) {
        for (const Lane& lane : spec.element.lanes)
            storeScalar(lane.scalar, spec.values.at(next++), target.data() + start + lane.offset);
    }
}

void generatePart(const BufferSpec& spec, std::uint64_t firstElement, std::span<std::uint8_t> target) {
    std::fill(target.begin(), target.end(), 0);
    if (target.empty() || spec.fill == Fill::Initial)
        return;
    if (spec.fill == Fill::Values)
        return fillValues(spec, firstElement, target);
    if (spec.fill == Fill::Constant)
        return fillConstant(spec, target);
    const std::vector<Lane>& lanes = spec.element.lanes;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        fillColumn(spec, {lanes[lane].scalar, target.data() + lanes[lane].offset, spec.element.size,
                          target.size() / spec.element.size, firstElement * lanes.size() + lane, lanes.size()});
    }
}

} // namespace

void generate(const BufferSpec& spec, std::uint64_t firstElement, std::span<std::uint8_t> target,
              const std::stop_token& stop) {
    if (spec.fill == Fill::Data)
        return spec.data.read(firstElement, target);
    if (spec.fill == Fill::Formula)
        return fillByFormula(spec, {}, firstElement, target, stop);
    constexpr std::uint64_t bytesWorthAThread = 1U << 20U;
    const std::uint64_t size = spec.element.size;
    inParallel(target.size() / size, bytesWorthAThread / size, [&](std::uint64_t begin, std::uint64_t end) {
        generatePart(spec, firstElement + begin, target.subspan(begin * size, (end - begin) * size));
    });
}

void generateAll(const BufferSpec& spec, std::span<std::uint8_t> target, const std::stop_token& stop) {
    const std::uint64_t size = spec.element.size;
    forEachBatch(spec.elementCount(), size, stop, [&](std::uint64_t first, std::uint64_t count) {
        generate(spec, first, target.subspan(first * size, count * size), stop);
    });
}

} // namespace kp
