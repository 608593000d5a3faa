#pragma once

#include "ui/kit/theme/theme.h"

#include <QAbstractButton>

namespace kp::ui {

/// A button that looks like a few words of small text. They are never HTML, and are cut short where there is no room.
class Link : public QAbstractButton {
public:
    explicit Link(const QString& name, Tone tone = Tone::Accent);

    void setWords(const QString& words);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    Tone m_tone;
    QString m_words;
};

} // namespace kp::ui
