#include "ui/playground/profile/picture_style.h"

#include <QPainter>
#include <QPainterPath>

namespace kp::ui {

QFont pictureFont(TextRole role, int pixels) {
    QFont font = fontFor(role);
    font.setPixelSize(pixels);
    font.setHintingPreference(QFont::PreferNoHinting);
    // Coloured fringes would be wrong on a projector and in a saved image.
    font.setStyleStrategy(QFont::StyleStrategy(font.styleStrategy() | QFont::NoSubpixelAntialias));
    return font;
}

QColor laneColor(unsigned lane, bool isWasteful) {
    const Theme& colors = theme();
    const float along = static_cast<float>(lane) / (warpLanes - 1);
    return isWasteful ? blend(colors.heat, colors.danger, 0.9F * along) : blend(colors.accent, colors.info, along);
}

QColor inkOn(const QColor& fill) {
    const auto contrast = [&](const QColor& ink) { return std::abs(qGray(ink.rgb()) - qGray(fill.rgb())); };
    return contrast(theme().text) > contrast(theme().content) ? theme().text : theme().content;
}

float emphasisOf(unsigned lane, LitLane lit) {
    return !lit || *lit == lane ? 1.0F : 0.28F;
}

void fillRounded(QPainter& painter, const QRectF& rect, const QBrush& fill, qreal radius, const QPen& outline) {
    const qreal fitting = std::min({radius, rect.width() / 2, rect.height() / 2});
    painter.setPen(outline);
    painter.setBrush(fill);
    painter.drawRoundedRect(rect, fitting, fitting);
}

void hatch(QPainter& painter, const QRectF& rect, const QColor& color, qreal radius) {
    constexpr qreal pitch = 4.5;
    QPainterPath outline;
    outline.addRoundedRect(rect, radius, radius);
    painter.save();
    painter.setClipPath(outline, Qt::IntersectClip);
    painter.setPen(QPen(color, 0.8));
    for (int stripe = 0; stripe * pitch < rect.width() + rect.height(); ++stripe) {
        const qreal top = rect.left() + stripe * pitch;
        painter.drawLine(QLineF(top, rect.top(), top - rect.height(), rect.bottom()));
    }
    painter.restore();
}

void drawLabel(QPainter& painter, const QRectF& rect, const QString& text, const QFont& font, const QColor& color,
               Qt::Alignment alignment) {
    painter.setFont(font);
    painter.setPen(color);
    painter.drawText(rect, static_cast<int>(alignment) | Qt::TextDontClip, text);
}

void drawRowTitle(QPainter& painter, const QRectF& row, const QString& title, Tone tone) {
    drawLabel(painter, {row.left() - rowTitleWidth, row.top(), rowTitleWidth, row.height()}, title,
              pictureFont(TextRole::Caption, 11), theme().color(tone), Qt::AlignLeft | Qt::AlignVCenter);
}

} // namespace kp::ui
