#include "tests/conformance/outcome.h"

#include "core/base/sha256.h"
#include "core/machine/run_flow.h"

#include <cmath>

namespace kp::test {
namespace {

constexpr std::uint32_t maxSlots = 128;

std::vector<Slot> readSlots(const BufferReader& read, std::uint64_t threads) {
    const Bytes descriptions = read(0, maxSlots);
    std::vector<Slot> results;
    for (std::size_t offset = 0; offset < descriptions.size(); offset += 4) {
        if (const auto word = loadRaw<std::uint32_t>(&descriptions[offset]); word != 0)
            results.push_back({.width = word >> 16U & 0xffU, .isFloat = word >> 24U != 0, .line = word & 0xffffU});
    }
    if (results.empty())
        throw badInput("The kernel filled no slot.");
    const Bytes values = read(1, 2 * results.size() * threads);
    for (std::size_t index = 0; index < results.size() * threads; ++index) {
        Slot& slot = results[index / threads];
        const std::uint8_t* value = &values[index * sizeof(std::uint64_t)];
        slot.values.insert(slot.values.end(), value, value + slot.width);
    }
    return results;
}

struct Tolerance {
    double ulps = 0;
    double absolute = 0;
};

Tolerance toleranceOf(const Settings& settings) {
    const auto number = [&](const char* key) { return settings.contains(key) ? std::stod(settings.at(key)) : 0; };
    return {number("ulp"), number("abs")};
}

bool agree(const Slot& slot, std::uint64_t first, std::uint64_t second, const Tolerance& tolerance) {
    if (first == second || !slot.isFloat)
        return first == second;
    const auto valueOf = [&](std::uint64_t bits) {
        return slot.width == sizeof(float) ? double{loadRaw<float>(&bits)} : loadRaw<double>(&bits);
    };
    const double left = valueOf(first);
    const double right = valueOf(second);
    if (std::isnan(left) || std::isnan(right))
        return std::isnan(left) && std::isnan(right);
    const auto distance = static_cast<double>(std::max(first, second) - std::min(first, second));
    return distance <= tolerance.ulps || std::abs(left - right) < tolerance.absolute;
}

std::string describeDifference(const Slot& simulated, const Slot& recorded, const Tolerance& tolerance) {
    constexpr std::size_t shownThreads = 3;
    std::string text;
    std::size_t count = 0;
    for (std::size_t thread = 0; thread < recorded.values.size() / recorded.width; ++thread) {
        if (!agree(recorded, simulated.at(thread), recorded.at(thread), tolerance) && ++count <= shownThreads)
            text += fmt::format("    thread {}: simulator {:#x}, GPU {:#x}\n", thread, simulated.at(thread),
                                recorded.at(thread));
    }
    return count > shownThreads ? fmt::format("{}    and {} more\n", text, count - shownThreads) : text;
}

} // namespace

std::uint64_t Slot::at(std::size_t thread) const {
    std::uint64_t value = 0;
    std::memcpy(&value, &values.at(thread * width), width);
    return value;
}

std::string Outcome::digest() const {
    ListHasher hasher;
    for (const Slot& slot : results)
        hasher.add(asText(slot.values));
    return problem.empty() ? hasher.hex().substr(0, 16) : problem;
}

Outcome runProbe(const Build& build, const KernelCase& kernel, const Launcher& launch, const BufferReader& read) {
    try {
        const std::uint64_t threads = kernel.threads();
        const RunResult result =
            launch(planOf(build, kernel, {{maxSlots, 2 * threads * maxSlots}, {"slots", "values"}}));
        return {describeFindings(result), result.isCompleted ? readSlots(read, threads) : std::vector<Slot>(),
                result.output};
    } catch (const Error& error) {
        return {.problem = error.what()};
    }
}

RunResult simulate(PlanRunner& simulator, const Build& build, LaunchPlan plan, const SimulationOptions& options) {
    prepareSimulation(plan, options, build, nullptr);
    plan.simulation.timeoutSeconds = 60;
    return simulator.launch(plan, {});
}

Outcome simulateProbe(PlanRunner& simulator, const Build& build, const KernelCase& kernel, bool checks) {
    return runProbe(
        build, kernel,
        [&](const LaunchPlan& plan) {
            RunResult result = simulate(simulator, build, plan, {.checks = checks});
            if (kernel.name == "divideByZero") // It is there to record what a GPU makes of that.
                std::erase_if(result.findings,
                              [](const Finding& each) { return each.kind == FindingKind::DivisionByZero; });
            return result;
        },
        [&](std::size_t buffer, std::uint64_t words) { return simulator.readBuffer(buffer, 0, 4 * words); });
}

std::string describeFindings(const RunResult& result) {
    std::string text;
    for (const Finding& finding : result.findings)
        text += fmt::format("{} at line {}: {}\n", nameOf(finding.kind), finding.line, finding.message);
    return text;
}

std::string describeDifferences(const KernelFile& file, const KernelCase& kernel, const Outcome& simulated,
                                const Outcome& recorded) {
    if (!recorded.problem.empty())
        return "The kernel failed on the GPU: " + recorded.problem;
    if (simulated.results.size() != recorded.results.size())
        return fmt::format("The simulator filled {} slots, the GPU {}.", simulated.results.size(),
                           recorded.results.size());
    std::string text;
    std::map<std::uint32_t, int> slotsOnLine;
    for (std::size_t index = 0; index < recorded.results.size(); ++index) {
        const Slot& slot = simulated.results[index];
        const int ordinal = ++slotsOnLine[slot.line];
        const Settings settings = file.settingsAt(kernel, slot.line);
        const std::string difference = describeDifference(slot, recorded.results[index], toleranceOf(settings));
        if (!difference.empty() && !settings.contains("differs"))
            text += fmt::format("slot {}, number {} of {}:{}{}: {}\n{}", index, ordinal, file.path.filename().string(),
                                slot.line, settings.contains("open") ? " (PTX leaves this open)" : "",
                                file.line(slot.line), difference);
    }
    if (simulated.printed != recorded.printed)
        text += fmt::format("The simulator printed\n{}and the GPU\n{}", simulated.printed, recorded.printed);
    return text;
}

} // namespace kp::test
