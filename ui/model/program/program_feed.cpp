#include "ui/model/program/program_feed.h"

namespace kp::ui {

ProgramEvents ProgramFeed::events() {
    return {.onDiagnostic =
                [this](const Diagnostic& each) {
                    const std::scoped_lock lock(m_mutex);
                    m_batch.diagnostics.push_back(each);
                    if (m_batch.hasStarted) // It is about the run, and may explain what the program prints.
                        say(Voice::Kernelpad, each.message);
                },
            .onStarted =
                [this] {
                    const std::scoped_lock lock(m_mutex);
                    m_batch.hasStarted = true;
                },
            .onStep =
                [this](const ProgramStep& step) {
                    const std::scoped_lock lock(m_mutex);
                    m_batch.steps.push_back(step);
                    m_batch.launch.reset();
                },
            .onFindings =
                [this](const std::vector<Finding>& findings) {
                    const std::scoped_lock lock(m_mutex);
                    m_batch.findings = findings;
                },
            .onProgress =
                [this](const ProgramLaunch& launch, double fraction) {
                    const std::scoped_lock lock(m_mutex);
                    m_batch.launch = {launch, fraction};
                }};
}

OutputSink ProgramFeed::sink(const std::stop_token& stop) {
    return [this, stop](OutputStream stream, std::string_view bytes) {
        constexpr std::size_t mostWaitingBytes = 128U << 10U; // What the window can show between two frames.
        std::unique_lock lock(m_mutex);
        m_taken.wait(lock, stop, [this] { return m_waitingBytes < mostWaitingBytes; });
        m_batch.hasStarted = true; // Its first words can overtake the news of its start.
        say(stream == OutputStream::Output ? Voice::Output : Voice::Errors, bytes);
    };
}

ProgramFeed::Batch ProgramFeed::take() {
    const std::scoped_lock lock(m_mutex);
    m_waitingBytes = 0;
    m_taken.notify_all();
    return std::exchange(m_batch, {.hasStarted = m_batch.hasStarted, .launch = m_batch.launch});
}

void ProgramFeed::say(Voice voice, std::string_view text) {
    std::vector<Utterance>& transcript = m_batch.transcript;
    if (transcript.empty() || transcript.back().voice != voice || voice == Voice::Kernelpad)
        transcript.push_back({voice});
    transcript.back().text += text;
    m_waitingBytes += text.size();
}

} // namespace kp::ui
