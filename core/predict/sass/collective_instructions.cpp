#include "core/predict/sass/warp_state.h"

namespace kp::sass {

namespace {

Words everyLane(std::uint32_t value) {
    return perLane([value](unsigned) { return value; });
}

void shuffle(const Instruction& instruction, const Operands& operands, WarpState& warp) {
    const Words values = warp.words(operands.source(0));
    const Words reaches = warp.words(operands.source(1));
    const Words bounds = warp.words(operands.source(2));
    const bool isUp = instruction.has(".UP.");
    const bool isDown = instruction.has(".DOWN.");
    const bool isButterfly = instruction.has(".BFLY.");
    LaneMask valid = 0;
    const Words results = perLane([&](unsigned lane) {
        const unsigned reach = reaches[lane] % warpLanes;
        const unsigned segment = (bounds[lane] >> 8U) % warpLanes;
        const unsigned limit = (lane & segment) | (bounds[lane] % warpLanes & ~segment);
        unsigned from = isButterfly ? lane ^ reach : (lane & segment) | (reach & ~segment);
        from = isUp ? lane - reach : (isDown ? lane + reach : from);
        const bool isValid = isUp ? reach <= lane && from >= limit : from <= limit;
        valid |= static_cast<LaneMask>(isValid) << lane;
        return values[isValid ? from : lane];
    });
    warp.setPredicate(operands.flagOut(0), valid);
    warp.set(operands.target, results);
}

std::uint32_t reduced(const Instruction& instruction, const Words& values, LaneMask lanes) {
    const std::uint32_t bias = instruction.has(".S32.") ? 1U << 31U : 0;
    std::uint32_t result = values[std::countr_zero(lanes)];
    forEachLane(lanes & (lanes - 1), [&](unsigned lane) {
        const std::uint32_t value = values[lane];
        if (instruction.has(".SUM."))
            result += value;
        else if (instruction.has(".MIN.") || instruction.has(".MAX."))
            result = ((value ^ bias) < (result ^ bias)) == instruction.has(".MIN.") ? value : result;
        else
            result =
                instruction.has(".OR.") ? result | value : (instruction.has(".XOR.") ? result ^ value : result & value);
    });
    return result;
}

} // namespace

bool executeCollective(const Instruction& instruction, const Operands& operands, WarpState& warp, LaneMask lanes) {
    if (instruction.op == Op::Shfl) {
        shuffle(instruction, operands, warp);
    } else if (instruction.op == Op::Vote) {
        const LaneMask ayes = warp.predicate(operands.flagIn(0)) & lanes;
        const bool holds =
            instruction.has(".ANY.") ? ayes != 0 : ayes == lanes || (instruction.has(".EQ.") && ayes == 0);
        warp.active = instruction.opcode.starts_with("VOTEU") ? allLanes : warp.active;
        warp.setPredicate(operands.flagOut(0), holds ? allLanes : 0);
        warp.set(operands.target, everyLane(ayes));
    } else if (instruction.op == Op::Match) {
        const Words values = warp.words(operands.source(0));
        const Words peers = perLane([&](unsigned lane) {
            return lanes & lanesWhere([&](unsigned other) { return values[other] == values[lane]; });
        });
        const bool areAllEqual = peers[std::countr_zero(lanes)] == lanes;
        warp.setPredicate(operands.flagOut(0), areAllEqual ? allLanes : 0);
        warp.set(operands.target, instruction.has(".ALL.") && !areAllEqual ? Words() : peers);
    } else if (instruction.op == Op::Redux) {
        warp.set(operands.target, everyLane(reduced(instruction, warp.words(operands.source(0)), lanes)));
    } else if (instruction.op == Op::Elect) {
        warp.setPredicate(operands.flagOut(0), 1U << std::countr_zero(lanes));
        warp.active = allLanes;
        warp.set(operands.target, everyLane(std::countr_zero(lanes)));
    } else if (instruction.op == Op::SetMaxReg) {
        warp.setPredicate(operands.flagOut(0), allLanes);
    } else if (instruction.op == Op::R2ur) {
        warp.set(operands.target, everyLane(warp.words(operands.source(0))[std::countr_zero(lanes)]));
    } else {
        return false;
    }
    return true;
}

} // namespace kp::sass
