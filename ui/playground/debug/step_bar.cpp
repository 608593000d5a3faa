#include "ui/playground/debug/step_bar.h"

#include "core/base/text.h"
#include "ui/kit/actions.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/session/debug_session.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>

namespace kp::ui {

StepBar::StepBar(DebugSession& debugging, const Actions& actions)
    : Surface(Layer::Panel, Qt::BottomEdge), m_debugging(debugging), m_slider(new QSlider(Qt::Horizontal)),
      m_position(new Label({}, TextRole::Caption, Tone::Faint)) {
    QBoxLayout* row = makeRow(this, space::tiny, {space::small, space::tiny, space::medium, space::tiny + 1});
    const auto addButton = [row](QAction* action) {
        QToolButton* button = makeActionButton(action);
        button->setToolButtonStyle(Qt::ToolButtonIconOnly);
        button->setIconSize({20, 20});
        row->addWidget(button);
    };
    const auto backward = actions.backward.all();
    std::for_each(backward.rbegin(), backward.rend(), addButton);
    row->addSpacing(space::small);
    m_slider->setAccessibleName(tr("Position in the thread"));
    m_slider->setMinimumWidth(60);
    row->addWidget(m_slider, 1);
    row->addSpacing(space::small);
    std::ranges::for_each(actions.forward.all(), addButton);
    row->addSpacing(space::small);
    row->addWidget(m_position);
    m_launch = addField(*row, tr("Launch"), tr("Launch"));
    m_block = addAxes(*row, tr("Block"));
    m_warp = addField(*row, tr("Warp"), tr("Warp"));
    m_thread = addAxes(*row, tr("Thread"));
    QPushButton* end = makeButton(tr("End"), "close");
    end->setToolTip(toolTipOf(*actions.endDebugging));
    row->addSpacing(space::small);
    row->addWidget(end);

    connect(end, &QPushButton::clicked, actions.endDebugging, &QAction::trigger);
    connect(m_slider, &QSlider::valueChanged, this,
            [this](int stop) { m_debugging.goToStop(static_cast<std::size_t>(stop)); });
    for (const Field& field : {m_launch, m_block[0], m_block[1], m_block[2], m_thread[0], m_thread[1], m_thread[2]})
        connect(field.number, &QSpinBox::valueChanged, this, &StepBar::chooseThread);
    connect(m_warp.number, &QSpinBox::valueChanged, this, &StepBar::chooseWarp);
    connect(&debugging, &DebugSession::moved, this, &StepBar::showView);
    showView();
}

StepBar::Field StepBar::addField(QBoxLayout& row, const QString& caption, const QString& name) {
    const Field field{new Label(caption, TextRole::Caption, Tone::Faint), new QSpinBox};
    field.caption->setContentsMargins(caption.size() > 1 ? space::small : 0, 0, 0, 0);
    field.number->setAccessibleName(name);
    field.number->setKeyboardTracking(false);
    row.addWidget(field.caption);
    row.addWidget(field.number);
    return field;
}

StepBar::Axes StepBar::addAxes(QBoxLayout& row, const QString& name) {
    return {addField(row, name, name + " x"), addField(row, "y", name + " y"), addField(row, "z", name + " z")};
}

void StepBar::Field::display(std::uint64_t value, std::uint64_t first, std::uint64_t count, bool isShown) const {
    const QSignalBlocker quiet(number);
    number->setRange(static_cast<int>(first), static_cast<int>(std::min<std::uint64_t>(first + count - 1, INT_MAX)));
    number->setValue(static_cast<int>(first + value));
    number->setVisible(isShown);
    caption->setVisible(isShown);
}

void StepBar::showView() {
    const debug::DebugView nowhere;
    const debug::DebugView& view = m_debugging.view() ? *m_debugging.view() : nowhere;
    const bool hasPlace = view.stopCount > 0;
    const QSignalBlocker quiet(m_slider);
    m_slider->setEnabled(hasPlace);
    m_slider->setMaximum(static_cast<int>(std::max<std::size_t>(view.stopCount, 1) - 1));
    if (!m_slider->isSliderDown())
        m_slider->setValue(static_cast<int>(view.stop));
    const auto position = [&](std::size_t stop) {
        return hasPlace ? tr("Step %1 of %2").arg(toQt(groupDigits(stop)), toQt(groupDigits(view.stopCount)))
                        : QString();
    };
    m_position->setText(position(view.stop + 1));
    m_position->setMinimumWidth(m_position->fontMetrics().horizontalAdvance(position(view.stopCount)) + space::tiny);

    const auto showAxes = [&](const Axes& axes, const Dim3& index, const Dim3& shape) {
        axes[0].display(index.x, 0, shape.x, hasPlace);
        axes[1].display(index.y, 0, shape.y, shape.y > 1);
        axes[2].display(index.z, 0, shape.z, shape.z > 1);
    };
    const std::uint64_t warps = (view.block.volume() + warpLanes - 1) / warpLanes;
    m_launch.display(view.thread.launch, 1, view.launchCount, view.launchCount > 1);
    showAxes(m_block, view.thread.block, view.grid);
    m_warp.display(view.threadNumber() / warpLanes, 0, warps, warps > 1);
    showAxes(m_thread, view.thread.thread, view.block);
}

void StepBar::chooseThread() {
    const auto indexOf = [](const Axes& axes) {
        const auto at = [&](std::size_t axis) { return static_cast<std::uint32_t>(axes.at(axis).number->value()); };
        return Dim3{at(0), at(1), at(2)};
    };
    const auto launch = static_cast<std::uint64_t>(m_launch.number->value() - 1);
    // Another launch may have another shape.
    if (m_debugging.view() && launch != m_debugging.view()->thread.launch)
        m_debugging.goToThread({launch});
    else
        m_debugging.goToThread({launch, indexOf(m_block), indexOf(m_thread)});
}

void StepBar::chooseWarp(int warp) {
    if (const std::shared_ptr<const debug::DebugView> view = m_debugging.view())
        m_debugging.goToThread(view->threadAt(static_cast<unsigned>(warp), view->lane));
}

} // namespace kp::ui
