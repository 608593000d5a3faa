#pragma once

#include "core/ptx/outline.h"
#include "core/sim/exec/instruction.h"
#include "core/sim/exec/source_info.h"
#include "core/sim/exec/special_registers.h"
#include "core/sim/exec/zeroed_memory.h"

#include <map>
#include <span>

namespace kp::sim {

/// A `.param` variable of a call, kept as a run of 32-bit registers.
struct ParameterSlots {
    std::uint32_t offset = 0;
    std::uint32_t words = 0;

    Operand word(std::uint32_t index) const {
        return {offset + index * static_cast<std::uint32_t>(sizeof(Lanes<std::uint32_t>)), Bank::Registers};
    }
};

/// Calls `visit(from, to)` for each word that both lists have.
template <typename Visit>
void forEachWord(std::span<const ParameterSlots> from, std::span<const ParameterSlots> to, const Visit& visit) {
    for (std::size_t index = 0; index < std::min(from.size(), to.size()); ++index) {
        for (std::uint32_t word = 0; word < std::min(from[index].words, to[index].words); ++word)
            visit(from[index].word(word), to[index].word(word));
    }
}

/// Every function has registers of its own, which a call saves only where it may re-enter the function.
struct Function {
    std::string name;
    bool isDefined = false;
    bool mayRecur = false;
    std::uint32_t entry = 0;
    std::vector<ParameterSlots> parameters;
    std::vector<ParameterSlots> results;
    std::uint32_t frameBytes = 0;
    std::uint32_t frameAlignment = 16;
    Operand framePointer; ///< Holds the local address of the frame, where there is one.
    std::vector<Operand> values;
    std::vector<Operand> predicates;
    /// Those that the code uses, by their names in the PTX. An inner scope can use a name again.
    /// A streamlined program keeps no names.
    std::vector<std::pair<std::string, Operand>> registers;
};

struct CallSite {
    std::optional<std::uint32_t> callee; ///< Without one, the step's operand holds a function's address.
    std::vector<ParameterSlots> arguments;
    std::vector<ParameterSlots> results;
};

struct SharedArray {
    enum class Kind { Static, Dynamic, Reserved };

    std::string name;
    Kind kind = Kind::Static;
    std::uint32_t bytes = 0;  ///< The launch gives the size of the dynamic one.
    std::uint32_t offset = 0; ///< In the block's shared memory.
};

struct KernelParameter {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
};

/// Sets some registers, in all lanes, before a block runs.
struct Prologue {
    std::vector<std::pair<SpecialRegister, Operand>> specialRegisters;
    std::vector<Instruction> steps;
};

/// What the addresses of all writes to global memory are made from.
struct WriteOrigins {
    std::vector<std::uint32_t> parameters; ///< The offsets of 64-bit ones.
    std::vector<std::uint64_t> constants;
};

/// A kernel, decoded with all that it can reach. Nothing in it changes while it runs.
struct Program {
    /// Within a function, the order is that in which divergent lanes must run to meet again soonest.
    std::vector<Instruction> code;
    std::vector<Function> functions;                           ///< The kernel is the first.
    std::map<std::uint64_t, std::uint32_t> functionsByAddress; ///< Of those whose address is taken.
    std::vector<CallSite> calls;
    std::vector<std::vector<std::uint32_t>> jumpTables;
    std::vector<std::string> opcodes;  ///< With their modifiers: "ld.global.f32".
    std::vector<std::string> refusals; ///< What each unsupported step is called.
    std::vector<SourceLine> sites;     ///< The first is the unknown place.
    std::vector<bool> isUsersSite;
    std::vector<Site> callers; ///< For each site of asynchronous work or a wait for it, where its function was called.
    SourceInfo source;         ///< Empty unless the program was decoded with it.

    bool usesRuntime = false;     ///< It calls malloc, or the device's runtime, and so must run on one thread.
    bool hasAsyncWork = false;    ///< Mbarriers, bulk copies or wgmma, or it reaches into other blocks.
    bool hasWarpgroups = false;   ///< wgmma.
    bool knowsReturns = false;    ///< Whether `Instruction::mayBeReturn` has been set.
    bool listensToBlocks = false; ///< It reads global memory in a way that is meant to show other blocks' writes.

    ZeroedMemory constants;
    std::uint32_t registerBytes = 0; ///< For each warp.
    std::uint32_t zeroedBytes = 0;   ///< The first of those, which each block needs cleared.
    std::uint32_t uniformBytes = 0;
    std::uint32_t scratchBytes = sizeof(Lanes<std::uint64_t>); ///< The first are for merging a result with idle lanes.
    std::uint32_t stackBytes = 0;                              ///< For each thread.

    std::array<Prologue, 4> prologues; ///< For each Variation.
    std::vector<const Instruction*> straightSteps;
    std::uint32_t windowCount = 0;
    std::optional<WriteOrigins> writeOrigins; ///< Where they are known.

    std::vector<KernelParameter> parameters;
    std::vector<SharedArray> sharedArrays;

    Prologue& prologue(Variation variation) { return prologues.at(static_cast<std::size_t>(variation)); }
    const Prologue& prologue(Variation variation) const { return prologues.at(static_cast<std::size_t>(variation)); }
};

} // namespace kp::sim
