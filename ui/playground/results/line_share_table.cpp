#include "ui/playground/results/line_share_table.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/surface.h"
#include "ui/kit/widgets/text_table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QTableView>

namespace kp::ui {

namespace {

constexpr int awaitedColumn = 2;
constexpr int sourceColumn = 3;

} // namespace

LineShareTable::LineShareTable(const QString& name, std::string meaning)
    : m_table(makeTable(name)), m_model(new TextTable(this)) {
    m_model->display({{"Share", true, std::move(meaning)}, {"Line", true}, {"Mostly waits for"}, {"Source"}}, 0, {});
    m_table->setModel(m_model);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->horizontalHeader()->setSectionResizeMode(sourceColumn, QHeaderView::Stretch);
    m_table->hideColumn(awaitedColumn);
    makeColumn(this)->addWidget(m_table);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(m_table, signal, this, [this](const QModelIndex& index) {
            Q_EMIT placeChosen(SourcePlace(m_rows.at(static_cast<std::size_t>(index.row())).place));
        });
}

void LineShareTable::display(std::vector<Row> rows, const SourceLines& lines) {
    m_rows = std::move(rows);
    m_table->setColumnHidden(awaitedColumn, m_rows.empty() || m_rows.front().awaited.isEmpty());
    m_model->replaceRows(static_cast<int>(m_rows.size()), [rows = m_rows, lines](int row) -> TextTable::Row {
        const auto& [place, share, awaited] = rows[static_cast<std::size_t>(row)];
        return {{share < 0.005 ? "<1%" : tr("%1%").arg(100 * share, 0, 'f', 0)},
                {QString::number(place.line), Tone::Accent, {}, {{Qt::ToolTipRole, plainToolTip(placeText(place))}}},
                {awaited},
                {lines.at(place), Tone::Muted, {}, {{Qt::FontRole, fontFor(TextRole::SmallCode)}}}};
    });
}

} // namespace kp::ui
