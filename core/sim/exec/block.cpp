#include "core/sim/exec/block.h"

#include "core/sim/exec/address_map.h"

#include <algorithm>

namespace kp::sim {
namespace {

/// A block goes on after a bad access, to find the others, but not round a loop that only the zeros keep going.
constexpr std::uint64_t mostBadAccesses = 1U << 20U;
/// The library's wait for an mbarrier reads the clock, so its registers never settle.
constexpr std::uint32_t mostRoundsOfBarrierPolls = 20'000;
/// Shared memory starts as rubbish, as on a GPU, so that a kernel which counts on zeros gives a wrong result.
constexpr std::uint8_t rubbish = 0xCD;
constexpr std::uint64_t sharedArrayAlignment = 128;

std::size_t registerStride(const Program& program) {
    return alignedUp(program.registerBytes + sizeof(Lanes<std::uint32_t>), 64);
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

} // namespace

Block::Block(Launch& launch, FindingLog& findings)
    : m_launch(launch), m_findings(findings), m_registers(registerStride(launch.program) * launch.geometry.warps()),
      m_shared(sharedBytes(launch)) {
    std::uint8_t* shared = m_shared.data();
    for (const SharedArray& array : program().sharedArrays) {
        const auto index = static_cast<std::uint32_t>(m_sharedArrays.size());
        m_sharedArrays.push_back(
            {array.name, ptx::Space::Shared, index, shared, bytesOf(array, launch.geometry), 0, array.offset});
        shared += alignedUp(m_sharedArrays.back().bytes, sharedArrayAlignment);
    }
    m_warps.reserve(launch.geometry.warps());
    for (unsigned index = 0; index < launch.geometry.warps(); ++index) {
        WarpParts& parts = m_warps.emplace_back(WarpParts{.calls = CallStack(program())});
        const Registers registers(m_registers.data() + index * registerStride(program()), program().constants.data());
        parts.warp = {.registers = registers, .index = index, .block = this, .flow = &parts.flow};
        parts.local = {"local memory", ptx::Space::Local, index, parts.calls.localMemory(),
                       std::uint64_t{program().stackBytes} * warpLanes};
    }
}

Block::~Block() {
    const std::scoped_lock lock(m_launch.hostWritesMutex);
    for (const auto& [start, written] : m_hostWrites)
        m_launch.hostWrites[start].include(written);
}

void Block::noteHostWrite(const Access& access) {
    WrittenSpan written;
    forEachLaneUnrolled(access.lanes, [&](unsigned lane) {
        written.include({access.offsets[lane], access.offsets[lane] + access.bytes});
    });
    m_hostWrites[access.region.hostAddress].include(written);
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
    return sizeof(Block) + sharedBytes(launch) + warpBytes * launch.geometry.warps();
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
    m_stepsRun = m_clockSkew = m_badAccesses = m_roundsOfBarrierPolls = 0;
    m_hasFailed = m_hasPolled = false;
    for (const Region& array : m_sharedArrays) {
        const bool isReserved = program().sharedArrays[array.index].kind == SharedArray::Kind::Reserved;
        std::memset(array.data, isReserved ? 0 : rubbish, array.bytes);
    }
    std::memset(m_registers.data(), 0, m_registers.size());
    const Dim3 index = m_launch.indexOf(number);
    for (WarpParts& parts : m_warps)
        startWarp(parts, index);
    m_barriers.start(warpCount());
    announce(&Observer::onBlockStart);
}

void Block::startWarp(WarpParts& parts, const Dim3& index) {
    Warp& warp = parts.warp;
    const WarpPlace place{m_launch.geometry, index, warp.index, m_launch.threadIndices[warp.index]};
    for (const auto& [special, operand] : program().specialRegisters)
        special.fill(place, warp.registers.slots<std::uint32_t>(operand));
    const unsigned threads = m_launch.geometry.threads() - warp.threadOf(0);
    parts.flow.start(threads >= warpLanes ? allLanes : laneBit(threads) - 1, program().functions.front().entry);
    parts.calls.start(warp.registers);
    parts.copies.clear();
    warp.carry = 0;
}

template <bool AnnouncesSteps>
Pause Block::runTurn(Warp& warp) {
    Flow& flow = *warp.flow;
    const Instruction* const code = program().code.data();
    flow.beginTurn();
    while (!m_hasFailed) {
        if (const auto pause = flow.resume())
            return *pause;
        do {
            const Instruction& step = code[flow.current.pc++];
            ++m_stepsRun;
            warp.active = flow.current.lanes & warp.registers.predicate(step.guard);
            if constexpr (AnnouncesSteps) {
                for (Observer* observer : m_stepObservers)
                    observer->onStep(warp, step);
            }
            if (warp.active != 0)
                step.handler(warp, step);
        } while (flow.current.pc < flow.stopPc);
    }
    return Pause::Exited;
}

Round Block::runRound() {
    bool hasRun = false;
    bool hasWorked = false;
    bool onlyPollsBarriers = true;
    for (WarpParts& parts : m_warps) {
        if (!parts.flow.canRun())
            continue;
        m_barrierPolls = 0;
        const Pause pause = m_stepObservers.empty() ? runTurn<false>(parts.warp) : runTurn<true>(parts.warp);
        if (m_hasFailed)
            return Round::Failed;
        hasRun = true;
        hasWorked = hasWorked || pause != Pause::Spinning;
        onlyPollsBarriers = onlyPollsBarriers && pause == Pause::Spinning && m_barrierPolls > 0;
    }
    if (std::all_of(m_warps.begin(), m_warps.end(), [](const WarpParts& parts) { return parts.flow.live() == 0; }))
        return Round::Finished;
    m_roundsOfBarrierPolls = onlyPollsBarriers ? m_roundsOfBarrierPolls + 1 : 0;
    if (!hasRun || m_roundsOfBarrierPolls > mostRoundsOfBarrierPolls)
        return Round::Deadlocked;
    // No other block can complete an mbarrier, so there is no use in waiting for one.
    return hasWorked || onlyPollsBarriers ? Round::Worked : Round::Spun;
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
    m_hasFailed = true;
    warp.flow->stopPc = 0;
}

void Block::noteBadAccess(Warp& warp, const Instruction& step, const BadAccess& access) {
    announce(&Observer::onBadAccess, warp, step, access);
    constexpr std::int64_t beyondAnyNeighbour = 1LL << 32U;
    if (access.problem == BadAccess::Problem::NoRegion || std::abs(access.offset) >= beyondAnyNeighbour)
        m_launch.usedIllegalAddress = true;
    if (++m_badAccesses > mostBadAccesses) {
        m_hasFailed = true;
        warp.flow->stopPc = 0;
    }
}

void Block::announceAccess(const Warp& warp, const Instruction& step, const Access& access) {
    for (Observer* observer : m_accessObservers)
        observer->onAccess(warp, step, access);
}

} // namespace kp::sim
