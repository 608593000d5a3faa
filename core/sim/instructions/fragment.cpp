#include "core/sim/instructions/fragment.h"

namespace kp::sim {

MatrixFragment::MatrixFragment(const Shape& shape, Role role, NumberType number) : m_number(number) {
    const bool isTransposed = shape.n > shape.m;
    m_hasRowsAsLines = role == Role::Sum ? !isTransposed : role == Role::A;
    m_lines = m_hasRowsAsLines ? shape.m : shape.n;
    m_length = role == Role::Sum ? std::min(shape.m, shape.n) : shape.k;
    m_run = role == Role::Sum ? 2 : elementsPerRegister();
    m_stackedTiles = m_lines >= 16 && m_hasRowsAsLines != isTransposed ? 2 : 1;
}

unsigned MatrixFragment::registerCount() const {
    return m_lines * m_length / warpLanes / elementsPerRegister();
}

unsigned MatrixFragment::firstIndexOf(unsigned element) const {
    const unsigned tile = element / m_run;
    const unsigned tilesAlong = m_length / (4 * m_run);
    const unsigned stack = tile / m_stackedTiles;
    const unsigned line = 8 * (stack / tilesAlong * m_stackedTiles + tile % m_stackedTiles);
    return line * m_length + stack % tilesAlong * 4 * m_run + element % m_run;
}

void MatrixFragment::read(const Warp& warp, std::span<const Operand> registers, Elements& elements) const {
    const unsigned width = widthOf(m_number);
    const unsigned parts = elementsPerRegister();
    const auto readRegister = [&](unsigned index, const auto& values) {
        std::uint64_t* const first = &elements[firstIndexOf(index * parts)];
        for (unsigned part = 0; part < parts; ++part) {
            for (unsigned lane = 0; lane < warpLanes; ++lane)
                first[offsetOf(lane) + part] = (values[lane] >> (part * width)) & lowBits(width);
        }
    };
    for (unsigned index = 0; index < registerCount(); ++index) {
        if (width == 64)
            readRegister(index, warp.registers.read<std::uint64_t>(registers[index]));
        else
            readRegister(index, warp.registers.read<std::uint32_t>(registers[index]));
    }
}

void MatrixFragment::write(Warp& warp, std::span<const Operand> registers, const Elements& elements) const {
    const unsigned width = widthOf(m_number);
    const unsigned parts = elementsPerRegister();
    const auto writeRegister = [&]<typename T>(unsigned index, Lanes<T> values) {
        const std::uint64_t* const first = &elements[firstIndexOf(index % registerCount() * parts)];
        for (unsigned part = 0; part < parts; ++part) {
            for (unsigned lane = 0; lane < warpLanes; ++lane)
                values[lane] |= static_cast<T>(first[offsetOf(lane) + part] << (part * width));
        }
        warp.registers.write(registers[index], warp.active, values);
    };
    for (unsigned index = 0; index < registers.size(); ++index) {
        if (width == 64)
            writeRegister(index, Lanes<std::uint64_t>{});
        else
            writeRegister(index, Lanes<std::uint32_t>{});
    }
}

ptx::Type MatrixFragment::registerType(const Decoder& decoder, std::size_t index, unsigned count) const {
    refuseUnless(count > 0 && decoder.elements(index).size() == count);
    if (m_number == NumberType::F32 || m_number == NumberType::F64)
        return {ptx::TypeKind::Float, widthOf(m_number)};
    return b32Type;
}

void MatrixFragment::decodeSources(Decoder& decoder, std::size_t index, unsigned count,
                                   std::vector<Operand>& operands) const {
    const ptx::Type type = registerType(decoder, index, count);
    for (const ptx::Operand& element : decoder.elements(index))
        operands.push_back(decoder.source(element, type));
}

void MatrixFragment::decodeDestinations(Decoder& decoder, unsigned count, std::vector<Operand>& operands) const {
    const ptx::Type type = registerType(decoder, 0, count);
    for (const ptx::Operand& element : decoder.elements(0))
        operands.push_back(decoder.destination(element, type));
}

/// Each four bits name two of four places. A place is a pair of 4-bit elements, or half of a tf32.
std::vector<std::uint8_t> sparsePlaces(const Lanes<std::uint32_t>& metadata, unsigned selector, NumberType number,
                                       unsigned length) {
    constexpr unsigned rows = 16;
    const unsigned width = widthOf(number);
    const unsigned perField = width == 32 ? 1 : (width == 4 ? 4 : 2);
    const unsigned lanes = length / perField / 4; // Of each four.
    std::vector<std::uint8_t> places;
    for (unsigned row = 0; row < rows; ++row) {
        for (unsigned index = 0; index < length; ++index) {
            const unsigned field = index / perField;
            // A lane has four fields of two rows where the elements are wide, and else eight fields of one.
            const unsigned lane = width >= 16 ? field / 4 : field / 8 * 2 + row / 8;
            const unsigned shift = 4 * (width >= 16 ? field % 4 + row / 8 * 4 : field % 8);
            const unsigned bits = metadata[row % 8 * 4 + (selector * lanes + lane) % 4] >> shift;
            const unsigned named = (bits >> (index % perField * 2 / perField * 2)) & 3U;
            places.push_back(
                static_cast<std::uint8_t>(2 * perField * field + named * perField / 2 + (width == 4 ? index % 2 : 0)));
        }
    }
    return places;
}

bool acceptSparsity(Decoder& decoder) {
    return decoder.acceptOneOf({"sp", "sp::ordered_metadata"}).has_value();
}

void takeWarpwide(Decoder& decoder) {
    decoder.takeOneOf({"sync"});
    decoder.accept("aligned");
    decoder.emitWarpRendezvous();
}

std::uint8_t takeShape(Decoder& decoder) {
    const auto found = std::ranges::find_if(shapes, [&](const Shape& shape) { return decoder.accept(shape.name); });
    refuseUnless(found != shapes.end());
    return static_cast<std::uint8_t>(found - shapes.begin());
}

NumberType takeElementType(Decoder& decoder) {
    constexpr std::array numbers{NumberType::F16, NumberType::BF16, NumberType::TF32, NumberType::F32,
                                 NumberType::F64, NumberType::E4M3, NumberType::E5M2, NumberType::S32,
                                 NumberType::S8,  NumberType::U8,   NumberType::S4,   NumberType::U4,
                                 NumberType::B1,  NumberType::E3M2, NumberType::E2M3, NumberType::E2M1};
    return numbers[decoder.takeOneOf({"f16", "bf16", "tf32", "f32", "f64", "e4m3", "e5m2", "s32", "s8", "u8", "s4",
                                      "u4", "b1", "e3m2", "e2m3", "e2m1"})];
}

bool takeIsRowMajor(Decoder& decoder) {
    return decoder.takeOneOf({"row", "col"}) == 0;
}

ptx::Space takeMatrixSpace(Decoder& decoder) {
    if (decoder.acceptOneOf({"shared", "shared::cta"}))
        return ptx::Space::Shared;
    return decoder.accept("global") ? ptx::Space::Global : ptx::Space::Generic;
}

unsigned declaredWmmaRegisters(const MatrixFragment& fragment, Role role) {
    return role != Role::Sum && fragment.number() == NumberType::F16 ? 8 : fragment.registerCount();
}

} // namespace kp::sim
