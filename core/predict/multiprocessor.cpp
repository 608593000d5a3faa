#include "core/predict/multiprocessor.h"

#include "core/base/error.h"
#include "core/predict/read_only_caches.h"
#include <bit>
#include <limits>

namespace kp::predict {

namespace {

constexpr std::size_t schedulerCount = 4;
constexpr double notDue = std::numeric_limits<double>::infinity();
// These three are the H100's, from the probes.
constexpr double jumpCycles = 4;
constexpr double barrierCyclesOfWarp = 2;
constexpr double swapLoopCycles = 87;
/// From the end of a warpgroup's product until a warp that waits for it goes on, from tests/samples/timed/hopper.txt.
constexpr double productLatency = 60;

template <typename Array, typename Enum>
auto& at(Array& array, Enum index) {
    return array[static_cast<std::size_t>(index)];
}

std::optional<Bound> unitOf(Pipe pipe) {
    switch (pipe) {
    case Pipe::Float:
    case Pipe::IntegerMultiply:
        return Bound::Float;
    case Pipe::Integer:
        return Bound::Integer;
    case Pipe::Double:
        return Bound::Double;
    case Pipe::Special:
        return Bound::Special;
    case Pipe::Tensor:
        return Bound::Tensor;
    default:
        return std::nullopt;
    }
}

struct Scoreboard {
    static constexpr std::size_t remembered = 8;

    std::array<double, remembered> freeAt{}; ///< After each of its latest uses.
    std::size_t uses = 0;
    std::uint32_t line = 0;
    Wait wait = Wait::Arithmetic;

    double latest(std::size_t skipped = 0) const {
        return skipped < remembered ? freeAt[(uses - skipped) % remembered] : 0;
    }
    void add(double time, std::uint32_t ownLine, Wait ownWait) {
        if (time > latest()) {
            line = ownLine;
            wait = ownWait;
        }
        freeAt[(uses + 1) % remembered] = std::max(time, latest());
        ++uses;
    }
};

struct Warp {
    const sass::WarpTrace* trace = nullptr;
    std::size_t next = 0;
    std::size_t end = 0;
    std::size_t nextRequest = 0;
    std::size_t slot = 0;
    double issuedAt = 0;
    double copiesDoneAt = 0;
    bool isAtBarrier = false;
    /// What holds up the next instruction.
    std::uint32_t blamedLine = 0;
    Wait blamed = Wait::Arithmetic;
    std::array<Scoreboard, sass::scoreboards> scoreboards{};
    Scoreboard products; ///< It is used once for each group.
    std::size_t nextGateUse = 0;
};

/// What a scheduler looks at to choose a warp.
struct Candidate {
    double readyAt = notDue;
    Pipe pipe = Pipe::None;
    std::uint32_t age = 0; ///< The number of its block.
};

struct Scheduler {
    double now = 0;
    std::array<double, static_cast<std::size_t>(Pipe::Count)> pipeFreeAt{};
    std::vector<Candidate> candidates;
    std::size_t last = 0;
    double dueAt = notDue; ///< When it issues next, at the earliest.
    Server products;
};

struct Gate {
    std::uint32_t missingSignals = 0;
    double opensAt = 0;
    std::vector<std::size_t> waiters;
};

struct BlockSlot {
    std::size_t running = 0;
    std::size_t arrived = 0;
    double lastArrival = 0;
    double barrierLatency = 0;
    std::uint32_t copy = 0;
    std::map<std::uint32_t, double> swappableAt; ///< By offset in shared memory.
    std::vector<Gate> gates;
};

class Multiprocessor {
public:
    explicit Multiprocessor(const Assignment& assignment)
        : m_work(assignment), m_gpu(assignment.gpu),
          m_path(m_gpu, assignment.traffic, assignment.l1Bytes, assignment.sharers),
          m_instructions(assignment.costs.size()), m_warpsInBlock(assignment.blocks.front()->warps.size()),
          m_slots(assignment.resident), m_warps(m_slots.size() * m_warpsInBlock) {
        m_course.lineCycles.resize(assignment.lines);
        for (Scheduler& scheduler : m_schedulers)
            scheduler.candidates.resize((m_warps.size() + schedulerCount - 1) / schedulerCount);
    }

