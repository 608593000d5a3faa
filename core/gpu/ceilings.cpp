#include "core/gpu/ceilings.h"

#include "core/base/text.h"
#include "core/gpu/service_kernels.h"

namespace kp {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned probeBlocksPerMultiprocessor = 8;
/// Independent chains in each thread, which hide an instruction's latency.
constexpr unsigned chains = 8;
constexpr unsigned unrolling = 16;

/// Every kernel goes round its BODY `rounds` times, and then stores something of each chain where `out` is not null.
constexpr std::string_view frame = R"(
.version 7.0
.target TARGET
.address_size 64
.visible .entry kernelpad_service_ceiling(.param .u64 out, .param .u32 rounds, .param .u64 data, .param .u64 mask)
{
    .reg .pred more, wanted;
    .reg .u32 left, block, thread, blocks;
    .reg .b32 half;
    .reg .u64 target, base, limit, offset, step, at;
    .reg .TYPE v<32>, loaded<32>, factor;
    ld.param.u64 target, [out];
    ld.param.u32 left, [rounds];
    ld.param.u64 base, [data];
    ld.param.u64 limit, [mask];
    mov.u32 block, %ctaid.x;
    mov.u32 blocks, %nctaid.x;
    mov.u32 thread, %tid.x;
    mad.lo.u32 thread, block, 256, thread;
    mul.wide.u32 offset, thread, 16;
    mul.wide.u32 step, blocks, 4096;
    cvt.rn.TYPE.u32 factor, thread;
    mul.TYPE factor, factor, 1e-9;
    mov.u32 half, thread;
START
AGAIN:
BODY
    sub.u32 left, left, 1;
    setp.ne.u32 more, left, 0;
    @more bra AGAIN;
    setp.ne.u64 wanted, target, 0;
FINISH
    ret;
}
)";

template <typename Line>
std::string repeated(unsigned count, const Line& line) {
    std::string text;
    for (unsigned index = 0; index < count; ++index)
        text += line(index);
    return text;
}

class Probe {
public:
    Probe(const DeviceInfo& device, std::string_view target, std::string_view type, const std::string& body)
        : m_blocks(device.multiprocessors * probeBlocksPerMultiprocessor) {
        const std::string start =
            repeated(32, [](unsigned at) { return fmt::format("add.TYPE v{0}, factor, {0}.0;\n", at); });
        const std::string finish = repeated(
            32, [](unsigned at) { return fmt::format("@wanted st.global.TYPE [target+{}], v{};\n", 8 * at, at); });
        const std::string ptx =
            replaceAll(replaceAll(replaceAll(frame, "START", start), "BODY", body), "FINISH", finish);
        m_module = loadPtx(replaceAll(replaceAll(ptx, "TYPE", type), "TARGET", target).c_str());
        KP_CUDA(cuModuleGetFunction, &m_function, m_module.get(), "kernelpad_service_ceiling");
    }

    /// The most rounds of all threads together that it does in a second.
    double roundsPerSecond(const std::stop_token& stop, DeviceRange data = {}) const {
        constexpr double enoughSeconds = 0.004;
        constexpr int trials = 8;
        std::uint32_t rounds = 4;
        while (secondsFor(rounds, data) < enoughSeconds && rounds < (1U << 24U))
            rounds *= 2;
        double best = secondsFor(rounds, data);
        for (int trial = 1; trial < trials; ++trial) {
            throwIfStopped(stop);
            best = std::min(best, secondsFor(rounds, data));
        }
        return static_cast<double>(m_blocks) * threads * rounds / best;
    }

private:
    double secondsFor(std::uint32_t rounds, DeviceRange data) const {
        KP_CUDA(cuEventRecord, m_start.get(), nullptr);
        launchPlainly(m_function, m_blocks, threads, CUdeviceptr{0}, rounds, data.address, data.bytes - 1);
        KP_CUDA(cuEventRecord, m_end.get(), nullptr);
        KP_CUDA(cuCtxSynchronize, );
        float milliseconds = 0;
        KP_CUDA(cuEventElapsedTime, &milliseconds, m_start.get(), m_end.get());
        return milliseconds / 1000.0;
    }

