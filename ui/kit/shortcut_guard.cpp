#include "ui/kit/shortcut_guard.h"

#include <QApplication>
#include <QKeyEvent>

namespace kp::ui {

ShortcutGuard::ShortcutGuard(QObject* parent) : QObject(parent) {
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*former*/, QWidget* focused) {
        if (focused != nullptr)
            focused->installEventFilter(this);
    });
}

bool ShortcutGuard::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride)
        return false;
    const auto& press = static_cast<const QKeyEvent&>(*event);
    return press.modifiers() == Qt::ControlModifier && (press.key() == Qt::Key_E || press.key() == Qt::Key_K);
}

} // namespace kp::ui
