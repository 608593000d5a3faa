#pragma once

#include "ui/kit/task_queue.h"
#include "ui/model/session/buffer_source.h"
#include "ui/playground/buffers/shown_buffer.h"
#include <QWidget>

namespace kp::ui {

/// One way of looking at a buffer. It fetches only what it shows.
class BufferPage : public QWidget {
    Q_OBJECT

public:
    /// The zoom and the position stay where the buffer is laid out like the last.
    virtual void display(const ShownBuffer& shown) = 0;
    /// One for each layer. They come later than display(), and for a large buffer much later.
    virtual void useSummaries(std::span<const ValueSummary> /*summaries*/) {}
    /// Brings the element into view.
    virtual void reveal(std::uint64_t /*element*/) {}

Q_SIGNALS:
    /// What is under the pointer; empty for nothing.
    void read(const QString& text);
    /// The user has picked a value, or, with `wantsCause`, asked at once why it is so. `lane` is none for all.
    void picked(std::uint64_t element, std::optional<std::size_t> lane, bool wantsCause);

    void failed(const QString& message);

protected:
    explicit BufferPage(BufferSource& source) : m_source(source) {}

    BufferSource& source() const { return m_source; }
    BufferSource::Failed reportFailure();
    /// A quick look first where the rectangle is large, and the exact values once the view has come to rest.
    void fetch(const BufferView& view, Viewport viewport, const std::stop_token& request,
               const std::function<void(std::vector<double>)>& done);
    /// Fetches one cell of each layer, and emits read().
    void readCell(const ShownBuffer& shown, const PictureLayout& layout, std::optional<std::uint64_t> cell);

private:
    BufferSource& m_source;
    LatestRequest m_reading;
};

} // namespace kp::ui
