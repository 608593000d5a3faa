#include "ui/inspect/section_table.h"

#include "core/base/units.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

namespace kp::ui {
namespace {

class SizeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        constexpr int height = 3;
        const QRect area = option.rect.adjusted(space::small, 0, -space::small, -1);
        const int width = qRound(area.width() * index.data(SectionModel::shareRole).toDouble());
        if (width >= height)
            drawBox(*painter, {area.right() + 1 - width, area.bottom() - height, width, height},
                    translucent(theme().info, 0.6F), Qt::transparent, 1.5);
    }
};

QVariant alignmentOf(int column) {
    return (Qt::AlignVCenter | (column == SectionModel::Size ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

} // namespace

void SectionModel::setSections(std::vector<BinarySection> sections) {
    beginResetModel();
    m_sections = std::move(sections);
    std::stable_sort(m_sections.begin(), m_sections.end(),
                     [](const BinarySection& one, const BinarySection& other) { return one.bytes > other.bytes; });
    endResetModel();
}

int SectionModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_sections.size());
}

int SectionModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant SectionModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const BinarySection& section = m_sections.at(static_cast<std::size_t>(index.row()));
    const auto text = [&] {
        return index.column() == Size ? toQt(formatBytes(section.bytes))
                                      : cutShort(toQt(index.column() == Name ? section.name : section.kind), 500);
    };
    switch (role) {
    case Qt::DisplayRole:
        return text();
    case Qt::ToolTipRole:
        return plainToolTip(text());
    case Qt::FontRole:
        return fontFor(index.column() == Name ? TextRole::SmallCode : TextRole::Body);
    case Qt::ForegroundRole:
        return index.column() == Kind ? theme().mutedText : theme().text;
    case Qt::TextAlignmentRole:
        return alignmentOf(index.column());
    case shareRole:
        return static_cast<double>(section.bytes) / std::max(1.0, static_cast<double>(m_sections.front().bytes));
    default:
        return {};
    }
}

QVariant SectionModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole)
        return QStringList{tr("Section"), tr("Holds"), tr("Size")}.value(section);
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

QTableView* makeSectionTable(SectionModel* model) {
    QTableView* table = makeTable(SectionModel::tr("Sections"));
    table->setModel(model);
    table->setTextElideMode(Qt::ElideMiddle);
    table->setItemDelegateForColumn(SectionModel::Size, new SizeDelegate(table));
    table->horizontalHeader()->setSectionResizeMode(SectionModel::Name, QHeaderView::Stretch);
    table->setColumnWidth(SectionModel::Kind, 136);
    table->setColumnWidth(SectionModel::Size, 84);
    return table;
}

} // namespace kp::ui
