#include "ui/playground/debug/warp_table.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/source_lines.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/text_table.h"
#include "ui/model/session/debug_session.h"

#include <QHeaderView>
#include <QScrollBar>

namespace kp::ui {

namespace {

void setUpValueTable(QTableView& table, const QString& name, TextTable* model) {
    setUpTable(table, name);
    table.setModel(model);
    table.setFont(fontFor(TextRole::Code));
    table.setSelectionMode(QAbstractItemView::NoSelection);
    table.setSelectionBehavior(QAbstractItemView::SelectItems);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.horizontalHeader()->setStretchLastSection(false);
    table.verticalHeader()->show();
    table.verticalHeader()->setSectionsClickable(false);
    table.verticalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table.verticalHeader()->setMaximumWidth(240);
    followTheme(&table, [&table] {
        table.setFont(fontFor(TextRole::Code));
        table.verticalHeader()->setFont(fontFor(TextRole::Code));
        table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 6);
    });
}

TextTable::Row laneCellsOf(const debug::DebugView& view, const debug::VariableRow& variable) {
    TextTable::Row cells;
    sim::forEachLane(view.existingLanes, [&](unsigned lane) {
        const std::string& value = variable.values[lane];
        const bool isActive = sim::hasLane(view.activeLanes, lane);
        const bool isChanged = sim::hasLane(variable.changed, lane);
        TextTable::Cell cell{value.empty() ? "·" : toQt(value),
                             isActive && !value.empty() ? Tone::Normal : Tone::Faint};
        if (isActive && (value == "nan" || value.ends_with("inf")))
            cell.tone = Tone::Danger;
        QColor fill = isActive ? theme().content : theme().chrome;
        fill = lane == view.lane ? blend(fill, theme().accent, 0.14F) : fill;
        cell.roles[Qt::BackgroundRole] = isChanged ? blend(fill, theme().heat, 0.25F) : fill;
        QStringList facts{toQt(value.empty() ? variable.name + " is not set" : variable.name + " = " + value)};
        if (isChanged)
            facts << WarpTable::tr("set by this line");
        if (!isActive)
            facts << WarpTable::tr("this lane does not run this line");
        cell.roles[Qt::ToolTipRole] = plainToolTip(facts.join(", "));
        cell.roles[Qt::AccessibleDescriptionRole] = facts.join(", ");
        cells.push_back(std::move(cell));
    });
    return cells;
}

} // namespace

WarpTable::WarpTable(DebugSession& debugging) : m_debugging(debugging), m_model(new TextTable(this)) {
    setUpValueTable(*this, tr("Warp"), m_model);
    const auto chooseLane = [this](int lane) {
        if (const std::shared_ptr<const debug::DebugView> view = m_debugging.view())
            m_debugging.goToThread(view->threadAt(view->threadNumber() / warpLanes, static_cast<unsigned>(lane)));
    };
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this, chooseLane);
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(this, signal, this, [chooseLane](const QModelIndex& index) { chooseLane(index.column()); });
    connect(&debugging, &DebugSession::moved, this, &WarpTable::showView);
}

void WarpTable::showView() {
    constexpr std::size_t widestValue = 18;
    const std::shared_ptr<const debug::DebugView> view = m_debugging.view();
    if (!view) {
        m_laneWidth = 0;
        return m_model->display({}, 0, {});
    }
    std::vector<TableColumn> columns;
    std::size_t characters = 3;
    sim::forEachLane(view->existingLanes, [&](unsigned lane) {
        const std::string index =
            debug::describeIndex(view->threadAt(view->threadNumber() / warpLanes, lane).thread, view->block);
        columns.push_back({index, true, fmt::format("Lane {}, thread {}", lane, index)});
        characters = std::max(characters, index.size());
        for (const debug::VariableRow& variable : view->variables)
            characters = std::max(characters, std::min(variable.values[lane].size(), widestValue));
    });
    std::vector<TextTable::RowTitle> titles;
    for (const debug::VariableRow& variable : view->variables)
        titles.push_back({toQt(variable.name), toQt(variable.typeName)});

    const QPoint scroll(horizontalScrollBar()->value(), verticalScrollBar()->value());
    m_model->display(std::move(columns), static_cast<int>(view->variables.size()),
                     [view](int row) { return laneCellsOf(*view, view->variables[static_cast<std::size_t>(row)]); });
    m_model->setRowTitles(std::move(titles));
    m_laneWidth =
        std::max(m_laneWidth,
                 fontMetrics().horizontalAdvance(QString(static_cast<qsizetype>(characters), '0')) + space::large + 2);
    horizontalHeader()->setDefaultSectionSize(m_laneWidth);
    updateGeometries();
    horizontalScrollBar()->setValue(scroll.x());
    verticalScrollBar()->setValue(scroll.y());

    const auto changed =
        std::ranges::find_if(view->variables, [](const debug::VariableRow& row) { return row.changed != 0; });
    const int row = changed != view->variables.end() ? static_cast<int>(changed - view->variables.begin()) : rowAt(0);
    scrollTo(m_model->index(row, static_cast<int>(view->lane)));
}

RaceTable::RaceTable(DebugSession& debugging) : m_debugging(debugging), m_model(new TextTable(this)) {
    setUpValueTable(*this, tr("Race"), m_model);
    horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    connect(horizontalHeader(), &QHeaderView::sectionClicked, this,
            [this](int side) { m_debugging.goToRacer(side == 1); });
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(this, signal, this, [this](const QModelIndex& index) { m_debugging.goToRacer(index.column() == 1); });
}

void RaceTable::showRacers() {
    constexpr std::size_t mostValues = 8;
    std::vector<TableColumn> columns;
    std::vector<TextTable::RowTitle> titles{{tr("Line")}, {tr("Reads")}, {tr("Sets")}};
    const std::size_t firstVariable = titles.size();
    std::vector<TextTable::Row> rows(titles.size(), TextTable::Row(2));
    for (std::size_t side = 0; const debug::DebugView& view : m_debugging.racers()) {
        std::string title = debug::describeThread(view.thread, view.grid, view.block);
        title.front() = 'T';
        columns.push_back({title, false, "Click to go to this thread"});
        std::vector<debug::LineValue> read;
        for (const debug::Input& input : view.inputs) {
            if (input.value.kind == debug::LineValue::Kind::Memory)
                read.push_back(input.value);
        }
        rows[0][side] = {placeText(placeOf(view.place.file, view.place.line)), Tone::Accent};
        rows[1][side] = {toQt(debug::describeValues(read, mostValues))};
        rows[2][side] = {toQt(debug::describeValues(view.outputs, mostValues))};
        for (const debug::VariableRow& variable : view.variables) {
            const auto row = static_cast<std::size_t>(
                std::ranges::find(titles.begin() + static_cast<std::ptrdiff_t>(firstVariable), titles.end(),
                                  toQt(variable.name), &TextTable::RowTitle::text) -
                titles.begin());
            if (row == titles.size()) {
                titles.push_back({toQt(variable.name), toQt(variable.typeName)});
                rows.emplace_back(2);
            }
            rows[row][side] = {toQt(variable.values[view.lane])};
        }
        ++side;
    }
    for (TextTable::Row& row : std::span(rows).subspan(firstVariable)) {
        for (TextTable::Cell& cell : row)
            cell.tone = row[0].text == row[1].text ? Tone::Muted : Tone::Warning;
    }
    const int count = columns.empty() ? 0 : static_cast<int>(rows.size());
    m_model->display(std::move(columns), count, [rows](int row) { return rows[static_cast<std::size_t>(row)]; });
    m_model->setRowTitles(std::move(titles));
}

} // namespace kp::ui
