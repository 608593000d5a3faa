#include "tests/support/run_rig.h"

#include "core/compile/kernel_list.h"

namespace kp::test {

RunRig::RunRig(std::string_view device)
    : m_builds(m_sandbox.environment()), m_runs(m_sandbox.environment()),
      m_device(chooseDevice(device == "cpu" ? DeviceList() : m_runs.listDevices(), device)) {
    project = Project::forSource(m_sandbox.folder() / "kernel.cu");
}

PlannedLaunch RunRig::plan(const std::string& source, const LaunchSetup& setup) {
    const BuildInput input{project, {{project.sourcePath, source}}};
    const BuildResult built = m_builds.build(input, targetsFor(project, m_device).front());
    if (!built.build)
        throw badInput("{}", built.log);
    m_kernel = findKernel(built.build->kernels, project.kernel);
    project.launches[m_kernel.name] = setup;
    PlannedLaunch planned = planLaunch(project, *built.build, m_kernel);
    if (m_device.can.interpretPtx) {
        const auto twin = simulation.checks ? m_builds.buildDebugTwin(input, *built.build) : nullptr;
        prepareSimulation(planned.plan, simulation, *built.build, twin.get());
    }
    return planned;
}

RunResult RunRig::launch(const std::string& source, const LaunchSetup& setup, const std::stop_token& stop) {
    const LaunchPlan launch = plan(source, setup).plan;
    m_buffers = launch.buffers;
    return m_runs.launch(m_device, launch, project.timeoutSeconds, stop, onProgress);
}

Bytes RunRig::contents(std::string_view buffer) {
    for (std::size_t index = 0; index < m_buffers.size(); ++index) {
        if (m_buffers[index].name == buffer)
            return m_runs.readElements(index, 0, m_buffers[index].elementCount());
    }
    throw badInput("The test has no buffer {}.", buffer);
}

bool RunRig::stillWorks() {
    project = Project::forSource(project.sourcePath);
    const RunResult result = launch("__global__ void next(int* x) { x[threadIdx.x] += 1; }",
                                    {.grid = "1", .block = "3", .arguments = {{"x", "arange(3)"}}});
    return outcomeOf(result) == "completed" && values<int>("x") == std::vector{1, 2, 3};
}

std::string outcomeOf(const RunResult& result) {
    std::string text;
    for (const Finding& finding : result.findings)
        text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", nameOf(finding.kind), finding.message);
    return text.empty() && result.isCompleted ? "completed" : text;
}

} // namespace kp::test
