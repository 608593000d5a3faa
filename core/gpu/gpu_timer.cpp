#include "core/gpu/gpu_timer.h"

#include "core/base/this_process.h"
#include "core/device/sampling.h"
#include "core/device/statistics.h"
#include "core/gpu/hardware_counters.h"
#include "core/toolkit/shared_library.h"

#include <numeric>

namespace kp {
namespace {

/// Memory that is written before a sample to push everything else out of L2. It has none for a warm L2.
class L2Scrub {
public:
    // Twice the size of L2, since its replacement is not strictly least-recently-used.
    L2Scrub(L2State state, const DeviceInfo& device)
        : m_bytes(state == L2State::Cold ? 2ULL * device.l2Bytes : 0),
          m_memory(m_bytes > 0 ? DeviceMemory(m_bytes) : DeviceMemory()) {}

    void enqueue() const {
        if (m_bytes > 0)
            KP_CUDA(cuMemsetD8Async, m_memory.address(), 0, m_bytes, nullptr);
    }

private:
    std::uint64_t m_bytes;
    DeviceMemory m_memory;
};

class JobSampler : public SampleSource {
public:
    struct Bench {
        LaunchClock& clock;
        ServiceKernels& services;
        const L2Scrub& scrub;
        const RunControl& control;
    };

    JobSampler(GpuJob& job, std::vector<const Snapshot*> restored, const Bench& bench)
        : m_job(job), m_restored(std::move(restored)), m_bench(bench), m_stepsUs(job.plan().stepCount()) {}

    std::vector<double> takeSamples(std::size_t count) override {
        const OutputCapture discarded; // The user has seen the first launch's printf.
        m_bench.control.onKernel(true);
        std::vector<std::size_t> steps;
        for (std::size_t sample = 0; sample < count; ++sample) {
            m_bench.clock.expectWork(m_restored.size());
            for (const Snapshot* snapshot : m_restored)
                snapshot->restore();
            steps.clear();
            m_job.enqueue([&](GpuLaunch& launch, const KernelCall& call) {
                if (steps.empty())
                    m_bench.scrub.enqueue();
                steps.push_back(call.step);
                const auto isTexture = [](const BufferArgument& each) {
                    return std::holds_alternative<TextureOptions>(each.kind);
                };
                m_bench.clock.expectWork(2 * std::ranges::count_if(call.buffers, isTexture));
                m_bench.clock.enqueue(launch);
            });
        }
        const std::vector<double> durations = m_bench.clock.takeDurations();
        m_bench.control.onKernel(false);

        std::vector<double> totals(count);
        for (std::vector<double>& step : m_stepsUs)
            step.resize(step.size() + count);
        for (std::size_t launch = 0; launch < durations.size(); ++launch) {
            std::vector<double>& step = m_stepsUs[steps[launch % steps.size()]];
            step[step.size() - count + launch / steps.size()] += durations[launch];
            totals[launch / steps.size()] += durations[launch];
        }
        return totals;
    }

    double clockMHz() override { return m_bench.services.clockMHz(); }
    double elapsedMilliseconds() override { return m_watch.milliseconds(); }

    /// Over the last `samples`, which leaves the warm-up out.
    std::vector<double> stepMedians(std::size_t samples) const {
        std::vector<double> medians;
        medians.reserve(m_stepsUs.size());
        for (const std::vector<double>& step : m_stepsUs)
            medians.push_back(summarize(std::span(step).last(samples)).median);
        return medians;
    }

private:
    GpuJob& m_job;
    std::vector<const Snapshot*> m_restored;
    Bench m_bench;
    std::vector<std::vector<double>> m_stepsUs;
    Stopwatch m_watch;
};

/// The two cost about the same at this size of grid; docs/internals/benchmarks.md has the measurements.
CuptiTracer::Mode tracingFor(std::span<GpuJob* const> jobs, const DeviceInfo& device) {
    constexpr std::uint64_t blocksPerMultiprocessor = 256;
    for (const GpuJob* job : jobs) {
        for (const KernelCall& call : job->plan().calls) {
            if (call.launch.grid.volume() > blocksPerMultiprocessor * device.multiprocessors)
                return CuptiTracer::Mode::Serial;
        }
    }
    return CuptiTracer::Mode::Concurrent;
}

} // namespace

std::string GpuTimer::withClock(std::span<GpuJob* const> jobs, TimingMethod method,
                                const std::function<void(LaunchClock&)>& use) {
    std::string fallbackReason;
    if (method == TimingMethod::Cupti) {
        try {
            if (!m_cuptiLibrary)
                throw missing("the toolkit does not have it.");
            if (!m_tracer)
                m_tracer.emplace(*m_cuptiLibrary);
            use(*makeCuptiClock(*m_tracer, tracingFor(jobs, m_device)));
            return {};
        } catch (const DriverError&) {
            throw;
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled)
                throw;
            fallbackReason = error.what();
        }
    }
    use(*makeEventClock(m_services));
    return fallbackReason;
}