    Course run(const std::stop_token& stop) {
        for (std::size_t slot = 0; slot < m_slots.size(); ++slot)
            startBlock(slot, 0);
        for (std::uint32_t turn = 0;; ++turn) {
            if (turn % 65536 == 0)
                throwIfStopped(stop);
            const auto index = static_cast<std::size_t>(std::ranges::min_element(m_schedulers, {}, &Scheduler::dueAt) -
                                                        m_schedulers.begin());
            if (m_schedulers[index].dueAt == notDue)
                break;
            issueOn(index);
        }
        if (std::ranges::any_of(m_slots, &BlockSlot::running))
            throw badInput("The model cannot follow how the warps wait for each other at mbarriers.");
        m_course.cycles = std::max(m_course.cycles, m_path.drainedAt());
        at(m_course.busy, Bound::SharedMemory) = m_path.banks.busy;
        at(m_course.busy, Bound::L2) =
            std::max({m_path.l2.busy, m_path.l2Writes.busy, m_path.readPort.busy, m_path.writePort.busy});
        at(m_course.busy, Bound::Memory) = m_path.memory.busy;
        at(m_course.busy, Bound::BlockStarts) = m_starts.busy;
        at(m_course.busy, Bound::Constants) = m_constants.port.busy;
        return std::move(m_course);
    }

private:
    void startBlock(std::size_t slot, double earliest) {
        const std::size_t number = m_course.blockStarts.size();
        if (number == m_work.blocks.size())
            return;
        const double gap = std::max(m_gpu.blockStartCycles * m_work.sharers,
                                    m_gpu.warpStartCycles * static_cast<double>(m_warpsInBlock));
        const double start = m_starts.serve(earliest, gap) - gap;
        m_course.blockStarts.push_back(start);
        m_slots[slot] = {.running = m_warpsInBlock, .copy = m_copies[m_work.blocks[number]]++};
        for (const std::uint32_t signals : m_work.blocks[number]->signalsOfGate)
            m_slots[slot].gates.push_back({signals});
        for (std::size_t index = 0; index < m_warpsInBlock; ++index) {
            const sass::WarpTrace& trace = m_work.blocks[number]->warps[index];
            const std::size_t own = slot * m_warpsInBlock + index;
            const double time = start + m_gpu.warpStartCycles / 2 * static_cast<double>(index);
            m_warps[own] = {&trace,
                            0,
                            std::max<std::size_t>(
                                1, static_cast<std::size_t>(m_work.share * static_cast<double>(trace.issues.size()))),
                            0,
                            slot,
                            time};
            candidateOf(own).age = static_cast<std::uint32_t>(number);
            offer(own, time);
        }
    }

    Candidate& candidateOf(std::size_t warp) {
        return m_schedulers[warp % schedulerCount].candidates[warp / schedulerCount];
    }

    /// Makes the warp's next instruction a candidate, once its scoreboards are free.
    void offer(std::size_t index, double earliest) {
        Warp& warp = m_warps[index];
        const std::uint32_t instruction = warp.trace->issues[warp.next].instruction;
        const StepCost& cost = m_work.costs[instruction];
        earliest = m_instructions.fetch(earliest, instruction);
        const auto await = [&](const Scoreboard& scoreboard, std::size_t leftPending) {
            if (scoreboard.latest(leftPending) > earliest) {
                earliest = scoreboard.latest(leftPending);
                warp.blamedLine = scoreboard.line;
                warp.blamed = scoreboard.wait;
            }
        };
        for (unsigned mask = cost.control.waitMask; mask != 0; mask &= mask - 1)
            await(warp.scoreboards[std::countr_zero(mask)], 0);
        if (cost.effect == Effect::AwaitSome)
            await(warp.scoreboards[cost.awaited], cost.leftPending);
        if (cost.effect == Effect::AwaitProducts)
            await(warp.products, cost.leftPending);
        Candidate& candidate = candidateOf(index);
        candidate.readyAt = earliest;
        candidate.pipe = cost.pipe;
        Scheduler& scheduler = m_schedulers[index % schedulerCount];
        scheduler.dueAt = std::min(scheduler.dueAt, std::max(earliest, scheduler.now));
    }

    /// It stays with a warp for as long as it can, and then takes the oldest.
    void issueOn(std::size_t number) {
        Scheduler& scheduler = m_schedulers[number];
        at(scheduler.pipeFreeAt, Pipe::Memory) = std::max(at(scheduler.pipeFreeAt, Pipe::Memory), m_path.acceptsAt());
        const auto timeOf = [&](const Candidate& each) {
            return std::max(std::max(each.readyAt, scheduler.now), at(scheduler.pipeFreeAt, each.pipe));
        };
        std::size_t best = scheduler.last;
        double time = timeOf(scheduler.candidates[best]);
        for (std::size_t index = 0;
             index < (time > scheduler.now || best != scheduler.last ? scheduler.candidates.size() : 0); ++index) {
            const double own = timeOf(scheduler.candidates[index]);
            if (own < time || (own == time && scheduler.candidates[index].age < scheduler.candidates[best].age)) {
                time = own;
                best = index;
            }
        }
        // Another scheduler may act before then, and free a warp of this one.
        if (std::exchange(scheduler.dueAt, time) + 1 < time || time == notDue)
            return;
        scheduler.last = best;
        issue(best * schedulerCount + number, scheduler, time);
    }

