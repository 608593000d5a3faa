#pragma once

#include "core/program/confinement.h"
#include "core/program/program.h"
#include "core/worker/environment.h"

#include <map>
#include <mutex>
#include <thread>

namespace kp {

class ConfinementSupervisor;

struct ProgramStart {
    fs::path executable;
    std::string name;                               ///< Its argv[0].
    std::map<std::string, std::string> environment; ///< Besides this process's own.
    std::vector<fs::path> libraryFolders;           ///< Those of the toolkit that it loads from.
    bool usesGpu = false;                           ///< Through NVIDIA's runtime.
    ConfinementLimits limits;                       ///< Where it is confined.
};

/// A user's program while it runs. It ends with the thread that started it, however that ends, and takes the processes
/// that it has started with it.
class ProgramProcess {
public:
    /// Takes the arguments, the folders and the time-out from `request`. Throws Error where it cannot start, or is to
    /// be confined and cannot be.
    ProgramProcess(const Environment& environment, const ProgramRequest& request, const ProgramStart& start,
                   const ChildStreams& streams, const std::stop_token& stop);
    ProgramProcess(const ProgramProcess&) = delete;
    ProgramProcess& operator=(const ProgramProcess&) = delete;
    ~ProgramProcess();

    /// The program has the other end as descriptor 3.
    const FileDescriptor& connection() const { return m_child.connection(); }
    /// Is stopped once the program has been ended: for the caller's stop, or at a limit.
    std::stop_token token() const { return m_ended.get_token(); }
    /// Any thread may call it.
    void kill();
    /// At most once.
    ProcessEnding wait();
    /// After wait(): the limit at which the program was ended, if it was.
    const std::optional<Finding>& breach() const { return m_breach; }
    /// After wait(): a sentence for each of the first few things that a confined program was not allowed to do.
    std::vector<std::string> refusals() const;

private:
    void watch(double seconds, const std::stop_token& closing);
    void awaitEnd();

    std::unique_ptr<ConfinementSupervisor> m_supervisor; ///< None unless it is confined.
    ChildProcess m_child;
    std::mutex m_mutex; ///< Keeps a signal from going to an id that has been given up.
    int m_id = 0;
    std::stop_source m_ended;
    std::optional<Finding> m_breach;
    std::stop_token m_stop;
    std::optional<std::stop_callback<std::function<void()>>> m_onStop;
    std::jthread m_watcher;
};

} // namespace kp
