#pragma once

#include "core/ptx/module.h"

namespace kp::sim {

struct Warp;
struct Instruction;

/// Carries out an instruction for the warp's active lanes, of which there is at least one.
using Handler = void (*)(Warp&, const Instruction&);

/// Only a streamlined program (streamlining.h) uses the last two, which all warps of a block share.
enum class Bank : std::uint8_t {
    Registers,
    Constants,
    Uniform, ///< Values that are the same for all of the block's threads.
    Scratch, ///< Values that die within one straight run, so that what idle lanes hold does not matter.
};

/// What a step does with its operands, as far as streamlining must know.
enum class Effect : std::uint8_t {
    Unknown,  ///< It may write any that is not marked as a source, and may make lanes wait or jump.
    Computes, ///< It sets the first from the others, lane by lane, and does nothing else.
    Loads,    ///< It sets them all.
    Stores,   ///< It reads them all.
    Jumps,    ///< To its `target`.
};

/// Where a value lies for all 32 lanes: as 32-bit slots, as 64-bit slots, or as one mask for a predicate.
/// A value of 8 or 16 bits is the low part of its slot, and its readers ignore the rest.
struct Operand {
    std::uint32_t offset = 0; ///< In bytes, in its bank.
    Bank bank = Bank::Constants;
    bool isWide = false;
    bool isNegated = false; ///< Of a predicate that is read.
    bool isSource = false;  ///< The step only reads it.

    bool operator==(const Operand&) const = default;
};

/// An address: `base` in each lane, plus `displacement`.
struct Address {
    ptx::Space space = ptx::Space::Generic;
    Operand base;
    std::int64_t displacement = 0;
    Operand sharedTag; ///< Of a shared address, with 64 bits.
};

/// An index among the program's source lines.
using Site = std::uint32_t;

/// What becomes of the values that a load reads, and where those of a store come from.
/// The checks excuse what is never used, and a struct's padding.
struct AccessUse {
    std::uint8_t usedElements = 0xFF; ///< Bit i for element i of a vector.
    std::uint8_t copiedElements = 0;  ///< Those that only go on to be stored.
    bool isVolatileData = false;      ///< A volatile load that decides nothing, and so is no wait for a flag.
    bool seedsSwap = false;           ///< It gives atomicCAS a first guess, which may be out of date without harm.
    bool storesConstant = false;      ///< Of a store.
    /// The bytes, counted from the load's address, that the same copy reads with this and other loads.
    std::int32_t copyStart = 0;
    std::int32_t copyEnd = 0;
};

/// Unguarded steps that neither jump nor wait, and that lanes enter only at the first. A warp takes them in one go.
struct StraightRun {
    std::uint32_t length = 0;
    /// Those of them that were not hoisted, as a range of the program's `straightSteps`.
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// One step of a decoded program. A PTX instruction gives one or a few.
struct Instruction {
    Handler handler = nullptr;
    /// The constant bank starts with a true predicate, so the default guard lets every lane through.
    Operand guard;
    std::vector<Operand> operands;
    /// Whatever else the handler needs, packed by the decoder that chose it.
    std::uint32_t mode = 0;
    Effect effect = Effect::Unknown;
    /// Takes the place of `handler`, where it is set, when some lanes are idle.
    Handler partialHandler = nullptr;
    StraightRun run; ///< That starts here, if any.
    Address address;
    std::uint8_t elementBytes = 0; ///< Of an access, where it is known.
    AccessUse use;
    /// Of an access whose `handler` is a shortcut (shortcuts.h): what does the rest, and which window is its own.
    Handler generalHandler = nullptr;
    std::uint32_t window = 0;
    std::uint32_t target = 0; ///< Of a branch; or an index in one of the program's tables.

    Site site = 0;
    std::uint32_t opcode = 0;    ///< That of its PTX instruction, among the program's.
    std::uint32_t statement = 0; ///< Likewise, in the program's SourceInfo.
    bool endsStatement = false;  ///< It is the last step of its PTX instruction.
    bool isCounted = false;      ///< For one step of each PTX instruction.
    bool hasOwnLine = false;     ///< The PTX itself gives it `site`, and that is a line of the user's.
    /// Set where no user's line is known, as in a library function that was not inlined: the caller's line stands in.
    bool borrowsSite = false;
    /// Set in CUB and cooperative groups, which read values that they then discard.
    bool isSpeculative = false;
    /// An `exit`, or an unconditional jump of a -G build on a line that may hold a `return`.
    bool mayBeReturn = false;

    Handler handlerForSomeLanes() const { return partialHandler != nullptr ? partialHandler : handler; }
};

} // namespace kp::sim
