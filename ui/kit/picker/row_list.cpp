#include "ui/kit/picker/row_list.h"

#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace kp::ui {
namespace {

constexpr int badgeSize = 16;

std::pair<QChar, QColor> badgeOf(language::NameKind kind) {
    const Theme& colors = theme();
    switch (kind) {
    case language::NameKind::Kernel:
        return {'K', colors.accent};
    case language::NameKind::DeviceFunction:
        return {'f', colors.syntax.keyword};
    case language::NameKind::OtherFunction:
        return {'f', colors.faintText};
    case language::NameKind::Type:
        return {'T', colors.syntax.type};
    case language::NameKind::Variable:
        return {'v', colors.syntax.number};
    case language::NameKind::Macro:
        return {'#', colors.syntax.directive};
    case language::NameKind::Namespace:
        return {'N', colors.syntax.type};
    case language::NameKind::Qualifier:
        return {'q', colors.syntax.cuda};
    case language::NameKind::Keyword:
        break;
    }
    return {'w', colors.faintText};
}

// Each of these takes from `room` what it has used.

void drawKeys(QPainter& painter, QRect& room, const QString& keys) {
    painter.setFont(fontFor(TextRole::Caption));
    QStringList caps = keys.split('+', Qt::SkipEmptyParts);
    if (keys.endsWith('+'))
        caps.append("+");
    for (qsizetype index = caps.size() - 1; index >= 0; --index) {
        const int width = std::max(18, painter.fontMetrics().horizontalAdvance(caps[index]) + 10);
        const QRect cap(room.right() - width + 1, room.center().y() - 8, width, 18);
        drawBox(painter, cap, translucent(theme().text, 0.04F), theme().stroke, 4);
        painter.setPen(theme().mutedText);
        painter.drawText(cap, Qt::AlignCenter, caps[index]);
        room.setRight(cap.left() - space::tiny);
    }
}

void drawFaint(QPainter& painter, QRect& room, const QString& text, Qt::Alignment side) {
    if (text.isEmpty() || room.width() < space::huge)
        return;
    painter.setFont(fontFor(TextRole::Caption));
    painter.setPen(theme().faintText);
    const int most = side == Qt::AlignRight ? room.width() / 3 : room.width();
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, most);
    painter.drawText(room, static_cast<int>(side | Qt::AlignVCenter), shown);
    room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(shown) - space::medium);
}

void drawMatchedText(QPainter& painter, QRect& room, const ListRow& row) {
    const QFont plain = fontFor(row.kind ? TextRole::Code : TextRole::Body);
    QFont strong = plain;
    strong.setWeight(QFont::DemiBold);
    const QString text = QFontMetrics(plain).elidedText(row.text, Qt::ElideRight, room.width());
    const auto isMatched = [&](qsizetype at) { return std::binary_search(row.matched.begin(), row.matched.end(), at); };
    QRectF rest = room;
    for (qsizetype start = 0, end = 0; start < text.size(); start = end) {
        while (end < text.size() && isMatched(end) == isMatched(start))
            ++end;
        const QString part = text.mid(start, end - start);
        painter.setFont(isMatched(start) ? strong : plain);
        painter.setPen(!row.act ? theme().faintText : (isMatched(start) ? theme().accent : theme().text));
        painter.drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine, part);
        rest.setLeft(rest.left() + QFontMetricsF(painter.font()).horizontalAdvance(part));
    }
    room.setLeft(qRound(rest.left()) + space::small);
}

class RowDelegate : public QStyledItemDelegate {
public:
    RowDelegate(RowList& list, int height) : QStyledItemDelegate(&list), m_list(list), m_height(height) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {0, m_height};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const ListRow& row = m_list.rows().at(index.row());
        QRect room = option.rect.adjusted(space::small, 0, -space::small, 0);
        if (row.isHeading) {
            painter->setFont(fontFor(TextRole::Section));
            painter->setPen(theme().faintText);
            return painter->drawText(room.adjusted(0, space::tiny, 0, 0), Qt::AlignVCenter, row.text);
        }
        if (index == m_list.currentIndex())
            drawBox(*painter, option.rect, theme().selection(), Qt::transparent, cornerRadius);
        else if (row.act && option.state.testFlag(QStyle::State_MouseOver))
            drawBox(*painter, option.rect, theme().hover(), Qt::transparent, cornerRadius);

