#include "app/kpad/build_step.h"
#include "app/kpad/commands.h"
#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "core/machine/binary_build.h"
#include "core/machine/precompile.h"

namespace kp::cli {
namespace {

fs::path writeOutput(const Build& build, fs::path output, bool isOneOfSeveral) {
    const ByteView contents = wantsPtx(output) ? asBytes(build.ptx) : build.cubin;
    if (isOneOfSeveral)
        output.replace_extension(build.target.name() + output.extension().string());
    writeFileAtomically(output, contents);
    return output;
}

} // namespace

void execute(const CompileCommand& command, Report& report) {
    startBuildReport(report);
    const BuildInput input = buildInputFor(command.build);
    if (isBinaryFile(input.project.sourcePath))
        throw badInput("{} is compiled code. Use 'kpad run' or 'kpad inspect'.", input.project.sourcePath.string());
    const Environment environment = Environment::detect();
    const bool wantsCubin = !command.output.empty() && !wantsPtx(command.output);
    const std::vector<Target> targets = targetsOnThisMachine(input.project, environment);
    for (const Target& target : targets) {
        if (wantsCubin && target.isPtx)
            throw badInput("{} gives no CUBIN. Write a .ptx file, or choose an sm_ target.", target.name());
    }

    BuildFlow flow(environment);
    for (const Target& target : targets) {
        const BuildResult result = flow.build(input, target);
        reportBuild(result, report);
        if (command.showsLog && !trim(result.log).empty())
            report.print(trim(result.log));
        if (!result.build)
            continue;
        for (const std::string& name : command.build.kernels)
            findKernel(result.build->kernels, name);
        report.print(buildHeadline(result));
        report.print(describeKernels(result.build->kernels));
        if (!command.output.empty()) {
            const fs::path written = writeOutput(*result.build, command.output, targets.size() > 1);
            report["builds"].back()["output"] = written.string();
            report.print("  Wrote " + written.string());
        }
    }
}

} // namespace kp::cli
