#include "core/sim/instructions/opcodes.h"

#include "core/base/text.h"
#include "core/sim/instructions/bulk_copy.h"

#include <algorithm>
#include <unordered_map>

namespace kp::sim {
namespace {

std::unordered_map<std::string_view, Opcodes> collectOpcodes() {
    std::unordered_map<std::string_view, Opcodes> table;
    for (const auto family :
         {integerOpcodes, bitOpcodes, comparisonOpcodes, floatOpcodes, halfOpcodes, conversionOpcodes, matrixOpcodes,
          warpMatrixOpcodes, moveOpcodes, memoryOpcodes, atomicOpcodes, asyncCopyOpcodes, controlOpcodes,
          barrierOpcodes, warpOpcodes, textureOpcodes, clusterOpcodes, tensorMapOpcodes, warpgroupOpcodes}) {
        for (const Opcode& opcode : family())
            table[opcode.name].push_back(opcode);
    }
    return table;
}

Domain domainOf(const ptx::Instruction& text) {
    for (std::size_t index = text.modifiers.size(); index-- > 0;) {
        const auto type = ptx::typeNamed(text.modifiers[index]);
        if (!type || type->kind == ptx::TypeKind::Other)
            continue;
        if (!type->isFloating())
            return Domain::Integer;
        return type->bits / type->packed == 16 ? Domain::Half : Domain::Float;
    }
    return Domain::Any;
}

} // namespace

void decodeInstruction(Decoder& decoder) {
    static const auto table = collectOpcodes();
    if (isAmong(decoder.text().opcode, {"st", "red"}) && decoder.accept("async"))
        return decodeMessage(decoder);
    const auto candidates = table.find(decoder.text().opcode);
    if (candidates == table.end())
        Decoder::refuse();
    for (const Domain domain : {domainOf(decoder.text()), Domain::Any}) {
        for (const Opcode& opcode : candidates->second) {
            if (opcode.domain == domain)
                return opcode.decode(decoder);
        }
    }
    Decoder::refuse();
}

} // namespace kp::sim
