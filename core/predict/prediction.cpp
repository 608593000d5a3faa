#include "core/predict/prediction.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/predict/launch_model.h"
#include "core/predict/sass/emulator.h"

#include <cmath>
#include <numeric>

namespace kp {

namespace {

using predict::LaunchModel;
using predict::Mending;

/// Instructions and lines, which the emulator and then the model each take about a third of a second for.
constexpr std::uint64_t workOfPrediction = 2'000'000;
/// Calls beyond these take the time of the last that was modelled with their kernel and shape.
constexpr std::size_t mostModelledCalls = 8;

struct Verdict {
    Bound bound;
    std::string explanation;
};

std::string roughTime(double microseconds) {
    constexpr std::array units{"µs", "ms", "s"};
    const double step = std::pow(10, std::floor(std::log10(microseconds)) - 1);
    double value = std::round(microseconds / step) * step;
    std::size_t unit = 0;
    for (; value >= 1000 && unit + 1 < units.size(); ++unit)
        value /= 1000;
    return fmt::format("{:.{}f} {}", value, value < 1 ? 2 : (value < 10 ? 1 : 0), units.at(unit));
}

std::string percentOf(double share) {
    return fmt::format("{:.0f}%", 100 * std::min(share, 1.0));
}

Verdict latencyVerdict(const LaunchModel& model, const LaunchModel::Estimate& estimate, const GpuProfile& gpu) {
    constexpr std::array waits{"the results of earlier instructions", "shared memory and shuffles", "global memory",
                               "each other at barriers"};
    const char* wait = waits.at(
        static_cast<std::size_t>(std::ranges::max_element(estimate.course.waits) - estimate.course.waits.begin()));
    const Occupancy& occupancy = model.occupancy();
    const std::uint64_t blocks = std::min<std::uint64_t>(
        occupancy.blocks, (model.blocksInGrid() + gpu.multiprocessors - 1) / gpu.multiprocessors);
    const std::uint64_t warps = blocks * occupancy.warps / occupancy.blocks;
    std::string cause = "Each has too little independent work to do meanwhile.";
    if (model.blocksInGrid() < gpu.multiprocessors)
        cause = fmt::format("The grid has only {} for {} multiprocessors.", counted(model.blocksInGrid(), "block"),
                            gpu.multiprocessors);
    else if (2 * warps <= occupancy.maxWarps)
        cause = fmt::format("A multiprocessor has only {} of {} warps to choose from.", warps, occupancy.maxWarps);
    return {Bound::Latency,
            fmt::format("Latency bounds it: no unit is kept busy, and the warps mostly wait for {}. {}", wait, cause)};
}

Verdict verdictOn(const LaunchModel& model, const LaunchModel::Estimate& estimate, const sass::MachineCode& code,
                  const GpuProfile& gpu) {
    constexpr double saturated = 0.7;
    constexpr std::array<std::pair<Bound, const char*>, 10> resources{
        {{Bound::Issue, "The rate at which instructions are issued"},
         {Bound::Float, "Arithmetic in single or half precision"},
         {Bound::Integer, "Integer arithmetic"},
         {Bound::Double, "Double-precision arithmetic"},
         {Bound::Special, "The unit for special functions and conversions"},
         {Bound::Tensor, "The rate of the tensor cores"},
         {Bound::SharedMemory, "The bandwidth of shared memory and L1"},
         {Bound::L2, "The bandwidth of L2"},
         {Bound::Memory, "The bandwidth of device memory"},
         {Bound::BlockStarts, "The rate at which blocks can start"}}};
    if (estimate.cycles < gpu.launchUs * gpu.clockMHz)
        return {Bound::Launch, "The launch itself takes most of the time. There is too little work to tell more."};
    if (model.traffic().atomicCycles >= estimate.cycles)
        return {Bound::Atomics,
                fmt::format("The atomics on line {} bound it: they go to so few places that they have to take turns.",
                            code.lines[model.traffic().atomicLine].line)};
    if (estimate.waitsForOneBlock)
        return {Bound::Latency, "One block bounds it: it has far more work than the others, and the GPU waits for it."};
    auto busiest = static_cast<std::size_t>(std::ranges::max_element(estimate.use) - estimate.use.begin());
    // A unit that takes nearly every issue says more than that the schedulers are busy.
    if (const auto unit = std::max_element(estimate.use.begin() + 1, estimate.use.end());
        busiest == 0 && *unit > 0.85 * estimate.use[0])
        busiest = static_cast<std::size_t>(unit - estimate.use.begin());
    if (std::ranges::max(estimate.use) < saturated)
        return latencyVerdict(model, estimate, gpu);
    return {resources.at(busiest).first, fmt::format("{} bounds it, at {} of its peak.", resources.at(busiest).second,
                                                     percentOf(estimate.use.at(busiest)))};
}

class Predictor {
public:
    Predictor(const Build& build, const Listing& listing, const LaunchPlan& plan, const PredictedGpu& gpu, L2State l2,
              const std::stop_token& stop)
        : m_build(build), m_listing(listing), m_plan(plan), m_gpu(gpu.profile), m_l2(l2), m_stop(stop),
          m_image(plan, build.cubin, build.target.capability), m_result{.gpu = m_gpu.name,
                                                                        .validation = gpu.validation} {}

