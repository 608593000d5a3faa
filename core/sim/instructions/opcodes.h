#pragma once

#include "core/sim/decode/decoder.h"

namespace kp::sim {

/// Tells apart the families that share an opcode, by the last type among the instruction's modifiers.
enum class Domain {
    Any,
    Integer, ///< With predicates and packed integers.
    Float,   ///< f32 and f64, packed or not.
    Half,    ///< f16 and bf16, packed or not.
};

struct Opcode {
    std::string_view name;
    Domain domain = Domain::Any;
    void (*decode)(Decoder&) = nullptr;
};

using Opcodes = std::vector<Opcode>;

// One for each file of this folder.
Opcodes integerOpcodes();
Opcodes bitOpcodes();
Opcodes comparisonOpcodes();
Opcodes floatOpcodes();
Opcodes halfOpcodes();
Opcodes conversionOpcodes();
Opcodes matrixOpcodes();
Opcodes warpMatrixOpcodes();
Opcodes moveOpcodes();
Opcodes memoryOpcodes();
Opcodes atomicOpcodes();
Opcodes asyncCopyOpcodes();
Opcodes controlOpcodes();
Opcodes barrierOpcodes();
Opcodes warpOpcodes();
Opcodes textureOpcodes();
Opcodes clusterOpcodes();
Opcodes tensorMapOpcodes();
Opcodes warpgroupOpcodes();

/// Emits the instruction's steps, or throws Refusal.
void decodeInstruction(Decoder& decoder);

} // namespace kp::sim
