#include "core/sim/instructions/control.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/binary/demangle.h"
#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/exec/cluster.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/instructions/system_calls.h"

namespace kp::sim {
namespace {

/// `what` follows the name of the first of the lanes.
void fault(Warp& warp, const Instruction& step, LaneMask lanes, std::string_view what) {
    warp.block->fail(warp, step, firstLane(lanes), FindingKind::Fault, what);
}

/// Calls `visit(lanes, value)` for each distinct value among the active lanes.
template <typename Value, typename Visit>
void forEachValue(const Warp& warp, const Value& valueOf, const Visit& visit) {
    for (LaneMask remaining = warp.active; remaining != 0;) {
        const auto value = valueOf(firstLane(remaining));
        const LaneMask lanes = remaining & lanesWhere([&](unsigned lane) { return valueOf(lane) == value; });
        remaining &= ~lanes;
        visit(lanes, value);
    }
}

void jump(Warp& warp, const Instruction& step) {
    warp.flow->branch(warp.active, step.target);
}

void jumpByTable(Warp& warp, const Instruction& step) {
    const std::vector<std::uint32_t>& table = warp.block->program().jumpTables[step.target];
    const Lanes<std::uint32_t>& indices = warp.registers.read<std::uint32_t>(step.operands[0]);
    forEachValue(
        warp, [&](unsigned lane) { return indices[lane]; },
        [&](LaneMask lanes, std::uint32_t index) {
            if (index < table.size())
                warp.flow->branch(lanes, table[index]);
            else
                fault(warp, step, lanes, "went to a case that its switch does not have.");
        });
}

void enter(Warp& warp, const Instruction& step, LaneMask lanes, const Function& callee) {
    Block& block = *warp.block;
    const Fragment caller = warp.flow->current;
    const CallSite& call = block.program().calls[step.target];
    if (!block.calls(warp).enter(warp.registers, lanes, caller.depth + 1, callee, call, step, caller.pc)) {
        return fault(warp, step, lanes,
                     fmt::format("overflowed its stack, {} deep. Look for a recursion that never ends. The simulator "
                                 "allows {} and {} of local variables; a GPU allows less.",
                                 counted(caller.depth + 1, "call"), counted(limits::simulatorCallDepth, "call"),
                                 formatBytes(limits::simulatorStackBytes)));
    }
    block.announce(&Observer::onCall, warp, Call{lanes, caller.depth + 1, callee, call});
    warp.flow->countCall();
    warp.flow->move({lanes, callee.entry, caller.depth + 1});
}

void callDirectly(Warp& warp, const Instruction& step) {
    const Program& program = warp.block->program();
    enter(warp, step, warp.active, program.functions[*program.calls[step.target].callee]);
}

void callThroughPointer(Warp& warp, const Instruction& step) {
    const Program& program = warp.block->program();
    const Lanes<std::uint64_t> pointers = warp.registers.read<std::uint64_t>(step.operands[0]);
    forEachValue(
        warp, [&](unsigned lane) { return pointers[lane]; },
        [&](LaneMask lanes, std::uint64_t pointer) {
            const auto found = program.functionsByAddress.find(pointer);
            if (found != program.functionsByAddress.end() && found->second > 0 &&
                program.functions[found->second].isDefined)
                enter(warp, step, lanes, program.functions[found->second]);
            else
                fault(warp, step, lanes,
                      pointer == 0 ? "called through a null function pointer."
                                   : "called through a pointer that leads to no function.");
        });
}

/// The step's `target` is the function that it returns from.
void returnToCaller(Warp& warp, const Instruction& step) {
    const Program& program = warp.block->program();
    CallStack& calls = warp.block->calls(warp);
    const std::uint32_t depth = warp.flow->current.depth;
    const Lanes<Frame>& frames = calls.framesAt(depth);
    forEachValue(
        warp, [&](unsigned lane) { return frames[lane].returnPc; },
        [&](LaneMask lanes, std::uint32_t pc) {
            const Call call{lanes, depth, program.functions[step.target], program.calls[program.code[pc - 1].target]};
            calls.leave(warp.registers, lanes, call.callee, call.site);
            warp.block->announce(&Observer::onReturn, warp, call);
            warp.flow->move({lanes, pc, depth - 1});
        });
}

void exitThreads(Warp& warp, const Instruction& step) {
    warp.block->copies(warp).waitForAll(warp);
    warp.flow->exit(warp.active);
    warp.block->barriers().noteExit(warp);
    if (warp.block->program().hasAsyncWork)
        warp.block->announce(&Observer::onSync, warp, step, SyncEvent{SyncEvent::Exit, warp.active});
    warp.block->cluster().noteExit();
}

void trap(Warp& warp, const Instruction& step) {
    fault(warp, step, warp.active, "ran a trap instruction.");
}

void refuse(Warp& warp, const Instruction& step) {
    Block& block = *warp.block;
    block.fail(warp, block.keyOf(FindingKind::Unsupported, warp, step, firstLane(warp.active)),
               fmt::format("The simulator does not support {}, so this kernel needs a GPU.",
                           block.program().refusals[step.target]));
}

/// The step's `mode` is the number of low bits to drop.
void readClock(Warp& warp, const Instruction& step) {
    Lanes<std::uint64_t> ticks;
    ticks.fill(warp.block->readClock() >> step.mode);
    warp.registers.write(step.operands[0], warp.active, ticks);
}

void sleep(Warp& warp, const Instruction& step) {
    constexpr std::uint32_t longestSleep = 1'000'000;
    warp.block->sleep(
        std::min(warp.registers.read<std::uint32_t>(step.operands[0])[firstLane(warp.active)], longestSleep));
}

void endBlock(Decoder& decoder, std::vector<LabelId> targets = {}, bool isTable = false) {
    decoder.function().setEnding({std::move(targets), isTable, decoder.text().guard.has_value()});
}

void decodeBranch(Decoder& decoder) {
    decoder.accept("uni");
    const auto label = decoder.function().labelNamed(decoder.operand(0).name);
    if (!label)
        Decoder::refuse();
    decoder.emit(jumpRoutine(), {});
    endBlock(decoder, {*label});
}

void decodeIndexedBranch(Decoder& decoder) {
    decoder.accept("idx");
    decoder.accept("uni");
    auto labels = decoder.function().branchTargetsNamed(decoder.operand(1).name);
    if (!labels)
        Decoder::refuse();
    decoder.emit(plain(jumpByTable), {decoder.source(decoder.operand(0), b32Type)});
    endBlock(decoder, std::move(*labels), true);
}

/// Takes the list at `index`, if there is one.
std::vector<ParameterSlots> takeParameters(Decoder& decoder, std::size_t& index) {
    std::vector<ParameterSlots> all;
    if (index >= decoder.operandCount() || decoder.operand(index).kind != ptx::Operand::Kind::List)
        return all;
    for (const ptx::Operand& part : decoder.operand(index++).parts) {
        const auto symbol = decoder.function().lookUp(part.name);
        if (!symbol || !std::holds_alternative<ParameterSlots>(*symbol))
            Decoder::refuse();
        all.push_back(std::get<ParameterSlots>(*symbol));
    }
    return all;
}

void decodeCall(Decoder& decoder) {
    decoder.accept("uni");
    ProgramBuilder& builder = decoder.function().program();
    std::size_t index = 0;
    CallSite call;
    call.results = takeParameters(decoder, index);
    const ptx::Operand& callee = decoder.operand(index++);
    call.arguments = takeParameters(decoder, index);
    if (emitSystemCall(decoder, callee.name, call))
        return;
    call.callee = builder.functionNamed(callee.name);
    if (call.callee && !builder.isCallable(*call.callee))
        throw Refusal{"calls of " + demangle(callee.name)};
    Instruction& step = call.callee ? decoder.emit(vectorised<callDirectly>, {})
                                    : decoder.emit(plain(callThroughPointer), {decoder.source(callee, b64Type)});
    step.target = static_cast<std::uint32_t>(builder.program().calls.size());
    builder.noteCall(decoder.function().index(), call.callee);
    builder.program().calls.push_back(std::move(call));
}

void decodeExit(Decoder& decoder) {
    decoder.emit(plain(exitThreads), {}).mayBeReturn = decoder.text().opcode == "exit";
    endBlock(decoder);
}

void decodeReturn(Decoder& decoder) {
    decoder.accept("uni");
    if (decoder.function().isKernel())
        return decodeExit(decoder);
    decoder.emit(plain(returnToCaller), {}).target = decoder.function().index();
    endBlock(decoder);
}

void decodeTrap(Decoder& decoder) {
    decoder.emit(plain(trap), {});
    endBlock(decoder);
}

void decodeSleep(Decoder& decoder) {
    decoder.takeType();
    decoder.emit(plain(sleep), {decoder.source(decoder.operand(0), b32Type)});
}

void decodeHint(Decoder& decoder) {
    decoder.acceptAll();
}

} // namespace

Routine jumpRoutine() {
    return withEffect(Effect::Jumps, plain(jump));
}

Instruction refusalStep(FunctionBuilder& function, const ptx::Instruction& text, const Refusal& refusal) {
    std::vector<std::string>& refusals = function.program().program().refusals;
    Instruction step{.handler = refuse, .target = static_cast<std::uint32_t>(refusals.size())};
    if (text.opcode == "call" && !refusal.culprit.empty())
        refusals.push_back(refusal.culprit);
    else
        refusals.push_back(fmt::format("the instruction {}{}", text.spelling(),
                                       refusal.culprit.empty() ? "" : " with " + refusal.culprit));
    const auto guard = text.guard ? function.lookUp(text.guard->name) : std::nullopt;
    if (const auto* held = guard ? std::get_if<RegisterSymbol>(&*guard) : nullptr;
        held != nullptr && held->type == predicateType)
        step.guard = {held->operand.offset, Bank::Registers, false, text.guard->isNegated};
    return step;
}

std::optional<Operand> emitClockRead(Decoder& decoder, std::string_view name) {
    const bool isHigh = name == "%clock_hi" || name == "%globaltimer_hi";
    if (!isHigh && name != "%clock" && name != "%clock64" && name != "%globaltimer" && name != "%globaltimer_lo")
        return std::nullopt;
    const Operand ticks = decoder.temporary(b64Type);
    decoder.emit(plain(readClock), {ticks}, isHigh ? 32 : 0);
    return ticks;
}

Opcodes controlOpcodes() {
    using enum Domain;
    return {{"bra", Any, decodeBranch},         {"brx", Any, decodeIndexedBranch}, {"call", Any, decodeCall},
            {"ret", Any, decodeReturn},         {"exit", Any, decodeExit},         {"trap", Any, decodeTrap},
            {"brkpt", Any, decodeTrap},         {"nanosleep", Any, decodeSleep},   {"prefetch", Any, decodeHint},
            {"prefetchu", Any, decodeHint},     {"discard", Any, decodeHint},      {"pmevent", Any, decodeHint},
            {"applypriority", Any, decodeHint}, {"createpolicy", Any, decodeHint}, {"griddepcontrol", Any, decodeHint}};
}

} // namespace kp::sim
