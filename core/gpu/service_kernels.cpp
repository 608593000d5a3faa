#include "core/gpu/service_kernels.h"

#include "core/base/bytes.h"

#include <algorithm>

namespace kp {
namespace {

constexpr const char* servicePtx = R"(
.version 6.0
.target sm_50
.address_size 64

// Adds a hash of each unit and its index to *sum. A unit is 8 bytes, or 1 where `wide` is 0.
.visible .entry kernelpad_service_checksum(.param .u64 data, .param .u64 units, .param .u32 wide, .param .u64 sum)
{
    .reg .pred done, isWide;
    .reg .u32 block, width, thread, blocks, flag;
    .reg .u64 base, count, target, index, step, at, word, mixed, total;
    ld.param.u64 base, [data];
    ld.param.u64 count, [units];
    ld.param.u32 flag, [wide];
    ld.param.u64 target, [sum];
    setp.ne.u32 isWide, flag, 0;
    mov.u32 block, %ctaid.x;
    mov.u32 width, %ntid.x;
    mov.u32 thread, %tid.x;
    mov.u32 blocks, %nctaid.x;
    mad.lo.u32 thread, block, width, thread;
    cvt.u64.u32 index, thread;
    mul.wide.u32 step, blocks, width;
    mov.u64 total, 0;
NEXT:
    setp.ge.u64 done, index, count;
    @done bra FINISH;
    @isWide mad.lo.u64 at, index, 8, base;
    @!isWide add.u64 at, index, base;
    @isWide ld.global.u64 word, [at];
    @!isWide ld.global.u8 word, [at];
    mad.lo.u64 word, index, 0x9E3779B97F4A7C15, word;
    shr.u64 mixed, word, 30;
    xor.b64 word, word, mixed;
    mul.lo.u64 word, word, 0xBF58476D1CE4E5B9;
    shr.u64 mixed, word, 27;
    xor.b64 word, word, mixed;
    mul.lo.u64 word, word, 0x94D049BB133111EB;
    shr.u64 mixed, word, 31;
    xor.b64 word, word, mixed;
    add.u64 total, total, word;
    add.u64 index, index, step;
    bra NEXT;
FINISH:
    setp.eq.u64 done, total, 0;
    @!done red.global.add.u64 [target], total;
    ret;
}

// Stores the cycles and the nanoseconds between two ticks of the global timer that are at least 100 us apart.
.visible .entry kernelpad_service_clock(.param .u64 result)
{
    .reg .pred waiting;
    .reg .u64 target, before, start, time, firstCycle, cycles;
    ld.param.u64 target, [result];
    mov.u64 before, %globaltimer;
TICK:
    mov.u64 start, %globaltimer;
    setp.eq.u64 waiting, start, before;
    @waiting bra TICK;
    mov.u64 firstCycle, %clock64;
SPIN:
    mov.u64 time, %globaltimer;
    sub.u64 time, time, start;
    setp.lt.u64 waiting, time, 100000;
    @waiting bra SPIN;
    mov.u64 cycles, %clock64;
    sub.u64 cycles, cycles, firstCycle;
    st.global.u64 [target], cycles;
    st.global.u64 [target+8], time;
    ret;
}

// Waits for the host to set *flag. It gives up after 200 ms, in case the host is itself waiting for the stream.
.visible .entry kernelpad_service_hold(.param .u64 flag)
{
    .reg .pred waiting;
    .reg .u32 released;
    .reg .u64 source, start, time;
    ld.param.u64 source, [flag];
    mov.u64 start, %globaltimer;
SPIN:
    ld.volatile.global.u8 released, [source];
    mov.u64 time, %globaltimer;
    sub.u64 time, time, start;
    setp.lt.u64 waiting, time, 200000000;
    setp.eq.and.u32 waiting, released, 0, waiting;
    @waiting bra SPIN;
    ret;
}
)";

} // namespace

ServiceKernels::ServiceKernels() : m_module(loadPtx(servicePtx)), m_mailbox(2 * sizeof(std::uint64_t)) {}

CUfunction ServiceKernels::function(std::string_view name) const {
    CUfunction found = nullptr;
    KP_CUDA(cuModuleGetFunction, &found, m_module.get(), std::string(namePrefix).append(name).c_str());
    return found;
}

std::vector<std::uint64_t> ServiceKernels::checksums(std::span<const DeviceRange> ranges) {
    constexpr std::uint64_t word = sizeof(std::uint64_t);
    std::vector<std::uint64_t> sums(ranges.size());
    if (ranges.empty())
        return sums;
    if (ranges.size() > m_sumCapacity) {
        m_sums = DeviceMemory(2 * ranges.size() * word);
        m_sumCapacity = 2 * ranges.size();
    }
    KP_CUDA(cuMemsetD8Async, m_sums.address(), 0, ranges.size() * word, nullptr);

    CUfunction checksum = function("checksum");
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        const auto add = [&](CUdeviceptr start, std::uint64_t units, std::uint32_t isWide) {
            constexpr unsigned threads = 256;
            const auto blocks =
                static_cast<unsigned>(std::min<std::uint64_t>(units / (std::uint64_t{16} * threads) + 1, 1024));
            if (units > 0)
                launchPlainly(checksum, blocks, threads, start, units, isWide, m_sums.address() + index * word);
        };
        const auto [address, bytes] = ranges[index];
        const std::uint64_t words = address % word == 0 ? bytes / word : 0;
        add(address, words, 1);
        add(address + words * word, bytes - words * word, 0);
    }
    KP_CUDA(cuMemcpyDtoH, sums.data(), m_sums.address(), sums.size() * word);
    return sums;
}

double ServiceKernels::clockMHz() {
    launchPlainly(function("clock"), 1, 1, m_mailbox.deviceAddress());
    KP_CUDA(cuCtxSynchronize, );
    const auto [cycles, nanoseconds] = loadRaw<std::array<std::uint64_t, 2>>(m_mailbox.bytes().data());
    return 1000 * static_cast<double>(cycles) / static_cast<double>(nanoseconds);
}

ServiceKernels::Hold::Hold(ServiceKernels& kernels) : m_isReleased(kernels.m_mailbox.bytes().data()) {
    *m_isReleased = 0;
    launchPlainly(kernels.function("hold"), 1, 1, kernels.m_mailbox.deviceAddress());
}

ServiceKernels::Hold::~Hold() {
    *m_isReleased = 1;
}

} // namespace kp