    unsigned m_blocks;
    ModuleHandle m_module;
    CUfunction m_function = nullptr;
    EventHandle m_start = createEvent();
    EventHandle m_end = createEvent();
};

double fusedFlops(const DeviceInfo& device, std::string_view type, const std::stop_token& stop) {
    const std::string body = repeated(chains * unrolling, [](unsigned at) {
        return fmt::format("fma.rn.TYPE v{0}, v{0}, factor, factor;\n", at % chains);
    });
    return 2.0 * chains * unrolling * Probe(device, "sm_50", type, body).roundsPerSecond(stop);
}

double tensorFlops(const DeviceInfo& device, const std::stop_token& stop) {
    if (device.capability < 75)
        return 0;
    const bool isDeep = device.capability >= 80;
    const std::string body = repeated(chains * 4, [&](unsigned at) {
        const std::string sum = fmt::format("{{v{}, v{}, v{}, v{}}}", at % chains * 4, at % chains * 4 + 1,
                                            at % chains * 4 + 2, at % chains * 4 + 3);
        return fmt::format("mma.sync.aligned.m16n8k{1}.row.col.f32.f16.f16.f32 {0}, {2}, {0};\n", sum, isDeep ? 16 : 8,
                           isDeep ? "{half, half, half, half}, {half, half}" : "{half, half}, {half}");
    });
    const double flopsPerLane = 2.0 * 16 * 8 * (isDeep ? 16 : 8) / 32;
    return flopsPerLane * chains * 4 * Probe(device, isDeep ? "sm_80" : "sm_75", "f32", body).roundsPerSecond(stop);
}

/// Reads `bytes`, a power of two, round and round, past the first-level cache.
double readRate(const DeviceInfo& device, std::uint64_t bytes, const std::stop_token& stop) {
    constexpr unsigned loads = 4;
    const std::string body =
        repeated(loads,
                 [](unsigned at) {
                     return fmt::format(
                         "and.b64 at, offset, limit;\nadd.u64 at, at, base;\nadd.u64 offset, offset, step;\n"
                         "ld.global.cg.v4.f32 {{loaded{}, loaded{}, loaded{}, loaded{}}}, [at];\n",
                         4 * at, 4 * at + 1, 4 * at + 2, 4 * at + 3);
                 }) +
        repeated(4 * loads, [](unsigned at) { return fmt::format("add.f32 v{0}, v{0}, loaded{1};\n", at % 4, at); });
    const DeviceMemory data(bytes);
    KP_CUDA(cuMemsetD8Async, data.address(), 1, bytes, nullptr);
    return 16.0 * loads * Probe(device, "sm_50", "f32", body).roundsPerSecond(stop, {data.address(), bytes});
}

} // namespace

Ceilings measureCeilings(const DeviceInfo& device, const std::stop_token& stop) {
    std::size_t free = 0;
    std::size_t total = 0;
    KP_CUDA(cuMemGetInfo, &free, &total);
    const std::uint64_t l2 = std::max<std::uint64_t>(device.l2Bytes, 1U << 20U);
    const std::uint64_t large =
        std::bit_floor(std::min<std::uint64_t>(std::max<std::uint64_t>(64 * l2, 256U << 20U), free / 2));
    if (large < 4 * l2)
        throw badInput("Too little of the GPU's memory is free to measure its bandwidth.");
    return {.memoryBytes = readRate(device, large, stop),
            .l2Bytes = readRate(device, std::bit_floor(l2 / 3), stop),
            .singleFlops = fusedFlops(device, "f32", stop),
            .doubleFlops = fusedFlops(device, "f64", stop),
            .tensorFlops = tensorFlops(device, stop)};
}

} // namespace kp
