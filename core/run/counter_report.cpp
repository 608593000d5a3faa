#include "core/run/counter_report.h"

#include "core/base/text.h"
#include "core/device/architecture.h"
#include "core/run/run.h"

namespace kp {

namespace {

using StallCounts = std::map<std::string, double>;

/// A warp in these two states is ready.
bool isWait(const StallShare& stall) {
    return stall.reason != "selected" && stall.reason != "not_selected";
}

std::vector<StallShare> ranked(const StallCounts& counts) {
    std::vector<StallShare> shares;
    for (const auto& [reason, share] : counts)
        shares.push_back({reason, share});
    std::ranges::stable_sort(shares, std::greater(), &StallShare::share);
    return shares;
}

std::vector<LineStalls> stallsByLine(const MachineModule& module, const std::string& symbol,
                                     std::span<const StallSamples> stalls, double total) {
    const sass::MachineCode code = module.codeOf(symbol);
    std::map<SourceLine, StallCounts> counts;
    for (const StallSamples& each : stalls) {
        const std::uint64_t index = each.offset / sass::instructionBytes;
        if (each.symbol == symbol && index < code.instructions.size() && code.instructions[index].line != 0)
            counts[code.lines[code.instructions[index].line]][each.reason] += static_cast<double>(each.count) / total;
    }
    std::vector<LineStalls> lines;
    for (const auto& [place, reasons] : counts) {
        LineStalls& line = lines.emplace_back(LineStalls{place, 0, ranked(reasons)});
        for (const StallShare& reason : line.reasons)
            line.share += reason.share;
    }
    std::ranges::stable_sort(lines, std::greater(), &LineStalls::share);
    return lines;
}

Diagnosis diagnose(const CounterReport& report, const Run& run, const KernelLaunch& launch) {
    constexpr double shortestUs = 5; // The counters also cover a launch's start and end, when no unit is busy.
    constexpr std::array<std::pair<Counter, Bound>, 9> units{{{Counter::Issue, Bound::Issue},
                                                              {Counter::Float, Bound::Float},
                                                              {Counter::Integer, Bound::Integer},
                                                              {Counter::Double, Bound::Double},
                                                              {Counter::Special, Bound::Special},
                                                              {Counter::Tensor, Bound::Tensor},
                                                              {Counter::L1, Bound::SharedMemory},
                                                              {Counter::L2, Bound::L2},
                                                              {Counter::Memory, Bound::Memory}}};
    const auto shareOf = [&](Counter counter) {
        const auto value = std::ranges::find(report.values, counter, &CounterValue::counter);
        return value != report.values.end() ? value->share : 0;
    };
    UnitShares shares{};
    for (const auto& [counter, unit] : units)
        shares.at(static_cast<std::size_t>(unit)) = shareOf(counter);
    if (const std::optional<Diagnosis> busy = diagnoseUnits(shares))
        return *busy;
    if (summarize(run.timing.value().samplesUs).median < shortestUs * static_cast<double>(run.plan().launchCount()))
        return {Bound::Launch, "The launch is too short for the counters to say what bounds it."};
    const auto wait = std::ranges::find_if(report.stalls, isWait);
    const std::uint32_t mostWarps = architectureOf(run.device.capability).warps;
    return diagnoseLatency(
        wait != report.stalls.end() ? wait->awaited() : "earlier results",
        {launch.grid.volume(), run.device.multiprocessors, shareOf(Counter::Occupancy) * mostWarps, mostWarps});
}

} // namespace

std::string StallShare::awaited() const {
    constexpr std::array<std::pair<std::string_view, const char*>, 18> meanings{
        {{"long_scoreboard", "global memory"},
         {"short_scoreboard", "shared memory, shuffles or special functions"},
         {"wait", "the results of earlier instructions"},
         {"barrier", "each other at barriers"},
         {"membar", "a fence"},
         {"math_pipe_throttle", "a busy arithmetic unit"},
         {"mio_throttle", "room in the queue for shared memory"},
         {"lg_throttle", "room in the queue for global memory"},
         {"tex_throttle", "room in the queue for textures"},
         {"no_instructions", "their next instructions"},
         {"imc_miss", "constant memory"},
         {"branch_resolving", "a branch's target"},
         {"dispatch_stall", "the dispatcher"},
         {"drain", "their last stores"},
         {"sleeping", "the end of a sleep"},
         {"gmma", "the tensor cores"},
         {"not_selected", "their turn to issue"},
         {"selected", "nothing, as they issue"}}};
    const auto* const known = std::ranges::find(meanings, reason, &std::pair<std::string_view, const char*>::first);
    return known != meanings.end() ? known->second : replaceAll(reason, "_", " ");
}

std::string_view titleOf(Counter counter) {
    constexpr std::array<const char*, enumNames(Counter{}).size()> titles{
        "Issue",         "FP32", "Integer",       "FP64",        "Special functions", "Tensor cores",
        "L1 and shared", "L2",   "Device memory", "L1 hit rate", "L2 hit rate",       "Achieved occupancy"};
    return titles.at(static_cast<std::size_t>(counter));
}

CounterReport explainCounters(const Environment& environment, const Run& run, std::size_t step,
                              const CounterReadings& readings, const std::stop_token& stop) {
    CounterReport report{.step = step, .values = readings.values, .stallProblem = readings.stallProblem};
    const KernelLaunch& launch = std::ranges::find(run.plan().calls, step, &KernelCall::step)->launch;
    double total = 0;
    for (const StallSamples& each : readings.stalls)
        total += static_cast<double>(each.count);
    StallCounts counts;
    for (const StallSamples& each : readings.stalls)
        counts[each.reason] += static_cast<double>(each.count) / total;
    report.stalls = ranked(counts);
    try {
        if (total > 0)
            report.lines =
                stallsByLine(MachineModule::of(environment, *run.build, stop), launch.symbol, readings.stalls, total);
        else if (report.stallProblem.empty())
            report.stallProblem = "The kernel is too short to sample its stalls.";
    } catch (const Error& error) {
        throwIfStopped(stop);
        report.stallProblem = fmt::format("The stalls have no lines. {}", error.what());
    }
    report.diagnosis = diagnose(report, run, launch);
    if (run.plan().stepCount() > 1)
        report.diagnosis.explanation.insert(0, fmt::format("Step {} takes longest. ", step + 1));
    return report;
}

} // namespace kp
