#include "core/program/program_process.h"

namespace kp {
namespace {

std::vector<std::string> commandOf(const ProgramRequest& request, const ProgramStart& start) {
    if (request.scratchFolder || request.timeoutSeconds)
        throw missing("This version cannot confine a program, or time it out.");
    std::vector<std::string> command{"env", "--chdir", request.workingFolder};
    for (const auto& [name, value] : start.environment)
        command.push_back(name + '=' + value);
    command.push_back(start.executable);
    command.insert(command.end(), request.arguments.begin(), request.arguments.end());
    return command;
}

} // namespace

ProgramProcess::ProgramProcess(const Environment& /*environment*/, const ProgramRequest& request,
                               const ProgramStart& start, const ChildStreams& streams, const std::stop_token& /*stop*/)
    : m_child(commandOf(request, start), streams) {}

void ProgramProcess::kill() {
    m_ended.request_stop();
    m_child.askToEnd();
}

ProcessEnding ProgramProcess::wait() {
    return m_child.wait();
}

} // namespace kp
