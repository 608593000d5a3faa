#include "ui/inspect/difference_table.h"

#include "core/base/text.h"
#include "ui/inspect/parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QTableView>

namespace kp::ui {

class DifferenceModel : public QAbstractTableModel {
public:
    enum Column { Name, Left, Right, ColumnCount };

    struct Row {
        Difference values;
        bool isHeading = false;
    };

    using QAbstractTableModel::QAbstractTableModel;

    void setRows(std::vector<Row> rows) {
        beginResetModel();
        m_rows = std::move(rows);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }

    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : ColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid())
            return {};
        const Row& row = m_rows.at(static_cast<std::size_t>(index.row()));
        const auto column = static_cast<std::size_t>(index.column());
        const std::string& text = *std::array{&row.values.name, &row.values.left, &row.values.right}.at(column);
        const bool differs = row.values.differs();
        switch (role) {
        case Qt::DisplayRole:
            return text.empty() && !row.isHeading ? QString("–") : cutShort(toQt(text), 300);
        case Qt::ToolTipRole:
            return plainToolTip(toQt(text));
        case Qt::AccessibleDescriptionRole:
            return differs ? DifferenceTable::tr("differs") : QString();
        case Qt::FontRole:
            return verbatimFont(row.isHeading || (differs && column != Name) ? TextRole::Strong : TextRole::Body);
        case Qt::ForegroundRole:
            return differs || row.isHeading ? theme().text : theme().mutedText;
        case Qt::BackgroundRole:
            if (!differs || column == Name)
                return {};
            return blend(theme().content, column == Left ? theme().heat : theme().color(rightTone), 0.14F);
        case Qt::TextAlignmentRole:
            return (Qt::AlignLeft | (row.isHeading ? Qt::AlignBottom : Qt::AlignVCenter)).toInt();
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        const bool isTitle = orientation == Qt::Horizontal && role == Qt::DisplayRole;
        return isTitle ? QStringList{QString(), "A", "B"}.value(section) : QVariant();
    }

private:
    std::vector<Row> m_rows;
};

DifferenceTable::DifferenceTable()
    : m_count(new Label({}, TextRole::Body, Tone::Muted)), m_onlyDifferences(new QCheckBox(tr("Only differences"))),
      m_model(new DifferenceModel(this)), m_table(makeTable(tr("Inputs and resources"))) {
    m_table->setModel(m_model);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_table->horizontalHeader()->setSectionResizeMode(DifferenceModel::Name, QHeaderView::Fixed);
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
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
    m_table->setColumnWidth(DifferenceModel::Name, std::min(widestName, width() * 2 / 5));
}

void DifferenceTable::refresh() {
    std::vector<DifferenceModel::Row> rows;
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
    m_model->setRows(rows);
    for (int index = 0; const DifferenceModel::Row& row : rows) {
        if (row.isHeading)
            m_table->setSpan(index, DifferenceModel::Name, 1, DifferenceModel::ColumnCount);
        ++index;
    }
    m_count->setText(differing == 0 ? tr("The same inputs and resources") : toQt(counted(differing, "difference")));
}

} // namespace kp::ui
