#include "core/predict/sass/emulator.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/predict/sass/async_instructions.h"
#include "core/predict/sass/memory_instructions.h"
#include "core/predict/sass/warp_flow.h"
#include "core/sim/exec/geometry.h"

namespace kp::sass {

struct Emulator::Warp {
    unsigned index = 0;
    WarpFlow flow;
    WarpState state;
    Bytes local;
    std::uint32_t firstLocalLine = 0;
    WarpTrace trace;
    std::optional<std::uint32_t> awaitedGate; ///< At a barrier with a count.
};

namespace {

constexpr const char* remoteAccesses = "the way to the shared memory of other blocks";

std::string baseNameOf(const Instruction& instruction) {
    return instruction.opcode.substr(0, instruction.opcode.find('.'));
}

/// Division goes through floats, and its branches follow them. A shared atomic of floats is a loop round a
/// compare-and-swap.
bool steersByValues(const Instruction& instruction) {
    return instruction.op == Op::Mufu || instruction.op == Op::F2i || instruction.op == Op::Fsetp ||
           instruction.op == Op::Dsetp || (instruction.op == Op::Atomic && instruction.has(".CAS"));
}

/// A load from a fixed place, as of a parameter, is taken to hit, and so has no lines.
Request constantRequest(const Operand& source, const WarpState& warp, WarpTrace& trace) {
    constexpr unsigned constantLineBytes = 64;
    Request request{.firstLine = static_cast<std::uint32_t>(trace.lines.size()), .array = Request::constantArray};
    if (source.index == zeroRegister)
        return request;
    Words offsets = warp.plain(source.index);
    const std::uint32_t first = offsets[std::countr_zero(warp.active)];
    forEachLane(~warp.active, [&](unsigned lane) { offsets[lane] = first; });
    const bool isUniform = std::ranges::count(offsets, first) == warpLanes;
    if (!isUniform)
        std::ranges::sort(offsets);
    const std::span<const std::uint32_t> different(
        offsets.begin(), isUniform ? offsets.begin() + 1 : std::unique(offsets.begin(), offsets.end()));
    for (const std::uint32_t offset : different) {
        const auto line = static_cast<std::uint32_t>((source.bank << 16U) + source.value + offset) / constantLineBytes;
        if (trace.lines.size() == request.firstLine || trace.lines.back().line != line)
            trace.lines.push_back({.line = line});
    }
    request.wavefronts = request.idealWavefronts = static_cast<std::uint8_t>(different.size());
    request.lineCount = static_cast<std::uint16_t>(trace.lines.size() - request.firstLine);
    return request;
}

} // namespace

std::uint32_t stackBytesOf(const KernelResources& resources) {
    constexpr std::uint32_t forRecursion = 1024;
    return (resources.localBytes + 15) / 16 * 16 + forRecursion;
}

Emulator::Emulator(const MachineCode& code, const KernelLaunch& launch, const KernelResources& resources,
                   DeviceImage& image, bool needsAllValues)
    : m_code(code), m_operands(code.instructions.begin(), code.instructions.end()), m_launch(launch),
      m_resources(resources), m_image(image), m_followsData(needsAllValues || !launch.traits.ignoresData ||
                                                            std::ranges::any_of(code.instructions, steersByValues)),
      m_hasLineRun(code.lines.size()) {}

std::set<std::uint32_t> Emulator::loopsNotReached() const {
    std::set<std::uint32_t> lines;
    // A test of a phase is never tried again here.
    const auto triesAgain = [&](std::int64_t position) {
        return std::ranges::count(
                   std::span(m_code.instructions).first(position).last(std::min<std::int64_t>(position, 4)), Op::Syncs,
                   &Instruction::op) > 0;
    };
    for (std::int64_t position = 0; const Instruction& each : m_code.instructions) {
        if (each.op == Op::Bra && !triesAgain(position) && each.line != 0 && !m_hasLineRun[each.line] &&
            !each.operands.empty() && each.operands.back().value < position * instructionBytes)
            lines.insert(each.line);
        ++position;
    }
    return lines;
}

BlockIssues Emulator::run(std::uint64_t blockNumber, std::uint64_t mostIssues, const std::stop_token& stop) {
    constexpr std::size_t reservedSharedBytes = 2048;
    m_shared.assign(reservedSharedBytes + m_resources.sharedBytes + m_launch.sharedBytes, 0);
    m_block = sim::coordinatesOf(blockNumber, m_launch.grid);
    m_issuesLeft = mostIssues;
    const Dim3 cluster = sim::Geometry::of(m_launch).cluster.value_or(Dim3());
    m_rank = static_cast<std::uint32_t>(
        sim::linearOf({m_block.x % cluster.x, m_block.y % cluster.y, m_block.z % cluster.z}, cluster));
    m_gates = {};
    const std::uint32_t stackBytes = stackBytesOf(m_resources);
    std::vector<Warp> warps;
    for (std::uint64_t first = 0; first < m_launch.block.volume(); first += warpLanes) {
        const std::uint64_t lanes = m_launch.block.volume() - first;
        warps.push_back({static_cast<unsigned>(warps.size()),
                         WarpFlow(lanes >= warpLanes ? allLanes : (1U << lanes) - 1), WarpState(m_image),
                         Bytes(std::size_t{stackBytes} * warpLanes),
                         (1U << 31U) + m_warpsRun++ * (stackBytes / 4 + 1)});
    }
    runWarps(warps, stop);
    BlockIssues block{.signalsOfGate = m_gates.signals()};
    for (Warp& warp : warps)
        block.warps.push_back(std::move(warp.trace));
    return block;
}

void Emulator::runWarps(std::span<Warp> warps, const std::stop_token& stop) {
    const auto isLive = [](const Warp& warp) { return warp.flow.live() != 0; };
    while (std::ranges::any_of(warps, isLive)) {
        const bool haveAllArrived = std::ranges::all_of(warps, [&](const Warp& warp) {
            return !isLive(warp) || (warp.flow.isAtBlockBarrier() && !warp.awaitedGate);
        });
        const std::uint64_t before = m_issuesLeft;
        for (Warp& warp : warps) {
            if (haveAllArrived || (warp.awaitedGate && m_gates.isOpen(*warp.awaitedGate))) {
                warp.awaitedGate.reset();
                warp.flow.leaveBlockBarrier();
            }
            runToBarrier(warp, stop);
        }
        if (m_issuesLeft != before)
            continue;
        if (sim::Geometry::of(m_launch).blocksInCluster() == 1 || std::exchange(m_passesNextTest, true))
            throw badInput("The warps of a block wait for ever, as on line {}.",
                           lineOf(m_code.instructions.at(std::ranges::find_if(warps, isLive)->flow.position())));
        m_skipped.insert("the waits for other blocks of the cluster");
    }
}

void Emulator::runToBarrier(Warp& warp, const std::stop_token& stop) {
    for (std::size_t heldGroups = 0; warp.flow.resume() && heldGroups < warp.flow.groupCount();) {
        const std::uint32_t position = warp.flow.position();
        if (position >= m_code.instructions.size())
            throw badInput("A warp jumped out of the kernel's own code, as through a pointer to a function.");
        const Instruction& instruction = m_code.instructions[position];
        const Operands& operands = m_operands[position];
        const LaneMask lanes = warp.flow.lanes() & warp.state.predicate(instruction.guard);
        // A test of a phase is issued once, when it holds.
        if (instruction.op == Op::Syncs && lanes != 0 && instruction.has(".PHASECHK.")) {
            warp.state.active = lanes;
            if (!passesPhaseTest(operands, warp.state, m_gates, warp.trace) &&
                !std::exchange(m_passesNextTest, false)) {
                warp.flow.standBack();
                ++heldGroups;
                continue;
            }
        }
        heldGroups = 0;
        if (m_issuesLeft-- == 0)
            throw badInput("A block is still at line {} after as many instructions as a prediction follows. If it "
                           "neither loops for ever nor waits for another warp there, try a smaller size.",
                           lineOf(instruction));
        if (m_issuesLeft % 4096 == 0)
            throwIfStopped(stop);
        if (lanes != 0)
            m_hasLineRun[instruction.line] = true;
        const auto takingPart =
            static_cast<unsigned>(std::popcount(instruction.op >= Op::Bra ? warp.flow.lanes() : lanes));
        bool jumps = false;
        if (lanes != 0 && instruction.op >= Op::Bra) {
            jumps = steer(warp, instruction, operands, lanes);
        } else {
            if (lanes != 0)
                compute(warp, instruction, operands, lanes);
            warp.flow.advance();
        }
        warp.trace.issues.push_back({position % Issue::mostInstructions, takingPart % 64, lanes != 0, jumps});
    }
}

bool Emulator::steer(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes) {
    WarpFlow& flow = warp.flow;
    const Operand& first = operands.source(0);
    const std::int64_t last = operands.sources.empty() ? 0 : operands.sources.back().value;
    const auto maskOf = [&](const Operand& operand) { return warp.state.words(operand)[std::countr_zero(lanes)]; };
    LaneMask& barrier = flow.barriers[first.index % flow.barriers.size()];
    if (!operands.flagsIn.empty() && instruction.op != Op::Bar)
        lanes &= warp.state.predicate(operands.flagIn(0));
    switch (lanes != 0 ? instruction.op : Op::Nop) {
    case Op::Bra:
        if (instruction.has(".DIV.") || instruction.has(".CONV.")) {
            const LaneMask expected = (operands.sources.size() > 1 ? maskOf(first) : allLanes) & flow.live();
            lanes = ((expected & ~flow.lanes()) != 0) == instruction.has(".DIV.") ? lanes : 0;
        }
        [[fallthrough]];
    case Op::Call:
        flow.jump(lanes, static_cast<std::uint32_t>(last / instructionBytes));
        return lanes != 0;
    case Op::Brx:
    case Op::Ret: {
        const std::int64_t base =
            last + (instruction.op == Op::Brx ? std::int64_t{flow.position() + 1} * instructionBytes : 0);
        flow.jumpEach(lanes, perLane([&, offsets = warp.state.words(first)](unsigned lane) {
                          return static_cast<std::uint32_t>(base + offsets[lane]) / instructionBytes;
                      }));
        return true;
    }
    case Op::Trap:
        throw badInput("The kernel stops at a trap or a failed assert on line {}.", lineOf(instruction));
    case Op::Exit:
        flow.exit(lanes);
        return false;
    case Op::Bsync:
        flow.meet(barrier);
        return false;
    case Op::Warpsync:
        flow.meet(instruction.has(".ALL.") ? allLanes : maskOf(first));
        return false;
    case Op::Yield:
        flow.yield();
        return false;
    case Op::Bar:
        arriveAtBarrier(warp, instruction, operands, lanes);
        return false;
    case Op::Bssy:
        barrier = lanes;
        break;
    case Op::Break:
        barrier &= ~lanes;
        break;
    case Op::Bmov:
        warp.state.active = lanes;
        if (operands.target.kind == Operand::Kind::Barrier)
            flow.barriers[operands.target.index] = maskOf(first);
        else
            warp.state.set(operands.target, perLane([&](unsigned) { return barrier; }));
        break;
    case Op::CallOutside:
        m_skipped.insert("a call such as printf or malloc");
        break;
    default:
        break;
    }
    flow.advance();
    return false;
}

void Emulator::arriveAtBarrier(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes) {
    const bool waits = !instruction.has(".ARV.");
    if (instruction.has(".RED."))
        m_skipped.insert("a barrier with a result");
    // The warp arrives once, with the group that has its first lane.
    if (const auto lane = static_cast<unsigned>(std::countr_zero(warp.flow.live()));
        instruction.countsWarps() && hasLane(lanes, lane)) {
        const std::uint32_t number = warp.state.words(operands.source(0))[lane];
        const std::uint32_t threads = warp.state.words(operands.source(1))[lane];
        // One register may hold both, with the count in its upper half.
        const std::uint32_t gate =
            m_gates.meet(number, (threads > 0xffff ? threads >> 16U : threads) / warpLanes, waits, warp.trace);
        if (waits)
            warp.awaitedGate = gate;
    }
    waits ? warp.flow.waitForBlock() : warp.flow.advance();
}

void Emulator::compute(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes) {
    WarpState& state = warp.state;
    state.active = instruction.isUniform ? allLanes : lanes;
    const Op op = instruction.op;
    const WarpMemories memories{m_image, m_shared, warp.local, warp.firstLocalLine, m_followsData, m_rank};
    if (op == Op::Ldc) {
        loadConstant(warp, instruction, operands);
    } else if (op == Op::Bulk) {
        executeBulkCopy(instruction, operands, state, memories, m_gates, warp.trace);
    } else if (op == Op::Syncs && instruction.has(".PHASECHK.")) {
        state.setPredicate(operands.flagOut(0), allLanes);
    } else if (op >= Op::Syncs && op <= Op::Stas) {
        executeOnBarrier(instruction, operands, state, m_gates, warp.trace);
        if (op == Op::Stas)
            m_skipped.insert(remoteAccesses);
    } else if (instruction.makesRequest()) {
        const Reach reach = executeAccess(instruction, operands, state, memories, warp.trace);
        if (reach == Reach::Outside)
            m_skipped.insert(fmt::format("an access on line {} that seems to be out of bounds", lineOf(instruction)));
        else if (reach == Reach::OtherBlock)
            m_skipped.insert(remoteAccesses);
        if (op == Op::Atomic && instruction.space != Space::Shared && instruction.has(".CAS."))
            m_skipped.insert("the waits and retries of threads that compete in atomicCAS");
    } else if (op == Op::S2r) {
        state.set(operands.target, specialRegister(warp, operands.source(0).text));
        if (instruction.opcode.starts_with("CS2") && !instruction.has(".32."))
            state.set(operands.target, Words(), 1);
    } else if (!m_followsData &&
               (op == Op::Ffma || op == Op::Fadd || op == Op::Fmul || (op >= Op::Dadd && op <= Op::Dfma))) {
    } else if (op == Op::Unknown) {
        throw badInput("The model lacks the instruction {}.", baseNameOf(instruction));
    } else if (op == Op::Texture) {
        m_skipped.insert("textures");
    } else if (!executeInteger(instruction, operands, state) && !executeFloat(instruction, operands, state)) {
        executeCollective(instruction, operands, state, lanes);
    }
}

void Emulator::loadConstant(Warp& warp, const Instruction& instruction, const Operands& operands) const {
    const Operand& source = operands.source(0);
    const unsigned unused = instruction.bytes < 4 ? 32 - 8U * instruction.bytes : 0;
    warp.trace.requests.push_back(constantRequest(source, warp.state, warp.trace));
    const bool isSigned = instruction.has(".S8.") || instruction.has(".S16.");
    std::array<Words, 4> values{};
    for (unsigned word = 0; word * 4 < instruction.bytes; ++word)
        values.at(word) = warp.state.words(source, word);
    for (unsigned word = 0; word * 4 < instruction.bytes; ++word)
        warp.state.set(operands.target, perLane([&](unsigned lane) {
                           const std::uint32_t top = values.at(word)[lane] << unused;
                           return isSigned ? static_cast<std::uint32_t>(static_cast<std::int32_t>(top) >> unused)
                                           : top >> unused;
                       }),
                       word);
}

Words Emulator::specialRegister(const Warp& warp, std::string_view name) const {
    const std::size_t axis = name.empty() ? 0 : static_cast<std::size_t>(name.back() - 'X') % 3;
    if (name.starts_with("SR_TID."))
        return perLane(
            [&](unsigned lane) { return sim::coordinatesOf(warp.index * warpLanes + lane, m_launch.block)[axis]; });
    if (name == "SR_LANEID")
        return perLane([](unsigned lane) { return lane; });
    if (name.ends_with("MASK"))
        return perLane([&](unsigned lane) {
            const LaneMask own = 1U << lane;
            return (name[3] == 'L' ? own - 1 : 0) | (contains(name, "E") ? own : 0) |
                   (name[3] == 'G' ? ~(own | (own - 1)) : 0);
        });
    std::uint32_t value =
        name.starts_with("SR_CTAID.") ? m_block[axis] : (name == "SR_SWINHI" ? DeviceImage::sharedWindow : 0);
    if (name == "SR_CgaCtaId")
        value = m_rank;
    if (contains(name, "CLOCKLO") || contains(name, "TIMERLO"))
        value = static_cast<std::uint32_t>(warp.trace.issues.size() * 8); // So that a wait for a time ends.
    return perLane([value](unsigned) { return value; });
}

} // namespace kp::sass
