#include "core/predict/prediction.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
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

std::string roughTime(double microseconds) {
    constexpr std::array units{"µs", "ms", "s"};
    const double step = std::pow(10, std::floor(std::log10(microseconds)) - 1);
    double value = std::round(microseconds / step) * step;
    std::size_t unit = 0;
    for (; value >= 1000 && unit + 1 < units.size(); ++unit)
        value /= 1000;
    return fmt::format("{:.{}f} {}", value, value < 1 ? 2 : (value < 10 ? 1 : 0), units.at(unit));
}

Diagnosis diagnose(const LaunchModel& model, const LaunchModel::Estimate& estimate, const sass::MachineCode& code,
                   const GpuProfile& gpu) {
    if (estimate.cycles < gpu.launchUs * gpu.clockMHz)
        return {Bound::Launch, "The launch itself takes most of the time. There is too little work to tell more."};
    if (model.traffic().atomicCycles >= estimate.cycles)
        return {Bound::Atomics,
                fmt::format("The atomics on line {} bound it: they go to so few places that they have to take turns.",
                            code.lines[model.traffic().atomicLine].line)};
    if (estimate.waitsForOneBlock)
        return {Bound::Latency, "One block bounds it: it has far more work than the others, and the GPU waits for it."};
    if (std::optional<Diagnosis> busy = diagnoseUnits(estimate.use)) {
        if (2 * model.blocksInGrid() <= gpu.multiprocessors)
            busy->explanation +=
                fmt::format(" But most of the GPU is idle: the grid has only {} for {} multiprocessors.",
                            counted(model.blocksInGrid(), "block"), gpu.multiprocessors);
        return *busy;
    }
    constexpr std::array waits{"the results of earlier instructions", "shared memory and shuffles", "global memory",
                               "each other at barriers", "tiles and each other at mbarriers"};
    const auto longest = std::ranges::max_element(estimate.course.waits) - estimate.course.waits.begin();
    const Occupancy& occupancy = model.occupancy();
    const std::uint64_t blocks = std::min<std::uint64_t>(
        occupancy.blocks, (model.blocksInGrid() + gpu.multiprocessors - 1) / gpu.multiprocessors);
    return diagnoseLatency(waits.at(static_cast<std::size_t>(longest)),
                           {model.blocksInGrid(), gpu.multiprocessors,
                            static_cast<double>(blocks * occupancy.warps) / occupancy.blocks, occupancy.maxWarps});
}

class Predictor {
public:
    Predictor(const MachineModule& module, const LaunchPlan& plan, sass::DeviceImage& image, const PredictedGpu& gpu,
              const PredictionOptions& options, const std::stop_token& stop)
        : m_module(module), m_plan(plan), m_image(image), m_gpu(gpu.profile), m_options(options),
          m_stop(stop), m_result{.gpu = m_gpu.name, .validation = gpu.validation} {
        if (gpu.memoryBytes && plan.bufferBytes() > *gpu.memoryBytes)
            doubt(fmt::format("The buffers take {}, and the {} has {}.", formatBytes(plan.bufferBytes()), m_gpu.name,
                              formatBytes(*gpu.memoryBytes)));
    }

