#include "ui/cache/cache_delegate.h"

#include "ui/cache/cache_model.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"

#include <QAbstractItemView>
#include <QPainter>

namespace kp::ui {
namespace {

void paintIcon(QPainter& painter, const QRect& area, const QString& name, Tone tone) {
    themedIcon(name, tone)
        .paint(&painter, QStyle::alignedRect(Qt::LeftToRight, Qt::AlignLeft | Qt::AlignVCenter,
                                             {space::large, space::large}, area));
}

/// Gives the width that it took.
int paintText(QPainter& painter, const QRect& area, const QString& text, int alignment) {
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, area.width());
    QRect taken;
    painter.drawText(area, alignment | Qt::TextSingleLine, shown, &taken);
    return taken.width();
}

/// An item's note gives way to its name, and a group's name to its count.
void paintName(QPainter& painter, QRect area, const QModelIndex& index, bool isGroup) {
    constexpr int leastRoomForNote = 48;
    const QString note = index.data(CacheModel::NoteRole).toString();
    const QFont noteFont = fontFor(TextRole::Caption);
    const int reserved = isGroup ? QFontMetrics(noteFont).horizontalAdvance(note) + space::medium : 0;
    const int width = paintText(painter, area.adjusted(0, 0, -reserved, 0), index.data().toString(), Qt::AlignVCenter);
    area.setLeft(area.left() + width + space::small);
    painter.setFont(noteFont);
    painter.setPen(theme().faintText);
    if (isGroup || area.width() >= leastRoomForNote)
        paintText(painter, area, note, Qt::AlignVCenter);
}

void paintShare(QPainter& painter, const QRect& area, double share, const QColor& color) {
    constexpr int height = 3;
    const int width = std::max(height, qRound(area.width() * share));
    drawBox(painter, {area.right() + 1 - width, area.bottom() - height - 1, width, height}, color, Qt::transparent,
            1.5);
}

} // namespace

void CacheDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const auto column = static_cast<CacheColumn>(index.column());
    const CacheItem* item = m_model.itemAt(index.row());
    const ItemGroup* group = m_model.groupAt(index.row());
    const bool isSelected = option.state.testFlag(QStyle::State_Selected);
    if (isSelected || group != nullptr)
        painter->fillRect(option.rect, isSelected ? option.palette.highlight().color() : theme().panel);

    painter->save();
    painter->setFont(fontFor(group != nullptr && column == CacheColumn::Kernels ? TextRole::Strong : TextRole::Body));
    painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
    QRect area = option.rect.adjusted(space::small, 0, -space::small, 0);
    if (column == CacheColumn::Kernels) {
        const auto* view = qobject_cast<const QAbstractItemView*>(option.widget);
        if (view != nullptr && view->hasFocus() && view->currentIndex().row() == index.row())
            painter->fillRect(option.rect.left(), option.rect.top(), 2, option.rect.height(), theme().accent);
        if (group != nullptr)
            paintIcon(*painter, area, group->isOpen ? "down" : "right", Tone::Muted);
        area.setLeft(area.left() + (m_model.listing().groups.empty() ? 0 : indent));
        paintName(*painter, area, index, group != nullptr);
    } else if (column == CacheColumn::Pin) {
        if (item != nullptr && item->tool == Tool::Kernelpad && (item->isPinned || isSelected))
            paintIcon(*painter, area, item->isPinned ? "pinned" : "pin", item->isPinned ? Tone::Accent : Tone::Faint);
    } else {
        if (column == CacheColumn::Tool && item != nullptr) {
            drawBox(*painter, {area.left(), area.center().y() - 3, 8, 8}, toolColor(item->tool), Qt::transparent, 2.5);
            area.setLeft(area.left() + 14);
        } else if (column == CacheColumn::Size) {
            paintShare(*painter, area, index.data(CacheModel::ShareRole).toDouble(),
                       item != nullptr ? translucent(toolColor(item->tool), 0.75F) : theme().strongStroke);
        }
        paintText(*painter, area, index.data().toString(), index.data(Qt::TextAlignmentRole).toInt());
    }
    painter->restore();
}

} // namespace kp::ui
