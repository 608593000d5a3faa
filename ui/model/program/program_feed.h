#pragma once

#include "core/program/program_client.h"

#include <condition_variable>

namespace kp::ui {

/// Whose words a part of a program's transcript is.
enum class Voice { Output, Errors, Input, Kernelpad };

struct Utterance {
    Voice voice = Voice::Output;
    std::string text;
};

struct LaunchInHand {
    ProgramLaunch launch;
    double fraction = 0;
};

/// Collects what a running program does, on the thread that waits for it, for the window to take a few times a second.
class ProgramFeed {
public:
    /// What is new since the last take(), but for the last two members, which say how things stand.
    struct Batch {
        std::vector<Utterance> transcript;
        std::vector<Diagnostic> diagnostics;
        std::vector<ProgramStep> steps;
        std::vector<Finding> findings; ///< All so far, if there is a new one.
        bool hasStarted = false;
        std::optional<LaunchInHand> launch;
    };

    /// These two refer to the feed. The sink waits while the window is behind, and so holds up a flood of output.
    ProgramEvents events();
    OutputSink sink(const std::stop_token& stop);

    Batch take();

private:
    void say(Voice voice, std::string_view text);

    std::mutex m_mutex;
    std::condition_variable_any m_taken;
    Batch m_batch;
    std::size_t m_waitingBytes = 0;
};

} // namespace kp::ui
