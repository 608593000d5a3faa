#include "core/debug/block_trace.h"

#include "core/base/limits.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/block.h"

namespace kp::debug {

namespace {

class Recorder final : public sim::Observer {
public:
    Recorder(const sim::Block& block, BlockTrace& trace)
        : m_block(block), m_trace(trace), m_unfinished(block.warpCount()) {}

    bool wantsSteps() const override { return true; }
    bool wantsAccesses() const override { return true; }

    void onBlockStart() override {
        m_isOn = m_block.launch().indexOf(m_block.number()) == m_trace.block;
        if (!m_isOn)
            return;
        m_trace.stepsByWarp.resize(m_block.warpCount());
        for (const sim::Region& array : m_block.sharedArrays())
            memoryOf(array);
        for (const sim::Region& region : m_block.launch().memory.regions())
            memoryOf(region);
        noteStartingValues();
    }

    void onStep(const sim::Warp& warp, const sim::Instruction& step) override {
        if (!m_isOn)
            return;
        if (bytesInUse() > limits::traceBytes)
            throw TraceIsFull();
        readWrittenValues();
        if (const Unfinished last = std::exchange(m_unfinished[warp.index], {}); last.statement != nullptr)
            assign(warp, last.statement->after, last.tick, last.lanes);
        const auto tick = static_cast<Tick>(m_trace.steps.size());
        const auto pc = static_cast<std::uint32_t>(&step - m_block.program().code.data());
        m_trace.steps.push_back({pc, warp.flow->current.lanes, static_cast<std::uint16_t>(warp.flow->current.depth),
                                 static_cast<std::uint16_t>(warp.index)});
        m_trace.stepsByWarp[warp.index].push_back(tick);
        const sim::SourceStatement& statement = m_block.program().source.statements[step.statement];
        if (step.isCounted)
            assign(warp, statement.before, tick, warp.flow->current.lanes);
        if (step.endsStatement && warp.active != 0)
            m_unfinished[warp.index] = {&statement, tick, warp.active};
    }

    void onAccess(const sim::Warp& warp, const sim::Instruction& step, const sim::Access& access) override {
        if (!m_isOn || access.phase == sim::Access::Phase::Started ||
            (access.kind == AccessKind::Store && access.stored == nullptr))
            return;
        TracedMemory& memory = memoryOf(access.region);
        const auto number = static_cast<std::uint32_t>(m_trace.accesses.size());
        memory.accesses.push_back(number);
        if (access.kind != AccessKind::Load)
            memory.writes.push_back(number);
        if (access.kind == AccessKind::Atomic)
            m_unread.emplace_back(number, access.region.data);
        m_trace.accesses.push_back({newEvent(now(), access.lanes, access.bytes), access.kind, idOf(access.region),
                                    m_block.siteOf(warp, step, sim::firstLane(access.lanes)),
                                    static_cast<std::uint32_t>(m_trace.offsets.size())});
        sim::forEachLane(access.lanes, [&](unsigned lane) {
            m_trace.offsets.push_back(access.offsets[lane]);
            append(access.kind == AccessKind::Store ? &(*access.stored)[std::size_t{lane} * access.bytes]
                                                    : access.region.data + access.offsets[lane],
                   access.bytes);
        });
    }

    void onLanding(const sim::Delivery& delivery) override {
        for (const std::uint32_t offset : delivery.target.offsets)
            addForeignWrite(*delivery.target.region, offset, delivery.target.bytes, delivery.site);
    }

    void onVisit(const sim::Warp& warp, const sim::Instruction& step, const sim::Access& access) override {
        sim::forEachLane(access.kind != AccessKind::Load && !access.isMemoryBarrier ? access.lanes : 0,
                         [&](unsigned lane) {
                             addForeignWrite(access.region, access.offsets[lane], access.bytes,
                                             warp.block->siteOf(warp, step, lane));
                         });
    }

    void onShuffle(const sim::Warp& warp, const sim::Instruction& /*step*/, const sim::Shuffled& shuffle) override {
        if (!m_isOn || shuffle.lanes == 0)
            return;
        TracedShuffle& traced =
            m_trace.shuffles.emplace_back(TracedShuffle{newEvent(now(), shuffle.lanes, 4), shuffle.undefined});
        std::ranges::copy(shuffle.sources, traced.sources.begin());
        sim::forEachLane(shuffle.lanes, [&](unsigned lane) {
            append(&warp.registers.read<std::uint32_t>(shuffle.value)[shuffle.sources[lane]], 4);
        });
    }

    void onPrint(const sim::Warp& warp, unsigned lane, std::string_view text) override {
        if (m_isOn && (m_printedBytes += text.size() + 1) <= limits::printfBytes)
            m_trace.prints.push_back({now(), warp.threadOf(lane), std::string(text)});
    }

    void onSync(const sim::Warp& /*warp*/, const sim::Instruction& /*step*/, const sim::SyncEvent& event) override {
        if (m_isOn && event.kind == sim::SyncEvent::ClusterPass)
            m_trace.barriers.push_back(now() + 1);
    }

    void onBarrier(const sim::BarrierRelease& /*release*/) override {
        if (m_isOn)
            m_trace.barriers.push_back(now() + 1);
    }

private:
    /// A statement whose results are not yet in the registers.
    struct Unfinished {
        const sim::SourceStatement* statement = nullptr;
        Tick tick = 0;
        LaneMask lanes = 0;
    };

    Tick now() const { return static_cast<Tick>(m_trace.steps.size() - 1); }

