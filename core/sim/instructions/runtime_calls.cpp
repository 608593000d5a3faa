#include "core/base/text.h"
#include "core/device/launch_limits.h"
#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/system_calls.h"

#include <driver_types.h>

namespace kp::sim {
namespace {

constexpr std::uint64_t parameterBufferBytes = 4096;
constexpr std::uint64_t tailLaunchStream = 3;

/// One thread's call. The step's operands are two words for the result, and then the words of the arguments.
class Caller {
public:
    Caller(Warp& warp, const Instruction& step, unsigned lane) : m_warp(warp), m_step(step), m_lane(lane) {}

    std::uint32_t takeWord() { return m_warp.registers.read<std::uint32_t>(m_step.operands.at(m_next++))[m_lane]; }
    std::uint64_t takeLong() {
        const std::uint64_t low = takeWord();
        return low | std::uint64_t{takeWord()} << 32U;
    }
    Dim3 takeDim3() { return {takeWord(), takeWord(), takeWord()}; }

    Launch& launch() const { return m_warp.block->launch(); }
    std::uint32_t& lastError() const {
        return launch().runtime.lastErrors[{m_warp.block->number(), m_warp.threadOf(m_lane)}];
    }
    Site site() const { return m_warp.block->siteOf(m_warp, m_step, m_lane); }

    /// As the thread itself would, so that the checks see it.
    void store(DeviceAddress address, std::uint64_t value, unsigned bytes) const {
        Lanes<std::uint64_t> addresses{};
        addresses[m_lane] = address;
        LaneData data{};
        std::memcpy(&data[std::size_t{m_lane} * bytes], &value, bytes);
        storeLanes(m_warp, m_step, {ptx::Space::Generic, laneBit(m_lane), bytes}, addresses, data);
    }