    void issue(std::size_t index, Scheduler& scheduler, double now) {
        Warp& warp = m_warps[index];
        const sass::Issue step = warp.trace->issues[warp.next++];
        const StepCost& cost = m_work.costs[step.instruction];
        const double ready = std::exchange(candidateOf(index).readyAt, notDue);
        m_course.lineCycles[warp.blamedLine] += ready - warp.issuedAt;
        m_course.lineCycles[cost.line] += now - ready;
        at(m_course.waits, warp.blamed) += ready - std::exchange(warp.issuedAt, now);
        warp.blamedLine = cost.line;
        warp.blamed = Wait::Arithmetic;
        scheduler.dueAt = scheduler.now = now + cost.issueCycles;
        usePipe(scheduler, cost, now);

        const double free = now + cost.control.stall + (step.jumps ? jumpCycles : 0);
        const Outcome outcome = step.hasLanes ? takeEffect(warp, scheduler, cost, now) : Outcome{now, now};
        const double next = std::max(free, outcome.goesOnAt);
        Gate* awaited = useGates(warp, outcome.doneAt);
        BlockSlot& slot = m_slots[warp.slot];
        if (warp.next == warp.end) {
            m_course.cycles = std::max(m_course.cycles, next);
            if (--slot.running == 0)
                return startBlock(warp.slot, next + m_gpu.blockChangeCycles);
        } else if (cost.effect == Effect::Barrier && step.hasLanes) {
            warp.isAtBarrier = true;
            warp.blamed = Wait::Barrier;
            ++slot.arrived;
            slot.lastArrival = m_barriers.serve(now, barrierCyclesOfWarp);
            slot.barrierLatency = cost.latency;
        } else if (awaited != nullptr) {
            warp.blamed = cost.pipe == Pipe::Memory ? Wait::Mbarrier : Wait::Barrier;
            return awaited->missingSignals > 0 ? awaited->waiters.push_back(index)
                                               : offer(index, std::max(next, awaited->opensAt));
        } else {
            return offer(index, next);
        }
        if (slot.arrived == slot.running)
            openBarrier(warp.slot, now);
    }

    /// Gives the gate for which the warp's latest instruction waits. A warp that is not followed to its end gives all
    /// its later signals too, so that no other waits for them.
    Gate* useGates(Warp& warp, double doneAt) {
        const std::vector<sass::GateUse>& uses = warp.trace->gateUses;
        Gate* awaited = nullptr;
        while (warp.nextGateUse < uses.size() && (uses[warp.nextGateUse].issue < warp.next || warp.next == warp.end)) {
            const sass::GateUse& use = uses[warp.nextGateUse++];
            Gate& gate = m_slots[warp.slot].gates[use.gate];
            if (use.waits) {
                awaited = &gate;
                continue;
            }
            gate.opensAt = std::max(gate.opensAt, doneAt);
            if (--gate.missingSignals == 0) {
                for (const std::size_t waiter : gate.waiters)
                    offer(waiter, gate.opensAt);
            }
        }
        return awaited;
    }

    void usePipe(Scheduler& scheduler, const StepCost& cost, double now) {
        at(scheduler.pipeFreeAt, cost.pipe) = now + cost.pipeCycles;
        at(m_course.busy, Bound::Issue) += cost.issueCycles / schedulerCount;
        // Integers are multiplied in one of the units for floats, of which later GPUs have two.
        if (const std::optional<Bound> unit = unitOf(cost.pipe))
            at(m_course.busy, *unit) += (cost.pipe == Pipe::IntegerMultiply && m_gpu.capability > 80 ? 0.5 : 1) *
                                        cost.pipeCycles / schedulerCount;
    }

    struct Outcome {
        double goesOnAt = 0; ///< The warp.
        double doneAt = 0;   ///< The instruction.
    };

