#pragma once

#include <QObject>

namespace kp::ui {

/// On X11 a text field takes Ctrl+E and Ctrl+K as Emacs does. This leaves them to the window's actions.
class ShortcutGuard : public QObject {
public:
    explicit ShortcutGuard(QObject* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace kp::ui
