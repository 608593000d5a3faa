#include "ui/kit/widgets/callout.h"

#include <QPainter>

namespace kp::ui {

void Callout::setTone(std::optional<Tone> tone) {
    if (std::exchange(m_tone, tone) != tone)
        update();
}

void Callout::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (m_tone)
        painter.fillRect(rect(), blend(theme().panel, theme().color(*m_tone), 0.09F));
    painter.fillRect(0, height() - 1, width(), 1,
                     m_tone ? blend(theme().panel, theme().color(*m_tone), 0.3F) : theme().faintStroke);
}

} // namespace kp::ui
