#pragma once

#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"

#include <QWidget>

class QBoxLayout;

namespace kp::ui {

class IconView;
class Label;

/// A message across a page, with buttons that act on it. It is hidden until it has something to say.
class Banner : public QWidget {
    Q_OBJECT

public:
    static constexpr qsizetype longestMessage = 1200;

    explicit Banner(const QString& name);

    /// A choice acts after the banner has hidden itself.
    void present(Tone tone, const QString& message, std::vector<Choice> choices = {});
    void focusFirstChoice();
    /// Empty while it is hidden.
    QString message() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Info;
    IconView* m_icon;
    Label* m_message;
    QBoxLayout* m_buttons;
};

} // namespace kp::ui
