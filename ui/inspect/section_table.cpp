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

/// A section's size against the largest's, from 0 to 1.
constexpr int shareRole = Qt::UserRole;

class SizeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        constexpr int height = 3;
        const QRect area = option.rect.adjusted(space::small, 0, -space::small, -1);
        const int width = qRound(area.width() * index.data(shareRole).toDouble());
        if (width >= height)
            drawBox(*painter, {area.right() + 1 - width, area.bottom() - height, width, height},
                    translucent(theme().info, 0.6F), Qt::transparent, 1.5);
    }
};

} // namespace

SectionTable::SectionTable() : m_model(new TextTable(this)) {
    enum Column { Name, Kind, Size };
    setUpTable(*this, tr("Sections"));
    m_model->display({{"Section"}, {"Holds"}, {"Size", true}}, 0, {});
    setModel(m_model);
    setTextElideMode(Qt::ElideMiddle);
    setItemDelegateForColumn(Size, new SizeDelegate(this));
    horizontalHeader()->setSectionResizeMode(Name, QHeaderView::Stretch);
    setColumnWidth(Kind, 136);
    setColumnWidth(Size, 84);
}

void SectionTable::setSections(std::vector<BinarySection> sections) {
    std::ranges::stable_sort(sections, std::greater(), &BinarySection::bytes);
    m_model->replaceRows(static_cast<int>(sections.size()), [sections](int row) -> TextTable::Row {
        const BinarySection& section = sections.at(static_cast<std::size_t>(row));
        const double largest = std::max(1.0, static_cast<double>(sections.front().bytes));
        return {{.text = toQt(section.name), .roles = {{Qt::FontRole, fontFor(TextRole::SmallCode)}}},
                {toQt(section.kind), Tone::Muted},
                {.text = toQt(formatBytes(section.bytes)),
                 .roles = {{shareRole, static_cast<double>(section.bytes) / largest}}}};
    });
}

} // namespace kp::ui
