#pragma once

#include "core/base/file_descriptor.h"

#include <optional>
#include <string>
#include <vector>

namespace kp {

enum class ProcessGroup { Shared, Own };

/// A program started without a shell, its standard input and output joined to connection().
/// The destructor ends it and waits, so none outlives its owner.
class ChildProcess {
public:
    /// Throws Error when the program cannot be started. With `input`, its standard input is that file instead.
    explicit ChildProcess(const std::vector<std::string>& command, const FileDescriptor& input = {},
                          ProcessGroup group = ProcessGroup::Shared);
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

    /// Ends the process if it is still running. Says how it ended, with the last of its standard error.
    std::string finish();

private:
    int killAndWait() noexcept;

    int m_id = -1;
    FileDescriptor m_connection;
    FileDescriptor m_errors;
};

} // namespace kp
