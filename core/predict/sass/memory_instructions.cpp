#include "core/predict/sass/memory_instructions.h"

#include "core/device/bank_schedule.h"

namespace kp::sass {

namespace {

/// Of the banks, which L1 shares with shared memory.
void countWavefronts(Request& request, const Pairs& offsets, LaneMask lanes, unsigned bytes, AccessKind kind) {
    const AccessCost cost = costOf({MemorySpace::Shared, kind, lanes, bytes, offsets});
    request.wavefronts = static_cast<std::uint8_t>(std::clamp(cost.actual, 1U, 255U));
    request.idealWavefronts = static_cast<std::uint8_t>(std::clamp<unsigned>(cost.ideal, 1, request.wavefronts));
}

void addLines(Request& request, const Pairs& addresses, LaneMask lanes, unsigned bytes, bool isAtomic,
              WarpTrace& trace) {
    request.firstLine = static_cast<std::uint32_t>(trace.lines.size());
    Lanes<std::array<std::uint32_t, sectorsInLine>> taken; // A bit for each byte.
    Lanes<std::array<int, sectorsInLine>> passes;
    std::size_t count = 0;
    unsigned turns = 0;
    bool wasRising = true;
    forEachLane(lanes, [&](unsigned lane) {
        const auto line = static_cast<std::uint32_t>(addresses[lane] / lineBytes);
        std::size_t index = count;
        while (index > 0 && trace.lines[request.firstLine + index - 1].line != line)
            --index;
        if (index == 0) {
            const bool rises = count == 0 || line > trace.lines.back().line;
            turns += std::exchange(wasRising, rises) != rises ? 1 : 0;
            trace.lines.push_back({.line = line});
            taken[count] = {};
            passes[count] = {};
            index = ++count;
        }
        std::uint32_t& sector = taken[index - 1][addresses[lane] % lineBytes / sectorBytes];
        const std::uint32_t own = ((1U << bytes) - 1) << (addresses[lane] % sectorBytes);
        int& most = passes[index - 1][addresses[lane] % lineBytes / sectorBytes];
        most = std::max(most, isAtomic && (sector & own) != 0
                                  ? std::popcount(lanes & lanesWhere([&](unsigned other) {
                                                      return addresses[other] == addresses[lane];
                                                  }))
                                  : 1);
        sector |= own;
    });
    unsigned total = 0;
    for (std::size_t index = 0; index < count; ++index) {
        LineUse& use = trace.lines[request.firstLine + index];
        for (unsigned sector = 0; sector < sectorsInLine; ++sector) {
            use.sectors |= taken[index][sector] != 0 ? 1U << sector : 0;
            use.passes += passes[index][sector];
            total += static_cast<unsigned>(std::popcount(taken[index][sector]));
        }
    }
    request.lineCount = static_cast<std::uint16_t>(count);
    request.idealSectors = static_cast<std::uint16_t>((total + sectorBytes - 1) / sectorBytes);
    request.isIrregular = turns > 2 && turns > count / 3;
}

template <typename T>
T updated(const Instruction& instruction, T old, T value, T other) {
    using Real = std::conditional_t<sizeof(T) == 8, double, float>;
    const T bias = instruction.has(".S32.") || instruction.has(".S64.") ? T{1} << (8 * sizeof(T) - 1) : 0;
    if (instruction.has(".CAS"))
        return old == value ? other : old;
    if (instruction.has(".POPC."))
        return old + 1;
    if (instruction.has(".ADD."))
        return instruction.has(".F32.") || instruction.has(".F64.")
                   ? std::bit_cast<T>(std::bit_cast<Real>(old) + std::bit_cast<Real>(value))
                   : old + value;
    if (instruction.has(".MIN.") || instruction.has(".MAX."))
        return ((value ^ bias) < (old ^ bias)) == instruction.has(".MIN.") ? value : old;
    if (instruction.has(".INC."))
        return old >= value ? 0 : old + 1;
    if (instruction.has(".DEC."))
        return old == 0 || old > value ? value : old - 1;
    if (instruction.has(".AND.") || instruction.has(".OR."))
        return instruction.has(".OR.") ? old | value : old & value;
    return instruction.has(".XOR.") ? old ^ value : value;
}

class MemoryUnit {
public:
    MemoryUnit(const Instruction& instruction, const Operands& operands, WarpState& warp, const WarpMemories& memories)
        : m_instruction(instruction), m_operands(operands), m_warp(warp), m_memories(memories), m_lanes(warp.active),
          m_bytes(instruction.bytesOfLane()), m_space(instruction.space),
          m_addresses(addressesOf(operands.source(instruction.op == Op::Ldgsts ? 1 : 0),
                                  m_space == Space::Global || m_space == Space::Generic)) {
        if (m_space == Space::Generic) {
            const std::uint64_t window = m_addresses[std::countr_zero(m_lanes)] >> 32U;
            m_space = window == DeviceImage::sharedWindow
                          ? Space::Shared
                          : (window == DeviceImage::localWindow ? Space::Local : Space::Global);
        }
        if (instruction.op == Op::Ldsm || instruction.op == Op::Stsm) { // Eight lanes name the rows of each matrix.
            m_lanes &= instruction.opcode.ends_with(".4.") ? allLanes
                                                           : (instruction.opcode.ends_with(".2.") ? 0xffffU : 0xffU);
        }
        m_isRemote = m_space == Space::Shared && m_lanes != 0 &&
                     static_cast<std::uint32_t>(m_addresses[std::countr_zero(m_lanes)]) / (sharedOffsetMask + 1) !=
                         memories.rank;
        const std::uint64_t kept =
            (m_space == Space::Global ? UINT64_MAX : sharedOffsetMask) & ~std::uint64_t{m_bytes - 1};
        m_addresses = perLane([&](unsigned lane) { return m_addresses[lane] & kept; });
    }

