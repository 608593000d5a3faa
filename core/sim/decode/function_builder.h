#pragma once

#include "core/sim/decode/access_uses.h"
#include "core/sim/decode/code_layout.h"
#include "core/sim/decode/program_builder.h"
#include "core/sim/decode/shared_tags.h"

#include <unordered_set>

namespace kp::sim {

struct RegisterSymbol {
    Operand operand;
    ptx::Type type;
};

struct FrameSymbol {
    std::uint32_t offset = 0;
};

/// What a name stands for inside a function.
using Symbol = std::variant<RegisterSymbol, ParameterSlots, FrameSymbol, Placed>;

/// Decodes one function: keeps its scopes, gives out its registers and frame, and collects its steps.
class FunctionBuilder {
public:
    FunctionBuilder(ProgramBuilder& program, const ptx::Function& text, std::uint32_t index);

    /// Adds the function's code to the program.
    Function build();

    ProgramBuilder& program() { return m_program; }
    std::uint32_t index() const { return m_index; }
    bool isKernel() const { return m_text.isEntry; }
    Operand framePointer() const { return m_function.framePointer; }

    std::optional<Symbol> lookUp(const std::string& name);
    /// Likewise, for a variable in memory, but gives no memory to one that the code has not named.
    std::optional<Symbol> lookUpKnown(const std::string& name) const;
    /// What holds the tag of a register or a variable, which is 0 for any that is no address in a known shared array.
    Operand sharedTagOf(const std::string& name);
    /// The same register for the same number and width in every instruction.
    Operand temporary(unsigned number, ptx::Type type);
    /// False for the result of an atomic that no instruction reads.
    bool isAtomicResultRead(const std::string& name) const;
    AccessUse useOf(const ptx::Instruction& load) const;

    std::optional<LabelId> labelNamed(const std::string& name) const;
    std::optional<std::vector<LabelId>> branchTargetsNamed(const std::string& name) const;
    /// Says that the last step of the present instruction leaves its block.
    void setEnding(Ending ending) { m_ending = std::move(ending); }

private:
    struct Scope {
        std::unordered_map<std::string, Symbol> symbols;
        std::unordered_map<std::string_view, const ptx::Variable*> registers; ///< Given a place when first used.
        std::unordered_map<std::string_view, const ptx::Variable*> ranges;
        std::unordered_map<std::string_view, LabelId> labels;
        std::unordered_map<std::string_view, const ptx::BranchTargets*> branchTargets;
    };

    void declareLabels();
    void countMentions(const ptx::Operand& operand);
    void declareKernelParameters();
    void declareParameters();
    void declare(const ptx::Variable& variable);
    Operand newRegister(ptx::Type type);
    ParameterSlots newSlots(const ptx::Variable& variable);
    FrameSymbol newFrameVariable(const ptx::Variable& variable);
    static const ptx::Variable* registerDeclaration(const Scope& scope, std::string_view name);
    ptx::Operand tagOperandOf(const std::string& name);
    void updateTags(const ptx::Instruction& text);
    void decode(const ptx::Instruction& text, bool isCounted);
    void attribute(const ptx::Instruction& text, std::span<Instruction> steps);

    ProgramBuilder& m_program;
    const ptx::Function& m_text;
    std::uint32_t m_index;
    Function m_function;
    SharedTags m_tags;
    CodeLayout m_layout;
    AccessUses m_accessUses;

    std::vector<Scope> m_scopes;     ///< In the order in which they open.
    std::vector<std::size_t> m_open; ///< From the outermost in.
    std::unordered_set<std::string_view> m_namesWithAddressTaken;
    std::unordered_map<std::string_view, unsigned> m_mentionsOfAtomicResults;
    std::map<std::pair<unsigned, unsigned>, Operand> m_temporaries;
    std::optional<Ending> m_ending;
    std::optional<Site> m_lastSite;
    std::uint32_t m_statement = 0; ///< That is being decoded, if the source is to be described.
};

} // namespace kp::sim
