#include "core/sim/exec/routine.h"

#include "core/sim/exec/warp.h"

namespace kp::sim {
namespace {

template <typename T>
void keepIdleLanes(Warp& warp, const Instruction& step) {
    Lanes<T>& former = warp.registers.slots<T>({0, Bank::Scratch});
    warp.registers.write({0, Bank::Scratch}, allLanes, warp.registers.read<T>(step.operands[0]));
    step.handler(warp, step);
    warp.registers.write(step.operands[0], ~warp.active, former);
}

} // namespace

Routine keepingIdleLanes(unsigned resultBytes) {
    return resultBytes == 8 ? vectorised<keepIdleLanes<std::uint64_t>> : vectorised<keepIdleLanes<std::uint32_t>>;
}

VectorLevel bestVectorLevel() {
#ifdef __x86_64__
    // Every processor with these three has F16C and LZCNT too, for which not every compiler has a name here.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        return VectorLevel::Avx2;
#endif
    return VectorLevel::Portable;
}

} // namespace kp::sim
