#include "core/gpu/printf_count.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/text.h"

namespace kp {
namespace {

constexpr std::size_t ringBytesPerCall = 256;
constexpr const char* counterName = "kernelpad_printf_calls";
constexpr std::string_view standInName = "kernelpad_count_printf";

constexpr std::string_view standIn = R"(
.visible .global .align 8 .u64 kernelpad_printf_calls;
.func (.param .b32 result) kernelpad_count_printf(.param .b64 format, .param .b64 values)
{
    red.global.add.u64 [kernelpad_printf_calls], 1;
    st.param.b32 [result], 0;
    ret;
}
)";

/// The PTX with the declaration of vprintf replaced by the stand-in.
std::optional<std::string> withCountingPrintf(std::string_view original) {
    std::string ptx = replaceAll(original, "vprintf", standInName);
    const auto name = ptx.find(fmt::format(") {}\n", standInName));
    const auto start = ptx.rfind(".extern", name);
    const auto end = ptx.find(';', name);
    if (start == std::string::npos || end == std::string::npos)
        return std::nullopt;
    return ptx.replace(start, end + 1 - start, standIn);
}

} // namespace

void enlargePrintfRing() {
    KP_CUDA(cuCtxSetLimit, CU_LIMIT_PRINTF_FIFO_SIZE, limits::printfCalls * ringBytesPerCall);
}

/// A full ring took over 400 ms to print on an H200's host.
bool couldFillPrintfRing(double milliseconds) {
    return milliseconds > 20;
}

std::optional<std::uint64_t> countPrintfCalls(const GpuJob& job, const DeviceInfo& device, BufferSet& buffers,
                                              ServiceKernels& services, const RunControl& control) {
    const auto ptx = withCountingPrintf(job.plan().module.ptx);
    if (!ptx)
        return std::nullopt;
    LaunchPlan copy = job.plan();
    for (KernelCall& call : copy.calls)
        call.launch.symbol = replaceAll(call.launch.symbol, "vprintf", standInName);
    const auto module = std::make_shared<LoadedModule>();
    std::optional<GpuJob> counting;
    std::vector<Snapshot> results;
    try {
        module->handle = loadPtx(ptx->c_str());
        counting.emplace(std::move(copy), module, device);
        counting->attach(buffers, services, control.stop);
        for (const Snapshot* input : job.spoilt())
            results.emplace_back(input->live(), services);
    } catch (const Error& obstacle) {
        log::warning("The calls of printf were not counted. {}", obstacle.what());
        return std::nullopt;
    }

    for (const Snapshot* input : job.spoilt())
        input->restore();
    control.onKernel(true);
    counting->enqueue();
    KP_CUDA(cuCtxSynchronize, );
    control.onKernel(false);
    for (const Snapshot& result : results)
        result.restore();
    KP_CUDA(cuCtxSynchronize, );

    CUdeviceptr counter = 0;
    std::uint64_t calls = 0;
    KP_CUDA(cuModuleGetGlobal, &counter, nullptr, module->handle.get(), counterName);
    KP_CUDA(cuMemcpyDtoH, &calls, counter, sizeof calls);
    return calls;
}

} // namespace kp