    void report(FindingKind kind, std::string_view what) const {
        const Block& block = *m_warp.block;
        block.report(block.keyOf(kind, m_warp, m_step, m_lane),
                     [&] { return fmt::format("{} {}", block.describeThread(m_warp, m_lane), what); });
    }

private:
    Warp& m_warp;
    const Instruction& m_step;
    unsigned m_lane;
    std::size_t m_next = 2;
};

DeviceAddress allocateFor(const Caller& caller, std::uint64_t bytes) {
    const int line = caller.launch().program.sites[caller.site()].line;
    return caller.launch().memory.allocateOnHeap({fmt::format("(allocated on line {})", line), bytes},
                                                 caller.launch().runtime.heapBytes);
}

std::uint64_t allocate(Caller& caller) {
    return allocateFor(caller, caller.takeLong());
}

std::uint64_t allocateInto(Caller& caller) {
    const DeviceAddress pointer = caller.takeLong();
    const DeviceAddress address = allocateFor(caller, caller.takeLong());
    caller.store(pointer, address, sizeof address);
    if (address != 0)
        return cudaSuccess;
    return caller.lastError() = cudaErrorMemoryAllocation;
}

std::uint64_t release(Caller& caller) {
    if (const DeviceAddress address = caller.takeLong(); address != 0 && !caller.launch().memory.freeOnHeap(address))
        caller.report(FindingKind::UseAfterFree, "freed memory that was already freed, or that no kernel allocated.");
    return cudaSuccess;
}

std::uint64_t prepareLaunch(Caller& caller) {
    ChildLaunch child{caller.takeLong(), caller.takeDim3(), caller.takeDim3(), caller.takeWord()};
    const auto buffer = caller.launch().memory.allocate({"the parameters of a launch", parameterBufferBytes});
    if (buffer)
        caller.launch().runtime.prepared[*buffer] = std::move(child);
    return buffer.value_or(0);
}

std::uint64_t enqueue(Caller& caller, ChildWork work) {
    DeviceRuntime& runtime = caller.launch().runtime;
    (caller.takeLong() == tailLaunchStream ? runtime.queuedAtTail : runtime.queued).push_back(std::move(work));
    return cudaSuccess;
}

std::uint64_t launchChild(Caller& caller) {
    GlobalMemory& memory = caller.launch().memory;
    auto prepared = caller.launch().runtime.prepared.extract(caller.takeLong());
    if (!prepared)
        return caller.lastError() = cudaErrorInvalidValue;
    ChildLaunch& child = prepared.mapped();
    const std::string_view filled = asText(memory.bytesAt(prepared.key(), parameterBufferBytes));
    child.parameters.assign(filled.begin(), filled.begin() + (filled.find_last_not_of('\0') + 1));
    memory.free(prepared.key());
    try {
        const DeviceInfo device = simulatorInfo();
        checkLaunchLimits({.grid = child.grid, .block = child.block, .sharedBytes = child.sharedBytes}, device,
                          {device.maxThreadsPerBlock});
    } catch (const LaunchRefused&) {
        return caller.lastError() = cudaErrorInvalidConfiguration;
    }
    return enqueue(caller, std::move(child));
}

std::uint64_t copyLater(Caller& caller) {
    const DeviceAddress target = caller.takeLong();
    const DeviceAddress source = caller.takeLong();
    const std::uint64_t bytes = caller.takeLong();
    caller.takeWord(); // The kind.
    return enqueue(caller, ChildCopy{{target, bytes}, source});
}

std::uint64_t fillLater(Caller& caller) {
    const DeviceAddress target = caller.takeLong();
    const auto value = static_cast<std::uint8_t>(caller.takeWord());
    return enqueue(caller, ChildFill{{target, caller.takeLong()}, value});
}

template <bool Clears>
std::uint64_t readLastError(Caller& caller) {
    return Clears ? std::exchange(caller.lastError(), cudaSuccess) : caller.lastError();
}

std::uint64_t describeError(Caller& caller) {
    const std::uint32_t error = caller.takeWord();
    const std::string_view text = error == cudaSuccess                     ? "no error"
                                  : error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                  : error == cudaErrorMemoryAllocation     ? "out of memory"
                                                                           : "invalid argument";
    DeviceAddress& address = caller.launch().runtime.texts[text];
    if (GlobalMemory& memory = caller.launch().memory; address == 0) {
        address = memory.allocate({"a string literal", text.size() + 1}).value();
        std::ranges::copy(text, memory.bytesAt(address, text.size()).begin());
    }
    return address;
}

/// Also makes a stream or an event: all queued work runs in order, so any handle will do.
template <std::uint64_t Value, unsigned Bytes>
std::uint64_t answerWith(Caller& caller) {
    caller.store(caller.takeLong(), Value, Bytes);
    return cudaSuccess;
}

/// The stand-in runtime makes a condition's handle the address of its value.
std::uint64_t setCondition(Caller& caller) {
    const DeviceAddress condition = caller.takeLong();
    caller.store(condition, caller.takeWord(), sizeof(std::uint32_t));
    return 0;
}

std::uint64_t succeed(Caller& /*caller*/) {
    return cudaSuccess;
}

struct RuntimeFunction {
    std::string_view name;
    std::size_t argumentWords;
    std::uint64_t (*call)(Caller&);
};

constexpr std::uint64_t anyHandle = 0x100;
constexpr auto runtimeFunctions = std::to_array<RuntimeFunction>({
    {"malloc", 2, allocate},
    {"free", 2, release},
    {"__nv_aligned_device_malloc_impl", 4, allocate},
    {"cudaGraphSetConditional", 3, setCondition},
    {"__cudaCDP2Malloc", 4, allocateInto},
    {"__cudaCDP2Free", 2, release},
    {"__cudaCDP2GetParameterBufferV2", 9, prepareLaunch},
    {"__cudaCDP2LaunchDeviceV2", 4, launchChild},
    {"__cudaCDP2MemcpyAsync", 9, copyLater},
    {"__cudaCDP2MemsetAsync", 7, fillLater},
    {"__cudaCDP2GetLastError", 0, readLastError<true>},
    {"__cudaCDP2PeekAtLastError", 0, readLastError<false>},
    {"__cudaCDP2GetErrorString", 1, describeError},
    {"__cudaCDP2GetDevice", 2, answerWith<0, 4>},
    {"__cudaCDP2GetDeviceCount", 2, answerWith<1, 4>},
    {"__cudaCDP2StreamCreateWithFlags", 3, answerWith<anyHandle, 8>},
    {"__cudaCDP2EventCreateWithFlags", 3, answerWith<anyHandle, 8>},
    {"__cudaCDP2StreamDestroy", 2, succeed},
    {"__cudaCDP2StreamWaitEvent", 5, succeed},
    {"__cudaCDP2EventRecord", 4, succeed},
    {"__cudaCDP2EventDestroy", 2, succeed},
});

/// The step's `mode` is the function's place in the table.
void callRuntime(Warp& warp, const Instruction& step) {
    forEachLane(warp.active, [&](unsigned lane) {
        Caller caller(warp, step, lane);
        const std::uint64_t result = runtimeFunctions.at(step.mode).call(caller);
        warp.registers.slots<std::uint32_t>(step.operands[1])[lane] = static_cast<std::uint32_t>(result >> 32U);
        warp.registers.slots<std::uint32_t>(step.operands[0])[lane] = static_cast<std::uint32_t>(result);
    });
}

} // namespace

bool emitRuntimeCall(Decoder& decoder, std::string_view name, const CallSite& call) {
    const auto* function =
        std::ranges::find(runtimeFunctions, name.substr(0, name.find("_ptsz")), &RuntimeFunction::name);
    if (function == runtimeFunctions.end())
        return false;
    std::vector<Operand> operands{decoder.temporary(b32Type), decoder.temporary(b32Type)};
    for (std::uint32_t word = 0; !call.results.empty() && word < std::min(call.results[0].words, 2U); ++word)
        operands[word] = call.results[0].word(word);
    for (const ParameterSlots& argument : call.arguments) {
        for (std::uint32_t word = 0; word < argument.words; ++word)
            operands.push_back(argument.word(word));
    }
    if (operands.size() != 2 + function->argumentWords)
        Decoder::refuse();
    decoder.emit(plain(callRuntime), std::move(operands),
                 static_cast<std::uint32_t>(function - runtimeFunctions.begin()));
    decoder.function().program().program().usesRuntime = true;
    return true;
}

} // namespace kp::sim
