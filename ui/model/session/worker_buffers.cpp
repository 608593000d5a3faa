#include "ui/model/session/worker_buffers.h"

#include "ui/model/session/machine.h"

namespace kp::ui {

namespace {

constexpr std::size_t histogramBins = 96;

Error buffersAreGone() {
    return badInput("The buffers of that run are gone. Run the kernel again.");
}

} // namespace

template <typename Task, typename Done>
void WorkerBuffers::ask(const std::stop_token& request, Task task, Done done, Failed failed) {
    const auto work = [request, task = std::move(task), held = m_holding.token()](RunFlow& flow) {
        if (held.stop_requested())
            throw buffersAreGone();
        const std::stop_source either;
        const std::stop_callback onRequest(request, [&] { either.request_stop(); });
        const std::stop_callback onRelease(held, [&] { either.request_stop(); });
        return task(flow, either.get_token());
    };
    m_machine.withDevice(request, work, std::move(done), [failed = std::move(failed)](const Error& failure) {
        failed(failure.kind() == ErrorKind::Cancelled ? buffersAreGone() : failure);
    });
}

void WorkerBuffers::readElements(const Range& range, const std::stop_token& request, std::function<void(Bytes)> done,
                                 Failed failed) {
    const auto task = [range](RunFlow& flow, const std::stop_token&) {
        return flow.readElements(range.buffer, range.first, range.count, range.layer);
    };
    ask(request, task, std::move(done), std::move(failed));
}

void WorkerBuffers::summarize(const BufferView& view, const std::stop_token& request,
                              std::function<void(ValueSummary)> done, Failed failed) {
    const auto task = [view](RunFlow& flow, const std::stop_token& stop) {
        return flow.summarize(view, histogramBins, stop);
    };
    ask(request, task, std::move(done), std::move(failed));
}

void WorkerBuffers::thumbnail(const BufferView& view, const Viewport& viewport, const std::stop_token& request,
                              std::function<void(std::vector<double>)> done, Failed failed) {
    const auto task = [view, viewport](RunFlow& flow, const std::stop_token& stop) {
        return flow.thumbnail(view, viewport, stop);
    };
    ask(request, task, std::move(done), std::move(failed));
}

void WorkerBuffers::saveBuffer(std::size_t buffer, const fs::path& file, std::function<void(std::string)> done,
                               Failed failed) {
    // Checked now, since the queue keeps its order: a launch that the user starts later does not spoil this.
    if (!areHeld())
        return failed(buffersAreGone());
    m_machine.withDevice(
        {}, [buffer, file](RunFlow& flow) { return flow.saveBuffer(buffer, file); }, std::move(done),
        std::move(failed));
}

} // namespace kp::ui
