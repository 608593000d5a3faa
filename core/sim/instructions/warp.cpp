#include "core/sim/instructions/warp.h"

#include "core/sim/exec/block.h"
#include "core/sim/exec/lanewise.h"
#include "core/sim/exec/meeting.h"
#include "core/sim/instructions/opcodes.h"

namespace kp::sim {
namespace {

using U32 = std::uint32_t;

/// The operands of every step here but activemask's.
enum Position : std::size_t { Mask, Result, ResultPredicate, A, B, C };

enum class Shuffle : U32 { Up, Down, Butterfly, Index };
enum class Vote : U32 { All, Any, Uniform, Ballot };
enum class Reduction : U32 { Add, And, Or, Xor, Min, Max, SignedMin, SignedMax };

/// The step's `mode` is 0 for __syncwarp, and tells one matrix instruction from another.
void meet(Warp& warp, const Instruction& step) {
    if (Meeting::isOfWholeWarp(warp, step))
        return;
    const Meeting meeting(warp, step);
    if (step.mode != 0 && meeting.lanes() != 0 && meeting.lanes() != allLanes)
        warp.block->announce(&Observer::onMaskMistake, warp, step, MaskMistake::IncompleteWarp, firstLane(warp.active),
                             0U, meeting.lanes());
}

/// Whose value each lane gets. It is its own where the source would lie outside its segment.
template <Shuffle Kind>
struct SourceLanes {
    SourceLanes(const Lanes<U32>& offsets, const Lanes<U32>& bounds) {
        LaneMask found = 0;
        for (int lane = 0; lane < static_cast<int>(warpLanes); ++lane) {
            const auto segment = static_cast<int>((bounds[lane] >> 8U) & 31U);
            const int start = lane & segment;
            const int limit = start | (static_cast<int>(bounds[lane] & 31U) & ~segment);
            const auto offset = static_cast<int>(offsets[lane] & 31U);
            const int source = std::get<static_cast<U32>(Kind)>(
                std::tuple(lane - offset, lane + offset, lane ^ offset, start | (offset & ~segment)));
            const int isInRange = -static_cast<int>(Kind == Shuffle::Up ? source >= limit : source <= limit);
            lanes[lane] = (source & isInRange) | (lane & ~isInRange);
            found |= laneBits[lane] & isInRange;
        }
        inRange = found;
    }