    Prediction predict() {
        BufferHolders holders(m_plan.buffers.size());
        for (const KernelCall& call : m_plan.calls) {
            const auto like = std::ranges::find_if(m_parts.rbegin(), m_parts.rend(), [&](const auto& part) {
                return part->call.launch.symbol == call.launch.symbol && part->call.launch.grid == call.launch.grid &&
                       part->call.launch.block == call.launch.block;
            });
            Part& part =
                m_parts.size() >= mostModelledCalls && like != m_parts.rend() ? **like : addPart(call, holders);
            part.launches += static_cast<double>(call.repeats * m_plan.cycles);
            holders.swapAfter(call);
        }
        for (const auto& part : m_parts)
            m_result.timeUs += part->launches * microsecondsOf(part->estimate);
        const Part& largest = **std::ranges::max_element(
            m_parts, {}, [&](const auto& part) { return part->launches * microsecondsOf(part->estimate); });
        explain(largest);
        shareAmongLines();
        setRange(largest);
        return std::move(m_result);
    }

private:
    struct Part {
        const KernelCall& call;
        sass::MachineCode code;
        std::optional<LaunchModel> model;
        LaunchModel::Estimate estimate;
        double launches = 0;
    };

    double microsecondsOf(const LaunchModel::Estimate& estimate) const {
        return m_gpu.launchUs + estimate.cycles / m_gpu.clockMHz;
    }

    void doubt(std::string sentence) {
        if (std::ranges::count(m_result.doubts, sentence) == 0)
            m_result.doubts.push_back(std::move(sentence));
    }

    Part& addPart(const KernelCall& call, const BufferHolders& holders) {
        const auto kernel = std::ranges::find(m_build.kernels, call.launch.symbol, &Kernel::symbol);
        if (kernel == m_build.kernels.end() || !kernel->resources)
            throw badInput("A prediction needs machine code, which a PTX build lacks.");
        if (call.launch.traits.syncsGrid)
            throw badInput("The model cannot follow blocks that wait for each other.");
        std::vector<std::string> userFiles{m_build.sourcePath.string()};
        userFiles.insert(userFiles.end(), m_build.headers.begin(), m_build.headers.end());
        Part& part = *m_parts.emplace_back(std::make_unique<Part>(
            Part{call, sass::readMachineCode(m_listing, m_build.cubin, call.launch.symbol, userFiles)}));
        m_image.prepare(call, holders, sass::stackBytesOf(*kernel->resources));
        const LaunchModel& model = part.model.emplace(
            part.code, call.launch, *kernel->resources, m_image, m_gpu, m_parts.size() == 1 ? m_l2 : L2State::Warm,
            workOfPrediction / std::min(m_plan.calls.size(), 2 * mostModelledCalls), m_stop);
        part.estimate = model.estimate({}, m_stop);
        for (const std::string& what : model.skipped())
            doubt(fmt::format("The model leaves out {}.", what));
        if (m_plan.launchCount() > 1 && !call.launch.traits.ignoresData &&
            (m_parts.size() > 1 || call.repeats * m_plan.cycles > 1))
            doubt("A later launch may depend on data from an earlier one, of which only a sample was computed.");
        return part;
    }

