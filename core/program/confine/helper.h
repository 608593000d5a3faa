#pragma once

#include "core/program/confine/file_access.h"

#include <map>

/// `kpad confine`, the process that starts a user's program. For a confined program it gives up its rights and becomes
/// the program; for any other it stays as its keeper. Before that, it uses the program's connection, descriptor 3.
namespace kp {

struct Restrictions {
    std::vector<FileGrant> grants;
    std::uint64_t fileBytes = 0;
    bool usesGpu = false;
};
KP_MEMBERS(Restrictions, grants, fileBytes, usesGpu)

struct StartPlan {
    fs::path executable;
    std::vector<std::string> arguments;             ///< From argv[0] on.
    std::map<std::string, std::string> environment; ///< All of it.
    fs::path workingFolder;
    std::optional<Restrictions> restrictions;
};
KP_MEMBERS(StartPlan, executable, arguments, environment, workingFolder, restrictions)

struct StartedProcess {
    int id = 0;
    /// With restrictions, the system calls that wait for an answer. The first of them executes the program.
    FileDescriptor calls;
};

/// Kernelpad's side. Throws Error where the helper could not follow the plan, and then it runs nothing.
StartedProcess instructHelper(const FileDescriptor& connection, const StartPlan& plan);

/// The helper's side, for a process with one thread. The program is killed when the thread that started this ends.
[[noreturn]] void serveAsConfinementHelper();

} // namespace kp
