#include "core/compile/nvrtc_run.h"

#include "core/compile/nvrtc_options.h"

namespace kp {

NvrtcRun runNvrtc(const NvrtcApi& api, const NvrtcJob& job, const std::stop_token& stop) {
    const CompileRequest& request = job.request;
    NvrtcRun run{std::make_unique<NvrtcProgram>(api, request.sourcePath, job.source, definesHeader(request.options))};
    if (!request.skipsInstances) {
        for (const std::string& instance : request.options.instances)
            run.program->addNameExpression(instance);
    }
    // The front end never calls the flow callback, but gives up when it is refused a header.
    const auto provideUntilStopped = [&](const std::string& path) {
        if (stop.stop_requested())
            throw cancelled();
        return job.provider(path);
    };
    const FileGate gate(provideUntilStopped, request.workingFolder, job.precompiledFile);
    run.result = run.program->compile(job.options, stop);
    if (stop.stop_requested())
        throw cancelled();
    gate.rethrowRefusal();
    run.log = run.program->log();
    run.includedFiles = gate.filesRead();
    return run;
}

} // namespace kp
