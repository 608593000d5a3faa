#include "core/predict/machine_profile.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/predict/sass/emulator.h"
#include "core/sim/exec/geometry.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace kp {

namespace {

/// Instructions and lines, which take the emulator a few seconds.
constexpr std::uint64_t mostCountedWork = 30'000'000;

AccessKind kindOf(const sass::Instruction& instruction) {
    const sass::Op op = instruction.op;
    if (op == sass::Op::Bulk && !instruction.loadsInBulk())
        return instruction.has("RED") ? AccessKind::Atomic : AccessKind::Store;
    if (op == sass::Op::Atomic)
        return AccessKind::Atomic;
    return op == sass::Op::Store || op == sass::Op::Stsm ? AccessKind::Store : AccessKind::Load;
}

/// Steps of this length reach each of `count` places once, and are evenly spread wherever they end.
std::uint64_t spreadingStride(std::uint64_t count) {
    auto stride = static_cast<std::uint64_t>(static_cast<double>(count) / std::numbers::phi);
    while (std::gcd(stride, count) != 1)
        ++stride;
    return stride;
}

/// Nothing where the line has no access that this could have become.
std::optional<WarpAccess> inMachineCode(const WarpAccess& example, const std::set<MachineCounts::Access>& accesses) {
    constexpr std::uint32_t widest = 16;
    for (WarpAccess merged = example; merged.pattern.bytesPerLane <= widest; merged.pattern.bytesPerLane *= 2) {
        AccessPattern& pattern = merged.pattern;
        for (std::uint64_t& offset : pattern.offsets)
            offset -= offset % pattern.bytesPerLane;
        const AccessCost cost = costOf(pattern);
        if (accesses.contains({pattern.space, pattern.kind, pattern.bytesPerLane, cost.actual, cost.ideal}))
            return merged;
    }
    return std::nullopt;
}

/// The counts of one launch.
class Tally {
public:
    Tally(const sass::MachineCode& code, MachineCounts& all)
        : m_code(code), m_all(all), m_lines(code.lines.size()), m_latest(code.instructions.size()) {}

    void add(const sass::WarpTrace& warp) {
        auto request = warp.requests.begin();
        for (const sass::Issue issue : warp.issues) {
            const sass::Instruction& instruction = m_code.instructions[issue.instruction];
            Counts& counts = m_lines[instruction.line];
            ++counts.instructions;
            counts.activeLanes += issue.lanes;
            if (issue.hasLanes && instruction.op == sass::Op::Gmma)
                addWholeLines(issue, AccessKind::Load, instruction.productWavefronts());
            if (!issue.hasLanes || !instruction.makesRequest())
                continue;
            const AccessKind kind = kindOf(instruction);
            const std::uint32_t bytes = instruction.bytesOfLane();
            const bool isShared = request->array == sass::Request::sharedArray;
            if (request->isGlobal())
                add(issue, {MemorySpace::Global, kind, bytes, warp.sectorsOf(*request), request->idealSectors});
            if (isShared || instruction.op == sass::Op::Ldgsts)
                add(issue, {MemorySpace::Shared, isShared ? kind : AccessKind::Store, bytes, request->wavefronts,
                            request->idealWavefronts});
            if (instruction.op == sass::Op::Bulk)
                addWholeLines(issue, instruction.loadsInBulk() ? AccessKind::Store : AccessKind::Load,
                              (request->idealSectors + sass::sectorsInLine - 1) / sass::sectorsInLine);
            ++request;
        }
    }

    Profile times(double factor) const {
        const auto scale = [factor](std::uint64_t& count) {
            count = static_cast<std::uint64_t>(std::llround(static_cast<double>(count) * factor));
        };
        Profile profile;
        for (std::size_t line = 0; line < m_lines.size(); ++line) {
            Counts counts = m_lines[line];
            scale(counts.instructions);
            scale(counts.activeLanes);
            for (const auto& space : enumNames(MemorySpace{})) {
                for (const auto& kind : enumNames(AccessKind{})) {
                    Traffic& traffic = counts.traffic(space.first, kind.first);
                    for (std::uint64_t* count : {&traffic.requests, &traffic.actual, &traffic.ideal})
                        scale(*count);
                }
            }
            if (counts.instructions > 0)
                profile.add({{{m_code.lines[line].file, m_code.lines[line].line, counts}}});
        }
        return profile;
    }

private:
    /// The asynchronous units take shared memory without conflicts, whatever the swizzle.
    void addWholeLines(sass::Issue issue, AccessKind kind, std::uint32_t wavefronts) {
        add(issue, {MemorySpace::Shared, kind, sass::lineBytes, wavefronts, wavefronts});
    }

    void add(sass::Issue issue, const MachineCounts::Access& access) {
        const std::uint32_t line = m_code.instructions[issue.instruction].line;
        m_lines[line].traffic(access.space, access.kind) += {1, access.actual, access.ideal};
        if (std::exchange(m_latest[issue.instruction], access) != access)
            m_all.accesses[m_code.lines[line]].insert(access);
    }

