#pragma once

#include "core/ptx/module.h"
#include "core/sim/exec/source_info.h"

#include <span>
#include <unordered_map>

namespace kp::sim {

class FunctionBuilder;

/// The variables that each register or symbol of a function holds.
using VariablesByName = std::unordered_multimap<std::string, std::uint32_t>;

struct DescribedCode {
    std::span<const ptx::Instruction* const> instructions;
    std::span<const std::optional<std::uint32_t>> addressed; ///< For each, the variable whose address it gives.
    const VariablesByName& variables;
};

/// Gives each load and store of a -G build the subscripts of inner arrays that its address is made of, as the x of
/// `tile[y][x]`. Only one expression is followed: a pointer that is kept in a variable may run through all rows.
void findSubscripts(const DescribedCode& code, FunctionBuilder& builder, std::span<SourceStatement> statements);

} // namespace kp::sim
