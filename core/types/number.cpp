#include "core/types/number.h"

#include "core/base/codec.h"

#include <fmt/format.h>

#include <cmath>

namespace kp {

std::optional<Int128> Number::toWhole() const {
    if (m_isInteger)
        return m_integer;
    if (std::abs(m_real) < 0x1p127 && std::trunc(m_real) == m_real)
        return static_cast<Int128>(m_real);
    return std::nullopt;
}

std::string Number::toString() const {
    return m_isInteger ? fmt::format("{}", m_integer) : fmt::format("{}", m_real);
}

void writeValue(CborWriter& writer, const Number& value) {
    if (!value.isInteger())
        return writer.real(value.toDouble());
    Bytes raw;
    appendRaw(raw, value.toWhole().value_or(0));
    writer.bytes(raw);
}

void readValue(CborReader& reader, Number& value) {
    if (!reader.isAtBytes()) {
        value = Number::real(reader.real());
        return;
    }
    const ByteView raw = reader.bytes();
    if (raw.size() != sizeof(Int128))
        CborReader::refuse("an integer of the wrong size");
    value = Number::integer(loadRaw<Int128>(raw.data()));
}

} // namespace kp