        const QRect badge(room.left(), room.top(), badgeSize, room.height());
        if (row.kind)
            drawKindBadge(*painter, badge, *row.kind);
        else if (row.isChecked)
            themedIcon("check", Tone::Accent).paint(painter, badge);
        room.setLeft(badge.right() + 1 + space::small);
        drawKeys(*painter, room, row.keys);
        drawFaint(*painter, room, row.note, Qt::AlignRight);
        drawMatchedText(*painter, room, row);
        drawFaint(*painter, room, row.detail, Qt::AlignLeft);
    }

private:
    const RowList& m_list;
    int m_height;
};

} // namespace

void drawKindBadge(QPainter& painter, const QRect& area, language::NameKind kind) {
    const auto [letter, color] = badgeOf(kind);
    const QRect box = QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, {badgeSize, badgeSize}, area);
    drawBox(painter, box, translucent(color, 0.16F), Qt::transparent, 4);
    QFont font = fontFor(TextRole::SmallCode);
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(color);
    painter.drawText(box, Qt::AlignCenter, letter);
}

class RowList::Model : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    const std::vector<ListRow>& rows() const { return m_rows; }

    void setRows(std::vector<ListRow> rows) {
        beginResetModel();
        m_rows = std::move(rows);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override {
        return index.isValid() && m_rows.at(index.row()).act ? Qt::ItemIsEnabled | Qt::ItemIsSelectable
                                                             : Qt::NoItemFlags;
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const ListRow& row = m_rows.at(index.row());
        if (role == Qt::AccessibleDescriptionRole)
            return QStringList{row.detail, row.note, row.keys}.join(' ').simplified();
        return role == Qt::DisplayRole ? row.text : QVariant();
    }

private:
    std::vector<ListRow> m_rows;
};

RowList::RowList(const QString& name, int rowHeight) : m_model(new Model(this)), m_rowHeight(rowHeight) {
    setAccessibleName(name);
    setModel(m_model);
    setItemDelegate(new RowDelegate(*this, rowHeight));
    setUniformItemSizes(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    viewport()->setAutoFillBackground(false);
    viewport()->setAttribute(Qt::WA_Hover);
    QPalette clear;
    clear.setColor(QPalette::Base, Qt::transparent); // For the scroll bar.
    setPalette(clear);
    connect(this, &QListView::clicked, this, [this](const QModelIndex& index) {
        if (index == currentIndex())
            Q_EMIT rowClicked();
    });
}

void RowList::setRows(std::vector<ListRow> rows) {
    m_model->setRows(std::move(rows));
    moveBy(1, true);
    scrollToTop();
}

const std::vector<ListRow>& RowList::rows() const {
    return m_model->rows();
}

const ListRow* RowList::currentRow() const {
    return currentIndex().isValid() ? &rows().at(currentIndex().row()) : nullptr;
}

void RowList::setCurrentRow(int row) {
    setCurrentIndex(m_model->index(row));
    if (row == 1) // With its heading.
        scrollToTop();
}

int RowList::heightFor(int mostRows) const {
    return std::min(mostRows, static_cast<int>(rows().size())) * m_rowHeight;
}

bool RowList::steer(int key) {
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        moveBy(key == Qt::Key_Up ? -1 : 1, true);
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        moveBy((key == Qt::Key_PageUp ? -1 : 1) * std::max(1, height() / m_rowHeight - 1), false);
    else
        return false;
    return true;
}

void RowList::moveBy(int distance, bool wraps) {
    const auto count = static_cast<int>(rows().size());
    const int step = distance < 0 ? -1 : 1;
    int row = currentIndex().row();
    int chosen = -1;
    for (int moved = 1; moved <= count && (chosen < 0 || moved <= std::abs(distance)); ++moved) {
        row = wraps ? (row + step + count) % count : row + step;
        if (row >= 0 && row < count && rows()[row].act)
            chosen = row;
    }
    if (chosen >= 0)
        setCurrentRow(chosen);
}

} // namespace kp::ui