    /// Sets the instruction's scoreboards.
    Outcome takeEffect(Warp& warp, Scheduler& scheduler, const StepCost& cost, double now) {
        constexpr double operandCycles = 8;
        MemoryPath::Times times{now, now + cost.latency};
        Wait wait = Wait::Arithmetic;
        if (cost.effect == Effect::LoadConstant) {
            const sass::Request& request = warp.trace->requests[warp.nextRequest++];
            times.done =
                m_constants.load(now, cost.control.writeScoreboard.has_value(), request, warp.trace->linesOf(request));
            if (!cost.control.writeScoreboard)
                return {times.done, times.done};
        } else if (makesRequest(cost)) {
            const sass::Request& request = warp.trace->requests[warp.nextRequest++];
            wait = request.array == sass::Request::sharedArray ? Wait::SharedMemory : Wait::GlobalMemory;
            times = access(warp, cost, request, now);
            if (cost.isRetried) { // Only one warp at a time gets through its loop of load, sum and swap.
                double& swappableAt = m_slots[warp.slot].swappableAt[request.firstLine];
                times.done = std::max(times.done, swappableAt);
                swappableAt = times.done + swapLoopCycles;
            }
            if (cost.effect == Effect::AsyncCopy || cost.effect == Effect::BulkStore)
                warp.copiesDoneAt = std::max(warp.copiesDoneAt, times.done);
        } else if (cost.effect == Effect::Shuffle) {
            wait = Wait::SharedMemory;
            times = m_path.shuffle(now);
        } else if (cost.effect == Effect::CommitCopies || cost.effect == Effect::ArriveWithCopies) {
            wait = Wait::GlobalMemory;
            times.done = warp.copiesDoneAt;
        } else if (cost.effect == Effect::Product) {
            at(m_course.busy, Bound::Tensor) += cost.productCycles / schedulerCount;
            times.taken =
                std::max(scheduler.products.serve(now, cost.productCycles), m_path.useBanks(now, cost.bankCycles));
            if (cost.endsGroup)
                warp.products.add(times.taken + productLatency, cost.line, wait);
        } else if (cost.effect == Effect::Fence) {
            warp.blamed = Wait::GlobalMemory;
            return {std::max(now, m_path.writePort.freeAt) + 2 * m_gpu.l2Latency, now};
        }
        if (cost.control.writeScoreboard)
            warp.scoreboards[*cost.control.writeScoreboard].add(times.done, cost.line, wait);
        if (cost.control.readScoreboard)
            warp.scoreboards[*cost.control.readScoreboard].add(times.taken + operandCycles, cost.line, wait);
        return {now, times.done};
    }

    MemoryPath::Times access(const Warp& warp, const StepCost& cost, sass::Request request, double now) {
        std::span<const sass::LineUse> lines = warp.trace->linesOf(request);
        std::array<sass::LineUse, sass::sectorsInLine> packed{};
        const bool isShared = request.array == sass::Request::sharedArray;
        if (m_work.mending.kind == (isShared ? Mending::Kind::NoConflicts : Mending::Kind::Coalesced) &&
            std::ranges::count(m_work.mending.lines, cost.line) > 0) {
            request.wavefronts = request.idealWavefronts;
            const std::size_t needed = (request.idealSectors + sass::sectorsInLine - 1U) / sass::sectorsInLine;
            if (needed < lines.size() && needed <= packed.size()) { // New lines, as each byte is now fetched just once.
                for (std::size_t index = 0; index < needed; ++index)
                    packed.at(index) = {.line = --m_unusedLine,
                                        .sectors = 15,
                                        .passes = 4,
                                        .freshSectors =
                                            static_cast<std::uint8_t>(lines[index].freshSectors != 0 ? 15 : 0)};
                lines = std::span(packed).first(needed);
            }
        }
        return m_path.access(now, cost, request, lines, m_slots[warp.slot].copy);
    }

    void openBarrier(std::size_t slot, double now) {
        m_slots[slot].arrived = 0;
        for (std::size_t index = slot * m_warpsInBlock; index < (slot + 1) * m_warpsInBlock; ++index) {
            if (std::exchange(m_warps[index].isAtBarrier, false))
                offer(index, std::max(now, m_slots[slot].lastArrival) + m_slots[slot].barrierLatency);
        }
    }

    const Assignment& m_work;
    const GpuProfile& m_gpu;
    MemoryPath m_path;
    ConstantCache m_constants;
    InstructionCache m_instructions;
    std::size_t m_warpsInBlock;
    std::vector<BlockSlot> m_slots;
    std::vector<Warp> m_warps; ///< The schedulers have them in turn.
    std::array<Scheduler, schedulerCount> m_schedulers;
    Server m_starts;
    Server m_barriers;
    std::map<const sass::BlockIssues*, std::uint32_t> m_copies;
    std::uint32_t m_unusedLine = 0;
    Course m_course;
};

} // namespace

Course follow(const Assignment& assignment, const std::stop_token& stop) {
    return Multiprocessor(assignment).run(stop);
}

} // namespace kp::predict
