#include "ui/kit/widgets/link.h"

#include <QKeyEvent>
#include <QPainter>

namespace kp::ui {

Link::Link(const QString& name, Tone tone) : m_tone(tone) {
    setAccessibleName(name);
    setFont(fontFor(TextRole::Caption));
    setFocusPolicy(Qt::TabFocus);
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

void Link::setWords(const QString& words) {
    if (std::exchange(m_words, words) == words)
        return;
    setAccessibleDescription(words);
    updateGeometry();
    update();
}

QSize Link::sizeHint() const {
    return fontMetrics().size(Qt::TextSingleLine, m_words) + QSize(2, 0);
}

QSize Link::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

void Link::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QFont shown = font();
    shown.setUnderline(underMouse() || hasFocus());
    painter.setFont(shown);
    painter.setPen(theme().color(m_tone));
    painter.drawText(rect(), Qt::AlignVCenter, fontMetrics().elidedText(m_words, Qt::ElideRight, width()));
}

void Link::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

} // namespace kp::ui