    const sass::MachineCode& m_code;
    MachineCounts& m_all;
    std::vector<Counts> m_lines;
    std::vector<MachineCounts::Access> m_latest; ///< Of each instruction, which mostly repeats it.
};

class MachineCounter {
public:
    MachineCounter(const MachineModule& module, const LaunchPlan& plan, sass::DeviceImage& image,
                   const std::stop_token& stop)
        : m_module(module), m_plan(plan), m_image(image), m_stop(stop),
          m_passesDataOn(plan.launchCount() > 1 && std::ranges::any_of(plan.calls, [](const KernelCall& call) {
                             return !call.launch.traits.ignoresData;
                         })) {}

    std::optional<MachineCounts> count() {
        BufferHolders holders(m_plan.buffers.size());
        bool isFollowed = true;
        if (m_passesDataOn) {
            forEachLaunch(m_plan, holders,
                          [&](std::size_t call) { return isFollowed = add(m_plan.calls[call], holders, 1); });
        } else {
            isFollowed = std::ranges::all_of(
                m_plan.calls, [&](const KernelCall& call) { return add(call, holders, call.repeats * m_plan.cycles); });
        }
        return isFollowed ? std::optional(std::move(m_counts)) : std::nullopt;
    }

private:
    bool add(const KernelCall& call, const BufferHolders& holders, std::uint64_t launches) {
        const KernelLaunch& launch = call.launch;
        if (launch.traits.syncsGrid)
            return false;
        const std::uint64_t sample = m_plan.simulation.options.sampleBlocks;
        const std::uint64_t blocks = std::min(launch.grid.volume(), sample > 0 ? sample : UINT64_MAX);
        if (!m_codes.contains(launch.symbol))
            m_codes[launch.symbol] = m_module.codeOf(launch.symbol);
        const sass::MachineCode& code = m_codes.at(launch.symbol);
        const KernelResources& resources = m_module.resourcesOf(launch.symbol);
        m_image.prepare(call, holders, sass::stackBytesOf(resources));
        sass::Emulator emulator(code, launch, resources, m_image, m_passesDataOn);

        Tally tally(code, m_counts);
        const std::uint64_t stride = m_passesDataOn ? 1 : spreadingStride(blocks);
        const std::uint64_t mostWork =
            m_passesDataOn ? mostCountedWork : m_work + mostCountedWork / m_plan.calls.size();
        std::uint64_t done = 0;
        for (std::uint64_t next = 0; done < blocks && m_work < mostWork; ++done, next = (next + stride) % blocks) {
            const sass::BlockIssues block = emulator.run(sim::spreadOver(launch.grid.volume(), blocks, next),
                                                         limits::predictedBlockInstructions, m_stop);
            if (!emulator.skipped().empty())
                return false;
            for (const sass::WarpTrace& warp : block.warps)
                tally.add(warp);
            m_work += block.work();
        }
        if (done < blocks && m_passesDataOn)
            return false;
        Profile part = tally.times(static_cast<double>(launches * blocks) / static_cast<double>(done));
        part.code = done < blocks ? CountedCode::ScaledSass : CountedCode::Sass;
        m_counts.profile.add(part);
        return true;
    }

    const MachineModule& m_module;
    const LaunchPlan& m_plan;
    sass::DeviceImage& m_image;
    const std::stop_token& m_stop;
    bool m_passesDataOn; ///< A launch's addresses may depend on what an earlier one computed.
    std::map<std::string, sass::MachineCode> m_codes;
    std::uint64_t m_work = 0;
    MachineCounts m_counts;
};

} // namespace

Profile MachineCounts::withExamplesOf(const Profile& simulated) const {
    Profile result = profile;
    for (LineProfile& line : result.lines) {
        const auto seen = accesses.find({line.file, line.line});
        const auto same = std::ranges::find_if(
            simulated.lines, [&](const LineProfile& each) { return each.line == line.line && each.file == line.file; });
        if (seen == accesses.end() || same == simulated.lines.end())
            continue;
        for (const WarpAccess& example : same->examples) {
            if (const std::optional<WarpAccess> merged = inMachineCode(example, seen->second))
                line.examples.push_back(*merged);
        }
        std::ranges::stable_sort(line.examples, std::greater(), [](const WarpAccess& each) {
            const AccessCost cost = costOf(each.pattern);
            return cost.actual - cost.ideal;
        });
    }
    return result;
}

std::optional<MachineCounts> countMachineCode(const MachineModule& module, const LaunchPlan& plan,
                                              sass::DeviceImage& image, const std::stop_token& stop) {
    try {
        return MachineCounter(module, plan, image, stop).count();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadInput)
            throw;
        return std::nullopt;
    }
}

} // namespace kp
