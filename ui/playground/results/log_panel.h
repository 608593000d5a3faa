#pragma once

#include "core/compile/builder.h"
#include "ui/kit/problem.h"

#include <QWidget>

class QButtonGroup;

namespace kp::ui {

class Placeholder;
class ProblemList;
class TextView;

/// What the compiler and the driver's JIT had to say.
class LogPanel : public QWidget {
    Q_OBJECT

public:
    LogPanel();

    void showCompile(const std::optional<BuildResult>& result);
    void showJitLog(const std::string& log);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    enum Page { Problems, CompilerLog, JitLog };

    ProblemList* m_problems;
    Placeholder* m_placeholder;
    TextView* m_compilerLog;
    TextView* m_jitLog;
    QButtonGroup* m_pages;
};

} // namespace kp::ui
