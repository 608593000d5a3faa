#include "ui/shell/presentation.h"

#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/theme/theme.h"

#include <QAction>

namespace kp::ui {

namespace {

/// The most that the controls' heights allow. The code, which is what the back row must read, grows further.
constexpr double textScale = 1.25;
constexpr int addedZoom = 2;

} // namespace

Presentation::Presentation(QMainWindow& window, const Actions& actions, EditorPane& editor, QList<QWidget*> chrome)
    : QObject(&window), m_window(window), m_actions(actions), m_editor(editor), m_chrome(std::move(chrome)) {
    connect(actions.present, &QAction::toggled, this, &Presentation::setActive);
}

void Presentation::setActive(bool isActive) {
    if (isActive) {
        m_usualState = m_window.windowState();
        m_usualZoom = m_editor.zoom();
        m_usuallyShowsAssembly = m_actions.showPtx->isChecked();
    }
    setTextScale(isActive ? textScale : 1);
    m_editor.setZoom(m_usualZoom + (isActive ? addedZoom : 0));
    m_actions.showPtx->setChecked(!isActive && m_usuallyShowsAssembly);
    for (QWidget* each : m_chrome)
        each->setHidden(isActive);
    m_window.setWindowState(isActive ? Qt::WindowFullScreen : m_usualState);
}

} // namespace kp::ui
