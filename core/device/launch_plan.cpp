#include "core/device/launch_plan.h"

#include "core/base/error.h"

#include <algorithm>
#include <numeric>

namespace kp {

TensorMap AsTensorMap::on(DeviceAddress start) const {
    TensorMap placed = map;
    placed.address += start;
    return placed;
}

void BufferArgument::store(ByteView value, std::vector<Bytes>& parameters) const {
    Bytes& target = parameters.at(parameter);
    if (target.size() < value.size() || offset > target.size() - value.size())
        throw badInput("A buffer's address does not fit in parameter {}.", parameter);
    std::ranges::copy(value, target.data() + offset);
}

const BufferArgument* KernelCall::bufferAt(std::size_t parameter, std::uint64_t offset) const {
    const auto found = std::ranges::find_if(
        buffers, [&](const BufferArgument& each) { return each.parameter == parameter && each.offset == offset; });
    return found != buffers.end() ? &*found : nullptr;
}

std::uint64_t LaunchPlan::bufferBytes() const {
    std::uint64_t bytes = 0;
    for (const BufferSpec& buffer : buffers)
        bytes += buffer.bytes();
    return bytes;
}

std::uint64_t LaunchPlan::launchCount() const {
    std::uint64_t count = 0;
    for (const KernelCall& call : calls)
        count += call.repeats * cycles;
    return count;
}

bool LaunchPlan::syncsGrid() const {
    return std::ranges::any_of(calls, [](const KernelCall& call) { return call.launch.traits.syncsGrid; });
}

bool LaunchPlan::canContinue(const LaunchPlan& former) const {
    // A variable may be given another value, as by a slider, without the rest starting afresh.
    const auto isSame = [](const BufferSpec& own, const BufferSpec& other) {
        return own.symbol.empty() ? own == other : own.symbol == other.symbol;
    };
    const auto symbolOf = [](const KernelCall& call) -> const std::string& { return call.launch.symbol; };
    return continues && module.id == former.module.id && module.jit == former.module.jit &&
           std::ranges::equal(calls, former.calls, {}, symbolOf, symbolOf) &&
           std::ranges::equal(buffers, former.buffers, isSame);
}

BufferHolders::BufferHolders(std::size_t count) : m_holders(count) {
    std::iota(m_holders.begin(), m_holders.end(), 0);
}

std::size_t BufferHolders::operator[](std::size_t buffer) const {
    if (buffer >= m_holders.size())
        throw badInput("The last run has no buffer number {}.", buffer);
    return m_holders[buffer];
}

void BufferHolders::swapAfter(const KernelCall& call) {
    for (const std::vector<std::size_t>& ring : call.swaps) {
        for (std::size_t index = 0; index + 1 < ring.size(); ++index)
            std::swap(m_holders.at(ring[index]), m_holders.at(ring[index + 1]));
    }
}

void forEachLaunch(const LaunchPlan& plan, BufferHolders& holders, const std::function<bool(std::size_t)>& launch) {
    const std::vector<KernelCall>& calls = plan.calls;
    for (std::uint64_t cycle = 0; cycle < plan.cycles; ++cycle) {
        for (std::size_t index = 0; index < calls.size(); ++index) {
            for (std::uint64_t turn = 0; turn < calls[index].repeats; ++turn) {
                if (!launch(index))
                    return;
                holders.swapAfter(calls[index]);
            }
        }
    }
}

} // namespace kp