Timing GpuTimer::measure(GpuJob& job, const TimingOptions& options, const RunControl& control) {
    constexpr double staysWarmMilliseconds = 500;
    const bool isWarm = m_sinceMeasuring && m_sinceMeasuring->milliseconds() < staysWarmMilliseconds;
    const L2Scrub scrub(options.l2, m_device);
    Timing timing;
    const std::string fallbackReason = withClock(std::array{&job}, options.method, [&](LaunchClock& clock) {
        JobSampler sampler(job, {job.spoilt().begin(), job.spoilt().end()}, {clock, m_services, scrub, control});
        timing = options.brief ? sampleBriefly(sampler, *options.brief, isWarm, m_device.boostClockMHz, control.stop)
                               : sampleUntilStable(sampler, m_device.boostClockMHz, control.stop);
        if (job.plan().launchCount() > 1)
            timing.stepsUs = sampler.stepMedians(timing.samplesUs.size());
    });
    timing.method = fallbackReason.empty() ? options.method : TimingMethod::Events;
    timing.fallbackReason = fallbackReason;
    timing.l2 = options.l2;
    m_sinceMeasuring.emplace();
    return timing;
}

std::vector<std::vector<double>> GpuTimer::race(std::span<GpuJob* const> jobs, const TimingOptions& options,
                                                const RunControl& control) {
    // The jobs share the buffers that they describe alike, so that none is favoured by where its data lies.
    std::vector<const Snapshot*> spoilt;
    for (const GpuJob* job : jobs) {
        for (const Snapshot* snapshot : job->spoilt()) {
            if (std::ranges::count(spoilt, snapshot) == 0)
                spoilt.push_back(snapshot);
        }
    }
    const L2Scrub scrub(options.l2, m_device);
    std::vector<std::vector<double>> rounds;
    withClock(jobs, options.method, [&](LaunchClock& clock) {
        std::deque<JobSampler> samplers;
        std::vector<SampleSource*> sources;
        for (GpuJob* job : jobs) {
            std::vector<const Snapshot*> restored = job->variables();
            restored.insert(restored.begin(), spoilt.begin(), spoilt.end());
            sources.push_back(&samplers.emplace_back(*job, std::move(restored),
                                                     JobSampler::Bench{clock, m_services, scrub, control}));
        }
        rounds = sampleInTurns(sources, m_device.boostClockMHz, control.stop);
        sources.front()->takeSamples(1);
    });
    return rounds;
}

CounterReadings GpuTimer::readCounters(GpuJob& job, const CounterRequest& request, const RunControl& control) {
    if (!m_cuptiLibrary)
        throw missing("The counters need CUPTI, which the toolkit does not have.");
    const L2Scrub scrub(request.l2, m_device);
    const Replay replay = [&](const std::function<void()>& start, const std::function<void()>& stop) {
        throwIfStopped(control.stop);
        const OutputCapture discarded;
        control.onKernel(true);
        for (const Snapshot* snapshot : job.spoilt())
            snapshot->restore();
        scrub.enqueue();
        bool isDue = true;
        job.enqueue([&](GpuLaunch& launch, const KernelCall& call) {
            if (call.step != request.step || !std::exchange(isDue, false))
                return launch.enqueue();
            KP_CUDA(cuCtxSynchronize, );
            start();
            launch.enqueue();
            KP_CUDA(cuCtxSynchronize, );
            stop();
        });
        KP_CUDA(cuCtxSynchronize, );
        control.onKernel(false);
    };
    const auto problemOf = [&](const std::function<void()>& read) -> std::string {
        try {
            read();
            return {};
        } catch (const DriverError&) {
            throw;
        } catch (const Error& error) {
            replay([] {}, [] {}); // One may have ended half way, and the buffers must hold a whole result.
            return error.what();
        }
    };
    CounterReadings readings;
    m_tracer.reset(); // Sampling starts CUPTI afresh.
    readings.stallProblem = problemOf([&] { readings.stalls = sampleStalls(*m_cuptiLibrary, replay); });
    const std::string problem =
        problemOf([&] { readings.values = readUnitCounters(*m_cuptiLibrary, m_device.id.index, replay); });
    if (!problem.empty())
        throw missing("{}", problem);
    return readings;
}

} // namespace kp
