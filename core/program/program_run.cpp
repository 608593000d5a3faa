#include "core/program/program_run.h"

#include "core/base/scratch_folder.h"
#include "core/program/runtime_server.h"

namespace kp {

ProgramRun runProgram(RunFlow& flow, const ProgramRequest& request,
                      const std::function<void(const Diagnostic&)>& onDiagnostic, const std::stop_token& stop) {
    const DeviceInfo& device = request.device;
    const Runtime runtime = device.can.interpretPtx ? Runtime::StandIn : Runtime::Nvidia;
    if (runtime == Runtime::Nvidia && (!device.id.host.empty() || device.id.index != 0))
        throw badInput("A program chooses its GPU itself, among this machine's, so it cannot be sent to {}.",
                       device.id.text());
    const Toolkit& toolkit = flow.environment().toolkit.required();
    const ScratchFolder folder;
    const ProgramBuild build = buildProgram(toolkit, request.sources, runtime, folder.path(), stop);
    std::ranges::for_each(build.diagnostics, onDiagnostic);
    if (!build.executable)
        return {};

    std::vector<std::string> command = request.arguments;
    command.insert(command.begin(), *build.executable);
    ProgramRun run;
    if (runtime == Runtime::Nvidia) {
        run.ending = ChildProcess(command, request.streams).wait();
    } else {
        constexpr double aDayInSeconds = 86'400; // A program is stopped as it would be from a shell.
        RuntimeServer server(flow.open(device, aDayInSeconds, stop), toolkit, *build.executable,
                             {.options = request.simulation, .timeoutSeconds = aDayInSeconds});
        ChildProcess program(command, request.streams);
        server.serve(program.connection(), stop);
        program.closeInput();
        run = {program.wait(), server.launches(), server.findings()};
        if (server.holdsOutput() && run.findings.empty())
            onDiagnostic({.severity = Severity::Warning,
                          .message = "The program ended without waiting for its last kernels, so what they printed is "
                                     "lost, as on a GPU. Call cudaDeviceSynchronize() first."});
    }
    throwIfStopped(stop);
    return run;
}

} // namespace kp