    Request request(WarpTrace& trace) const {
        const Op op = m_instruction.op;
        const AccessKind kind = op == Op::Atomic
                                    ? AccessKind::Atomic
                                    : (op == Op::Store || op == Op::Stsm ? AccessKind::Store : AccessKind::Load);
        Request request;
        if (m_space == Space::Local) { // The lanes' words lie in turn.
            const Pairs spread = perLane([&](unsigned lane) {
                return (std::uint64_t{m_memories.firstLocalLine} +
                        m_addresses[lane] / m_bytes * std::max(m_bytes / 4, 1U)) *
                           lineBytes +
                       std::uint64_t{lane} * std::max(m_bytes, 4U);
            });
            request.array = Request::privateArray;
            countWavefronts(request, spread, m_lanes, m_bytes, kind);
            addLines(request, spread, m_lanes, m_bytes, false, trace);
            return request;
        }
        if (m_space == Space::Global) {
            request.array = static_cast<std::uint16_t>(
                m_memories.global.arrayAt(m_addresses[std::countr_zero(m_lanes)]).value_or(Request::privateArray));
            addLines(request, m_addresses, m_lanes, m_bytes, op == Op::Atomic, trace);
        } else if (m_lanes != 0) {
            request.firstLine = static_cast<std::uint32_t>(m_addresses[std::countr_zero(m_lanes)]);
        }
        // A count of lanes is added at once, however many take one word.
        const AccessKind ofBanks = m_space == Space::Global || m_instruction.has(".POPC.") ? AccessKind::Load : kind;
        if (op == Op::Ldgsts)
            countWavefronts(request, addressesOf(m_operands.source(0), false), m_lanes, m_bytes, AccessKind::Store);
        else
            countWavefronts(request, m_addresses, m_lanes, m_bytes, ofBanks);
        return request;
    }

    bool isRemote() const { return m_isRemote; }

    bool seemsInside() const {
        const auto isInside = [&](unsigned lane) {
            return m_space == Space::Global ? m_memories.global.arrayAt(m_addresses[lane]).has_value()
                                            : m_space != Space::Shared || m_addresses[lane] < m_memories.shared.size();
        };
        // An asynchronous copy that fills with zeros may name any address.
        return m_instruction.op == Op::Ldgsts || m_lanes == 0 ||
               (isInside(std::countr_zero(m_lanes)) && isInside(warpLanes - 1 - std::countl_zero(m_lanes)));
    }

    void moveData() {
        if (!m_memories.movesData && m_space != Space::Local)
            return;
        if (m_instruction.op == Op::Load)
            load();
        else if (m_instruction.op == Op::Store)
            store();
        else if (m_instruction.op == Op::Atomic)
            m_bytes == 8 ? update<std::uint64_t>() : update<std::uint32_t>();
        else if (m_instruction.op == Op::Ldgsts)
            copy();
    }

private:
    Pairs addressesOf(const Operand& operand, bool isWide) const {
        const auto valueOf = [&](std::uint16_t index, bool isPair, unsigned lane) {
            return m_warp.plain(index)[lane] |
                   (isPair && index != zeroRegister ? std::uint64_t{m_warp.plain(index + 1U)[lane]} << 32U : 0);
        };
        // Before sm_80, a pair is not marked as one.
        const bool isPair = isWide && !operand.isNarrow && (operand.isWide || operand.uniformIndex == zeroRegister);
        const std::uint64_t start =
            valueOf(operand.uniformIndex, isWide, 0) + static_cast<std::uint64_t>(operand.value);
        return perLane([&](unsigned lane) { return start + valueOf(operand.index, isPair, lane) * operand.scale; });
    }

