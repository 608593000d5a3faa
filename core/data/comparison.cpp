#include "core/data/comparison.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/data/lane_values.h"

#include <cmath>

namespace kp {
namespace {

/// A double cannot tell two long integers apart.
bool isComparedByBits(const Lane& lane, const Allowance& allowance) {
    return !isFloating(lane.scalar) && sizeOf(lane.scalar) >= 8 && allowance.isExact();
}

/// The largest error, where every value is finite and plainly within its allowance. Most results are right, and this
/// costs a fraction of finding out what is wrong.
std::optional<double> screen(const ElementType& element, std::span<const Allowance> allowances, ByteView actual,
                             ByteView expected) {
    if (std::ranges::equal(actual, expected))
        return 0;
    constexpr std::size_t blockElements = 1024;
    std::array<double, blockElements> own{};
    std::array<double, blockElements> wanted{};
    double largest = 0;
    for (std::size_t lane = 0; lane < element.lanes.size(); ++lane) {
        const Allowance& allowance = allowances[lane];
        if (isComparedByBits(element.lanes[lane], allowance))
            return std::nullopt;
        for (std::size_t start = 0; start < actual.size(); start += blockElements * element.size) {
            const std::size_t count = std::min<std::size_t>(blockElements, (actual.size() - start) / element.size);
            loadLane(&actual[start], element.size, element.lanes[lane], std::span(own).first(count));
            loadLane(&expected[start], element.size, element.lanes[lane], std::span(wanted).first(count));
            for (std::size_t index = 0; index < count; ++index) {
                const double error = std::abs(own[index] - wanted[index]);
                if (!std::isfinite(error) || !allowance.accepts(own[index], wanted[index]))
                    return std::nullopt;
                largest = std::max(largest, error);
            }
        }
    }
    return largest;
}

std::uint64_t valueOfBits(const std::uint8_t* element, const BitField& field) {
    UInt128 bits = 0;
    std::memcpy(&bits, element + field.firstBit / 8,
                std::min<std::size_t>(sizeof bits, (field.firstBit % 8 + field.width + 7) / 8));
    return static_cast<std::uint64_t>((bits >> (field.firstBit % 8)) &
                                      ((UInt128{1} << std::min(field.width, 64U)) - 1));
}

bool areAllNaN(const ElementType& element, ByteView values) {
    for (std::size_t start = 0; start < values.size(); start += element.size) {
        for (const Lane& lane : element.lanes) {
            if (!std::isnan(loadScalar(lane.scalar, &values[start + lane.offset]).toDouble()))
                return false;
        }
    }
    return !values.empty();
}

bool differInUnions(const ElementType& element, ByteView actual, ByteView expected) {
    for (const UnionBytes& shared : element.unions) {
        for (std::size_t at = shared.offset; at < actual.size(); at += element.size) {
            if (std::memcmp(&actual[at], &expected[at], shared.size) != 0)
                return true;
        }
    }
    return false;
}

class Comparer {
public:
    Comparer(const BufferSpec& spec, std::span<const BitField> bitFields, const ByteReader& before, BufferCheck& check)
        : m_spec(spec), m_bitFields(bitFields), m_before(before), m_check(check) {}

    void compare(std::uint64_t first, ByteView actual, ByteView expected) {
        const std::uint64_t size = m_spec.element.size;
        m_isWrong.assign(actual.size() / size, false);
        m_hasWrong = false;
        for (std::size_t lane = 0; lane < m_spec.element.lanes.size(); ++lane)
            compareLane(first, lane, actual, expected);
        for (const BitField& field : m_bitFields)
            compareBitField(first, field, actual, expected);
        if (!m_hasWrong)
            return;
        m_former.resize(actual.size());
        m_before(first * size, m_former);
        for (std::size_t index = 0; index < m_isWrong.size(); ++index) {
            if (m_isWrong[index]) {
                ++m_check.differing;
                m_check.untouched += std::memcmp(&m_former[index * size], &actual[index * size], size) == 0 ? 1 : 0;
            }
        }
    }

private:
    void compareLane(std::uint64_t first, std::size_t laneIndex, ByteView actual, ByteView expected) {
        const Lane& lane = m_spec.element.lanes[laneIndex];
        const Allowance& allowance = m_check.allowances[laneIndex];
        const std::uint64_t size = m_spec.element.size;
        m_actual.resize(m_isWrong.size());
        m_expected.resize(m_isWrong.size());
        loadLane(actual.data(), size, lane, m_actual);
        loadLane(expected.data(), size, lane, m_expected);
        const bool isByBits = isComparedByBits(lane, allowance);
        for (std::size_t index = 0; index < m_actual.size(); ++index) {
            const double error = std::abs(m_actual[index] - m_expected[index]);
            if (error > m_check.largestError && std::isfinite(error))
                m_check.largestError = error;
            const std::uint8_t* own = &actual[index * size + lane.offset];
            const std::uint8_t* wanted = &expected[index * size + lane.offset];
            if (isByBits ? std::memcmp(own, wanted, sizeOf(lane.scalar)) == 0
                         : allowance.accepts(m_actual[index], m_expected[index]))
                continue;
            m_isWrong[index] = m_hasWrong = true;
            const double rank = std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
            const auto mismatch = [&] {
                return Mismatch{first + index, m_spec.placeOf(first + index, laneIndex), formatScalar(lane.scalar, own),
                                formatScalar(lane.scalar, wanted), rank};
            };
            if (!m_check.first || first + index < m_check.first->element)
                m_check.first = mismatch();
            // An error that grows along the buffer would have every element worded in turn.
            if (rank > m_worstRank) {
                m_worstRank = rank;
                m_worstIndex = index;
            }
        }
        if (const auto index = std::exchange(m_worstIndex, std::nullopt)) {
            m_check.worst = {first + *index, m_spec.placeOf(first + *index, laneIndex),
                             formatScalar(lane.scalar, &actual[*index * size + lane.offset]),
                             formatScalar(lane.scalar, &expected[*index * size + lane.offset]), m_worstRank};
        }
    }

