#pragma once

#include "ui/kit/widgets/surface.h"

#include <array>

class QSlider;
class QSpinBox;

namespace kp::ui {

struct Actions;
class DebugSession;
class Label;

/// The debugger's controls: the steps either way, a slider over the thread's lines, and which thread it is.
class StepBar : public Surface {
public:
    StepBar(DebugSession& debugging, const Actions& actions);

private:
    /// A number with its caption, which is there only while there is a choice.
    struct Field {
        Label* caption = nullptr;
        QSpinBox* number = nullptr;

        void display(std::uint64_t value, std::uint64_t first, std::uint64_t count, bool isShown) const;
    };
    using Axes = std::array<Field, 3>;

    Field addField(QBoxLayout& row, const QString& caption, const QString& name);
    Axes addAxes(QBoxLayout& row, const QString& name);
    void showView();
    void chooseThread();
    void chooseWarp(int warp);

    DebugSession& m_debugging;
    QSlider* m_slider;
    Label* m_position;
    Field m_launch;
    Axes m_block;
    Field m_warp;
    Axes m_thread;
};

} // namespace kp::ui
