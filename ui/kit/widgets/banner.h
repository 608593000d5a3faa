#pragma once

#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"

#include <QWidget>
#include <optional>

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

/// A tinted band across a form, for what must be settled before the rest of it is of use.
class Callout : public QWidget {
public:
    /// Without a tone it is plain, and only a hairline parts it from what follows.
    void setTone(std::optional<Tone> tone);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Tone> m_tone;
};

} // namespace kp::ui
