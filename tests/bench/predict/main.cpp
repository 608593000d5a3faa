// bench_predict record SOURCE...           times the listed launches on this machine's GPU, as a table
// bench_predict profile GPU TABLE          prints the profile that the probes' times in the table give
// bench_predict judge GPU TABLE SOURCE...  predicts those of the table, and says how far off that is
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/statistics.h"
#include "tests/support/timed_launches.h"

#include <QCoreApplication>

#include <cmath>
#include <numeric>

using namespace kp;

namespace {

void record(std::span<const fs::path> sources, const Environment& environment) {
    BuildFlow builds(environment);
    RunFlow runs(environment);
    const DeviceInfo device = chooseDevice(runs.listDevices(), "gpu");
    for (const fs::path& file : sources) {
        for (const ListedLaunch& launch : test::launchesIn(file, device)) {
            RunRequest request = requestFor(launch, {Project::forSource(absolutePath(file))}, device, builds);
            request.timed = Timed::Alone;
            fmt::print("{}\t{}\t{}\t{:.3f}\n", file.filename().string(), launch.kernel, launch.label,
                       summarize(execute({builds, runs}, request).timing.value().samplesUs).median);
        }
    }
}

struct Outcome {
    double real = 0;
    Prediction predicted;
    double milliseconds = 0;
};

void summarise(std::span<const Outcome> outcomes) {
    std::vector<double> errors;
    double concordance = 0;
    double pairs = 0;
    double ordered = 0;
    double held = 0;
    for (const Outcome& one : outcomes) {
        errors.push_back(100 * std::fabs(one.predicted.timeUs / one.real - 1));
        held += one.predicted.lowUs <= one.real && one.real <= one.predicted.highUs ? 1 : 0;
        for (const Outcome& other : outcomes) {
            if (other.real > one.real)
                concordance += other.predicted.timeUs > one.predicted.timeUs ? 1 : -1;
            pairs += other.real >= 1.2 * one.real ? 1 : 0;
            ordered += other.real >= 1.2 * one.real && other.predicted.timeUs > one.predicted.timeUs ? 1 : 0;
        }
    }
    const auto count = static_cast<double>(outcomes.size());
    fmt::print("{} launches: mean error {:.1f}%, median {:.1f}%, pairs in order {:.1f}%, Kendall tau {:.2f}, in the "
               "range {:.0f}%, slowest "
               "{:.0f} ms\n",
               count, std::reduce(errors.begin(), errors.end()) / count, summarize(errors).median,
               100 * ordered / pairs, 2 * concordance / count / (count - 1), 100 * held / count,
               std::ranges::max(outcomes, {}, &Outcome::milliseconds).milliseconds);
}

void judge(const PredictedGpu& gpu, const fs::path& table, std::span<const fs::path> sources,
           const Environment& environment) {
    BuildFlow builds(environment);
    std::vector<Outcome> outcomes;
    for (const auto& [file, launch, real] : test::readTimedLaunches(table, sources, gpu.profile)) {
        try {
            BuildInput input{Project::forSource(file)};
            input.project.targets = {Target{gpu.profile.capability}};
            const RunRequest request = requestFor(launch, std::move(input), simulatorInfo(), builds);
            const Stopwatch watch;
            Prediction predicted = predictPlan(builds, request, gpu);
            fmt::print("{:<44} {:>10.2f} {:>10.2f} {:>+6.0f}%  {:<12} {:>5.0f} ms {}\n",
                       launch.kernel.substr(0, 24) + ", " + launch.label, real, predicted.timeUs,
                       100 * (predicted.timeUs / real - 1), nameOf(predicted.diagnosis.bound), watch.milliseconds(),
                       join(predicted.doubts, " "));
            outcomes.push_back({real, std::move(predicted), watch.milliseconds()});
        } catch (const Error& refusal) {
            fmt::print("{}, {}: no prediction. {}\n", launch.kernel, launch.label, refusal.what());
        }
    }
    if (!outcomes.empty())
        summarise(outcomes);
}

} // namespace

int main(int count, char** arguments) try {
    const QCoreApplication application(count, arguments);
    const std::vector<fs::path> words(arguments + 1, arguments + count);
    const Environment environment = Environment::detect();
    if (words.at(0) == "record")
        record(std::span(words).subspan(1), environment);
    else if (words.at(0) == "profile")
        fmt::print("{}",
                   formatGpuProfile(test::profileFromTable(words.at(2), gpuToPredict(words.at(1).native()).profile)));
    else
        judge(gpuToPredict(words.at(1).native()), words.at(2), std::span(words).subspan(3), environment);
} catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
    return 1;
}
