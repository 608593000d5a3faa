#include "core/data/files/conversion.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/lane_values.h"

#include <algorithm>
#include <cmath>

namespace kp {
namespace {

std::vector<std::string_view> namesOfFields(std::span<const Lane> fields) {
    std::vector<std::string_view> names(fields.size());
    std::ranges::transform(fields, names.begin(), &Lane::name);
    return names;
}

std::vector<Lane> chosenFields(const ElementType& record, std::span<const std::string> chosen) {
    const std::vector<std::string_view> names = namesOfFields(record.lanes);
    std::vector<Lane> fields;
    for (const std::string& wanted : chosen) {
        const std::optional<std::uint64_t> named = findField(names, wanted);
        const auto index = named ? named : parseUnsigned(wanted);
        if (names.size() == 1)
            throw badInput("It has no fields that columns could choose from.");
        if (!index || *index >= names.size())
            throw badInput("It has no field {}. Its fields are {}.", quote(wanted), fmt::join(names, ", "));
        fields.push_back(record.lanes[*index]);
    }
    return chosen.empty() ? record.lanes : fields;
}

/// In the order of the element's lanes, where there is one for each name. Otherwise they stay as they are.
std::vector<Lane> matchFields(std::vector<Lane> fields, const ElementType& element, bool trustsOrder,
                              std::vector<std::string>& notes) {
    std::vector<std::string_view> unused = namesOfFields(fields);
    std::vector<Lane> matched(element.lanes.size());
    std::size_t found = 0;
    std::string_view misplaced;
    // Of two members x and X, each must get its own.
    for (const bool isExact : {true, false}) {
        for (std::size_t lane = 0; lane < matched.size(); ++lane) {
            const std::string& name = element.lanes[lane].name;
            const auto index = matched[lane].name.empty() ? findField(unused, name) : std::nullopt;
            if (!index || (isExact && unused[*index] != name))
                continue;
            misplaced = *index % matched.size() != lane ? unused[*index] : misplaced;
            matched[lane] = fields[*index];
            unused[*index] = {};
            ++found;
        }
    }
    if (found == matched.size()) {
        std::erase(unused, "");
        if (fields.size() > found) {
            notes.push_back(fmt::format("{} has no member for {} of its fields{}{}.", element.name,
                                        fields.size() - found, unused.empty() ? "" : ": ", fmt::join(unused, ", ")));
        }
        return matched;
    }
    if (!misplaced.empty() && !trustsOrder) {
        throw badInput(
            "It has no field {}, so it cannot be read by name, and in order {} would go to another member of {}. "
            "Rename the fields, or give their order with load(FILE, columns=(...)).",
            quote(element.lanes[std::ranges::find(matched, "", &Lane::name) - matched.begin()].name), quote(misplaced),
            element.name);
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
                if (field.scalar == lane.scalar && !m_options.scale && !isMinifloat(lane.scalar))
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
    spec.data.notes = stored.notes;
    std::vector<Lane> fields =
        matchFields(chosenFields(stored.record, options.fields), spec.element, options.trustsOrder, spec.data.notes);
    spec.fill = Fill::Data;
    spec.shape = shapeOfElements(stored, fields.size(), spec.element);
    spec.data.read = Converter(spec, stored, std::move(fields), options);
}

} // namespace kp
