#pragma once

#include "core/program/program.h"
#include "core/worker/environment.h"

#include <mutex>

namespace kp {

/// A program's standard input, which one thread may add to while another runs the program. It keeps all that it was
/// given, so that another run can be given the same.
class ProgramInput {
public:
    /// Does nothing after end().
    void add(std::string_view text);
    void end();
    bool hasEnded() const;

    /// At most `mostBytes` from this offset on. Nothing where the input has ended there.
    std::optional<std::string> read(std::size_t offset, std::size_t mostBytes) const;

private:
    mutable std::mutex m_mutex;
    std::string m_text;
    bool m_hasEnded = false;
};

enum class OutputStream { Output, Errors };

/// The program waits while this does, so a slow reader loses nothing.
using OutputSink = std::function<void(OutputStream stream, std::string_view bytes)>;

/// As runProgram(), but in a worker process of its own, so that a stop is sure and the simulator's memory is not the
/// caller's. It blocks, and makes every call of `events` and `onOutput` on the calling thread.
ProgramRun runProgramInWorker(const Environment& environment, const ProgramRequest& request, const ProgramInput& input,
                              const OutputSink& onOutput, const ProgramEvents& events,
                              const std::stop_token& stop = {});

} // namespace kp