    Prediction predict() {
        BufferHolders holders(m_plan.buffers.size());
        for (const KernelCall& call : m_plan.calls) {
            const auto like = std::ranges::find_if(m_parts.rbegin(), m_parts.rend(), [&](const auto& part) {
                return part->call.launch.symbol == call.launch.symbol && part->call.launch.grid == call.launch.grid &&
                       part->call.launch.block == call.launch.block;
            });
            Part& part =
                m_parts.size() >= mostModelledCalls && like != m_parts.rend() ? **like : addPart(call, holders);
            const auto launches = static_cast<double>(call.repeats * m_plan.cycles);
            part.launches += launches;
            if (m_plan.stepCount() > 1) {
                m_result.steps.resize(call.step + 1, {.bound = diagnosisOf(part).bound});
                m_result.steps.back().timeUs += launches * microsecondsOf(part.estimate);
            }
            holders.swapAfter(call);
        }
        for (const auto& part : m_parts) {
            m_result.timeUs += part->launches * microsecondsOf(part->estimate);
            m_result.touchedBytes += part->launches * part->model.value().traffic().touchedBytes;
        }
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

    Diagnosis diagnosisOf(const Part& part) const {
        return diagnose(part.model.value(), part.estimate, part.code, m_gpu);
    }

    void doubt(std::string sentence) {
        if (std::ranges::count(m_result.doubts, sentence) == 0)
            m_result.doubts.push_back(std::move(sentence));
    }

    Part& addPart(const KernelCall& call, const BufferHolders& holders) {
        const KernelResources& resources = m_module.resourcesOf(call.launch.symbol);
        if (call.launch.traits.syncsGrid)
            throw badInput("The model cannot follow blocks that wait for each other.");
        Part& part = *m_parts.emplace_back(std::make_unique<Part>(Part{call, m_module.codeOf(call.launch.symbol)}));
        m_image.prepare(call, holders, sass::stackBytesOf(resources));
        const std::uint64_t work = m_options.isHurried ? workOfPrediction / 4 : workOfPrediction;
        const LaunchModel& model = part.model.emplace(
            part.code, call.launch, resources, m_image, m_gpu, m_parts.size() == 1 ? m_options.l2 : L2State::Warm,
            work / std::min(m_plan.calls.size(), 2 * mostModelledCalls), m_stop);
        part.estimate = model.estimate({}, m_stop);
        for (const std::string& what : model.skipped())
            doubt(fmt::format("The model leaves out {}.", what));
        if (m_plan.launchCount() > 1 && !call.launch.traits.ignoresData &&
            (m_parts.size() > 1 || call.repeats * m_plan.cycles > 1))
            doubt("A later launch may depend on data from an earlier one, of which only a sample was computed.");
        return part;
    }

    std::string describe(const Mending& mending, const sass::MachineCode& code) const {
        std::set<SourceLine> places;
        for (const std::uint32_t line : mending.lines)
            places.insert(code.lines[line]);
        std::vector<std::string> names;
        for (const SourceLine& place : places) {
            const bool isInSource = place.file == m_module.userFiles.front();
            names.push_back(std::to_string(place.line) +
                            (isInSource ? "" : " of " + fs::path(place.file).filename().string()));
        }
        return fmt::format(
            "{} on {} {}{}",
            mending.kind == Mending::Kind::NoConflicts ? "Without the bank conflicts" : "With coalesced accesses",
            names.size() > 1 ? "lines" : "line", listed(names), m_plan.stepCount() > 1 ? ", for the whole chain" : "");
    }

    void explain(const Part& part) {
        const LaunchModel& model = part.model.value();
        m_result.diagnosis = diagnosisOf(part);
        if (m_plan.stepCount() > 1)
            m_result.diagnosis.explanation.insert(0, fmt::format("Step {} takes longest. ", part.call.step + 1));
        if (!m_options.seeksRemedies)
            return;
        for (const Mending& mending : model.mendingsWorthTrying()) {
            const double saved =
                part.launches * (microsecondsOf(part.estimate) - microsecondsOf(model.estimate(mending, m_stop)));
            if (const double speedup = m_result.timeUs / (m_result.timeUs - saved); speedup >= 1.05)
                m_result.remedies.push_back(
                    {part.code.lines[mending.lines.front()], describe(mending, part.code), speedup});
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

    /// The factors come from the errors on the kernels that the model was developed with. What it leaves out
    /// costs time, so the range reaches further up than down.
    void setRange(const Part& largest) {
        const double error = largest.model.value().samplingError();
        if (error > 0.25)
            doubt("The blocks differ so much in their work that a sample says little.");
        const bool isValidated = m_result.validation == Validation::Validated;
        const double widening = m_result.doubts.empty() ? 1 : 2;
        m_result.lowUs = m_result.timeUs / (((isValidated ? 1.2 : 1.5) + error) * widening);
        m_result.highUs = m_result.timeUs * ((isValidated ? 1.4 : 1.8) + error) * widening;
    }

    const MachineModule& m_module;
    const LaunchPlan& m_plan;
    sass::DeviceImage& m_image;
    const GpuProfile& m_gpu;
    PredictionOptions m_options;
    const std::stop_token& m_stop;
    std::vector<std::unique_ptr<Part>> m_parts;
    Prediction m_result;
};

} // namespace

std::string Remedy::describe() const {
    return fmt::format("{}: {:.{}f} times as fast.", change, speedup, speedup < 1.2 ? 2 : 1);
}

std::string formatPredictedTime(double microseconds) {
    return microseconds > 0 ? "≈ " + roughTime(microseconds) : "0";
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

Prediction predictTime(const MachineModule& module, const LaunchPlan& plan, sass::DeviceImage& image,
                       const PredictedGpu& gpu, const PredictionOptions& options, const std::stop_token& stop) {
    return Predictor(module, plan, image, gpu, options, stop).predict();
}

} // namespace kp
