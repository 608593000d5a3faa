#include "ui/playground/program/step_list.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/program_run.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/program/program_session.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPushButton>

namespace kp::ui {
namespace {

enum StepColumn { StepNumber, StepName, StepSize, StepLine, StepTime };

std::vector<TableColumn> stepColumns() {
    return {{"#", true, "The launch's number"},
            {"Launch or copy"},
            {"Size", true, "A launch's grid and block, or a copy's bytes"},
            {"Line", true},
            {"GPU time", true, "As the GPU measured it, once"}};
}

SourcePlace placeOfStep(const ProgramStep& step) {
    return std::visit([](const auto& each) { return placeOf(each.place.file, each.place.line); }, step);
}

std::optional<double> timeOfStep(const ProgramStep& step) {
    return std::visit([](const auto& each) { return each.microseconds; }, step);
}

TextTable::Row cellsOf(const ProgramLaunch& launch) {
    const auto sizeText = [](const Dim3& size) { return toQt(toString(size)).replace(", ", "×"); };
    TextTable::Cell name{toQt(shortKernelName(launch.kernel)), launch.hasFindings ? Tone::Danger : Tone::Normal, "run"};
    if (launch.hasFindings)
        name.roles = {{Qt::DecorationRole, statusIcon(Tone::Danger)},
                      {Qt::AccessibleDescriptionRole, StepList::tr("Has findings")}};
    const QString details =
        StepList::tr("Grid %1, block %2, %3 of dynamic shared memory")
            .arg(sizeText(launch.grid), sizeText(launch.block), toQt(formatBytes(launch.sharedBytes)));
    return {{toQt(groupDigits(launch.number)), Tone::Faint},
            name,
            {QString("<<<%1, %2>>>").arg(sizeText(launch.grid), sizeText(launch.block)),
             Tone::Normal,
             {},
             {{Qt::ToolTipRole, details}}}};
}

TextTable::Row cellsOf(const ProgramCopy& copy) {
    const std::array<std::pair<QString, QString>, 4> kinds{{{StepList::tr("Copy to device"), "up"},
                                                            {StepList::tr("Copy to host"), "down"},
                                                            {StepList::tr("Copy within device"), "copy"},
                                                            {StepList::tr("Fill"), "edit"}}};
    const auto& [way, icon] = kinds.at(static_cast<std::size_t>(copy.kind));
    return {{},
            {copy.memory.empty() ? way : way + ": " + toQt(copy.memory),
             Tone::Muted,
             {},
             {{Qt::DecorationRole, themedIcon(icon, Tone::Faint)}}},
            {toQt(formatBytes(copy.bytes)), Tone::Muted}};
}

TextTable::Row stepRow(const ProgramStep& step, const fs::path& source) {
    TextTable::Row row = std::visit([](const auto& each) { return cellsOf(each); }, step);
    const SourcePlace place = placeOfStep(step);
    const QString line = place.file == source.lexically_normal() ? QString::number(place.line) : placeText(place);
    row.push_back({place.line > 0 ? line : QString(), Tone::Faint});
    const std::optional<double> time = timeOfStep(step);
    row.push_back({time ? toQt(formatMicroseconds(*time)) : QString()});
    return row;
}

QString countSteps(const ShownProgram& run) {
    if (run.steps.size() >= limits::programSteps)
        return StepList::tr("The first %1 launches and copies").arg(toQt(groupDigits(run.steps.size())));
    const auto copies = std::ranges::count_if(
        run.steps, [](const ProgramStep& step) { return std::holds_alternative<ProgramCopy>(step); });
    return toQt(counted(run.launchCount, "launch", "launches") + ", " +
                counted(static_cast<std::uint64_t>(copies), "copy", "copies"));
}

} // namespace

StepList::StepList(ProgramSession& program)
    : m_program(program), m_count(new Label({}, TextRole::Body, Tone::Muted)), m_open(makeButton(tr("Open launch"))),
      m_debug(makeButton(tr("Debug launch"), "bug")), m_model(new TextTable(this)),
      m_table(makeTable(tr("Launches and copies"))) {
    m_model->display(stepColumns(), 0, {});
    m_table->setModel(m_model);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->verticalHeader()->setDefaultSectionSize(space::huge);
    QHeaderView* header = m_table->horizontalHeader();
    header->setResizeContentsPrecision(0);
    header->setMinimumSectionSize(space::huge);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(StepName, QHeaderView::Stretch);

    auto* content = new QWidget;
    QBoxLayout* bar = makeRow(nullptr, space::small, {space::medium, space::tiny, space::small, 0});
    bar->addWidget(m_count->elided(), 1);
    bar->addWidget(m_open);

    bar->addWidget(m_debug);
    QBoxLayout* column = makeColumn(content);
    column->addLayout(bar);
    column->addWidget(m_table, 1);
    m_placeholder = new Placeholder(content, "chip");
    makeColumn(this)->addWidget(m_placeholder);

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &StepList::showButton);
    connect(m_table, &QTableView::clicked, this, &StepList::select);
    connect(m_table, &QTableView::activated, this, &StepList::open);
    connect(m_open, &QPushButton::clicked, this, &StepList::open);

