#include "core/predict/step_costs.h"

namespace kp::predict {

namespace {

using sass::Instruction;
using sass::Op;

// The cycles for a warp follow from the programming guide's table of results in a cycle.
constexpr float halfRate = 2;
constexpr float specialRate = 8;
constexpr float specialLatency = 17;
constexpr float constantLatency = 30;
constexpr float barrierLatency = 10.5;      ///< The H100's, from the probes.
constexpr float clusterBarrierLatency = 59; ///< From tests/samples/timed/hopper.txt.
constexpr float doubleLatency = 40;         ///< Where the unit is shared, and so has a scoreboard.

/// The register file has two banks, each of which gives two operands in a cycle.
bool hasBankConflict(const Instruction& instruction, const Instruction* previous) {
    std::array<unsigned, 2> reads{};
    for (std::size_t slot = 1; slot < std::min<std::size_t>(instruction.operands.size(), 4); ++slot) {
        const sass::Operand& operand = instruction.operands[slot];
        const bool isReused = previous != nullptr && slot < previous->operands.size() &&
                              previous->operands[slot].index == operand.index &&
                              previous->operands[slot].text.ends_with(".reuse");
        if (operand.kind == sass::Operand::Kind::Register && operand.index < sass::zeroRegister && !isReused &&
            std::ranges::count(std::span(instruction.operands).subspan(1, slot - 1), operand.index,
                               &sass::Operand::index) == 0)
            ++reads.at(operand.index % 2);
    }
    return std::ranges::max(reads) > 2;
}

/// As a multiple of a 16 × 8 × 16 product of halves.
float sizeOfProduct(const Instruction& instruction) {
    if (instruction.has(".1688."))
        return instruction.has(".TF32.") ? 1 : 0.5F;
    return instruction.has(".1684.") || instruction.has(".884.") ||
                   (instruction.opcode.starts_with("IMMA") && !instruction.has(".16832."))
               ? 0.5F
               : 1;
}

void setProduct(StepCost& cost, const Instruction& instruction) {
    cost.productCycles = static_cast<float>(instruction.productColumns()) / 2;
    cost.bankCycles = static_cast<float>(instruction.productWavefronts());
    cost.endsGroup = !instruction.operands.empty() && instruction.operands.back().text == "gsb0";
}

void setPipe(StepCost& cost, const Instruction& instruction, const GpuProfile& gpu) {
    const auto use = [&](Pipe pipe, double cycles, float latency = constantLatency) {
        cost.pipe = pipe;
        cost.pipeCycles = static_cast<float>(cycles);
        cost.latency = latency;
    };
    const Op op = instruction.op;
    const bool hasTwoFloatUnits = gpu.capability > 80;
    const bool isWide = instruction.has("F64.") || instruction.has("S64.") || instruction.has("U64.");
    if (op == Op::S2r || op == Op::Ldc || op == Op::R2ur || op >= Op::Bra || op == Op::Nop || op == Op::Gmma)
        use(Pipe::None, 0);
    else if (instruction.isUniform && op != Op::Redux)
        use(Pipe::Uniform, halfRate, 12);
    else if (op == Op::Fadd || op == Op::Fmul || op == Op::Ffma || (op >= Op::Hadd2 && op <= Op::Hfma2))
        use(Pipe::Float, hasTwoFloatUnits ? 1 : halfRate);
    else if (op == Op::Imad || op == Op::Idp)
        use(Pipe::IntegerMultiply, instruction.has(".WIDE.") || instruction.has(".HI.") ? 2 * halfRate : halfRate);
    else if (op >= Op::Dadd && op <= Op::Dsetp)
        use(Pipe::Double, gpu.doubleCycles, doubleLatency);
    else if (op >= Op::Frnd && op <= Op::F2f && isWide && gpu.doubleCycles > specialRate)
        use(Pipe::Double, gpu.doubleCycles, doubleLatency);
    else if ((op >= Op::Fchk && op <= Op::F2f && !instruction.opcode.starts_with("I2FP")) ||
             (op >= Op::Popc && op <= Op::Brev))
        use(Pipe::Special, specialRate, specialLatency);
    else if (op == Op::Mma)
        use(Pipe::Tensor, instruction.opcode.starts_with("DMMA") ? 4 * gpu.doubleCycles
                                                                 : gpu.tensorCycles * sizeOfProduct(instruction));
    else if (op >= Op::Match)
        use(Pipe::Memory, halfRate);
    else
        use(Pipe::Integer, halfRate);
}

Effect effectOf(const Instruction& instruction) {
    switch (instruction.op) {
    case Op::Ldc:
        return Effect::LoadConstant;
    case Op::Load:
    case Op::Ldsm:
        return Effect::Load;
    case Op::Store:
    case Op::Stsm:
        return Effect::Store;
    case Op::Atomic:
        return Effect::Atomic;
    case Op::Ldgsts:
        return Effect::AsyncCopy;
    case Op::Bulk:
        return instruction.loadsInBulk() ? Effect::BulkLoad : Effect::BulkStore;
    case Op::Arrives:
        return Effect::ArriveWithCopies;
    case Op::Gmma:
        return Effect::Product;
    case Op::Warpgroup:
        return instruction.has(".DEPBAR.") ? Effect::AwaitProducts : Effect::None;
    case Op::Syncs:
    case Op::Stas:
    case Op::Shfl:
    case Op::Match:
    case Op::Redux:
    case Op::Texture:
        return Effect::Shuffle;
    case Op::Fence:
        return instruction.has(".GPU.") || instruction.has(".SYS.") ? Effect::Fence : Effect::None;
    case Op::Bar:
        return instruction.countsWarps() ? Effect::None : Effect::Barrier;
    case Op::Ldgdepbar:
        return Effect::CommitCopies;
    case Op::Depbar:
        return instruction.has(".LE.") ? Effect::AwaitSome : Effect::None;
    default:
        return Effect::None;
    }
}

} // namespace

std::vector<StepCost> costsOf(const sass::MachineCode& code, const GpuProfile& gpu) {
    std::vector<StepCost> costs;
    const Instruction* previous = nullptr;
    for (const Instruction& instruction : code.instructions) {
        StepCost& cost = costs.emplace_back(
            StepCost{.effect = effectOf(instruction), .control = instruction.control, .line = instruction.line});
        setPipe(cost, instruction, gpu);
        if (instruction.op == Op::Ffma && hasBankConflict(instruction, previous))
            cost.issueCycles = 2;
        // The H100's probes show that a product of 64 bits holds up the other units too.
        if (cost.pipe == Pipe::IntegerMultiply && instruction.has(".WIDE."))
            cost.issueCycles = 3;
        cost.skipsL1 = instruction.has(".STRONG.GPU.") || instruction.has(".STRONG.SYS.") ||
                       instruction.has(".BYPASS.") || instruction.op == Op::Bulk;
        cost.isFloat = instruction.has(".F32.") || instruction.has(".F64.") || instruction.has(".F16");
        cost.isRetried = instruction.has(".CAST.");
        if (instruction.op == Op::Gmma)
            setProduct(cost, instruction);
        if (instruction.op == Op::Bar)
            cost.latency = instruction.opcode.starts_with("UCGABAR") ? clusterBarrierLatency : barrierLatency;
        if (cost.effect == Effect::AwaitSome || cost.effect == Effect::AwaitProducts) {
            cost.awaited = static_cast<std::uint8_t>(instruction.operands[0].index % sass::scoreboards);
            cost.leftPending = static_cast<std::uint8_t>(instruction.operands[1].value);
        }
        previous = &instruction;
    }
    return costs;
}

} // namespace kp::predict
