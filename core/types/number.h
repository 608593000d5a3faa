#pragma once

#include "core/base/members.h"

#include <cstdint>
#include <optional>
#include <string>

namespace kp {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

/// An exact integer, wide enough for both int64 and uint64, or a double.
class Number {
public:
    Number() = default;
    static Number integer(Int128 value) { return {true, value, 0}; }
    static Number real(double value) { return {false, 0, value}; }

    bool isInteger() const { return m_isInteger; }
    double toDouble() const { return m_isInteger ? static_cast<double>(m_integer) : m_real; }
    /// The value where it is whole, however it was written: 1e6 counts.
    std::optional<Int128> toWhole() const;
    std::string toString() const;

    bool operator==(const Number&) const = default;

private:
    Number(bool isInteger, Int128 integer, double real) : m_isInteger(isInteger), m_integer(integer), m_real(real) {}

    bool m_isInteger = true;
    Int128 m_integer = 0;
    double m_real = 0;
};

void writeValue(CborWriter& writer, const Number& value);
void readValue(CborReader& reader, Number& value);

} // namespace kp
