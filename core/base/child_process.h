#pragma once

#include "core/base/file_descriptor.h"
#include "core/base/members.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace kp {

enum class ProcessGroup { Shared, Own };

/// Open files for a child's standard streams.
struct ChildStreams {
    int input = 0;
    int output = 1;
    int errors = 2;
};

struct ProcessEnding {
    int status = 0;     ///< As a shell gives it: 128 more than the signal, where one ended it.
    std::string signal; ///< "segmentation fault"; empty where it exited.
};
KP_MEMBERS(ProcessEnding, status, signal)

/// A program started without a shell, its standard input and output joined to connection().
/// The destructor ends it and waits, so none outlives its owner.
class ChildProcess {
public:
    /// Throws Error when the program cannot be started. With `input`, its standard input is that file instead.
    explicit ChildProcess(const std::vector<std::string>& command, const FileDescriptor& input = {},
                          ProcessGroup group = ProcessGroup::Shared);
    /// With streams of its own. It has the other end of connection() as descriptor 3.
    ChildProcess(const std::vector<std::string>& command, const ChildStreams& streams);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    const FileDescriptor& connection() const { return m_connection; }

    /// Nothing while it runs, and then whether it exited with status 0.
    std::optional<bool> hasSucceeded() const;

    /// Whether it has ended by then.
    bool waitForEnd(std::chrono::milliseconds patience) const;
    /// Gives it the end of its input, and makes any write to it fail.
    void closeInput() const;
    /// With a signal that it can catch.
    void askToEnd() const;

    /// The start of its standard error.
    std::string errors(std::uint64_t mostBytes) const;

    /// Waits for its end.
    ProcessEnding wait();
    /// Ends the process if it is still running. Says how it ended, with the last of its standard error.
    std::string finish();

private:
    /// `describe` is given the child's end of the connection, and gives what become its descriptors from 0 on.
    void start(const std::vector<std::string>& command, ProcessGroup group,
               const std::function<std::vector<int>(int)>& describe);
    int reap() noexcept;
    int killAndWait() noexcept;

    int m_id = -1;
    FileDescriptor m_connection;
    FileDescriptor m_errors;
};

} // namespace kp
