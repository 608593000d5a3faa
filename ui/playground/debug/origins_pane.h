#pragma once

#include "ui/kit/widgets/surface.h"

class QLineEdit;
class QTableView;

namespace kp::ui {

class DebugSession;
class TextTable;

/// Beside the editor while debugging: where each value that the line read came from, the calls in progress, and the
/// watchpoints.
class OriginsPane : public Surface {
    Q_OBJECT

public:
    explicit OriginsPane(DebugSession& debugging);

private:
    struct List {
        QTableView* table = nullptr;
        TextTable* model = nullptr;
    };

    List addList(QBoxLayout& column, const QString& title, const std::function<void(std::size_t row)>& choose);
    void showView();
    void showWatchpoints();

    DebugSession& m_debugging;
    List m_inputs;
    List m_calls;
    List m_watchpoints;
    QLineEdit* m_watch;
};

} // namespace kp::ui
