#include "ui/kit/picker/floating_panel.h"

#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"

#include <QPainter>

namespace kp::ui {

FloatingPanel::FloatingPanel(const QString& name, int shadow, QWidget* parent) : QWidget(parent), m_shadow(shadow) {
    setAccessibleName(name);
    setContentsMargins(shadow + 1, shadow + 1, shadow + 1, shadow + 1);
    hide();
}

void FloatingPanel::showAt(const QWidget& anchor, QRect card) {
    QWidget* window = anchor.window();
    if (parentWidget() != window)
        setParent(window);
    const QRect room = window->rect().adjusted(space::small, space::small, -space::small, -space::small);
    card = QRect(anchor.mapTo(window, card.topLeft()), card.size().boundedTo(room.size()));
    card.moveTo(std::max(room.left(), std::min(card.left(), room.right() - card.width())),
                std::max(room.top(), std::min(card.top(), room.bottom() - card.height())));
    setGeometry(card + contentsMargins());
    if (isHidden()) {
        raise();
        show();
    }
}

void FloatingPanel::paintEvent(QPaintEvent* /*event*/) {
    const Theme& colors = theme();
    const QRect card = rect().adjusted(m_shadow, m_shadow, -m_shadow, -m_shadow);
    const qreal radius = cornerRadius + 2;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QColor shade = colors.isDark ? colors.chrome.darker(300) : colors.text;
    for (int reach = 1; reach < m_shadow; ++reach) {
        const float nearness = 1 - static_cast<float>(reach) / static_cast<float>(m_shadow);
        painter.setPen(translucent(shade, (colors.isDark ? 0.4F : 0.11F) * nearness * nearness));
        painter.drawRoundedRect(QRectF(card).adjusted(0.5 - reach, 1.5 - reach, reach - 0.5, reach - 0.5),
                                radius + reach, radius + reach);
    }
    drawBox(painter, card, colors.isDark ? blend(colors.panel, colors.text, 0.025F) : colors.content, colors.stroke,
            radius);
}

} // namespace kp::ui
