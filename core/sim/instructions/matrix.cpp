#include "core/sim/exec/transfer.h"
#include "core/sim/instructions/fragment.h"

/// mma, and the instructions that move its 8 x 8 tiles of 16-bit elements. A tile fills one register of each lane, and
/// lanes 8i to 8i+7 give the addresses of tile i's rows.
namespace kp::sim {
namespace {

constexpr unsigned tileSide = 8;
constexpr unsigned rowBytes = 16;

/// Lane 4r+c holds elements 2c and 2c+1 of row r, so the lanes in order are the rows in order.
using Tile = Lanes<std::uint32_t>;

Tile transposed(const Tile& tile) {
    const auto elements = std::bit_cast<std::array<std::uint16_t, tileSide * tileSide>>(tile);
    std::array<std::uint16_t, tileSide * tileSide> result{};
    for (unsigned row = 0; row < tileSide; ++row) {
        for (unsigned column = 0; column < tileSide; ++column)
            result[column * tileSide + row] = elements[row * tileSide + column];
    }
    return std::bit_cast<Tile>(result);
}

Transfer transferOfRows(const Warp& warp, const Instruction& step) {
    const auto rows = static_cast<unsigned>(step.operands.size()) * tileSide;
    return {step.address.space, warp.active & static_cast<LaneMask>(lowBits(rows)), rowBytes};
}

template <bool Transposes>
void loadTiles(Warp& warp, const Instruction& step) {
    LaneData data{};
    loadLanes(warp, step, transferOfRows(warp, step), addressesOf(warp, step), data);
    for (std::size_t index = 0; index < step.operands.size(); ++index) {
        const auto tile = loadRaw<Tile>(&data[index * sizeof(Tile)]);
        warp.registers.write(step.operands[index], warp.active, Transposes ? transposed(tile) : tile);
    }
}

template <bool Transposes>
void storeTiles(Warp& warp, const Instruction& step) {
    LaneData data{};
    for (std::size_t index = 0; index < step.operands.size(); ++index) {
        const Tile& tile = warp.registers.read<std::uint32_t>(step.operands[index]);
        storeRaw(&data[index * sizeof(Tile)], Transposes ? transposed(tile) : tile);
    }
    storeLanes(warp, step, transferOfRows(warp, step), addressesOf(warp, step), data);
}

void transposeTile(Warp& warp, const Instruction& step) {
    warp.registers.write(step.operands[0], warp.active,
                         transposed(warp.registers.read<std::uint32_t>(step.operands[1])));
}

/// Blackwell's, in which each row has 16 elements that get a byte each. The step's `mode` is their width in memory,
/// where they are packed at the row's start. A transposed tile has 16 rows and two registers.
template <bool Transposes>
void loadByteTiles(Warp& warp, const Instruction& step) {
    LaneData data{};
    loadLanes(warp, step, transferOfRows(warp, step), addressesOf(warp, step), data);
    const auto elementAt = [&](std::size_t row, unsigned column) {
        return static_cast<std::uint32_t>((loadRaw<UInt128>(&data[row * rowBytes]) >> (column * step.mode)) &
                                          lowBits(step.mode));
    };
    for (std::size_t index = 0; index < step.operands.size(); ++index) {
        Tile tile{};
        for (unsigned at = 0; at < sizeof tile; ++at) {
            const unsigned lane = at / 4;
            tile[lane] |= (Transposes ? elementAt(index / 2 * 16 + at % 16, lane / 4 + index % 2 * tileSide)
                                      : elementAt(index * tileSide + lane / 4, at % 16))
                          << (at % 4 * 8);
        }
        warp.registers.write(step.operands[index], warp.active, tile);
    }
}

void storeByteTiles(Warp& warp, const Instruction& step) {
    LaneData data{};
    for (std::size_t index = 0; index < step.operands.size(); ++index) {
        const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof(Tile)>>(
            warp.registers.read<std::uint32_t>(step.operands[index]));
        for (unsigned at = 0; at < bytes.size(); ++at)
            data[(index * tileSide + at / 4 % 4 * 2 + at % 2) * rowBytes + at / 16 + at / 2 % 2 * tileSide] = bytes[at];
    }
    storeLanes(warp, step, transferOfRows(warp, step), addressesOf(warp, step), data);
}

struct TileForm {
    Handler handler = nullptr;
    unsigned elementBits = 16;
    unsigned registers = 1; ///< For each tile.
};

TileForm takeTileForm(Decoder& decoder, bool stores) {
    const bool transposes = decoder.accept("trans");
    if (decoder.accept("m8n8")) {
        decoder.takeOneOf({"b16"});
        const Handler load = transposes ? loadTiles<true> : loadTiles<false>;
        return {stores ? (transposes ? storeTiles<true> : storeTiles<false>) : load};
    }
    decoder.takeOneOf({stores ? "m16n8" : (transposes ? "m16n16" : "m8n16")});
    const unsigned bits =
        decoder.takeOneOf({"b8", "b8x16"}) == 0 ? 8 : 4 + 2 * decoder.takeOneOf({"b4x16_p64", "b6x16_p32"});
    if (stores)
        return {storeByteTiles, bits};
    return transposes ? TileForm{loadByteTiles<true>, bits, 2} : TileForm{loadByteTiles<false>, bits};
}

template <bool Stores>
void decodeTileTransfer(Decoder& decoder) {
    takeWarpwide(decoder);
    const TileForm form = takeTileForm(decoder, Stores);
    const std::span<const ptx::Operand> registers = decoder.elements(Stores ? 1 : 0);
    refuseUnless(decoder.operandCount() == 2 && registers.size() <= 4 &&
                 registers.size() == form.registers << decoder.takeOneOf({"x1", "x2", "x4"}));
    const Address address = decoder.address(decoder.operand(Stores ? 0 : 1), takeMatrixSpace(decoder));
    std::vector<Operand> operands;
    for (const ptx::Operand& element : registers)
        operands.push_back(Stores ? decoder.source(element, b32Type) : decoder.destination(element, b32Type));
    decoder.emit(plain(form.handler), std::move(operands), form.elementBits).address = address;
}

void decodeTranspose(Decoder& decoder) {
    takeWarpwide(decoder);
    refuseUnless(takeTileForm(decoder, false).handler == loadTiles<true>);
    decoder.emitOperation(plain(transposeTile), {b32Type, b32Type});
}

void decodeMultiply(Decoder& decoder) {
    takeWarpwide(decoder);
    decodeProduct(decoder, Interface::Mma);
}

} // namespace

Opcodes matrixOpcodes() {
    return {
        {"ldmatrix", Domain::Any, decodeTileTransfer<false>},
        {"stmatrix", Domain::Any, decodeTileTransfer<true>},
        {"movmatrix", Domain::Any, decodeTranspose},
        {"mma", Domain::Any, decodeMultiply},
    };
}

} // namespace kp::sim
