#include "core/lessons/case_run.h"

#include "core/compile/kernel_list.h"
#include "core/tune/configurator.h"

namespace kp {

namespace {

std::shared_ptr<const Build> required(const BuildResult& built) {
    if (!built.build)
        throw badInput("{}", firstErrorOf(built));
    return built.build;
}

} // namespace

BuildInput inputFor(const Lesson& lesson, std::string source) {
    BuildInput input{lesson.project, {{lesson.project.sourcePath, std::move(source)}}};
    if (input.project.kernel.empty() && input.project.launches.size() == 1) // Helper kernels must not confuse.
        input.project.kernel = input.project.launches.begin()->first;
    return input;
}

RunRequest prepareCase(BuildFlow& builds, BuildInput input, const std::vector<NamedText>& values,
                       const DeviceInfo& device, const std::stop_token& stop) {
    const Target target = targetToRun(input.project, device);
    TuneSubject subject{input, builds.build(input, target, stop)};
    std::shared_ptr<const Build> build = required(subject.built);
    subject.kernel = findKernel(build->kernels, input.project.kernel);
    if (values.empty())
        return {std::move(input), device, build};

    subject.input.project.tuning = {values};
    const Configurator configurator(subject);
    configurator.applyToBuild(values, input.project);
    build = required(builds.build(input, target, stop));
    const Kernel& kernel = findKernel(build->kernels, input.project.kernel);
    configurator.applyToLaunch(values, kernel.name, input.project);
    return {std::move(input), device, build};
}

} // namespace kp