    connect(m_debug, &QPushButton::clicked, this,
            [this] { Q_EMIT debugWanted(static_cast<std::size_t>(m_table->currentIndex().row())); });
    connect(&program, &ProgramSession::runStarted, this, &StepList::startAfresh);
    connect(&program, &ProgramSession::stepsChanged, this, &StepList::showSteps);
    connect(&program, &ProgramSession::runEnded, this, &StepList::showSteps);
    connect(&program, &ProgramSession::outdatedChanged, this, &StepList::showButton);
    connect(&program, &ProgramSession::activityChanged, this, &StepList::showButton);
}

void StepList::startAfresh() {
    m_model->replaceRows(0, {});
    m_table->hideColumn(StepTime);
    const std::optional<ShownProgram>& run = m_program.lastRun();
    m_placeholder->showNote(tr("No launch yet"), run && run->request.device.can.observeThreads
                                                     ? tr("Each launch and copy appears here as it ends.")
                                                     : tr("Launches and copies appear here once the program ends."));
}

void StepList::showSteps() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    if (!run)
        return;
    if (run->steps.empty()) {
        m_model->replaceRows(0, {});
        return m_placeholder->showNote(tr("No launches"), run->ending ? tr("The program made no launch and no copy.")
                                                                      : tr("None had been listed when it stopped."));
    }
    m_model->display(stepColumns(), static_cast<int>(run->steps.size()), [this](int row) {
        const std::optional<ShownProgram>& now = m_program.lastRun();
        return now && row < std::ssize(now->steps)
                   ? stepRow(now->steps[static_cast<std::size_t>(row)], now->request.sources.files.front())
                   : TextTable::Row(StepTime + 1);
    });
    m_table->setColumnHidden(StepTime, std::ranges::none_of(run->steps, [](const ProgramStep& step) {
                                 return timeOfStep(step).has_value();
                             }));
    m_count->setText(countSteps(*run));
    m_placeholder->showContent();

    if (!m_table->currentIndex().isValid()) { // So that Open launch works at once.
        const auto first = std::ranges::find_if(
            run->steps, [](const ProgramStep& step) { return std::holds_alternative<ProgramLaunch>(step); });
        if (first != run->steps.end())
            selectOnly(*m_table, static_cast<int>(first - run->steps.begin()));
    }
    showButton();
}

void StepList::showButton() {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    const QModelIndex current = m_table->currentIndex();
    const bool isLaunch = run && current.isValid() && run->launchAt(static_cast<std::size_t>(current.row())) != nullptr;
    m_open->setEnabled(isLaunch && !m_program.isOutdated() && m_program.activity() != ProgramActivity::Recording);
    m_debug->setEnabled(m_open->isEnabled());

    m_open->setToolTip(m_program.isOutdated()
                           ? tr("The program has changed since this run. Run it again first.")
                           : tr("Run the program again as far as the selected launch, and open that as a project,\n"
                                "with its real grid, arguments and memory"));
}

void StepList::select(const QModelIndex& index) {
    const std::optional<ShownProgram>& run = m_program.lastRun();
    if (run && !m_program.isOutdated())
        Q_EMIT lineSelected(placeOfStep(run->steps.at(static_cast<std::size_t>(index.row()))));
}

void StepList::open() {
    if (m_open->isEnabled())
        m_program.record(static_cast<std::size_t>(m_table->currentIndex().row()));
}

} // namespace kp::ui
