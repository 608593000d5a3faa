#pragma once

#include "core/analysis/inspect/text_diff.h"
#include "ui/kit/code/code_view.h"
#include "ui/kit/task_queue.h"

class QToolButton;

namespace kp::ui {

class DiffSide;
class Label;
class Placeholder;

/// Two texts that scroll together, line against line. They are fetched and aligned once the view is on screen.
class DiffView : public QWidget {
    Q_OBJECT

public:
    /// It is called on another thread, and may throw Error.
    using Fetch = std::function<std::pair<std::string, std::string>(const std::stop_token&)>;

    /// In less room, one text is above the other.
    static constexpr int widthForRow = 700;

    DiffView(const QString& subject, CodeView::Syntax syntax);

    /// An empty function leaves it with nothing to do.
    void display(Fetch fetch);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeContent();
    void linkScrolling(DiffSide* leader, DiffSide* follower);
    void fetchPending();
    void showDiff(std::shared_ptr<const TextDiff> diff);
    /// Goes round from the last difference to the first.
    void step(int direction);

    Fetch m_pending;
    std::shared_ptr<const TextDiff> m_diff;
    int m_current = 0;
    bool m_isFollowing = false;
    DiffSide* m_left;
    DiffSide* m_right;
    Label* m_position;
    QToolButton* m_previous;
    QToolButton* m_next;
    Placeholder* m_placeholder;
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
