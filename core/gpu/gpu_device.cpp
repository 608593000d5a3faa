#include "core/gpu/gpu_device.h"

#include "core/base/limits.h"
#include "core/base/this_process.h"
#include "core/base/units.h"
#include "core/device/launch_limits.h"
#include "core/gpu/ceilings.h"
#include "core/gpu/device_list.h"
#include "core/gpu/faults.h"
#include "core/gpu/gpu_timer.h"
#include "core/gpu/module_cache.h"
#include "core/gpu/printf_count.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::size_t assertOutputBytes = 16U << 10U;

/// Ends at a line where the text had to be cut.
std::string shortened(std::string text, std::size_t limitBytes) {
    if (text.size() > limitBytes) {
        const auto lineEnd = text.rfind('\n', limitBytes - 1);
        text.resize(lineEnd == std::string::npos ? limitBytes : lineEnd + 1);
    }
    return text;
}

class PreparedContext : Context {
public:
    explicit PreparedContext(unsigned index) : Context(index) { enlargePrintfRing(); }
};

class GpuDevice : public Device {
public:
    GpuDevice(unsigned index, std::optional<fs::path> cuptiLibrary)
        : m_info(describeGpu(index)), m_context(index), m_modules(m_services), m_buffers(m_services),
          m_timer(m_info, m_services, std::move(cuptiLibrary)) {}

    RunResult launch(const LaunchPlan& plan, const RunControl& control) override {
        std::unique_ptr<GpuJob> former = std::exchange(m_completed, nullptr);
        if (former && !plan.canContinue(former->plan()))
            former.reset();
        std::unique_ptr<GpuJob> job = former ? std::make_unique<GpuJob>(plan, former->module(), m_info) : load(plan);
        if (!former)
            m_buffers.keepOnly(plan.buffers);
        job->attach(m_buffers, m_services, control.stop, former.get());

        const Stopwatch watch;
        RunResult result = launchOnce(*job, control);
        const bool prints = std::ranges::any_of(plan.calls, [](const KernelCall& call) { return call.traits.prints; });
        const bool mayHaveLostOutput =
            prints && !former && !result.isOutputCut && couldFillPrintfRing(watch.milliseconds());
        result.moduleLoad = job->module()->load;
        result.resources = job->resources();
        if (result.isCompleted) {
            job->findWrites(m_services, result);
            if (mayHaveLostOutput)
                result.isOutputCut =
                    countPrintfCalls(*job, m_info, m_buffers, m_services, control) >= limits::printfCalls;
            m_completed = std::move(job);
        }
        return result;
    }

    TimingResult measure(const TimingOptions& options, const RunControl& control) override {
        try {
            return {.timing = m_timer.measure(completed(), options, control)};
        } catch (const DriverError& error) {
            return {.failure = faultWhileRepeating(error)};
        }
    }

    RaceResult race(std::span<const LaunchPlan> rivals, const TimingOptions& options,
                    const RunControl& control) override {
        std::vector<std::unique_ptr<GpuJob>> others;
        std::vector<GpuJob*> jobs{&completed()};
        for (const LaunchPlan& plan : rivals) {
            for (const Snapshot* snapshot : jobs.back()->spoilt())
                snapshot->restore();
            GpuJob& job = *jobs.emplace_back(others.emplace_back(load(plan)).get());
            job.attach(m_buffers, m_services, control.stop);
            RunResult result = launchOnce(job, control);
            if (result.isCompleted)
                job.findWrites(m_services, result);
            if (!result.findings.empty())
                return {.failure = result.findings.front()};
        }
        try {
            return {m_timer.race(jobs, options, control)};
        } catch (const DriverError& error) {
            return {.failure = faultWhileRepeating(error)};
        }
    }

    Ceilings measureCeilings(const RunControl& control) override { return kp::measureCeilings(m_info, control.stop); }

    void readInto(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<std::uint8_t> target) override {
        completed().read(buffer, moment, offset, target);
    }

private:
    GpuJob& completed() const {
        if (!m_completed)
            throw badInput("There is no completed launch to time or to read from.");
        return *m_completed;
    }

    std::unique_ptr<GpuJob> load(const LaunchPlan& plan) {
        checkTarget(plan.module.target, m_info);
        return std::make_unique<GpuJob>(plan, m_modules.acquire(plan.module, plan.first().symbol), m_info);
    }

    /// Throws the error again where no kernel caused it.
    static Finding faultWhileRepeating(const DriverError& error) {
        auto fault = describeFault(error.result(), "");
        if (!fault)
            throw error;
        fault->message += " The first launch had passed; this happened while repeating it for timing.";
        return *fault;
    }

    static CUresult runToEnd(GpuJob& job) {
        try {
            job.enqueue();
        } catch (const DriverError& error) { // An early launch's fault shows when a later one is queued.
            if (!describeFault(error.result(), ""))
                throw;
        }
        return DriverApi::instance().cuCtxSynchronize();
    }

    static RunResult launchOnce(GpuJob& job, const RunControl& control) {
        KP_CUDA(cuCtxSynchronize, );
        if (control.stop.stop_requested())
            throw cancelled();
        const OutputCapture capture;
        control.onKernel(true);
        const CUresult outcome = runToEnd(job);
        control.onKernel(false);

        std::string output = capture.standardOutput(2 * limits::printfBytes);
        RunResult result{.isCompleted = outcome == CUDA_SUCCESS,
                         .isOutputCut = output.size() > limits::printfBytes,
                         .assertOutput = shortened(capture.standardError(2 * assertOutputBytes), assertOutputBytes)};
        result.output = shortened(std::move(output), limits::printfBytes);
        if (auto fault = describeFault(outcome, result.assertOutput))
            result.findings.push_back(std::move(*fault));
        else
            DriverApi::instance().check(outcome, "Running the kernel");
        return result;
    }

    DeviceInfo m_info;
    PreparedContext m_context;
    ServiceKernels m_services;
    ModuleCache m_modules;
    BufferSet m_buffers;
    GpuTimer m_timer;
    std::unique_ptr<GpuJob> m_completed;
};

} // namespace

std::unique_ptr<Device> openGpu(unsigned index, std::optional<fs::path> cuptiLibrary) {
    return std::make_unique<GpuDevice>(index, std::move(cuptiLibrary));
}

} // namespace kp
