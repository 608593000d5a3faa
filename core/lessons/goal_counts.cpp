#include "core/lessons/goal_counts.h"

#include "core/analysis/occupancy/target_table.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/tune/search_space.h"

#include <cmath>

namespace kp {

namespace {

constexpr std::uint64_t warpSize = 32;

std::uint64_t instructionsIn(std::string_view ptx, std::initializer_list<std::string_view> starts) {
    return static_cast<std::uint64_t>(std::ranges::count_if(splitLines(ptx), [&](std::string_view line) {
        line = line.substr(0, line.find("//"));
        return !trim(line).starts_with('.') &&
               std::ranges::any_of(starts, [&](std::string_view start) { return contains(line, start); });
    }));
}

std::uint64_t excessOf(const Traffic& traffic) {
    return traffic.actual - std::min(traffic.actual, traffic.ideal);
}

} // namespace

GoalCounts::GoalCounts(const RunRequest& run, const Counts& counts, std::size_t builds)
    : m_values(run.planned->values) {
    const LaunchPlan& plan = run.planned->plan;
    const KernelResources used = run.kernel.resources.value_or(KernelResources());
    const Occupancy occupancy =
        occupancyOf(occupancyInputFor(run.kernel, run.build->target, {plan.first().block, plan.first().sharedBytes}));
    // All are real numbers, so that a count for each warp is not rounded down into its goal.
    const auto put = [&](const char* name, auto value) { m_counts[name] = Number::real(static_cast<double>(value)); };
    put("blocks", plan.first().grid.volume());
    put("warps", plan.first().grid.volume() * ((plan.first().block.volume() + warpSize - 1) / warpSize));
    put("instructions", counts.instructions);
    put("busy_lanes_percent", 100.0 * static_cast<double>(counts.activeLanes) /
                                  static_cast<double>(std::max<std::uint64_t>(1, counts.instructions * warpSize)));
    put("global_loads", counts.globalLoads.requests);
    put("global_stores", counts.globalStores.requests);
    put("global_atomics", counts.globalAtomics.requests);
    put("shared_loads", counts.sharedLoads.requests);
    put("shared_stores", counts.sharedStores.requests);
    put("shared_atomics", counts.sharedAtomics.requests);
    put("wasted_sectors", excessOf(counts.traffic(MemorySpace::Global)));
    put("bank_conflicts", excessOf(counts.sharedLoads) + excessOf(counts.sharedStores));
    put("shuffles_in_code", instructionsIn(run.build->ptx, {"shfl.sync", "redux.sync"}));
    put("tensor_products_in_code", instructionsIn(run.build->ptx, {"mma.sync", "mma_async"}));
    put("registers", used.registers);
    put("shared_bytes", std::uint64_t{used.sharedBytes} + plan.first().sharedBytes);
    put("local_bytes", used.localBytes);
    put("occupancy_percent", 100 * occupancy.fraction());
    put("builds", builds);
}

GoalCounts::Answer GoalCounts::ask(std::string_view condition) const {
    std::vector<std::string> figures;
    const Number truth = Expression(condition).evaluate([&](const std::string& name) -> std::optional<Number> {
        if (const auto count = m_counts.find(name); count != m_counts.end()) {
            const double value = count->second.toDouble();
            figures.push_back(fmt::format("{} = {}", name,
                                          value == std::floor(value) ? groupDigits(static_cast<std::uint64_t>(value))
                                                                     : fmt::format("{:.1f}", value)));
            return count->second;
        }
        const auto* value = findText(m_values, name);
        return value != nullptr ? numberIn(*value) : std::nullopt;
    });
    return {truth.toDouble() != 0, join(figures, ", ")};
}

} // namespace kp
