#pragma once

#include "core/program/program.h"
#include "core/worker/environment.h"

#include <map>

namespace kp {

struct ProgramStart {
    fs::path executable;
    std::string name;                               ///< Its argv[0].
    std::map<std::string, std::string> environment; ///< Besides this process's own.
    std::vector<fs::path> libraryFolders;           ///< Those of the toolkit that it loads from.
    bool usesGpu = false;                           ///< Through NVIDIA's runtime.
};

/// A user's program while it runs. It ends with its owner, however that ends.
class ProgramProcess {
public:
    /// Takes the arguments, the folders and the time-out from `request`. Throws Error where it cannot start.
    ProgramProcess(const Environment& environment, const ProgramRequest& request, const ProgramStart& start,
                   const ChildStreams& streams, const std::stop_token& stop);

    /// The program has the other end as descriptor 3.
    const FileDescriptor& connection() const { return m_child.connection(); }
    /// Is stopped once the program has been ended: for the caller's stop, or at a limit.
    std::stop_token token() const { return m_ended.get_token(); }
    void kill();
    ProcessEnding wait();
    /// After wait(): the limit at which the program was ended, if it was.
    const std::optional<Finding>& breach() const { return m_breach; }

private:
    ChildProcess m_child;
    std::stop_source m_ended;
    std::optional<Finding> m_breach;
};

} // namespace kp
