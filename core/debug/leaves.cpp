#include "core/debug/leaves.h"

#include <cstring>
#include <fmt/format.h>

namespace kp::debug {

namespace {

struct LeafCollector {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::size_t most = 0;
    std::vector<Leaf> leaves;

    void add(Leaf leaf) {
        if (leaf.offset >= begin && leaf.offset + leaf.bytes() <= end && leaves.size() < most)
            leaves.push_back(std::move(leaf));
    }

    void visit(const Type& type, const std::string& name, std::uint64_t offset) {
        if (type.isNumeric() || type.kind == TypeKind::Pointer)
            return add({name, offset, type.isNumeric() ? type.scalar : Scalar::U64, &type});
        if (type.kind == TypeKind::Array && type.element().size > 0) {
            const std::uint64_t size = type.element().size;
            for (std::uint64_t index = (std::max(begin, offset) - offset) / size;
                 (type.count == 0 || index < type.count) && offset + index * size < end && leaves.size() < most;
                 ++index)
                visit(type.element(), fmt::format("{}[{}]", name, index), offset + index * size);
        }
        for (const Member& member :
             type.kind == TypeKind::Struct ? std::span(type.members) : std::span<const Member>()) {
            const std::uint64_t start = offset + member.offset;
            if (member.bitWidth != 0)
                add({name + member.suffix(), start, member.type.scalar, &member.type, member.bitOffset,
                     member.bitWidth});
            else if (start < end && start + member.type.size > begin)
                visit(member.type, name + member.suffix(), start);
        }
    }
};

} // namespace

Number Leaf::numberIn(const std::uint8_t* value) const {
    if (bitWidth == 0)
        return loadScalar(scalar, value);
    UInt128 bits = 0;
    std::memcpy(&bits, value, std::min<std::size_t>(bytes(), sizeof bits));
    bits <<= 128 - bitOffset - bitWidth;
    return Number::integer(isSignedInteger(scalar) ? static_cast<Int128>(bits) >> (128 - bitWidth)
                                                   : static_cast<Int128>(bits >> (128 - bitWidth)));
}

std::vector<Leaf> leavesOf(const Type& type, const std::string& name, std::uint64_t offset, std::uint64_t bytes,
                           std::size_t most) {
    LeafCollector collector{offset, offset + bytes, most};
    collector.visit(type, name, 0);
    return std::move(collector.leaves);
}

std::vector<Leaf> leavesOf(const BufferSpec& buffer, std::uint64_t offset, std::uint64_t bytes) {
    LeafCollector collector{offset, offset + bytes, SIZE_MAX};
    const ElementType& element = buffer.element;
    for (std::uint64_t index = offset / element.size; index * element.size < offset + bytes; ++index) {
        for (std::size_t lane = 0; lane < element.lanes.size(); ++lane) {
            const std::uint64_t start = index * element.size + element.lanes[lane].offset;
            if (start - offset < bytes)
                collector.add({buffer.placeOf(index, lane), start, element.lanes[lane].scalar});
        }
    }
    return std::move(collector.leaves);
}

} // namespace kp::debug
