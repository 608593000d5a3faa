#pragma once

#include <QWidget>

#include <span>

namespace kp::ui {

/// A bar for each step of a chain, as long as its time.
class StepBars : public QWidget {
public:
    StepBars();

    void display(QStringList names, std::span<const double> microseconds);
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QStringList m_names;
    std::vector<double> m_microseconds;
};

} // namespace kp::ui