    Lanes<U32> lanes;
    LaneMask inRange;
};

template <Shuffle Kind>
[[gnu::noinline]] void shuffleInMeeting(Warp& warp, const Instruction& step) {
    const Meeting meeting(warp, step);

    const Lanes<U32> values = meeting.read(A);
    const SourceLanes<Kind> sources(meeting.read(B), meeting.read(C));
    Lanes<U32> results{};
    LaneMask undefined = 0;
    forEachLane(meeting.lanes(), [&](unsigned lane) {
        const unsigned from = sources.lanes[lane];
        results[lane] = hasLane(meeting.lanes(), from) ? values[from] : 0;
        if (from == lane || hasLane(meeting.lanes() & meeting.masks()[lane], from))
            return;
        // A shift up or down a partial warp always has lanes at its end whose results go unused.
        if (Kind == Shuffle::Up || Kind == Shuffle::Down)
            undefined |= laneBit(lane);
        else if (hasLane(warp.active, lane))
            warp.block->announce(&Observer::onMaskMistake, warp, step, MaskMistake::ReadsAbsentLane, lane, from,
                                 meeting.masks()[lane]);
    });
    if (undefined != 0 && !step.isSpeculative)
        warp.block->noteSuspicion(step.site);
    warp.block->announceShuffle(warp, step,
                                {meeting.lanes(), undefined, sources.lanes, step.operands[A], step.operands[Result]});
    meeting.write(Result, results);
    meeting.writePredicate(ResultPredicate, sources.inRange);
}

template <Shuffle Kind>
void shuffle(Warp& warp, const Instruction& step) {
    if (!Meeting::isOfWholeWarp(warp, step))
        return shuffleInMeeting<Kind>(warp, step);
    Registers& registers = warp.registers;
    const Lanes<U32> values = registers.read<U32>(step.operands[A]);
    const SourceLanes<Kind> sources(registers.read<U32>(step.operands[B]), registers.read<U32>(step.operands[C]));
    warp.block->announceShuffle(warp, step, {allLanes, 0, sources.lanes, step.operands[A], step.operands[Result]});
    Lanes<U32>& results = registers.slots<U32>(step.operands[Result]);
    forEachLaneUnrolled(allLanes, [&](unsigned lane) { results[lane] = values[sources.lanes[lane]]; });
    registers.setPredicate(step.operands[ResultPredicate], allLanes, sources.inRange);
}

/// Calls `visit(receivers, members)` for the lanes that gave one mask, and those present that the mask names.
template <typename Visit>
void forEachGroup(const Meeting& meeting, const Visit& visit) {
    for (LaneMask remaining = meeting.lanes(); remaining != 0;) {
        const LaneMask mask = meeting.masks()[firstLane(remaining)];
        const LaneMask receivers = remaining & lanesWhere([&](unsigned lane) { return meeting.masks()[lane] == mask; });
        remaining &= ~receivers;
        visit(receivers, mask & meeting.lanes());
    }
}

void vote(Warp& warp, const Instruction& step) {
    const Meeting meeting(warp, step);
    const auto kind = static_cast<Vote>(step.mode);
    const LaneMask votes = meeting.readPredicate(A);
    Lanes<U32> ballots{};
    LaneMask holds = 0;
    forEachGroup(meeting, [&](LaneMask receivers, LaneMask voters) {
        const LaneMask ayes = votes & voters;
        forEachLane(receivers, [&](unsigned lane) { ballots[lane] = ayes; });
        if (kind == Vote::Any ? ayes != 0 : ayes == voters || (kind == Vote::Uniform && ayes == 0))
            holds |= receivers;
    });
    meeting.write(Result, ballots);
    meeting.writePredicate(ResultPredicate, holds);
}

/// A and B are the halves of the value. The step's `mode` says whether all must match.
void match(Warp& warp, const Instruction& step) {
    const Meeting meeting(warp, step);
    const Lanes<U32> low = meeting.read(A);
    const Lanes<U32> high = meeting.read(B);
    Lanes<U32> results{};
    LaneMask unanimous = 0;
    forEachGroup(meeting, [&](LaneMask receivers, LaneMask members) {
        forEachLane(receivers, [&](unsigned lane) {
            const LaneMask same = members & lanesWhere([&](unsigned other) {
                                      return (low[other] == low[lane]) & (high[other] == high[lane]);
                                  });
            unanimous |= same == members ? laneBit(lane) : 0;
            results[lane] = step.mode == 0 || same == members ? same : 0;
        });
    });
    meeting.write(Result, results);
    meeting.writePredicate(ResultPredicate, unanimous);
}

U32 combine(Reduction kind, U32 left, U32 right) {
    const bool isLess = kind >= Reduction::SignedMin
                            ? static_cast<std::int32_t>(left) < static_cast<std::int32_t>(right)
                            : left < right;
    switch (kind) {
    case Reduction::Add:
        return left + right;
    case Reduction::And:
        return left & right;
    case Reduction::Or:
        return left | right;
    case Reduction::Xor:
        return left ^ right;
    default:
        return isLess == (kind == Reduction::Min || kind == Reduction::SignedMin) ? left : right;
    }
}

void reduce(Warp& warp, const Instruction& step) {
    const Meeting meeting(warp, step);
    const Lanes<U32> values = meeting.read(A);
    Lanes<U32> results{};
    forEachGroup(meeting, [&](LaneMask receivers, LaneMask members) {
        std::optional<U32> total;
        forEachLane(members, [&](unsigned lane) {
            total = total ? combine(static_cast<Reduction>(step.mode), *total, values[lane]) : values[lane];
        });
        forEachLane(receivers, [&](unsigned lane) { results[lane] = total.value_or(0); });
    });
    meeting.write(Result, results);
}

void elect(Warp& warp, const Instruction& step) {
    const Meeting meeting(warp, step);
    Lanes<U32> results{};
    LaneMask leaders = 0;
    forEachGroup(meeting, [&](LaneMask receivers, LaneMask /*members*/) {
        leaders |= laneBit(firstLane(receivers));
        forEachLane(receivers, [&](unsigned lane) { results[lane] = firstLane(receivers); });
    });
    meeting.write(Result, results);
    meeting.writePredicate(ResultPredicate, leaders);
}

void readActiveMask(Warp& warp, const Instruction& step) {
    Lanes<U32> masks;
    masks.fill(warp.active);
    warp.registers.write(step.operands[0], warp.active, masks);
}

U32 halfOf(std::uint64_t value, Mode position) {
    return static_cast<U32>(value >> position.bits);
}

/// Without .sync, as for targets before sm_70, an instruction takes whichever lanes are active.
Operand takeMask(Decoder& decoder) {
    if (decoder.accept("sync"))
        return decoder.source(decoder.operand(decoder.operandCount() - 1), b32Type);
    const Operand mask = decoder.temporary(b32Type);
    decoder.emit(plain(readActiveMask), {mask});
    return mask;
}

/// The mask and both results. The first operand is `d`, `d|p`, or where `isPredicate` just `p`.
std::vector<Operand> takeCommonOperands(Decoder& decoder, bool isPredicate = false) {
    const ptx::Operand sink{ptx::Operand::Kind::Sink};
    const ptx::Operand& first = decoder.operand(0);
    const bool isPair = first.kind == ptx::Operand::Kind::Pair && first.parts.size() == 2;
    return {takeMask(decoder), decoder.destination(isPair ? first.parts[0] : (isPredicate ? sink : first), b32Type),
            decoder.destination(isPair ? first.parts[1] : (isPredicate ? first : sink), predicateType)};
}

void decodeShuffle(Decoder& decoder) {
    const unsigned kind = decoder.takeOneOf({"up", "down", "bfly", "idx"});
    decoder.takeOneOf({"b32"});
    std::vector<Operand> operands = takeCommonOperands(decoder);
    for (std::size_t index = 1; index <= 3; ++index)
        operands.push_back(decoder.source(decoder.operand(index), b32Type));
    constexpr std::array routines{vectorised<shuffle<Shuffle::Up>>, vectorised<shuffle<Shuffle::Down>>,
                                  vectorised<shuffle<Shuffle::Butterfly>>, vectorised<shuffle<Shuffle::Index>>};
    decoder.emit(routines.at(kind), std::move(operands));
}

void decodeVote(Decoder& decoder) {
    const unsigned kind = decoder.takeOneOf({"all", "any", "uni", "ballot"});
    std::vector<Operand> operands = takeCommonOperands(decoder, decoder.takeType() == predicateType);
    operands.push_back(decoder.source(decoder.operand(1), predicateType));
    decoder.emit(plain(vote), std::move(operands), kind);
}

void decodeMatch(Decoder& decoder) {
    const unsigned needsAll = decoder.takeOneOf({"any", "all"});
    std::vector<Operand> operands = takeCommonOperands(decoder);
    const Operand value =
        decoder.source(decoder.operand(1), decoder.takeOneOf({"b32", "b64"}) == 0 ? b32Type : b64Type);
    for (const U32 position : {0U, 32U}) {
        operands.push_back(value.isWide ? decoder.temporary(b32Type) : value);
        if (value.isWide)
            decoder.emit(lanewiseScalar<halfOf>, {operands.back(), value}, position);
    }
    decoder.emit(plain(match), std::move(operands), needsAll);
}

void decodeReduction(Decoder& decoder) {
    unsigned kind = decoder.takeOneOf({"add", "and", "or", "xor", "min", "max"});
    if (decoder.takeOneOf({"s32", "u32", "b32"}) == 0 && static_cast<Reduction>(kind) >= Reduction::Min)
        kind += static_cast<U32>(Reduction::SignedMin) - static_cast<U32>(Reduction::Min);
    std::vector<Operand> operands = takeCommonOperands(decoder);
    operands.push_back(decoder.source(decoder.operand(1), b32Type));
    decoder.emit(plain(reduce), std::move(operands), kind);
}

void decodeElection(Decoder& decoder) {
    decoder.emit(plain(elect), takeCommonOperands(decoder));
}

void decodeActiveMask(Decoder& decoder) {
    decoder.takeOneOf({"b32"});
    decoder.emitOperation(plain(readActiveMask), {b32Type});
}

} // namespace

Routine rendezvousRoutine() {
    return plain(meet);
}

Opcodes warpOpcodes() {
    using enum Domain;
    return {{"shfl", Any, decodeShuffle},    {"vote", Any, decodeVote},      {"match", Any, decodeMatch},
            {"redux", Any, decodeReduction}, {"elect", Any, decodeElection}, {"activemask", Any, decodeActiveMask}};
}

} // namespace kp::sim
