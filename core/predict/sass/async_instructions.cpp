#include "core/predict/sass/async_instructions.h"

#include "core/sim/exec/tensor_box.h"

#include <cstring>

namespace kp::sass {
namespace {

/// The state that an arrival gives, and that a test takes, has the parity in its top bit.
constexpr unsigned parityBit = 31;
constexpr unsigned pieceBytes = 16;

std::uint32_t sharedAddressOf(const Operand& operand, const WarpState& warp, unsigned lane) {
    return static_cast<std::uint32_t>(warp.plain(operand.index)[lane] + warp.plain(operand.uniformIndex)[0] +
                                      operand.value) &
           sharedOffsetMask;
}

/// A bulk copy takes each of its places from uniform registers that follow each other.
class UniformList {
public:
    UniformList(const Operand& first, const WarpState& warp) : m_first(first.uniformIndex), m_warp(warp) {}

    std::uint32_t operator[](unsigned index) const {
        return m_warp.plain(std::min(m_first + index, registerCount - 1U))[0];
    }
    DeviceAddress address() const { return DeviceAddress{(*this)[1]} << 32U | (*this)[0]; }

private:
    unsigned m_first;
    const WarpState& m_warp;
};

struct Transfer {
    std::vector<sim::BoxRun> runs;
    std::vector<std::uint32_t> pieces; ///< In shared memory. Only a load whose data is followed has them.
    std::uint32_t bytes = 0;
};

TensorMap tensorMapAt(DeviceAddress address, DeviceImage& image) {
    Bytes bytes;
    for (unsigned offset = 0; offset < TensorMap::encodedBytes; offset += pieceBytes)
        std::copy_n(image.bytesAt(address + offset), pieceBytes, std::back_inserter(bytes));
    return loadRaw<sim::StoredTensorMap>(bytes.data()).read();
}

Transfer transferOf(const Instruction& instruction, const Operands& operands, const WarpState& warp,
                    const WarpMemories& memories) {
    const UniformList first(operands.source(0), warp);
    const UniformList second(operands.source(1), warp);
    const bool isLoad = instruction.loadsInBulk();
    const bool movesData = isLoad && memories.movesData;
    const std::uint32_t target = first[0] & sharedOffsetMask;
    if (instruction.opcode.starts_with("UTMA")) {
        const TensorMap map = tensorMapAt(second.address(), memories.global);
        sim::Corner corner{};
        for (unsigned axis = 0; axis < map.axes.size(); ++axis)
            corner.at(axis) = static_cast<std::int32_t>(first[(isLoad ? 2 : 1) + axis]);
        return {sim::runsOf(map, corner),
                movesData ? sim::sharedAddressesOf(map, target) : std::vector<std::uint32_t>(),
                static_cast<std::uint32_t>(map.boxBytes())};
    }
    // The upper half names the blocks of a multicast.
    Transfer transfer{.bytes = (warp.words(operands.source(2))[0] & 0xffffU) * pieceBytes};
    if (instruction.has(".G.")) {
        transfer.runs = {{(isLoad ? second : first).address(), 0, transfer.bytes}};
        for (std::uint32_t offset = 0; movesData && offset < transfer.bytes; offset += pieceBytes)
            transfer.pieces.push_back(target + offset);
    }
    return transfer;
}

Request requestOf(const Transfer& transfer, const DeviceImage& image, WarpTrace& trace) {
    Request request{.firstLine = static_cast<std::uint32_t>(trace.lines.size()), .array = Request::privateArray};
    std::uint32_t bytes = 0;
    for (const sim::BoxRun& run : transfer.runs) {
        bytes += run.bytes;
        for (std::uint64_t sector = run.address / sectorBytes; sector * sectorBytes < run.address + run.bytes;
             ++sector) {
            const auto line = static_cast<std::uint32_t>(sector / sectorsInLine);
            if (trace.lines.size() == request.firstLine || trace.lines.back().line != line)
                trace.lines.push_back({.line = line});
            LineUse& use = trace.lines.back();
            use.sectors |= 1U << (sector % sectorsInLine);
            use.passes = static_cast<std::uint8_t>(std::popcount(use.sectors));
        }
    }
    if (!transfer.runs.empty())
        request.array =
            static_cast<std::uint16_t>(image.arrayAt(transfer.runs.front().address).value_or(request.array));
    request.lineCount = static_cast<std::uint16_t>(trace.lines.size() - request.firstLine);
    request.idealSectors = static_cast<std::uint16_t>((bytes + sectorBytes - 1) / sectorBytes);
    return request;
}

void load(const Transfer& transfer, const WarpMemories& memories) {
    Bytes box(transfer.bytes + pieceBytes);
    for (const sim::BoxRun& run : transfer.runs) {
        for (std::uint32_t offset = 0; offset < run.bytes; offset += pieceBytes)
            std::memcpy(&box[run.start + offset], memories.global.bytesAt(run.address + offset),
                        std::min(pieceBytes, run.bytes - offset));
    }
    for (std::size_t index = 0; index < transfer.pieces.size(); ++index) {
        if (transfer.pieces[index] + pieceBytes <= memories.shared.size())
            std::memcpy(&memories.shared[transfer.pieces[index]], &box[index * pieceBytes], pieceBytes);
    }
}

} // namespace

bool passesPhaseTest(const Operands& operands, const WarpState& warp, Gates& gates, WarpTrace& trace) {
    const auto lane = static_cast<unsigned>(std::countr_zero(warp.active));
    return gates.pass(sharedAddressOf(operands.source(0), warp, lane),
                      warp.words(operands.source(1))[lane] >> parityBit, trace);
}

void executeOnBarrier(const Instruction& instruction, const Operands& operands, WarpState& warp, Gates& gates,
                      WarpTrace& trace) {
    const Words values = warp.words(operands.source(1));
    if (instruction.has(".EXCH.")) {
        constexpr std::uint32_t countRange = 1U << 20U; // The state counts up to it, from bit 1.
        return gates.initialise(sharedAddressOf(operands.source(0), warp, std::countr_zero(warp.active)),
                                countRange - (values[0] >> 1U) % countRange);
    }
    if (instruction.has(".CCTL."))
        return;
    // "A" is followed by the arrivals and "T" by the bytes, each as 0, 1 or R for the register. The default is A1TR.
    const bool countsOne = instruction.op == Op::Arrives ? instruction.has(".ARVCNT.") : !instruction.has(".A0T");
    const bool takesCount = instruction.has(".ART0.");
    const bool takesBytes = !instruction.has("T0.") && !instruction.has("T1.") && instruction.op == Op::Syncs;
    Words states{};
    forEachLane(warp.active, [&](unsigned lane) {
        if (instruction.op == Op::Stas) // The barrier's address is the second of a pair.
            return gates.deliver(warp.plain(operands.source(0).index + 1U)[lane] & sharedOffsetMask, instruction.bytes,
                                 trace);
        const std::uint32_t address = sharedAddressOf(operands.source(0), warp, lane);
        if (instruction.has(".A0TX."))
            return gates.deliver(address, values[lane], trace);
        states[lane] = gates.arrive(address, takesCount ? values[lane] : (countsOne ? 1 : 0),
                                    takesBytes ? values[lane] : 0, instruction.has(".OPTOUT."), trace)
                       << parityBit;
    });
    warp.set(operands.target, states, 1);
}

void executeBulkCopy(const Instruction& instruction, const Operands& operands, const WarpState& warp,
                     const WarpMemories& memories, Gates& gates, WarpTrace& trace) {
    const Transfer transfer = transferOf(instruction, operands, warp, memories);
    trace.requests.push_back(requestOf(transfer, memories.global, trace));
    if (!transfer.pieces.empty())
        load(transfer, memories);
    if (instruction.loadsInBulk())
        gates.deliver(UniformList(operands.source(0), warp)[1] & sharedOffsetMask, transfer.bytes, trace);
}

} // namespace kp::sass
