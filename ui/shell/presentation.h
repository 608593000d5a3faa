#pragma once

#include <QMainWindow>
#include <QPointer>

namespace kp::ui {

struct Actions;
class EditorPane;

/// For a projector: the whole screen, larger text, and nothing but the work.
class Presentation : public QObject {
public:
    /// `chrome` is hidden meanwhile.
    Presentation(QMainWindow& window, const Actions& actions, EditorPane& editor, QList<QWidget*> chrome);

private:
    void setActive(bool isActive);

    QMainWindow& m_window;
    const Actions& m_actions;
    EditorPane& m_editor;
    QList<QWidget*> m_chrome;
    Qt::WindowStates m_usualState;
    int m_usualZoom = 0;
    bool m_usuallyShowsAssembly = false;
};

} // namespace kp::ui
