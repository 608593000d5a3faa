#pragma once

#include "ui/kit/widgets/controls.h"

#include <QStackedWidget>

class QBoxLayout;

namespace kp::ui {

class IconView;
class Label;

/// Shows a widget, or in its place a note that says how to fill it. It starts with the note.
class Placeholder : public QStackedWidget {
public:
    Placeholder(QWidget* content, const QString& icon);

    void showNote(const QString& title, const QString& advice);
    /// These three add to the note, until the next takes its place.
    void setIcon(const QIcon& icon);
    void offer(const std::vector<Choice>& choices);
    void setAside(const QString& aside);
    void showContent();

private:
    QIcon m_usualIcon;
    IconView* m_icon;
    Label* m_title;
    Label* m_advice;
    QBoxLayout* m_buttons;
    Label* m_aside;
};

} // namespace kp::ui
