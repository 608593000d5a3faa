#include "app/kpad/commands.h"
#include "core/base/log.h"
#include "core/base/private_folders.h"
#include "core/base/this_process.h"
#include "core/base/user_folders.h"
#include "core/program/confine/helper.h"
#include "core/program/confine/worker_confinement.h"
#include "core/program/program_server.h"
#include "core/worker/server.h"
#include "core/worker/supervisor.h"

namespace kp::cli {
namespace {

void execute(const ShowText& command, Report& report) {
    report["text"] = command.text;
    report.print(std::string_view(command.text).substr(0, command.text.find_last_not_of('\n') + 1));
}

void execute(const WorkerCommand& command, Report& /*report*/) {
    if (!command.compiles && !command.isOnce) {
        ignoreInterrupts();
        superviseChildren();
    }
    const std::array chosen{fs::path(command.toolkit)};
    const ToolkitSearch toolkit = command.toolkit.empty() ? findToolkit() : findToolkit(chosen);
    if (command.runsProgram)
        serveProgram(toolkit);
    const WorkerRole role = command.compiles ? WorkerRole::Compile : WorkerRole::Run;
    if (command.isConfined)
        confineWorker(role, toolkit.required(),
                      {{command.readable.begin(), command.readable.end()}, command.nvccFolder});
    serveAsWorker(role, toolkit);
}

} // namespace

int runCommand(bool isJson, const std::function<Command()>& parse) {
    Report report(isJson);
    try {
        std::visit([&](const auto& command) { execute(command, report); }, parse());
    } catch (const Error& error) {
        report.fail(error);
    } catch (const std::exception& failure) {
        report.fail(ExitStatus::Missing, failure.what());
    }
    return report.finish();
}

namespace {

int runKpad(int argc, const char* const* argv) {
    // Before the log or any other file is opened, which the user's program would inherit.
    if (argc == 2 && argv[1] == std::string_view("confine"))
        serveAsConfinementHelper();
    // Looked for before parsing, so that bad usage gets its JSON too.
    const auto* const end = argv + countOwnWords(argc, argv);
    return runCommand(std::find(argv + 1, end, std::string_view("--json")) != end, [&] {
        surviveFileSizeLimit();
        keepOwnFoldersPrivate();
        log::writeTo(stateFolder() / "kpad.log");
        return parseArguments(argc, argv);
    });
}

} // namespace
} // namespace kp::cli

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): only running out of memory can escape.
    return kp::cli::runKpad(argc, argv);
}
