#pragma once

#include "core/device/run_result.h"
#include "ui/model/session/debug_session.h"

#include <QWidget>

namespace kp::ui {

class Placeholder;
class TextView;

/// What a kernel printed.
class OutputPanel : public QWidget {
    Q_OBJECT

public:
    OutputPanel();

    /// `result` is null before the first run.
    void showResult(const RunResult* result);

Q_SIGNALS:
    void lineChosen(const kp::ui::PrintedLine& line);

private:
    void chooseLine();

    TextView* m_text;
    Placeholder* m_placeholder = nullptr;
};

} // namespace kp::ui
