#include "core/run/comparison.h"

#include "core/run/reference.h"

namespace kp {
namespace {

/// The first run's checks, for those buffers of `plan` that are its own too.
CheckPlan checksOn(const LaunchPlan& plan, const RunRequest& first) {
    const CheckPlan& given = first.planned->checks;
    CheckPlan checks{.tolerance = given.tolerance, .seeksNotFinite = given.seeksNotFinite};
    for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
        const auto own = static_cast<std::size_t>(std::ranges::find(first.plan().buffers, plan.buffers[index]) -
                                                  first.plan().buffers.begin());
        if (std::ranges::count(given.unchecked, own) > 0)
            checks.unchecked.push_back(index);
        if (const auto expected = std::ranges::find(given.expectations, own, &Expectation::buffer);
            expected != given.expectations.end())
            checks.expectations.emplace_back(*expected).buffer = index;
    }
    return checks;
}

} // namespace

std::optional<double> ComparedKernel::microseconds() const {
    if (run && run->timing)
        return summarize(run->timing->samplesUs).median;
    return run && run->predicted ? std::optional(run->predicted->prediction.timeUs) : std::nullopt;
}

std::vector<ComparedKernel> compareKernels(Workers workers, const RunRequest& first, const std::stop_token& stop) {
    std::vector<ComparedKernel> all{{first.kernel.label(), execute(workers, first, {}, stop)}};
    std::shared_ptr<const Reference> reference = all.front().run.value().comparedWith;
    // A kernel that is known to be at fault must not make the others look wrong.
    if (const RunVerdict verdict = all.front().run.value().verdict();
        !reference && (verdict == RunVerdict::Right || verdict == RunVerdict::Unchecked))
        reference = std::make_shared<Reference>(asReference(first.kernel.label(), first));
    for (const Kernel& kernel : first.build->kernels) {
        if (kernel.name == first.kernel.name)
            continue;
        ComparedKernel& other = all.emplace_back(ComparedKernel{kernel.label()});
        if (!takeAlikeArguments(kernel, first.kernel)) {
            other.problem = "It takes other arguments.";
            continue;
        }
        try {
            RunRequest request = counterpartNamed(workers.builds, first, kernel.name, SetupField::Baseline, stop).run;
            auto planned = std::make_shared<PlannedLaunch>(*request.planned);
            planned->checks = checksOn(planned->plan, first);
            request.planned = std::move(planned);
            request.reference = reference;
            other.run = execute(workers, std::move(request), {}, stop);
        } catch (const SetupError& mistake) {
            other.problem = mistake.field() == SetupField::Baseline ? mistake.problem() : mistake.what();
        }
    }
    return all;
}

} // namespace kp
