#include "core/worker/server.h"

#include "core/base/limits.h"
#include "core/base/this_process.h"
#include "core/compile/adapt/adapting_compiler.h"
#include "core/compile/compiler_choice.h"
#include "core/compile/nvcc/nvcc_options.h"
#include "core/gpu/device_list.h"
#include "core/gpu/gpu_device.h"
#include "core/gpu/gpu_runner.h"
#include "core/sim/simulator.h"
#include "core/sim/simulator_runner.h"
#include "core/worker/inbox.h"

namespace kp {
namespace {

using namespace protocol;

class Handler {
public:
    explicit Handler(const ToolkitSearch& toolkit) : m_toolkit(toolkit) {}

    ReplyBody handle(const RequestBody& request, RunControl control) {
        m_control = std::move(control);
        return std::visit([this](const auto& body) -> ReplyBody { return answer(body); }, request);
    }

private:
    static Done answer(const Cancel& /*request*/) { return {}; }
    static Done answer(const DataPart& /*request*/) { return {}; }
    static Done answer(const Restart& /*request*/) { return {}; }
    static Done answer(const KeepAlive& /*request*/) { return {}; }
    static DeviceList answer(const ListDevices& /*request*/) { return listGpus(); }
    std::vector<int> answer(const ListCapabilities& /*request*/) { return compiler().supportedCapabilities(); }
    CompileOutput answer(const CompileRequest& request) { return compiler().compile(request, m_control.stop); }
    RunResult answer(const LaunchPlan& plan) { return results().launch(plan, m_control); }
    TimingResult answer(const TimingOptions& options) { return runner().measure(options, m_control); }
    RaceResult answer(const Race& request) { return runner().race(request.others, request.options, m_control); }
    Ceilings answer(const MeasureCeilings& /*request*/) { return runner().measureCeilings(m_control); }
    CounterReadings answer(const CounterRequest& request) { return runner().readCounters(request, m_control); }
    CheckOutcome answer(const CheckPlan& plan) { return results().check(plan, m_control.stop); }
    Found answer(const FindResults& request) { return {results().holds(request.id)}; }

    Done answer(const KeepResults& request) {
        results().keep(request.id, request.given, m_control.stop);
        return {};
    }

    Bytes answer(const ReadBuffer& request) {
        return results().read(request.buffer, request.layer, request.offset, request.count);
    }

    ValueSummary answer(const Summarize& request) {
        return results().summarize(request.view, request.mostBins, m_control.stop);
    }

    Bytes answer(const MakeThumbnail& request) {
        const std::vector<double> values = results().thumbnail(request.view, request.viewport, m_control.stop);
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
        return {bytes, bytes + values.size() * sizeof(double)};
    }

    std::optional<DeviceRange> answer(const Allocation& allocation) {
        const std::optional<DeviceAddress> address = device().allocate(allocation);
        return address ? std::optional(DeviceRange{*address, allocation.bytes}) : std::nullopt;
    }

    Done answer(const FreeMemory& request) {
        device().free(request.allocation);
        return {};
    }

    Done answer(const WriteMemory& request) {
        device().write(request.target, request.bytes);
        return {};
    }

    Bytes answer(const ReadMemory& request) {
        Bytes bytes(request.range.bytes);
        device().read(request.range.address, bytes);
        return bytes;
    }

    ModuleId answer(const ModuleImage& image) { return device().load(image); }

    std::optional<DeviceRange> answer(const FindVariable& request) {
        return device().findVariable(request.module, request.symbol);
    }

    TextureHandle answer(const TextureImage& image) { return device().createTexture(image); }

    Bytes answer(const TensorMap& map) { return device().encodeTensorMap(map); }

    Done answer(const DestroyTexture& request) {
        device().destroyTexture(request.texture);
        return {};
    }

    RunResult answer(const LaunchKernel& request) {
        return device().launch(request.module, request.launch, request.simulation, m_control);
    }

    Done answer(const OpenDevice& request) {
        if (m_device)
            throw systemFailure("This worker already has a device.");
        if (request.kind == DeviceKind::Simulator) {
            m_device = std::make_unique<Simulator>();
            m_runner = makeSimulatorRunner();
        } else {
            auto gpu = std::make_unique<GpuDevice>(request.index);
            m_runner = makeGpuRunner(*gpu, m_toolkit.found ? m_toolkit.found->cupti : std::nullopt);
            m_device = std::move(gpu);
        }
        return {};
    }

    Compiler& compiler() {
        if (!m_compiler)
            m_compiler.emplace(m_toolkit.required(), m_choice.emplace(m_toolkit.required()));
        return *m_compiler;
    }

    Device& device() {
        if (!m_device)
            throw systemFailure("This worker has no device open.");
        return *m_device;
    }

    PlanRunner& runner() {
        device();
        return *m_runner;
    }

    ResultKeeper& results() {
        if (!m_results)
            m_results.emplace(runner());
        return *m_results;
    }

    const ToolkitSearch& m_toolkit;
    RunControl m_control;
    std::optional<CompilerChoice> m_choice;
    std::optional<AdaptingCompiler> m_compiler;
    std::unique_ptr<Device> m_device;
    std::unique_ptr<PlanRunner> m_runner;
    std::optional<ResultKeeper> m_results;
};

/// Variables such as NVRTC_APPEND_FLAGS change what NVRTC builds, and are in no cache key.
void isolateCompiler() {
    const auto keyed = nvccEnvironment();
    keepOnlyEnvironment({"PATH", "HOME", "TMPDIR"});
    for (const auto& [name, value] : keyed)
        setEnvironmentVariable(name.c_str(), value);
    setEnvironmentVariable("CUDA_VISIBLE_DEVICES", "");
    limitMemory(limits::compilerMemoryBytes);
}

} // namespace

void serveAsWorker(WorkerRole role, const ToolkitSearch& toolkit) {
    ignoreInterrupts();
    if (role == WorkerRole::Compile)
        isolateCompiler();
    // A hit in the driver's own cache would lose the compiler's log and hide the true load time.
    setEnvironmentVariable("CUDA_CACHE_DISABLE", "1");
    const StandardStreams streams = claimStandardStreams();
    streams.output.writeAll(asBytes(fmt::format("{}{}\n", greetingStart, version)));

    Handler handler(toolkit);
    Inbox inbox(streams);
    for (;;) {
        const Inbox::Job job = inbox.take();
        const auto reply = [&](ReplyBody body) {
            try {
                send(streams.output, Reply{job.request.id, std::move(body)});
            } catch (const std::system_error&) { // The client has gone.
                std::_Exit(0);
            }
        };
        try {
            reply(
                handler.handle(job.request.body, {.stop = job.stop,
                                                  .onKernel = [&](bool isRunning) { reply(KernelState{isRunning}); },
                                                  .onProgress = [&](double fraction) { reply(Progress{fraction}); }}));
        } catch (const std::exception& failure) {
            reply(Failure::of(failure));
        }
    }
}

} // namespace kp
