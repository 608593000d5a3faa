#include "core/sim/decode/write_origins.h"

#include "core/base/text.h"

namespace kp::sim {
namespace {

bool mayWriteGlobalMemory(const Instruction& step) {
    return step.effect != Effect::Loads && step.address.base != Operand() && step.address.space != ptx::Space::Shared &&
           step.address.space != ptx::Space::Local;
}

/// Whether the 32-bit sources of a 64-bit result are indices, and not the halves of a pointer.
bool widensIndices(std::string_view opcode) {
    return std::ranges::any_of(std::array{"mul.wide", "mad.wide", "cvt.", "shl.", "shr.", "selp."},
                               [&](std::string_view start) { return opcode.starts_with(start); });
}

/// As when a pointer is put together from its halves.
bool shiftsIntoUpperHalf(const Program& program, const Instruction& step) {
    if (!program.opcodes[step.opcode].starts_with("shl.b64") || step.operands.size() != 3)
        return false;
    const Operand& count = step.operands[2];
    return count.bank != Bank::Constants || loadRaw<std::uint32_t>(program.constants.data() + count.offset) >= 32;
}

} // namespace

std::optional<WriteOrigins> findWriteOrigins(const Program& program, const RegisterUses& uses) {
    const auto writesThroughHandle = [](const std::string& opcode) {
        return opcode.starts_with("sust") || (contains(opcode, ".tensor") && contains(opcode, ".bulk_group"));
    };
    if (program.usesRuntime || std::ranges::any_of(program.opcodes, writesThroughHandle))
        return std::nullopt;
    std::vector<Operand> open;
    for (const Instruction& step : program.code) {
        if (mayWriteGlobalMemory(step))
            open.push_back(step.address.base);
    }
    WriteOrigins origins;
    std::vector<bool> isSeen(uses.all().size());
    while (!open.empty()) {
        const Operand value = open.back();
        open.pop_back();
        if (value.bank == Bank::Constants) {
            origins.constants.push_back(loadRaw<std::uint64_t>(program.constants.data() + value.offset));
            continue;
        }
        if (isSeen[uses.indexOf(value)])
            continue;
        isSeen[uses.indexOf(value)] = true;
        if (!value.isWide || uses[value].hasHiddenWriter)
            return std::nullopt;
        for (const std::uint32_t writer : uses[value].writers) {
            const Instruction& step = program.code[writer];
            const std::string& opcode = program.opcodes[step.opcode];
            if (step.effect != Effect::Computes || shiftsIntoUpperHalf(program, step))
                return std::nullopt;
            if (opcode.starts_with("ld.param") && step.operands.size() == 1)
                origins.parameters.push_back(step.target);
            std::ranges::copy_if(std::span(step.operands).subspan(1), std::back_inserter(open),
                                 [&](const Operand& source) { return source.isWide || !widensIndices(opcode); });
        }
    }
    return origins;
}

} // namespace kp::sim
