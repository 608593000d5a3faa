#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QPushButton;

namespace kp::ui {

class Label;
struct Run;
class Session;

/// How far a simulation has come. It shows itself only once that proves slow, and offers a way out.
class ProgressStrip : public QWidget {
    Q_OBJECT

public:
    explicit ProgressStrip(Session& session);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void followActivity();
    void showProgress();
    QString outlook(const ShownRun& run) const;

    Session& m_session;
    Label* m_task;
    Label* m_outlook;
    QPushButton* m_sample;
    QTimer m_tick;
    QElapsedTimer m_clock;
};

} // namespace kp::ui
