#include "ui/learn/start/cards.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/model/examples.h"

#include <QKeyEvent>
#include <QPainter>

#include <QPainterPath>
#include <cmath>

namespace kp::ui {
namespace {

constexpr int pictureRows = 5;
constexpr int cellPitch = 11;
constexpr int descriptionLines = 3;
constexpr int demoHeight = 112;

/// How brightly a cell of a card's picture, a grid of threads, is lit: from 0 to 1.
double brightness(int number, int row, int column, int columns) {
    const double across = static_cast<double>(column) / columns;
    switch (number % 8) {
    case 0:
        return 1 - across;
    case 1:
        return (column / pictureRows) % 2 == 0 ? 0.9 - 0.15 * ((row + column) % pictureRows) : 0.1;
    case 2:
        return (column + pictureRows - row) % 6 < 2 ? 0.9 : 0.08;
    case 3:
        return column < (columns >> row) ? 0.4 + 0.15 * row : 0;
    case 4:
        return (column / 2 + row / 2) % 2 == 0 ? 0.9 - 0.6 * across : 0.05;
    case 5:
        return 0.5 + 0.5 * std::sin(0.55 * column + 0.9 * row);
    case 7:
        return across > 0.25 && across < 0.7 && row > 0 && row < pictureRows - 1 ? 0.9 : 0.05;
    default:
        return pictureRows - row <= 0.8 + 3.6 * std::exp(-20 * (across - 0.45) * (across - 0.45)) ? 0.85 : 0;
    }
}

void drawPicture(QPainter& painter, const QRect& area, int number) {
    const SyntaxColors& syntax = theme().syntax;
    const std::array colors{syntax.cuda, syntax.type, syntax.keyword, syntax.number, syntax.directive};
    const QColor color = colors.at(static_cast<std::size_t>(number) % colors.size());
    const int columns = (area.width() + 3) / cellPitch;
    for (int row = 0; row < pictureRows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const QRect cell(area.left() + column * cellPitch, area.top() + row * cellPitch, cellPitch - 3,
                             cellPitch - 3);
            const auto opacity = static_cast<float>(0.1 + 0.8 * brightness(number, row, column, columns));
            drawBox(painter, cell, translucent(color, opacity), Qt::transparent, 2);
        }
    }
}

} // namespace

Card::Card(const QString& title, const QString& description) {
    setAccessibleName(title);
    setAccessibleDescription(description);
    setToolTip(plainToolTip(description));
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
}

void Card::drawFrame(QPainter& painter) const {
    const Theme& colors = theme();
    const QColor outline = isLit() ? colors.strongStroke : colors.faintStroke;
    drawBox(painter, rect(), isLit() ? blend(colors.panel, colors.text, 0.03F) : colors.panel,
            hasFocus() ? colors.accent : outline, space::small);
}

void Card::drawTexts(QPainter& painter, QRect area, int lines) const {
    painter.setFont(fontFor(TextRole::Strong));
    painter.setPen(theme().text);
    painter.drawText(area, 0, painter.fontMetrics().elidedText(accessibleName(), Qt::ElideRight, area.width()));
    area.setTop(area.top() + painter.fontMetrics().height() + space::tiny);
    painter.setFont(fontFor(TextRole::Caption));
    painter.setPen(theme().mutedText);
    area.setHeight(lines * painter.fontMetrics().lineSpacing() + 1);
    painter.drawText(area, Qt::TextWordWrap, accessibleDescription());
}

void Card::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

ExampleCard::ExampleCard(const Example& example, int number)
    : Card(example.title, example.description), m_number(number),
      m_picture(example.picture().isEmpty() ? QImage() : QImage(example.picture())) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize ExampleCard::sizeHint() const {
    const int text = fontMetrics().height() + descriptionLines * QFontMetrics(fontFor(TextRole::Caption)).lineSpacing();
    return {260,
            (m_picture.isNull() ? pictureRows * cellPitch : demoHeight - space::medium) + text + 3 * space::large - 2};
}

QSize ExampleCard::minimumSizeHint() const {
    return {160, sizeHint().height()};
}

void ExampleCard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawFrame(painter);
    QRect area = rect().adjusted(space::large, space::large, -space::large, -space::medium);
    if (m_picture.isNull()) {
        drawPicture(painter, area, m_number);
        area.setTop(area.top() + pictureRows * cellPitch + 10);
    } else {
        const QRect frame(1, 1, width() - 2, demoHeight);
        QPainterPath corners;
        corners.addRoundedRect(rect().adjusted(1, 1, -1, -1), space::small - 1, space::small - 1);
        QImage scaled = m_picture.scaled(frame.size() * devicePixelRatio(), Qt::KeepAspectRatioByExpanding,
                                         Qt::SmoothTransformation);
        scaled.setDevicePixelRatio(devicePixelRatio());
        painter.setClipPath(corners);
        painter.setClipRect(frame, Qt::IntersectClip);
        painter.drawImage(QPointF(1, 1 + (demoHeight - scaled.deviceIndependentSize().height()) / 2), scaled);
        painter.setClipping(false);
        area.setTop(frame.bottom() + space::medium);
    }
    drawTexts(painter, area, descriptionLines);
}

RecentFileCard::RecentFileCard(const std::filesystem::path& file)
    : Card(pathText(file.filename()), shortPathText(file.parent_path())) {}

QSize RecentFileCard::sizeHint() const {
    return {160, 2 * fontMetrics().height() + 10};
}

void RecentFileCard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawBox(painter, rect(), isLit() ? theme().hover() : Qt::transparent, hasFocus() ? theme().accent : Qt::transparent,
            cornerRadius);
    themedIcon("file", Tone::Faint).paint(&painter, space::small, space::tiny, space::large, fontMetrics().height());
    const QRect area = rect().adjusted(2 * space::large, space::tiny, -space::small, -space::tiny);
    painter.setPen(theme().text);
    painter.drawText(area, Qt::AlignTop, fontMetrics().elidedText(accessibleName(), Qt::ElideMiddle, area.width()));
    painter.setFont(fontFor(TextRole::Caption));
    painter.setPen(theme().faintText);
    painter.drawText(area, Qt::AlignBottom,
                     painter.fontMetrics().elidedText(accessibleDescription(), Qt::ElideMiddle, area.width()));
}

} // namespace kp::ui
