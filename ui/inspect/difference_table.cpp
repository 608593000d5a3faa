#include "ui/inspect/difference_table.h"

#include "core/base/text.h"
#include "ui/inspect/parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/text_table.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QTableView>

namespace kp::ui {
namespace {

struct DifferenceRow {
    Difference values;
    bool isHeading = false;
};

TextTable::Row cellsOf(const DifferenceRow& row) {
    const bool differs = row.values.differs();
    TextTable::Row cells;
    for (const std::string& text : {row.values.name, row.values.left, row.values.right}) {
        const bool standsOut = differs && !cells.empty();
        const QColor tint = cells.size() == 1 ? theme().heat : theme().color(rightTone);
        cells.push_back({text.empty() && !row.isHeading ? QString("–") : toQt(text),
                         differs || row.isHeading ? Tone::Normal : Tone::Muted,
                         {},
                         {{Qt::AccessibleDescriptionRole, differs ? DifferenceTable::tr("differs") : QString()},
                          {Qt::FontRole, verbatimFont(row.isHeading || standsOut ? TextRole::Strong : TextRole::Body)},
                          {Qt::BackgroundRole, standsOut ? QVariant(blend(theme().content, tint, 0.14F)) : QVariant()},
                          {Qt::TextAlignmentRole,
                           (Qt::AlignLeft | (row.isHeading ? Qt::AlignBottom : Qt::AlignVCenter)).toInt()}}});
    }
    return cells;
}

} // namespace

DifferenceTable::DifferenceTable()
    : m_count(new Label({}, TextRole::Body, Tone::Muted)), m_onlyDifferences(new QCheckBox(tr("Only differences"))),
      m_model(new TextTable(this)), m_table(makeTable(tr("Inputs and resources"))) {
    m_model->display({{""}, {"A"}, {"B"}}, 0, {});
    m_table->setModel(m_model);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Fixed);
    m_onlyDifferences->setAccessibleName(m_onlyDifferences->text());

    const ControlStrip strip;
    strip.row->addWidget(m_count->elided(), 1);
    strip.row->addWidget(m_onlyDifferences);
    QBoxLayout* column = makeColumn(this);
    column->addWidget(strip.widget);
    column->addWidget(inset(m_table), 1);
    connect(m_onlyDifferences, &QCheckBox::toggled, this, &DifferenceTable::refresh);
}

void DifferenceTable::display(Comparison comparison) {
    m_comparison = std::move(comparison);
    refresh();
}

void DifferenceTable::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int widestName = 320;
    m_table->setColumnWidth(0, std::min(widestName, width() * 2 / 5));
}

void DifferenceTable::refresh() {
    std::vector<DifferenceRow> rows;
    std::size_t differing = 0;
    std::string lastHeading;
    const auto add = [&](const std::string& heading, Difference values) {
        differing += values.differs() ? 1U : 0U;
        if (!values.differs() && m_onlyDifferences->isChecked())
            return;
        if (std::exchange(lastHeading, heading) != heading)
            rows.push_back({{.name = heading}, true});
        rows.push_back({std::move(values)});
    };
    for (const Difference& each : m_comparison.inputs)
        add("Inputs", each);
    for (Difference each : m_comparison.resources) {
        // Such a name is "saxpy: registers".
        const std::size_t colon = each.name.rfind(": ");
        const std::string kernel = colon == std::string::npos ? "" : " of " + each.name.substr(0, colon);
        each.name.erase(0, colon == std::string::npos ? 0 : colon + 2);
        each.name.replace(0, 1, toQt(each.name).left(1).toUpper().toStdString());
        add("Resources" + kernel, std::move(each));
    }
    m_table->clearSpans();
    m_model->replaceRows(static_cast<int>(rows.size()), [rows](int row) { return cellsOf(rows.at(row)); });
    for (int index = 0; const DifferenceRow& row : rows) {
        if (row.isHeading)
            m_table->setSpan(index, 0, 1, m_model->columnCount());
        ++index;
    }
    m_count->setText(differing == 0 ? tr("The same inputs and resources") : toQt(counted(differing, "difference")));
}

} // namespace kp::ui
