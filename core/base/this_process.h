#pragma once

#include "core/base/file_descriptor.h"

#include <initializer_list>
#include <stop_token>
#include <string>
#include <thread>

namespace kp {

struct StandardStreams {
    FileDescriptor input;
    FileDescriptor output;
};

/// Takes standard input and output for the caller alone. What libraries print later goes to standard error.
StandardStreams claimStandardStreams();

bool canAskUser();
bool isStandardErrorTerminal();

/// Drops every environment variable but `kept`. Call it before any thread starts.
void keepOnlyEnvironment(std::initializer_list<const char*> kept);
void setEnvironmentVariable(const char* name, const std::string& value);

/// Makes allocations fail once the process holds this much, rather than exhaust the machine.
void limitMemory(std::uint64_t bytes);

/// The machine's memory, or the limit of this process's control group where that is less.
std::uint64_t usableMemoryBytes();
/// Those that this process may run on.
unsigned usableCores();

/// Makes a write beyond the file size limit an error, like a full disk, instead of a fatal signal.
void surviveFileSizeLimit();

/// While it lives, the first Ctrl-C asks its token to stop instead of ending the process. A second one ends it.
class InterruptWatch {
public:
    InterruptWatch();
    InterruptWatch(const InterruptWatch&) = delete;
    InterruptWatch& operator=(const InterruptWatch&) = delete;
    ~InterruptWatch();

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::jthread m_watcher;
};

/// For a worker, which shares its client's terminal but must end only when the client does.
void ignoreInterrupts();

/// While it lives, collects what the process prints: the CUDA driver prints a kernel's printf and assert text.
class OutputCapture {
public:
    OutputCapture();
    OutputCapture(const OutputCapture&) = delete;
    OutputCapture& operator=(const OutputCapture&) = delete;
    ~OutputCapture();

    /// The start of what was printed.
    std::string standardOutput(std::size_t limitBytes) const { return read(m_output, limitBytes); }
    std::string standardError(std::size_t limitBytes) const { return read(m_errors, limitBytes); }

private:
    static std::string read(const FileDescriptor& file, std::size_t limitBytes);

    FileDescriptor m_output = FileDescriptor::anonymousFile();
    FileDescriptor m_errors = FileDescriptor::anonymousFile();
    FileDescriptor m_formerOutput;
    FileDescriptor m_formerErrors;
};

} // namespace kp
