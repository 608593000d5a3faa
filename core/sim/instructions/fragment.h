#pragma once

#include "core/sim/instructions/families.h"
#include "core/sim/numerics/conversion.h"

/// How the matrix instructions spread a matrix over a warp's registers, as on sm_80 and later.
namespace kp::sim {

struct Shape {
    std::string_view name;
    unsigned m;
    unsigned n;
    unsigned k;
};

/// The shapes of mma and wmma. A mode holds an index among them.
inline constexpr std::array<Shape, 15> shapes{{
    {"m8n8k4", 8, 8, 4},
    {"m8n8k16", 8, 8, 16},
    {"m8n8k32", 8, 8, 32},
    {"m8n8k128", 8, 8, 128},
    {"m16n8k4", 16, 8, 4},
    {"m16n8k8", 16, 8, 8},
    {"m16n8k16", 16, 8, 16},
    {"m16n8k32", 16, 8, 32},
    {"m16n8k64", 16, 8, 64},
    {"m16n8k128", 16, 8, 128},
    {"m16n8k256", 16, 8, 256},
    {"m16n16k8", 16, 16, 8},
    {"m16n16k16", 16, 16, 16},
    {"m32n8k16", 32, 8, 16},
    {"m8n32k16", 8, 32, 16},
}};

/// Bit patterns, line after line. There is room for the largest fragment.
using Elements = std::array<std::uint64_t, 16 * 256>;

enum class Role : std::uint8_t { A, B, Sum };

/// A matrix as lines: the rows of A and the columns of B. It is cut into tiles of 8 lines, in which four neighbouring
/// lanes share a line and each holds a run of its elements.
class MatrixFragment {
public:
    MatrixFragment(const Shape& shape, Role role, NumberType number);

    NumberType number() const { return m_number; }
    unsigned lines() const { return m_lines; }
    unsigned length() const { return m_length; }
    /// The sums' lines are rows, except in m8n32k16, which the hardware computes transposed.
    bool hasRowsAsLines() const { return m_hasRowsAsLines; }
    unsigned run() const { return m_run; }
    unsigned registerCount() const;
    /// False where the shape and the type do not go together.
    bool hasWholeTiles() const { return m_length % (4 * m_run) == 0; }

    void read(const Warp& warp, std::span<const Operand> registers, Elements& elements) const;
    /// Registers beyond registerCount() repeat the first ones.
    void write(Warp& warp, std::span<const Operand> registers, const Elements& elements) const;

    /// Appends the registers in operand `index`, of which there must be `count`.
    void decodeSources(Decoder& decoder, std::size_t index, unsigned count, std::vector<Operand>& operands) const;
    void decodeDestinations(Decoder& decoder, unsigned count, std::vector<Operand>& operands) const;

private:
    /// The index among the elements of lane 0's element `element`.
    unsigned firstIndexOf(unsigned element) const;
    unsigned offsetOf(unsigned lane) const { return lane / 4 * m_length + lane % 4 * m_run; }
    unsigned elementsPerRegister() const { return std::max(32 / widthOf(m_number), 1U); }
    ptx::Type registerType(const Decoder& decoder, std::size_t index, unsigned count) const;

    NumberType m_number;
    bool m_hasRowsAsLines;
    unsigned m_lines;
    unsigned m_length;
    unsigned m_run;
    unsigned m_stackedTiles; ///< How many tiles follow each other downward before the next comes along the lines.
};

/// Which element of B each element of a sparse A of 16 rows meets, as MatrixProduct::places. `length` is that of a row
/// as it is stored. The selector says which lanes of each four have the metadata, where not all do.
std::vector<std::uint8_t> sparsePlaces(const Lanes<std::uint32_t>& metadata, unsigned selector, NumberType number,
                                       unsigned length);

/// Takes .sp in either spelling.
bool acceptSparsity(Decoder& decoder);

/// Takes .sync and .aligned, and emits the wait for the whole warp.
void takeWarpwide(Decoder& decoder);
std::uint8_t takeShape(Decoder& decoder);
NumberType takeElementType(Decoder& decoder);
bool takeIsRowMajor(Decoder& decoder);
/// The generic space if none is named.
ptx::Space takeMatrixSpace(Decoder& decoder);

/// wmma declares eight registers for every A and B of f16, however few the hardware needs.
unsigned declaredWmmaRegisters(const MatrixFragment& fragment, Role role);

enum class Interface : std::uint8_t { Mma, Wmma };

/// mma, or wmma.mma, after .sync and .aligned.
void decodeProduct(Decoder& decoder, Interface interface);

} // namespace kp::sim
