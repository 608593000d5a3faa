#include "core/sim/exec/block.h"

#include "core/sim/exec/address_map.h"

#include <algorithm>

namespace kp::sim {
namespace {

/// A block goes on after a bad access, to find the others, but not round a loop that only the zeros keep going.
constexpr std::uint64_t mostBadAccesses = 1U << 20U;
/// Shared memory starts as rubbish, as on a GPU, so that a kernel which counts on zeros gives a wrong result.
constexpr std::uint8_t rubbish = 0xCD;
constexpr std::uint64_t sharedArrayAlignment = 128;

/// After each bank, so that even a step of damaged PTX which reads a register as too wide stays inside.
constexpr std::size_t spareBytes = sizeof(Lanes<std::uint32_t>);

std::size_t registerStride(const Program& program) {
    return alignedUp(program.registerBytes + spareBytes, 64);
}

std::uint64_t bytesOf(const SharedArray& array, const Geometry& geometry) {
    return array.kind == SharedArray::Kind::Dynamic ? geometry.dynamicSharedBytes : array.bytes;
}

std::uint64_t sharedBytes(const Launch& launch) {
    std::uint64_t bytes = 0;
    for (const SharedArray& array : launch.program.sharedArrays)
        bytes += alignedUp(bytesOf(array, launch.geometry), sharedArrayAlignment);
    return bytes;
}

void takeSteps(Warp& warp, LaneMask lanes, std::span<const Instruction* const> steps) {
    warp.active = lanes;
    if (lanes == allLanes) {
        for (const Instruction* step : steps)
            step->handler(warp, *step);
    } else {
        for (const Instruction* step : steps)
            step->handlerForSomeLanes()(warp, *step);
    }
}

} // namespace

Block::Block(Launch& launch, FindingLog& findings, Cluster& cluster, unsigned rank)
    : m_launch(launch), m_findings(findings), m_cluster(cluster), m_rank(rank),
      m_registers(registerStride(launch.program) * launch.geometry.warps()),
      m_uniform(launch.program.uniformBytes + spareBytes), m_scratch(launch.program.scratchBytes + spareBytes),
      m_windows(launch.program.windowCount), m_shared(sharedBytes(launch)), m_stepsReached(launch.stepsReached.size()) {
    std::uint8_t* shared = m_shared.data();
    for (const SharedArray& array : program().sharedArrays) {
        const auto index = static_cast<std::uint32_t>(m_sharedArrays.size());
        m_sharedArrays.push_back(
            {array.name, ptx::Space::Shared, index, shared, bytesOf(array, launch.geometry), 0, array.offset});
        m_sharedArrays.back().owner = this;
        shared += alignedUp(m_sharedArrays.back().bytes, sharedArrayAlignment);
    }
    m_warps.reserve(launch.geometry.warps());
    for (unsigned index = 0; index < launch.geometry.warps(); ++index) {
        WarpParts& parts = m_warps.emplace_back(WarpParts{.calls = CallStack(program())});
        const Registers registers({m_registers.data() + index * registerStride(program()), program().constants.data(),
                                   m_uniform.data(), m_scratch.data()});
        parts.warp = {
            .registers = registers, .index = index, .block = this, .flow = &parts.flow, .windows = m_windows.data()};
        parts.local = {"local memory", ptx::Space::Local, index, parts.calls.localMemory(),
                       std::uint64_t{program().stackBytes} * warpLanes};
    }
    runPrologue(Variation::None, warp(0), {});
    for (WarpParts& parts : m_warps)
        runPrologue(Variation::ByThread, parts.warp, {});
}

Block::~Block() {
    const std::scoped_lock lock(m_launch.endingMutex);
    for (const auto& [start, written] : m_hostWrites)
        m_launch.hostWrites[start].include(written);
    std::ranges::transform(m_stepsReached, m_launch.stepsReached, m_launch.stepsReached.begin(),
                           std::bit_or<std::uint8_t>());
}

void Block::noteHostWrite(const Access& access) {
    hostWritesTo(access.region).include(spanOf(access));
}

std::size_t Block::sharedArrayNear(std::uint32_t offset) const {
    constexpr std::uint32_t margin = addresses::sharedArrayGap / 2;
    const auto isNear = [offset](const Region& array) {
        return offset + margin > array.sharedOffset && offset < array.sharedOffset + array.bytes + margin;
    };
    const auto isInside = [offset](const Region& array) { return offset - array.sharedOffset < array.bytes; };
    const auto holder = std::ranges::find_if(m_sharedArrays, isInside);
    return (holder != m_sharedArrays.end() ? holder : std::ranges::find_if(m_sharedArrays, isNear)) -
           m_sharedArrays.begin();
}

std::uint64_t Block::footprint(const Launch& launch) {
    const std::uint64_t warpBytes =
        sizeof(WarpParts) + registerStride(launch.program) + std::uint64_t{launch.program.stackBytes} * warpLanes;
    const Program& program = launch.program;
    return sizeof(Block) + program.uniformBytes + program.scratchBytes + program.windowCount * sizeof(RecentWindow) +
           sharedBytes(launch) + warpBytes * launch.geometry.warps();
}

void Block::addObserver(std::unique_ptr<Observer> observer) {
    if (observer->wantsSteps())
        m_stepObservers.push_back(observer.get());
    if (observer->wantsAccesses())
        m_accessObservers.push_back(observer.get());
    m_observers.push_back(std::move(observer));
}

void Block::start(std::uint64_t number) {
    m_number = number;
    m_stepsRun = m_clockSkew = m_badAccesses = 0;
    m_hasFailed = m_hasPolled = false;
    m_lastSuspicion.reset();
    for (const Region& array : m_sharedArrays) {
        const bool isReserved = program().sharedArrays[array.index].kind == SharedArray::Kind::Reserved;
        std::memset(array.data, isReserved ? 0 : rubbish, array.bytes);
    }
    const Dim3 index = m_launch.indexOf(number);
    runPrologue(Variation::ByBlock, warp(0), index);
    for (WarpParts& parts : m_warps)
        startWarp(parts, index);
    m_barriers.start(warpCount());
    m_memoryBarriers.clear();
    m_warpgroups = {};
    announce(&Observer::onBlockStart);
}

void Block::runPrologue(Variation variation, Warp& warp, const Dim3& index) {
    const Prologue& prologue = program().prologue(variation);
    for (const auto& [special, operand] : prologue.specialRegisters) {
        special.fill({m_launch.geometry, index, warp.index, m_launch.threadIndices[warp.index]},
                     warp.registers.slots<std::uint32_t>(operand));
    }
    warp.active = allLanes;
    for (const Instruction& step : prologue.steps)
        step.handler(warp, step);
}

void Block::startWarp(WarpParts& parts, const Dim3& index) {
    Warp& warp = parts.warp;
    if (program().zeroedBytes > 0)
        std::memset(m_registers.data() + warp.index * registerStride(program()), 0, program().zeroedBytes);
    runPrologue(Variation::Any, warp, index);
    const unsigned threads = m_launch.geometry.threads() - warp.threadOf(0);
    parts.flow.start(threads >= warpLanes ? allLanes : laneBit(threads) - 1, program().functions.front().entry);
    parts.calls.start(warp.registers);
    parts.copies.clear();
    warp.carry = 0;
}

template <bool MarksSteps>
Pause Block::runTurn(Warp& warp) {
    return m_stepObservers.empty() ? takeTurn<false, MarksSteps>(warp) : takeTurn<true, MarksSteps>(warp);
}

template <bool AnnouncesSteps, bool MarksSteps>
Pause Block::takeTurn(Warp& warp) {
    Flow& flow = *warp.flow;
    const Instruction* const code = program().code.data();
    const Instruction* const* const straightSteps = program().straightSteps.data();
    const auto mark = [&]([[maybe_unused]] std::uint32_t pc) {
        if constexpr (MarksSteps)
            m_stepsReached[pc] = 1;
    };
    flow.beginTurn();
    while (!m_hasFailed) {
        if (const Pause pause = flow.resume(); pause != Pause::None)
            return pause;
        do {
            std::uint32_t pc = flow.current.pc;
            mark(pc);
            if (const StraightRun run = code[pc].run; !AnnouncesSteps && run.length > 0) {
                takeSteps(warp, flow.current.lanes, {straightSteps + run.first, straightSteps + run.end});
                m_stepsRun += run.length;
                flow.current.pc = pc += run.length;
                if (pc >= flow.stopPc || code[pc].run.length > 0)
                    continue;
                mark(pc);
            }
            const Instruction& step = code[pc];
            flow.current.pc = pc + 1;
            ++m_stepsRun;
            const LaneMask active = warp.active = flow.current.lanes & warp.registers.predicate(step.guard);
            if constexpr (AnnouncesSteps) {
                for (Observer* observer : m_stepObservers)
                    observer->onStep(warp, step);
            }
            if (active == 0)
                continue;
            if (step.effect == Effect::Jumps)
                flow.branch(active, step.target);
            else
                (active == allLanes ? step.handler : step.handlerForSomeLanes())(warp, step);
        } while (flow.current.pc < flow.stopPc);
    }
    return Pause::Exited;
}

[[gnu::flatten]] bool Block::giveTurns(Turns& turns) {
    for (WarpParts& parts : m_warps) {
        if (!parts.flow.canRun())
            continue;
        m_barrierPolls = 0;
        const Pause pause = m_stepsReached.empty() ? runTurn<false>(parts.warp) : runTurn<true>(parts.warp);
        if (m_hasFailed)
            return false;
        turns.haveRun = true;
        turns.haveWorked = turns.haveWorked || pause != Pause::Spinning;
        turns.onlyPollBarriers = turns.onlyPollBarriers && pause == Pause::Spinning && m_barrierPolls > 0;
    }
    return true;
}

bool Block::hasEnded() const {
    return std::ranges::all_of(m_warps, [](const WarpParts& parts) { return parts.flow.live() == 0; });
}

std::uint64_t Block::fingerprint() const {
    return std::hash<std::string_view>()(asText({m_registers.data(), m_registers.size()}));
}

std::string Block::capitalised(std::string message) {
    if (!message.empty() && message.front() >= 'a' && message.front() <= 'z')
        message.front() = static_cast<char>(message.front() - 'a' + 'A');
    return message;
}

void Block::fail(Warp& warp, const FindingKey& key, const std::string& message) {
    report(key, [&] { return message; });
    stop(warp);
}

void Block::stop(Warp& warp) {
    m_hasFailed = true;
    warp.flow->stopPc = 0;
}

void Block::fail(Warp& warp, const Instruction& step, unsigned lane, FindingKind kind, std::string_view what) {
    fail(warp, keyOf(kind, warp, step, lane), describeThread(warp, lane) + ' ' + std::string(what));
}

void Block::noteBadAccess(Warp& warp, const Instruction& step, const BadAccess& access) {
    announce(&Observer::onBadAccess, warp, step, access);
    constexpr std::int64_t beyondAnyNeighbour = 1LL << 32U;
    if (access.problem == BadAccess::Problem::NoRegion || std::abs(access.offset) >= beyondAnyNeighbour)
        m_launch.usedIllegalAddress = true;
    if (++m_badAccesses > mostBadAccesses)
        stop(warp);
}

bool Block::isWatched(const Region& region, AccessKind kind) const {
    return std::ranges::any_of(m_accessObservers,
                               [&](const Observer* observer) { return observer->caresAbout(region, kind); });
}

void Block::announceAccess(const Warp& warp, const Instruction& step, const Access& access) {
    if (Block* const owner = access.region.owner; owner != nullptr && owner != this) [[unlikely]] {
        announce(&Observer::onRemoteAccess, warp, step, access);
        return owner->announce(&Observer::onVisit, warp, step, access);
    }
    for (Observer* observer : m_accessObservers)
        observer->onAccess(warp, step, access);
}

} // namespace kp::sim
