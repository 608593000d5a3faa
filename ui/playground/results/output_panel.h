#pragma once

#include "core/device/run_result.h"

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

private:
    TextView* m_text;
    Placeholder* m_placeholder;
};

} // namespace kp::ui