    void compareBitField(std::uint64_t first, const BitField& field, ByteView actual, ByteView expected) {
        for (std::size_t index = 0; index < m_isWrong.size(); ++index) {
            const std::uint64_t own = valueOfBits(&actual[index * m_spec.element.size], field);
            const std::uint64_t wanted = valueOfBits(&expected[index * m_spec.element.size], field);
            if (own == wanted)
                continue;
            m_isWrong[index] = m_hasWrong = true;
            if (m_check.first && m_check.first->element <= first + index)
                continue;
            const std::string place = fmt::format("{}[{}].{}", m_spec.name,
                                                  fmt::join(indicesOf(first + index, m_spec.shape), ", "), field.name);
            m_check.first = {first + index, place, std::to_string(own), std::to_string(wanted), 1};
            if (!m_check.worst)
                m_check.worst = m_check.first;
        }
    }

    const BufferSpec& m_spec;
    std::span<const BitField> m_bitFields;
    const ByteReader& m_before;
    BufferCheck& m_check;
    std::vector<double> m_actual;
    std::vector<double> m_expected;
    std::vector<bool> m_isWrong;
    bool m_hasWrong = false;
    Bytes m_former;
    double m_worstRank = -1;
    std::optional<std::size_t> m_worstIndex;
};

} // namespace

std::string BufferCheck::describe() const {
    if (!problem.empty())
        return problem;
    if (!worst || !first) {
        const std::string extent = elements == 1 ? "" : " in all " + counted(elements, "element");
        return largestError == 0
                   ? fmt::format("{} equals {}{}.", name, against, extent)
                   : fmt::format("{} matches {}{}, to within {:.2g}.", name, against, extent, largestError);
    }
    std::string text = wasWritten ? "" : fmt::format("{} was never written. ", name);
    text += fmt::format("{} of {} in {} {} from {}. The worst is {} = {}, where {} is expected.",
                        groupDigits(differing), counted(elements, "element"), name,
                        differing == 1 ? "differs" : "differ", against, worst->place, worst->actual, worst->expected);
    if (first->element != worst->element)
        text += fmt::format(" The first is {}.", first->place);
    if (wasWritten && untouched > 0) {
        text += differing == 1 ? " It still holds its initial value, as if never written."
                               : fmt::format(" {} of them still {} initial value, as if never written.",
                                             untouched == differing ? "All" : groupDigits(untouched),
                                             untouched == 1 ? "holds its" : "hold their");
    }
    return text;
}

BufferCheck compareBuffer(const BufferSpec& spec, const ByteReader& actual, const ByteReader& before, ByteView expected,
                          const ComparisonRules& rules, const std::stop_token& stop) {
    // A step of a minifloat is large, and another order of operations tips few values over to the next.
    if (spec.element.isMinifloats() && rules.tolerance.isDefault()) {
        BufferCheck exact =
            compareBuffer(spec, actual, before, expected, {{0, 0}, rules.wasWritten, rules.hasBitFields}, stop);
        if (exact.differing == 0 || exact.differing > std::max<std::uint64_t>(1, exact.elements / 4))
            return exact;
    }
    BufferCheck check{.name = spec.name,
                      .elements = spec.elementCount(),
                      .wasWritten = rules.wasWritten,
                      .isAllNaN = areAllNaN(spec.element, expected)};
    const auto bitFields =
        std::span(spec.element.bitFields).first(rules.hasBitFields ? spec.element.bitFields.size() : 0);
    Comparer comparer(spec, bitFields, before, check);
    const std::uint64_t size = spec.element.size;
    const std::uint64_t run = std::max<std::uint64_t>(1, (256U << 10U) / size);
    Bytes part;
    forEachBatch(spec.elementCount(), size, stop, [&](std::uint64_t first, std::uint64_t count) {
        part.resize(count * size);
        actual(first * size, part);
        if (std::memcmp(part.data(), &expected[first * size], part.size()) == 0)
            return;
        for (const Lane& lane : std::span(spec.element.lanes).subspan(check.allowances.size()))
            check.allowances.push_back(allowanceFor(spec, lane, expected, rules.tolerance, rules.wasWritten));
        const auto partOf = [&](ByteView whole, std::uint64_t index) {
            return whole.subspan(index * run * size, std::min(run, count - index * run) * size);
        };
        const ByteView wanted = expected.subspan(first * size);
        check.hasDifferentUnion =
            check.hasDifferentUnion || (rules.hasBitFields && differInUnions(spec.element, part, wanted));
        std::vector<std::optional<double>> errors((count + run - 1) / run);
        constexpr std::uint64_t runsWorthAThread = 4;
        inParallel(errors.size(), runsWorthAThread, [&](std::uint64_t begin, std::uint64_t end) {
            for (std::uint64_t index = begin; index < end; ++index)
                errors[index] = screen(spec.element, check.allowances, partOf(part, index), partOf(wanted, index));
        });
        for (std::uint64_t index = 0; index < errors.size(); ++index) {
            check.largestError = std::max(check.largestError, errors[index].value_or(0));
            if (!errors[index] || !bitFields.empty())
                comparer.compare(first + index * run, partOf(part, index), partOf(wanted, index));
        }
    });
    check.allowances.resize(spec.element.lanes.size());
    return check;
}

} // namespace kp
