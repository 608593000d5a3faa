#include "core/program/recording_code.h"

#include "core/base/text.h"

#include <algorithm>
#include <set>

namespace kp {
namespace {

using NameCounts = std::map<std::string_view, std::size_t>;

void countNames(std::span<const ptx::Operand> operands, NameCounts& counts) {
    for (const ptx::Operand& operand : operands) {
        ++counts[operand.name];
        countNames(operand.parts, counts);
    }
}

bool isEverRead(const ptx::Operand& result, const NameCounts& counts) {
    return (result.kind == ptx::Operand::Kind::Name && counts.at(result.name) > 1) ||
           std::ranges::any_of(result.parts, [&](const ptx::Operand& part) { return isEverRead(part, counts); });
}

bool hasModifier(const ptx::Instruction& instruction, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(instruction.modifiers, [&](const std::string& each) { return isAmong(each, words); });
}

bool mayWriteGlobalMemory(const ptx::Instruction& instruction) {
    return isAmong(instruction.opcode, {"st", "atom", "red", "sust", "sured", "cp", "wmma", "multimem"}) &&
           (hasModifier(instruction, {"global"}) || !hasModifier(instruction, {"local", "shared", "param"}));
}

Variation variationOf(const ptx::Instruction& instruction, const NameCounts& counts) {
    const auto has = [&](std::initializer_list<std::string_view> words) { return hasModifier(instruction, words); };
    if (!isAmong(instruction.opcode, {"atom", "red"}) || instruction.operands.empty())
        return Variation::None;
    if (has({"exch", "cas"}) || (instruction.opcode == "atom" && isEverRead(instruction.operands.front(), counts)))
        return Variation::Any;
    if (!has({"add"}) || !has({"f16", "f16x2", "bf16", "bf16x2", "f32", "f64"}))
        return Variation::None;
    // A sum in shared memory is read again, and anything may be made of it.
    return has({"global"}) ? Variation::Rounding : Variation::Derived;
}

bool tellsTimeOrPlace(std::string_view name) {
    return name.starts_with("%clock") || name.starts_with("%globaltimer") ||
           isAmong(name, {"%smid", "%nsmid", "%warpid", "%nwarpid", "%gridid"});
}

/// Gives the names that the function uses.
NameCounts surveyFunction(const ptx::Function& function, ReachedCode& code) {
    std::vector<const ptx::Instruction*> instructions;
    NameCounts counts;
    for (const ptx::Statement& statement : function.body) {
        if (const auto* instruction = std::get_if<ptx::Instruction>(&statement))
            countNames(instructions.emplace_back(instruction)->operands, counts);
    }
    for (const ptx::Instruction* instruction : instructions) {
        code.variation = std::max(code.variation, variationOf(*instruction, counts));
        code.writesMemory = code.writesMemory || mayWriteGlobalMemory(*instruction);
    }
    return counts;
}

} // namespace

ReachedCode surveyKernel(const ptx::Module& module, const std::string& symbol) {
    std::map<std::string_view, const ptx::Function*> functions;
    for (const ptx::Function& function : module.functions)
        functions[function.name] = &function;
    std::map<std::string_view, const ptx::Variable*> variables;
    for (const ptx::Variable& variable : module.variables) {
        if (variable.space == ptx::Space::Global || variable.space == ptx::Space::Constant)
            variables[variable.name] = &variable;
    }

    ReachedCode code;
    std::set<std::string_view> seen;
    for (std::vector<std::string_view> pending{symbol}; !pending.empty();) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (!seen.insert(name).second)
            continue;
        if (tellsTimeOrPlace(name))
            code.variation = Variation::Any;
        code.launchesKernels = code.launchesKernels || contains(name, "LaunchDevice");
        if (const auto function = functions.find(name); function != functions.end()) {
            for (const auto& [used, count] : surveyFunction(*function->second, code))
                pending.push_back(used);
        } else if (const auto variable = variables.find(name); variable != variables.end()) {
            code.variables.push_back(variable->second);
            for (const ptx::Relocation& relocation : variable->second->relocations)
                pending.emplace_back(relocation.symbol);
        }
    }
    return code;
}

} // namespace kp
