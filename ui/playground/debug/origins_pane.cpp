#include "ui/playground/debug/origins_pane.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/session/debug_session.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QScrollArea>
#include <QTableView>

namespace kp::ui {

namespace {

TextTable::Cell codeCell(const std::string& text, Tone tone = Tone::Normal) {
    return {toQt(text), tone, {}, {{Qt::FontRole, fontFor(TextRole::Code)}}};
}

/// The list is as tall as its rows, since the whole pane scrolls.
void fillList(QTableView& table, TextTable& model, std::vector<TextTable::Row> rows) {
    const auto count = static_cast<int>(rows.size());
    model.replaceRows(count, [rows = std::move(rows)](int row) { return rows[static_cast<std::size_t>(row)]; });
    table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 7);
    table.setFixedHeight(count * table.verticalHeader()->defaultSectionSize());
    table.setVisible(count > 0);
}

} // namespace

OriginsPane::OriginsPane(DebugSession& debugging)
    : Surface(Layer::Content), m_debugging(debugging), m_watch(new QLineEdit) {
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content, 2, {0, 0, 0, space::small});
    m_inputs = addList(*column, tr("This line read"), [this](std::size_t row) {
        const debug::DebugView& view = *m_debugging.view();
        if (row < view.inputs.size() && view.inputs[row].canBeFollowed)
            m_debugging.follow(view.inputs[row].value);
    });
    m_calls = addList(*column, tr("Call stack"),
                      [this](std::size_t row) { m_debugging.goToStop(m_debugging.view()->calls.at(row).stop); });
    m_watchpoints = addList(*column, tr("Watchpoints"), [this](std::size_t row) { m_debugging.unwatch(row); });
    m_watch->setAccessibleName(tr("Watch an element"));
    m_watch->setPlaceholderText(tr("Stop at writes to, say, out[57]"));
    QBoxLayout* row = makeRow(nullptr, 0, padding(space::small, 2));
    row->addWidget(m_watch);
    column->addLayout(row);
    column->addStretch();
    makeColumn(this)->addWidget(makeScrolling(content, Layer::Content));

    connect(m_watch, &QLineEdit::returnPressed, this, [this] { m_debugging.watch(m_watch->text().toStdString()); });
    connect(&debugging, &DebugSession::moved, this, &OriginsPane::showView);
    connect(&debugging, &DebugSession::watchpointsChanged, this, &OriginsPane::showWatchpoints);
    showView();
    showWatchpoints();
}

OriginsPane::List OriginsPane::addList(QBoxLayout& column, const QString& title,
                                       const std::function<void(std::size_t)>& choose) {
    auto* heading = new Label(title, TextRole::Section, Tone::Faint);
    heading->setContentsMargins(space::small, space::medium, space::small, 2);
    const List list{makeTable(title), new TextTable(this)};
    list.model->display({{"What"}, {"Where", true}}, 0, {});
    list.table->setModel(list.model);
    list.table->setSelectionMode(QAbstractItemView::SingleSelection);
    list.table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list.table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list.table->viewport()->setCursor(Qt::PointingHandCursor);
    QHeaderView* header = list.table->horizontalHeader();
    header->hide();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(0, QHeaderView::Stretch);
    header->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(list.table, signal, this, [choose](const QModelIndex& index) {
            if (index.isValid())
                choose(static_cast<std::size_t>(index.row()));
        });
    column.addWidget(heading);
    column.addWidget(list.table);
    return list;
}

void OriginsPane::showView() {
    std::vector<TextTable::Row> inputs;
    std::vector<TextTable::Row> calls;
    if (const debug::DebugView* view = m_debugging.view().get()) {
        for (const debug::Input& input : view->inputs) {
            const debug::LineValue& value = input.value;
            inputs.push_back({codeCell(value.text.empty() ? value.name : value.name + " = " + value.text),
                              {toQt(input.origin), input.canBeFollowed ? Tone::Accent : Tone::Faint}});
        }
        if (inputs.empty())
            inputs.push_back({{tr("No variable and no memory"), Tone::Faint}, {}});
        for (const debug::CallFrame& call : view->calls)
            calls.push_back(
                {codeCell(call.function),
                 {placeText(placeOf(call.place.file, call.place.line)), calls.empty() ? Tone::Faint : Tone::Accent}});
    }
    fillList(*m_inputs.table, *m_inputs.model, std::move(inputs));
    fillList(*m_calls.table, *m_calls.model, std::move(calls));
}

void OriginsPane::showWatchpoints() {
    std::vector<TextTable::Row> rows;
    for (const debug::Watchpoint& watchpoint : m_debugging.watchpoints())
        rows.push_back({codeCell(watchpoint.name), {tr("Remove"), Tone::Accent}});
    fillList(*m_watchpoints.table, *m_watchpoints.model, std::move(rows));
    m_watch->clear();
}

} // namespace kp::ui
