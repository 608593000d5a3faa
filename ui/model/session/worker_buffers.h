#pragma once

#include "ui/kit/task_queue.h"
#include "ui/model/session/buffer_source.h"

namespace kp::ui {

class Machine;

class WorkerBuffers : public BufferSource {
public:
    explicit WorkerBuffers(Machine& machine) : m_machine(machine) { release(); }

    void hold() {
        if (!areHeld())
            m_holding.renew();
    }
    /// Also stops the work on them, so that the next launch need not wait for it.
    void release() { m_holding.cancel(); }
    bool areHeld() const { return !m_holding.token().stop_requested(); }

    void readElements(const Range& range, const std::stop_token& request, std::function<void(Bytes)> done,
                      Failed failed) override;
    void summarize(const BufferView& view, const std::stop_token& request, std::function<void(ValueSummary)> done,
                   Failed failed) override;
    void thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& request,
                   std::function<void(std::vector<double>)> done, Failed failed) override;
    void saveBuffer(std::size_t buffer, const std::filesystem::path& file, std::function<void(std::string)> done,
                    Failed failed) override;

private:
    template <typename Task, typename Done>
    void ask(const std::stop_token& request, Task task, Done done, Failed failed);

    Machine& m_machine;
    LatestRequest m_holding;
};

} // namespace kp::ui
