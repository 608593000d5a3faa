#include "core/run/time_predictor.h"

#include "core/analysis/listing/build_listing.h"
#include "core/machine/binary_build.h"

namespace kp {

std::shared_ptr<const Build> buildToPredict(BuildFlow& builds, const RunRequest& run, const GpuProfile& gpu,
                                            const std::stop_token& stop) {
    const Build& own = *run.build;
    const Target target{gpu.capability};
    if (!own.cubin.empty() &&
        (isBinaryBuild(own) ? own.target.runsOn(gpu.capability) : own.target.capability == gpu.capability))
        return run.build;
    if (isBinaryBuild(own))
        throw badInput("{} has no machine code for the {}, which is {}.", own.sourcePath.filename().string(), gpu.name,
                       target.name());
    const BuildResult built = builds.build(run.input, target, stop);
    if (!built.build)
        throw badInput("The source does not compile for the {}: {}", gpu.name, firstErrorOf(built));
    return built.build;
}

Prediction TimePredictor::predict(const Build& build, const RunRequest& run, const PredictedGpu& gpu,
                                  const std::stop_token& stop) {
    return predictTime(build, listingOf(build, stop), run.plan(), gpu, run.input.project.timing.l2, stop);
}

const Listing& TimePredictor::listingOf(const Build& build, const std::stop_token& stop) {
    constexpr std::size_t mostRemembered = 4;
    if (const auto known = std::ranges::find(m_listings, build.id, &std::pair<std::string, Listing>::first);
        known != m_listings.end())
        return known->second;
    if (m_listings.size() == mostRemembered)
        m_listings.pop_front();
    return m_listings.emplace_back(build.id, disassembleWithLines(m_environment, build.cubin, stop)).second;
}

} // namespace kp
