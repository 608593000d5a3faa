#pragma once

#include "core/data/buffer_spec.h"
#include "core/types/type.h"

namespace kp::debug {

/// One number, enumerator or pointer inside a variable or a buffer.
struct Leaf {
    std::string name; ///< "p.low", "tile[3][4]".
    std::uint64_t offset = 0;
    Scalar scalar = Scalar::U8;
    const Type* type = nullptr; ///< Null where only the scalar is known.
    unsigned bitOffset = 0;
    unsigned bitWidth = 0; ///< 0 unless it is a bit-field.

    std::uint64_t bytes() const { return bitWidth != 0 ? (bitOffset + bitWidth + 7) / 8 : sizeOf(scalar); }
    /// `value` points to its first byte.
    Number numberIn(const std::uint8_t* value) const;
};

/// Those that lie wholly within some bytes of an object, up to a count. An array of no stated length has any.
std::vector<Leaf> leavesOf(const Type& type, const std::string& name, std::uint64_t offset, std::uint64_t bytes,
                           std::size_t most);
std::vector<Leaf> leavesOf(const BufferSpec& buffer, std::uint64_t offset, std::uint64_t bytes);

} // namespace kp::debug