    std::uint8_t* sharedAt(std::uint64_t offset) {
        return offset + m_bytes <= m_memories.shared.size() ? &m_memories.shared[offset] : m_nowhere.data();
    }

    std::uint8_t* at(unsigned lane) {
        const std::uint64_t address = m_addresses[lane];
        if (m_space != Space::Local)
            return m_space == Space::Global ? m_memories.global.bytesAt(address) : sharedAt(address);
        const std::uint64_t stack = m_memories.local.size() / warpLanes;
        return address + m_bytes <= stack ? &m_memories.local[lane * stack + address] : m_nowhere.data();
    }

    void load() {
        std::array<Words, 4> values{};
        const unsigned unused =
            m_bytes < 4 && (m_instruction.has(".S8.") || m_instruction.has(".S16.")) ? 32 - 8 * m_bytes : 0;
        forEachLane(m_lanes, [&](unsigned lane) {
            const std::uint8_t* bytes = at(lane);
            for (unsigned word = 0; word < m_bytes / 4; ++word)
                values[word][lane] = loadRaw<std::uint32_t>(bytes + 4ULL * word);
            if (m_bytes < 4) {
                const std::uint32_t narrow = m_bytes == 1 ? *bytes : loadRaw<std::uint16_t>(bytes);
                values[0][lane] = static_cast<std::uint32_t>(static_cast<std::int32_t>(narrow << unused) >> unused);
            }
        });
        for (unsigned word = 0; word * 4 < m_bytes; ++word)
            m_warp.set(m_operands.target, values[word], word);
    }

    void store() {
        for (unsigned word = 0; word * 4 < m_bytes; ++word) {
            const Words values = m_warp.words(m_operands.source(1), word);
            forEachLane(m_lanes, [&](unsigned lane) {
                std::memcpy(at(lane) + 4ULL * word, &values[lane], std::min(m_bytes, 4U));
            });
        }
    }

    template <typename T>
    void update() {
        const Pairs values = m_warp.pairs(m_operands.source(1));
        const Pairs others = m_warp.pairs(m_operands.source(2));
        const bool tellsSuccess = m_instruction.has(".CAST.");
        Lanes<T> results{};
        forEachLane(m_lanes, [&](unsigned lane) {
            std::uint8_t* place = m_bytes == sizeof(T) ? at(lane) : m_nowhere.data();
            const T old = loadRaw<T>(place);
            storeRaw(place, updated(m_instruction, old, static_cast<T>(values[lane]), static_cast<T>(others[lane])));
            results[lane] = tellsSuccess ? T{old == static_cast<T>(values[lane])} : old;
        });
        if (tellsSuccess)
            m_warp.setPredicate(m_operands.flagOut(0), lanesWhere([&](unsigned lane) { return results[lane] != 0; }));
        m_warp.set(m_operands.target, results);
    }

    void copy() {
        const Pairs targets = addressesOf(m_operands.source(0), false);
        forEachLane(m_lanes,
                    [&](unsigned lane) { std::memcpy(sharedAt(targets[lane] & sharedOffsetMask), at(lane), m_bytes); });
    }

    const Instruction& m_instruction;
    const Operands& m_operands;
    WarpState& m_warp;
    const WarpMemories& m_memories;
    LaneMask m_lanes;
    unsigned m_bytes;
    Space m_space;
    Pairs m_addresses;
    bool m_isRemote = false;
    std::array<std::uint8_t, 16> m_nowhere{};
};

} // namespace

Reach executeAccess(const Instruction& instruction, const Operands& operands, WarpState& warp,
                    const WarpMemories& memories, WarpTrace& trace) {
    MemoryUnit unit(instruction, operands, warp, memories);
    trace.requests.push_back(unit.request(trace));
    const bool isInside = unit.seemsInside();
    unit.moveData();
    return !isInside ? Reach::Outside : (unit.isRemote() ? Reach::OtherBlock : Reach::Inside);
}

} // namespace kp::sass
