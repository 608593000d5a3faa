#pragma once

#include "ui/playground/profile/memory_diagram.h"

#include <QPen>

namespace kp::ui {

inline constexpr qreal rowTitleWidth = 52;

/// Without hinting, so that its measures hold at any scale.
QFont pictureFont(TextRole role, int pixels);

/// Lanes run through a cool range of colours, or a hot one where they waste, so that each can be followed.
QColor laneColor(unsigned lane, bool isWasteful);
/// The text colour that can be read on this fill.
QColor inkOn(const QColor& fill);
/// 1 for the lit lane and where none is lit; less for the others.
float emphasisOf(unsigned lane, LitLane lit);

void fillRounded(QPainter& painter, const QRectF& rect, const QBrush& fill, qreal radius,
                 const QPen& outline = Qt::NoPen);
/// The mark of waste, which needs no colour to be seen.
void hatch(QPainter& painter, const QRectF& rect, const QColor& color, qreal radius);
void drawLabel(QPainter& painter, const QRectF& rect, const QString& text, const QFont& font, const QColor& color,
               Qt::Alignment alignment = Qt::AlignCenter);
/// To the left of `row`, level with its middle.
void drawRowTitle(QPainter& painter, const QRectF& row, const QString& title, Tone tone = Tone::Faint);

} // namespace kp::ui
