#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

#include <optional>

class QPushButton;

namespace kp::ui {

class Label;
class ProgramSession;
class Session;

/// How far a simulation has come. It shows itself only once that proves slow, and offers a way out.
class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    ProgressStrip(Session& session, ProgramSession& program);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void followActivity();
    void showProgress();
    void showProgramProgress();
    QString outlook(std::optional<double> timeoutSeconds) const;

    Session& m_session;
    const ProgramSession& m_program;
    double m_fraction = 0;
    std::uint64_t m_launch = 0; ///< The number of the program's launch that the clock is for.
    Label* m_task;
    Label* m_outlook;
    QPushButton* m_sample;
    QTimer m_tick;
    QElapsedTimer m_clock;
    QElapsedTimer m_sinceLaunch;
};

} // namespace kp::ui
