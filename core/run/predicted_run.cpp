#include "core/run/predicted_run.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/device/launch_limits.h"
#include "core/expr/call_text.h"
#include "core/machine/binary_build.h"
#include "core/run/guesses.h"
#include "core/run/reference.h"
#include "core/setup/argument_slots.h"
#include "core/setup/launch_scope.h"

namespace kp {

namespace {

std::shared_ptr<const Build> compileFor(BuildFlow& builds, const BuildInput& input, const GpuProfile& gpu,
                                        const std::stop_token& stop) {
    const BuildResult built = builds.build(input, Target{gpu.capability}, stop);
    if (!built.build)
        throw badInput("The source does not compile for the {}: {}", gpu.name, firstErrorOf(built));
    return built.build;
}

/// The run's own build, or else its source compiled for this GPU.
std::shared_ptr<const Build> buildFor(BuildFlow& builds, const RunRequest& run, const GpuProfile& gpu,
                                      const std::stop_token& stop) {
    const Build& own = *run.build;
    if (!own.cubin.empty() &&
        (isBinaryBuild(own) ? own.target.runsOn(gpu.capability) : own.target.capability == gpu.capability))
        return run.build;
    if (isBinaryBuild(own))
        throw badInput("{} has no machine code for the {}, which is {}.", own.sourcePath.filename().string(), gpu.name,
                       Target{gpu.capability}.name());
    return compileFor(builds, run.input, gpu, stop);
}

std::vector<NamedText> sizesToPredictAt(const RunRequest& run) {
    const std::string& text = run.planned->steps.front().setup.predictAt;
    if (trim(text).empty())
        return run.input.project.lesson.timed;
    std::vector<NamedText> sizes;
    for (const std::string_view item : splitList(text)) {
        const std::size_t sign = item.find('=');
        if (sign == npos)
            throw badInput("{} is no name with a value, such as n=4096.", quote(trim(item)));
        sizes.push_back({std::string(trim(item.substr(0, sign))), std::string(trim(item.substr(sign + 1)))});
    }
    return sizes;
}

/// Gives whether the source must be compiled again.
bool setSize(const NamedText& size, RunRequest& run) {
    Project& project = run.input.project;
    LaunchSetup& setup = project.launches[run.kernel.name];
    const auto isIt = [&](const ArgumentSlot& slot) { return slot.path == size.name && slot.type.isNumeric(); };
    if (const auto macro = std::ranges::find(project.build.defines, size.name, &Define::name);
        macro != project.build.defines.end()) {
        macro->value = size.text;
        return true;
    }
    if (findText(run.planned->steps.front().setup.variables, size.name) != nullptr)
        setText(setup.variables, size.name, size.text);
    else if (std::ranges::any_of(argumentSlots(run.kernel), isIt))
        setText(setup.arguments, size.name, size.text);
    else
        throw badInput("{} is no variable, scalar argument or define of this launch.", quote(size.name));
    return false;
}

/// The run as that GPU would have it at these sizes.
RunRequest requestToPredict(BuildFlow& builds, RunRequest run, std::span<const NamedText> sizes, const GpuProfile& gpu,
                            const std::stop_token& stop) {
    const std::shared_ptr<const Build> own = run.build;
    bool hasOtherDefines = false;
    for (const NamedText& size : sizes)
        hasOtherDefines = setSize(size, run) || hasOtherDefines;
    run.build = hasOtherDefines ? compileFor(builds, run.input, gpu, stop) : buildFor(builds, run, gpu, stop);
    if (sizes.empty() && run.build == own)
        return run;
    // Expected values from a file would not fit other sizes.
    CheckSetup& check = run.input.project.launches[run.kernel.name].check;
    check = {.baseline = check.baseline};
    planRun(run, findKernel(run.build->kernels, run.kernel.name));
    return run;
}

/// Whether a grid of plain numbers covers less at the larger sizes. One that strides over its data does not.
bool outgrowsItsGrid(BuildFlow& builds, const RunRequest& small, const RunRequest& large, const Prediction& ofLarge,
                     const PredictedGpu& gpu, const std::stop_token& stop) {
    const auto coverageOf = [](const RunRequest& run, const Prediction& prediction) {
        return prediction.touchedBytes / static_cast<double>(run.plan().bufferBytes());
    };
    const bool isFixed = large.planned->steps.front().setup.grid.find_first_not_of("0123456789, ") == npos;
    return isFixed && large.plan().bufferBytes() > small.plan().bufferBytes() &&
           coverageOf(large, ofLarge) < 0.75 * coverageOf(small, predictPlan(builds, small, gpu, stop));
}

} // namespace

PredictedSpeedup PredictedSpeedup::of(const Prediction& own, std::string name, const Prediction& baseline) {
    using enum Speedup::Verdict;
    constexpr double clearRatio = 1.2;
    PredictedSpeedup speedup{std::move(name), own.timeUs, baseline.timeUs};
    if (own.doubts.empty() && baseline.doubts.empty())
        speedup.verdict =
            speedup.ratio() >= clearRatio ? Faster : (speedup.ratio() <= 1 / clearRatio ? Slower : TooClose);
    return speedup;
}

std::string PredictedSpeedup::headline() const {
    if (!verdict || verdict == Speedup::Verdict::TooClose)
        return verdict ? "too close to call" : "in doubt";
    const double factor = std::max(ratio(), 1 / ratio());
    return fmt::format("about {:.{}f}× {}", factor, factor < 10 ? 1 : 0, nameOf(*verdict));
}

std::string PredictedRun::describeSubject() const {
    return fmt::format("the {}{}{}", prediction.gpu, sizes.empty() ? "" : " with ", sizes);
}

std::string describeSizes(std::span<const NamedText> sizes) {
    std::vector<std::string> items;
    for (const NamedText& size : sizes)
        items.push_back(size.name + '=' + size.text);
    return join(items, ", ");
}

Prediction predictPlan(BuildFlow& builds, const RunRequest& run, const PredictedGpu& gpu, const std::stop_token& stop) {
    const std::shared_ptr<const Build> build = buildFor(builds, run, gpu.profile, stop);
    const MachineModule module = MachineModule::of(builds.environment(), *build, stop);
    sass::DeviceImage image(run.plan(), module.cubin, module.capability);
    try {
        return predictTime(module, run.plan(), image, gpu, {run.input.project.timing.l2}, stop);
    } catch (const LaunchRefused& refused) {
        throw asSetupError(refused);
    }
}

PredictedRun predictRun(BuildFlow& builds, const RunRequest& run, const PredictedGpu& gpu, bool withBaseline,
                        const std::stop_token& stop) {
    const auto blamingSizes = [](const auto& action) {
        try {
            return action();
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadInput)
                throw;
            throw SetupError(SetupField::PredictAt, "", error.what());
        }
    };
    const std::vector<NamedText> sizes = blamingSizes([&] { return sizesToPredictAt(run); });
    const auto prepare = [&] { return requestToPredict(builds, run, sizes, gpu.profile, stop); };
    const RunRequest request = sizes.empty() ? prepare() : blamingSizes(prepare);
    PredictedRun result{predictPlan(builds, request, gpu, stop), describeSizes(sizes)};
    if (!sizes.empty() && outgrowsItsGrid(builds, run, request, result.prediction, gpu, stop))
        result.prediction.doubts.push_back(
            fmt::format("The grid is still ({}), so the kernel leaves out much of its buffers at these sizes. If the "
                        "grid should grow with them, write it as a formula.",
                        toString(request.plan().first().grid)));
    result.roofline = placeOnRoofline(gpu.profile, request, result.prediction);
    try {
        if (const auto baseline =
                withBaseline ? findCounterpart(builds, request, SetupField::Baseline, stop) : std::nullopt) {
            result.speedup = PredictedSpeedup::of(result.prediction, baseline->name,
                                                  LaunchScope::inField(SetupField::Baseline, "", [&] {
                                                      return predictPlan(builds, baseline->run, gpu, stop);
                                                  }));
            result.speedup->guessedLaunch = guessedLaunchOf(asReference(baseline->name, baseline->run));
        }
    } catch (const SetupError& mistake) {
        result.baselineProblem = mistake;
    }
    return result;
}

} // namespace kp
