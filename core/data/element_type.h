#pragma once

#include "core/base/members.h"
#include "core/types/type.h"

namespace kp {

/// One scalar inside a buffer's element.
struct Lane {
    std::string name; ///< "x" or "position.y"; empty when the element is the scalar itself.
    std::uint64_t offset = 0;
    Scalar scalar = Scalar::U8;

    bool operator==(const Lane&) const = default;
};
KP_MEMBERS(Lane, name, offset, scalar)

/// It is left at zero by all but raw bytes, and compared with those alone.
struct BitField {
    std::string name;
    std::uint64_t firstBit = 0;
    unsigned width = 0;

    bool operator==(const BitField&) const = default;
};
KP_MEMBERS(BitField, name, firstBit, width)

/// What a buffer holds, flattened: a float has one lane and a float4 four. Other bytes are padding, and zero.
struct ElementType {
    std::string name; ///< "float4".
    std::uint64_t size = 1;
    std::vector<Lane> lanes;
    std::vector<BitField> bitFields;
    std::vector<UnionBytes> unions; ///< The lanes stand for the first member of each.

    /// The element of a buffer that a pointer to `type` points to. `void` gives bytes.
    /// Throws Error past the limit on lanes.
    static ElementType of(const Type& type);

    /// Scalars of one type side by side, with these names. One empty name gives a plain scalar.
    static ElementType packed(Scalar scalar, const std::vector<std::string>& laneNames = {""});

    /// Puts another lane at the end.
    void append(std::string laneName, Scalar scalar);

    bool hasFloats() const;
    bool isMinifloats() const;

    /// True when the element is nothing but scalars of one type, side by side.
    bool isUniform() const;
    bool operator==(const ElementType&) const = default;
};
KP_MEMBERS(ElementType, name, size, lanes, bitFields, unions)

} // namespace kp
