#include "core/gpu/gpu_runner.h"

#include "core/base/limits.h"
#include "core/base/units.h"
#include "core/device/launch_limits.h"
#include "core/gpu/ceilings.h"
#include "core/gpu/faults.h"
#include "core/gpu/gpu_device.h"
#include "core/gpu/gpu_timer.h"
#include "core/gpu/module_cache.h"
#include "core/gpu/printf_count.h"

#include <algorithm>

namespace kp {
namespace {

class GpuRunner : public PlanRunner {
public:
    GpuRunner(GpuDevice& device, std::optional<fs::path> cuptiLibrary)
        : m_info(device.info()), m_modules(m_services), m_buffers(m_services),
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
        const bool prints =
            std::ranges::any_of(plan.calls, [](const KernelCall& call) { return call.launch.traits.prints; });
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

    RaceResult race(std::span<const LaunchPlan> others, const TimingOptions& options,
                    const RunControl& control) override {
        std::vector<std::unique_ptr<GpuJob>> loaded;
        std::vector<GpuJob*> jobs{&completed()};
        for (const LaunchPlan& plan : others) {
            for (const Snapshot* snapshot : jobs.back()->spoilt())
                snapshot->restore();
            GpuJob& job = *jobs.emplace_back(loaded.emplace_back(load(plan)).get());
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

    CounterReadings readCounters(const CounterRequest& request, const RunControl& control) override {
        return m_timer.readCounters(completed(), request, control);
    }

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

    static RunResult launchOnce(GpuJob& job, const RunControl& control) {
        return runToEnd([&] { job.enqueue(); }, control);
    }

    DeviceInfo m_info;
    ServiceKernels m_services;
    ModuleCache m_modules;
    BufferSet m_buffers;
    GpuTimer m_timer;
    std::unique_ptr<GpuJob> m_completed;
};

} // namespace

std::unique_ptr<PlanRunner> makeGpuRunner(GpuDevice& device, std::optional<fs::path> cuptiLibrary) {
    return std::make_unique<GpuRunner>(device, std::move(cuptiLibrary));
}

} // namespace kp
