#include "core/data/files/conversion.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/lane_values.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

/// The file's fields in the order of the element's lanes, where it has every name.
std::optional<std::vector<Lane>> fieldsByName(const ElementType& record, const ElementType& element) {
    std::vector<Lane> fields;
    for (const Lane& lane : element.lanes) {
        const auto field = std::ranges::find(record.lanes, lane.name, &Lane::name);
        if (lane.name.empty() || field == record.lanes.end())
            return std::nullopt;
        fields.push_back(*field);
    }
    return fields;
}

std::vector<std::uint64_t> shapeOfElements(const StoredArray& stored, std::size_t fields, const ElementType& element) {
    std::vector<std::uint64_t> shape = stored.shape;
    const std::size_t lanes = element.lanes.size();
    if (fields == lanes)
        return shape;
    if (fields > 1)
        shape.push_back(fields);
    if (shape.back() % lanes != 0) {
        throw badInput("It has {} {}, but each {} takes {}.", counted(shape.back(), "number"),
                       shape.size() > 1 ? "in a row" : "in all", element.name, lanes);
    }
    shape.back() /= lanes;
    if (lanes > 1 && shape.size() > 1 && shape.back() == 1)
        shape.pop_back();
    return shape;
}

class Converter {
public:
    Converter(BufferSpec spec, const StoredArray& stored, std::vector<Lane> fields, const ConversionOptions& options)
        : m_spec(std::move(spec)), m_record(stored.record), m_read(stored.read), m_fields(std::move(fields)),
          m_options(options) {
        const ElementType& element = m_spec.element;
        const auto isSame = [](const Lane& left, const Lane& right) {
            return left.offset == right.offset && left.scalar == right.scalar;
        };
        const bool areSamePlaces = std::ranges::equal(m_fields, element.lanes, isSame);
        const bool areUniform =
            element.isUniform() && m_record.isUniform() && std::ranges::equal(m_fields, m_record.lanes, isSame);
        m_isFlat = areUniform && (areSamePlaces || m_fields.size() == 1 || element.lanes.size() % m_fields.size() == 0);
    }

    void operator()(std::uint64_t first, std::span<std::uint8_t> target) const {
        const ElementType& element = m_spec.element;
        if (m_isFlat && !m_options.scale && m_fields.front().scalar == element.lanes.front().scalar)
            return m_read(first * element.lanes.size() / m_fields.size(), target);
        // Short enough to stay in the processor's cache between reading and converting.
        const std::size_t partBytes = std::max<std::size_t>(1, (128U << 10U) / element.size) * element.size;
        Bytes records;
        for (std::size_t start = 0; start < target.size(); start += partBytes)
            convert(first + start / element.size, target.subspan(start, std::min(partBytes, target.size() - start)),
                    records);
    }

private:
    void convert(std::uint64_t first, std::span<std::uint8_t> target, Bytes& records) const {
        const ElementType& element = m_spec.element;
        const std::uint64_t lanes = element.lanes.size();
        const std::uint64_t fields = m_fields.size();
        const std::uint64_t firstScalar = first * lanes;
        const std::uint64_t scalars = target.size() / element.size * lanes;
        const std::uint64_t firstRecord = firstScalar / fields;
        records.resize(((firstScalar + scalars + fields - 1) / fields - firstRecord) * m_record.size);
        m_read(firstRecord, records);
        if (m_isFlat && narrowsToFloats(records, target))
            return;
        std::fill(target.begin(), target.end(), 0);
        for (std::uint64_t scalar = firstScalar; scalar < firstScalar + scalars; ++scalar) {
            const Lane& field = m_fields[scalar % fields];
            const Lane& lane = element.lanes[scalar % lanes];
            const std::uint8_t* source = &records[(scalar / fields - firstRecord) * m_record.size + field.offset];
            std::uint8_t* place = &target[(scalar / lanes - first) * element.size + lane.offset];
            try {
                if (field.scalar == lane.scalar && !m_options.scale)
                    std::memcpy(place, source, sizeOf(lane.scalar));
                else
                    store(lane.scalar, loadScalar(field.scalar, source), place);
            } catch (const Error& loss) {
                throw badInput("{} would lose its value. {} Change the type, or round and clamp with load(FILE, "
                               "lossy=true).",
                               m_spec.placeOf(scalar / lanes, scalar % lanes), loss.what());
            }
        }
    }

    /// The common case, without a check of each value. False where any needs one.
    bool narrowsToFloats(const Bytes& records, std::span<std::uint8_t> target) const {
        const Scalar from = m_fields.front().scalar;
        if (m_spec.element.lanes.front().scalar != Scalar::F32)
            return false;
        std::vector<double> values(target.size() / sizeof(float));
        loadLane(records.data(), sizeOf(from), {.scalar = from}, values);
        const double scale = m_options.scale.value_or(1);
        const double safe = isFloating(from) || m_options.scale ? std::numeric_limits<float>::max() : 0x1p24;
        bool areSafe = true;
        for (std::size_t index = 0; index < values.size(); ++index) {
            areSafe &= !(std::abs(values[index] * scale) > safe);
            storeRaw(&target[index * sizeof(float)], static_cast<float>(values[index] * scale));
        }
        return areSafe;
    }

    void store(Scalar scalar, Number value, std::uint8_t* place) const {
        if (m_options.scale)
            value = Number::real(value.toDouble() * *m_options.scale);
        if (!m_options.isLossy) {
            requireRepresentable(scalar, value);
        } else if (!isFloating(scalar)) {
            const IntegerRange range = rangeOf(scalar);
            const double real = std::isnan(value.toDouble()) ? 0 : std::clamp(value.toDouble(), -0x1p126, 0x1p126);
            const Number whole = value.isInteger() ? value : Number::real(std::nearbyint(real));
            value = Number::integer(std::clamp(whole.toWhole().value_or(0), range.lowest, range.highest));
        }
        storeScalar(scalar, value, place);
        if (!m_options.isLossy && value.isInteger() && loadScalar(scalar, place).toWhole() != value.toWhole())
            throw badInput("{} cannot hold the integer {} exactly.", nameOf(scalar), value.toString());
    }

    BufferSpec m_spec;
    ElementType m_record;
    ElementSource m_read;
    std::vector<Lane> m_fields;
    ConversionOptions m_options;
    bool m_isFlat = false; ///< Both are plain runs of scalars, and each element starts with a record.
};

} // namespace

void fillFromArray(BufferSpec& spec, const StoredArray& stored, const ConversionOptions& options) {
    std::vector<Lane> fields = fieldsByName(stored.record, spec.element).value_or(stored.record.lanes);
    spec.fill = Fill::Data;
    spec.shape = shapeOfElements(stored, fields.size(), spec.element);
    spec.data.notes = stored.notes;
    spec.data.read = Converter(spec, stored, std::move(fields), options);
}

} // namespace kp