    void explain(const Part& part) {
        const LaunchModel& model = part.model.value();
        Verdict verdict = verdictOn(model, part.estimate, part.code, m_gpu);
        m_result.bound = verdict.bound;
        m_result.explanation = std::move(verdict.explanation);
        if (m_plan.stepCount() > 1)
            m_result.explanation.insert(0, fmt::format("Step {} takes longest. ", part.call.step + 1));
        for (const Mending& mending : model.mendingsWorthTrying()) {
            const double saved =
                part.launches * (microsecondsOf(part.estimate) - microsecondsOf(model.estimate(mending, m_stop)));
            const SourceLine& place = part.code.lines[mending.line];
            const std::string where =
                place.file == m_build.sourcePath ? "" : " of " + fs::path(place.file).filename().string();
            const char* change =
                mending.kind == Mending::Kind::NoConflicts ? "Without the bank conflicts" : "With coalesced accesses";
            if (const double speedup = m_result.timeUs / (m_result.timeUs - saved); speedup >= 1.05)
                m_result.remedies.push_back(
                    {place, fmt::format("{} on line {}{}", change, place.line, where), speedup});
        }
        std::ranges::stable_sort(m_result.remedies, std::greater(), &Remedy::speedup);
    }

    void shareAmongLines() {
        std::map<SourceLine, double> shares;
        for (const auto& part : m_parts) {
            const std::vector<double>& cycles = part->estimate.course.lineCycles;
            const double weight = part->launches * microsecondsOf(part->estimate) / m_result.timeUs /
                                  std::max(1.0, std::reduce(cycles.begin(), cycles.end()));
            for (std::size_t line = 1; line < cycles.size(); ++line)
                shares[part->code.lines[line]] += cycles[line] * weight;
        }
        for (const auto& [place, share] : shares) {
            if (share > 0)
                m_result.lines.push_back({place, share});
        }
        std::ranges::stable_sort(m_result.lines, std::greater(), &LineShare::share);
    }

    /// The factors come from the errors on the kernels that the model was developed with.
    void setRange(const Part& largest) {
        const double error = largest.model.value().samplingError();
        if (error > 0.25)
            doubt("The blocks differ so much in their work that a sample says little.");
        double factor = (m_result.validation == Validation::Validated ? 1.25 : 1.6) + error;
        factor *= m_result.doubts.empty() ? 1 : 2;
        m_result.lowUs = m_result.timeUs / factor;
        m_result.highUs = m_result.timeUs * factor;
    }

    const Build& m_build;
    const Listing& m_listing;
    const LaunchPlan& m_plan;
    const GpuProfile& m_gpu;
    L2State m_l2;
    const std::stop_token& m_stop;
    sass::DeviceImage m_image;
    std::vector<std::unique_ptr<Part>> m_parts;
    Prediction m_result;
};

} // namespace

std::string Remedy::describe() const {
    return fmt::format("{}: {:.{}f} times as fast.", change, speedup, speedup < 1.2 ? 2 : 1);
}

std::string Prediction::describeTime() const {
    return "≈ " + roughTime(timeUs);
}

std::string Prediction::describeRange() const {
    return fmt::format("likely from {} to {}", roughTime(lowUs), roughTime(highUs));
}

std::span<const LineShare> Prediction::mainLines() const {
    const auto count = std::ranges::count_if(lines, [](const LineShare& each) { return each.share >= 0.05; });
    return std::span(lines).first(std::min<std::size_t>(count, 5));
}

std::string Prediction::describeValidation() const {
    if (validation == Validation::Validated)
        return fmt::format("Predictions for the {} have been checked against real times.", gpu);
    return fmt::format("Predictions for the {} rest on {}, and are not validated.", gpu,
                       validation == Validation::Measured ? "its measured profile" : "published figures");
}

Prediction predictTime(const Build& build, const Listing& listing, const LaunchPlan& plan, const PredictedGpu& gpu,
                       L2State l2, const std::stop_token& stop) {
    return Predictor(build, listing, plan, gpu, l2, stop).predict();
}

} // namespace kp
