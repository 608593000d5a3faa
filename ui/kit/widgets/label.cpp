#include "ui/kit/widgets/label.h"

#include "ui/kit/qt_text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace kp::ui {

Label::Label(const QString& text, TextRole role, Tone tone) : m_tone(tone) {
    setTextFormat(Qt::PlainText);
    setText(text);
    setFont(fontFor(role));
    followTheme(this, [this] { restyle(); });
}

void Label::setTone(Tone tone) {
    if (std::exchange(m_tone, tone) != tone)
        restyle();
}

void Label::setReading(const QString& text) {
    setText(text);
    setAccessibleDescription(text);
}

Label* Label::elided(Qt::TextElideMode mode) {
    m_elision = mode;
    return this;
}

Label* Label::wrapped() {
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    return this;
}

QSize Label::minimumSizeHint() const {
    const bool canShrink = m_elision != Qt::ElideNone || wordWrap();
    return canShrink ? QSize(0, fontMetrics().height()) : QLabel::minimumSizeHint();
}

bool Label::event(QEvent* event) {
    const bool isCut = event->type() == QEvent::ToolTip && m_elision != Qt::ElideNone && sizeHint().width() > width();
    if (!isCut || !toolTip().isEmpty())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

void Label::paintEvent(QPaintEvent* event) {
    if (m_elision == Qt::ElideNone || sizeHint().width() <= width())
        return QLabel::paintEvent(event);
    QPainter painter(this);
    painter.drawText(contentsRect(), static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), m_elision, contentsRect().width()));
}

void Label::restyle() {
    QPalette colors;
    colors.setColor(QPalette::WindowText, theme().color(m_tone));
    setPalette(colors);
}

IconView::IconView(QIcon icon, int size) : m_icon(std::move(icon)) {
    setFixedSize(size, size);
}

void IconView::setIcon(const QIcon& icon) {
    m_icon = icon;
    update();
}

void IconView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

} // namespace kp::ui
