#pragma once

#include "core/sim/decode/linked_module.h"
#include "core/sim/decode/register_uses.h"
#include "core/sim/decode/site_table.h"
#include "core/sim/exec/program.h"
#include "core/sim/exec/routine.h"

#include <unordered_map>

namespace kp::sim {

struct DecodeOptions {
    std::span<const std::string> userFiles;
    VectorLevel level = VectorLevel::Portable;
    bool isChecked = false; ///< It then finds what becomes of loaded values, and watches divisors.
    /// Those of the first user file, for a -G build. With them, the program knows its returns.
    std::optional<std::span<const int>> returnLines;
    bool tracesNotFinite = false;
    /// Makes it faster, with the same steps and results, but its registers cannot be looked at (streamlining.h).
    bool isStreamlined = false;
    bool describesSource = false; ///< For a -G build that is not streamlined.
};

/// Throws Error for a kernel that is not there, or that is past a limit. An unsupported instruction becomes a step
/// that stops the run.
Program decodeProgram(LinkedModule& module, const std::string& symbol, const DecodeOptions& options);

/// What a name that is not a register stands for.
struct Placed {
    ptx::Space space = ptx::Space::Global;
    std::uint64_t address = 0; ///< In that space.
    std::uint64_t sharedTag = 0;
};

/// The parts of a Program that its functions share. Only the functions that the kernel can reach are
/// decoded.
class ProgramBuilder {
public:
    /// Without `dynamicOffset`, dynamic shared memory starts after the arrays that were named before it.
    ProgramBuilder(LinkedModule& module, const DecodeOptions& options, std::optional<std::uint32_t> dynamicOffset);

    Program build(const std::string& symbol);

    /// After build(): where dynamic shared memory must start, if that is not where it was put.
    std::optional<std::uint32_t> betterDynamicOffset() const { return m_betterDynamicOffset; }

    const LinkedModule& module() const { return m_module; }
    Program& program() { return m_program; }
    SiteTable& sites() { return m_sites; }
    const DecodeOptions& options() const { return m_options; }
    Handler handlerOf(Routine routine) const;

    std::uint32_t opcodeOf(const ptx::Instruction& text);
    Operand newRegister(ptx::Type type);
    Operand constant(std::uint64_t bits, ptx::Type type);
    std::optional<Operand> specialRegister(std::string_view name);

    /// A variable of the module, or a function whose address is being taken.
    std::optional<Placed> placeNamed(const std::string& name);
    Placed place(const ptx::Variable& variable);
    /// Of a variable of the module that has been placed.
    std::optional<Placed> placeOf(const std::string& name) const;
    /// Nothing unless the source is to be described, and the debug information has the function.
    std::optional<DebugFunction> debugInfoOf(const ptx::Function& function);
    /// The number in the SourceInfo of a variable outside all functions that has been placed.
    std::optional<std::uint32_t> describeVariable(const std::string& name);
    /// Nothing for a name that is no function of the module.
    std::optional<std::uint32_t> functionNamed(const std::string& name);
    bool isCallable(std::uint32_t function) const {
        return m_functionTexts[function]->hasBody && !m_functionTexts[function]->isEntry;
    }
    /// Without a callee, the call is through a pointer.
    void noteCall(std::uint32_t caller, std::optional<std::uint32_t> callee);

private:
    Placed placeShared(SharedArray array, std::uint32_t alignment);
    std::uint32_t dueDynamicOffset() const;
    void markReturns();
    void markRecursion();
    void sizeStack();

    LinkedModule& m_module;
    DecodeOptions m_options;
    SiteTable m_sites;
    Program m_program;
    std::vector<RegisterUse> m_registers;
    std::uint32_t m_sharedEnd;
    std::uint32_t m_dynamicAlignment = 16;
    std::uint32_t m_packedSharedBytes = 0; ///< Of the static arrays, without the gaps between them.
    std::optional<std::uint32_t> m_dynamicOffset;
    std::optional<std::uint32_t> m_betterDynamicOffset;
    std::unordered_map<std::string, std::uint32_t> m_opcodes;
    Bytes m_constants;
    std::map<std::pair<unsigned, std::uint64_t>, Operand> m_knownConstants;

    std::unordered_map<const ptx::Variable*, Placed> m_placed;
    std::vector<const ptx::Variable*> m_variableTexts; ///< Those that the kernel can reach.

    std::unordered_map<const ptx::Function*, std::uint32_t> m_functionIndices;
    std::vector<const ptx::Function*> m_functionTexts; ///< For each of the program's.
    std::vector<std::pair<std::uint32_t, std::optional<std::uint32_t>>> m_calls;
    std::vector<std::uint32_t> m_pointedTo;
    bool m_callsThroughPointers = false;
    std::unordered_map<std::string, std::optional<std::uint32_t>> m_describedVariables;
};

} // namespace kp::sim
