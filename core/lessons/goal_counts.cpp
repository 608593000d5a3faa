#include "core/lessons/goal_counts.h"

#include "core/analysis/occupancy/target_table.h"
#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/ptx/module.h"
#include "core/tune/search_space.h"

#include <cmath>

namespace kp {

namespace {

constexpr std::uint64_t warpSize = 32;
constexpr const char* wastedSectors = "wasted_sectors";
constexpr const char* bankConflicts = "bank_conflicts";

/// Those of the launched kernels and of the functions that they name.
std::uint64_t instructionsIn(const ptx::Module& module, const LaunchPlan& plan,
                             std::initializer_list<std::string_view> parts) {
    std::vector<std::string> reached;
    const auto reach = [&](const std::string& name) {
        if (std::ranges::count(reached, name) == 0)
            reached.push_back(name);
    };
    for (const KernelCall& call : plan.calls)
        reach(call.launch.symbol);
    std::uint64_t count = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) { // NOLINT(modernize-loop-convert): it grows.
        const auto function = std::ranges::find(module.functions, reached[next], &ptx::Function::name);
        if (function == module.functions.end())
            continue;
        for (const ptx::Statement& statement : function->body) {
            const auto* instruction = std::get_if<ptx::Instruction>(&statement);
            if (instruction == nullptr)
                continue;
            const std::string spelling = instruction->spelling();
            count +=
                std::ranges::any_of(parts, [&](std::string_view part) { return contains(spelling, part); }) ? 1 : 0;
            for (const ptx::Operand& operand : instruction->operands) {
                if (instruction->opcode == "call")
                    reach(operand.name);
            }
        }
    }
    return count;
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
    setWaste(counts);
    const ptx::Module module = ptx::parse(run.build->ptx);
    put("shuffles_in_code", instructionsIn(module, plan, {"shfl.sync", "redux.sync"}));
    put("tensor_products_in_code", instructionsIn(module, plan, {"mma.sync", "mma_async"}));
    put("registers", used.registers);
    put("shared_bytes", std::uint64_t{used.sharedBytes} + plan.first().sharedBytes);
    put("local_bytes", used.localBytes);
    put("occupancy_percent", 100 * occupancy.fraction());
    put("builds", builds);
}

void GoalCounts::setWaste(const Counts& counts) {
    m_counts[wastedSectors] = Number::real(static_cast<double>(excessOf(counts.traffic(MemorySpace::Global))));
    m_counts[bankConflicts] =
        Number::real(static_cast<double>(excessOf(counts.sharedLoads) + excessOf(counts.sharedStores)));
}

bool GoalCounts::concernsWaste(std::string_view condition) {
    return hasWord(condition, wastedSectors) || hasWord(condition, bankConflicts);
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
