#pragma once

#include "ui/kit/theme/theme.h"

#include <QLabel>

namespace kp::ui {

/// Plain text, never HTML, in one of the theme's fonts and colours.
class Label : public QLabel {
public:
    explicit Label(const QString& text = {}, TextRole role = TextRole::Body, Tone tone = Tone::Normal);

    void setTone(Tone tone);
    /// As setText(), for a label with an accessible name, which would hide the text from a screen reader.
    void setReading(const QString& text);
    /// Lets the label be narrower than its text, which a tooltip then gives whole.
    Label* elided(Qt::TextElideMode mode = Qt::ElideRight);
    /// Wraps the text and lets the user select it.
    Label* wrapped();

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void restyle();

    Tone m_tone;
    Qt::TextElideMode m_elision = Qt::ElideNone;
};

/// A themed icon on its own.
class IconView : public QWidget {
public:
    explicit IconView(QIcon icon = {}, int size = space::large);

    void setIcon(const QIcon& icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
};

} // namespace kp::ui