    std::uint64_t bytesInUse() const {
        return m_trace.steps.size() * (sizeof(TracedStep) + sizeof(Tick)) + m_trace.data.size() +
               m_trace.offsets.size() * sizeof(std::uint64_t) +
               (m_trace.accesses.size() + m_trace.assignments.size() + m_trace.shuffles.size()) * sizeof(TracedShuffle);
    }

    TracedMemory& memoryOf(const sim::Region& region) {
        const auto [known, isNew] = m_trace.memories.try_emplace(idOf(region));
        if (isNew)
            known->second = {region.name, region.bytes,
                             known->first.space == ptx::Space::Global ? region.address() : 0};
        return known->second;
    }

    void addForeignWrite(const sim::Region& region, std::uint64_t offset, unsigned bytes, sim::Site site) {
        if (!m_isOn || m_trace.steps.empty())
            return;
        TracedMemory& memory = memoryOf(region);
        const auto number = static_cast<std::uint32_t>(m_trace.accesses.size());
        memory.accesses.push_back(number);
        memory.writes.push_back(number);
        m_unread.emplace_back(number, region.data);
        m_trace.accesses.push_back({newEvent(now(), sim::laneBit(sim::firstLane(m_trace.steps.back().lanes)), bytes),
                                    AccessKind::Store, idOf(region), site,
                                    static_cast<std::uint32_t>(m_trace.offsets.size()), true});
        m_trace.offsets.push_back(offset);
        append(region.data + offset, bytes);
    }

    void noteStartingValues() {
        constexpr std::uint64_t mostBytes = 4096;
        const std::vector<sim::SourceVariable>& variables = m_block.program().source.variables;
        const std::span<const sim::Region> regions = m_block.launch().memory.regions();
        for (std::uint32_t number = 0; number < variables.size(); ++number) {
            const sim::SourceVariable& variable = variables[number];
            const std::uint64_t index = sim::addresses::slotOf(variable.address) - sim::addresses::FirstRegionSlot;
            if (variable.storage != sim::SourceVariable::Storage::Global || index >= regions.size())
                continue;
            const ByteView all(regions[index].data, regions[index].bytes);
            const ByteView rest =
                all.subspan(std::min<std::uint64_t>(variable.address - regions[index].address(), all.size()));
            m_trace.startingValues[number].assign(
                rest.begin(),
                rest.begin() + static_cast<std::ptrdiff_t>(std::min({variable.type.size, mostBytes, rest.size()})));
        }
    }

    LaneEvent newEvent(Tick tick, LaneMask lanes, unsigned bytes) const {
        return {tick, lanes, bytes, static_cast<std::uint32_t>(m_trace.data.size())};
    }

    void append(const void* value, unsigned bytes) {
        const auto* first = static_cast<const std::uint8_t*>(value);
        m_trace.data.insert(m_trace.data.end(), first, first + bytes);
    }

    void assign(const sim::Warp& warp, std::span<const sim::Assignment> assignments, Tick tick, LaneMask lanes) {
        for (const sim::Assignment& each : assignments) {
            const unsigned bytes = each.value.isWide ? 8 : 4;
            m_trace.assignmentsByWarpAndVariable[{warp.index, each.variable}].push_back(
                static_cast<std::uint32_t>(m_trace.assignments.size()));
            m_trace.assignments.push_back({newEvent(tick, lanes, bytes), each.variable, each.offset});
            sim::forEachLane(lanes, [&](unsigned lane) {
                const std::uint64_t value =
                    each.isPredicate ? std::uint64_t{sim::hasLane(warp.registers.predicate(each.value), lane)}
                                     : (each.value.isWide ? warp.registers.read<std::uint64_t>(each.value)[lane]
                                                          : warp.registers.read<std::uint32_t>(each.value)[lane]);
                append(&value, bytes);
            });
        }
    }

    /// An atomic, and another block's write, is announced before it happens.
    void readWrittenValues() {
        for (const auto& [number, memory] : m_unread) {
            const TracedAccess& access = m_trace.accesses[number];
            sim::forEachLane(access.lanes, [&, start = memory](unsigned lane) {
                std::memcpy(&m_trace.data[access.data + std::size_t{BlockTrace::rankOf(access, lane)} * access.bytes],
                            start + m_trace.offsetOf(access, lane), access.bytes);
            });
        }
        m_unread.clear();
    }

    const sim::Block& m_block;
    BlockTrace& m_trace;
    std::vector<Unfinished> m_unfinished; ///< For each warp.
    std::vector<std::pair<std::uint32_t, const std::uint8_t*>> m_unread;
    std::size_t m_printedBytes = 0;
    bool m_isOn = false;
};

} // namespace

LaneMask BlockTrace::lanesAt(const TracedAccess& access, const Spot& spot) const {
    LaneMask lanes = 0;
    const std::uint64_t* offset = &offsets[access.offsets];
    sim::forEachLane(access.memory == spot.memory ? access.lanes : 0, [&](unsigned lane) {
        lanes |= *offset < spot.offset + spot.bytes && spot.offset < *offset + access.bytes ? sim::laneBit(lane) : 0;
        ++offset;
    });
    return lanes;
}

MemoryId idOf(const sim::Region& region) {
    return {region.space == ptx::Space::Constant ? ptx::Space::Global : region.space, region.index};
}

std::unique_ptr<sim::Observer> makeRecorder(const sim::Block& block, BlockTrace& trace) {
    return std::make_unique<Recorder>(block, trace);
}

} // namespace kp::debug
