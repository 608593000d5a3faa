#include "core/sim/exec/call_stack.h"

#include "core/base/limits.h"
#include "core/sim/exec/address_map.h"

namespace kp::sim {
namespace {

constexpr std::size_t mostSavedRegisters = 1U << 18U;

} // namespace

CallStack::CallStack(const Program& program)
    : m_program(program), m_local(std::size_t{program.stackBytes} * warpLanes), m_frames(1) {
    m_frames[0].fill({.stackEnd = program.functions.front().frameBytes});
}

void CallStack::start(Registers& registers) {
    const Function& kernel = m_program.functions.front();
    if (!m_program.calls.empty()) {
        for (std::vector<std::uint64_t>& saved : m_saved)
            saved.clear();
    }
    if (kernel.frameBytes == 0)
        return;
    registers.slots<std::uint64_t>(kernel.framePointer).fill(addresses::localOrigin);
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        std::memset(m_local.data() + std::size_t{lane} * m_program.stackBytes, 0, kernel.frameBytes);
}

void CallStack::save(const Registers& registers, unsigned lane, const Function& function) {
    std::vector<std::uint64_t>& saved = m_saved[lane];
    for (const Operand& value : function.values)
        saved.push_back(value.isWide ? registers.read<std::uint64_t>(value)[lane]
                                     : registers.read<std::uint32_t>(value)[lane]);
    for (const Operand& predicate : function.predicates)
        saved.push_back(registers.predicate(predicate));
}

void CallStack::restore(Registers& registers, unsigned lane, const Function& function) {
    std::vector<std::uint64_t>& saved = m_saved[lane];
    const std::size_t start = saved.size() - function.values.size() - function.predicates.size();
    const std::uint64_t* next = saved.data() + start;
    for (const Operand& value : function.values) {
        if (value.isWide)
            registers.slots<std::uint64_t>(value)[lane] = *next++;
        else
            registers.slots<std::uint32_t>(value)[lane] = static_cast<std::uint32_t>(*next++);
    }
    for (const Operand& predicate : function.predicates)
        registers.setPredicate(predicate, laneBit(lane), static_cast<LaneMask>(*next++));
    saved.resize(start);
}

bool CallStack::enter(Registers& registers, LaneMask lanes, std::uint32_t depth, const Function& callee,
                      const CallSite& call, const Instruction& step, std::uint32_t returnPc) {
    if (depth > limits::simulatorCallDepth)
        return false;
    if (m_frames.size() <= depth)
        m_frames.resize(depth + 1);
    bool fits = true;
    forEachLane(lanes, [&](unsigned lane) {
        if (callee.mayRecur) {
            save(registers, lane, callee);
            fits = fits && m_saved[lane].size() <= mostSavedRegisters;
        }
        const Frame& outer = m_frames[depth - 1][lane];
        Frame frame{returnPc, outer.stackEnd, step.borrowsSite ? outer.site : step.site};
        if (callee.frameBytes > 0) {
            const auto start = static_cast<std::uint32_t>(alignedUp(outer.stackEnd, callee.frameAlignment));
            registers.slots<std::uint64_t>(callee.framePointer)[lane] = addresses::localOrigin + start;
            frame.stackEnd = start + callee.frameBytes;
            fits = fits && frame.stackEnd <= m_program.stackBytes;
        }
        m_frames[depth][lane] = frame;
    });
    forEachWord(call.arguments, callee.parameters, [&](const Operand& from, const Operand& to) {
        registers.write(to, lanes, registers.read<std::uint32_t>(from));
    });
    return fits;
}

void CallStack::leave(Registers& registers, LaneMask lanes, const Function& callee, const CallSite& call) {
    m_results.clear();
    forEachWord(callee.results, call.results, [&](const Operand& from, const Operand& /*to*/) {
        m_results.push_back(registers.read<std::uint32_t>(from));
    });
    if (callee.mayRecur)
        forEachLane(lanes, [&](unsigned lane) { restore(registers, lane, callee); });
    auto result = m_results.begin();
    forEachWord(callee.results, call.results,
                [&](const Operand& /*from*/, const Operand& to) { registers.write(to, lanes, *result++); });
}

} // namespace kp::sim
