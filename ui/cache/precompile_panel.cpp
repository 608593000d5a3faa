#include "ui/cache/precompile_panel.h"

#include "core/base/units.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/session/machine.h"

#include <QCheckBox>
#include <QDir>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStandardItemModel>
#include <QTableView>
#include <QToolButton>

namespace kp::ui {
namespace {

using Status = PrecompileOutcome::Status;

/// The row names the file already, and its whole path would push the message out of view.
QString briefProblemOf(const PrecompileOutcome& outcome) {
    QString problem = toQt(outcome.problem).simplified();
    static const QRegularExpression diagnostic(R"(^(?:.*?/)?([^/]+?):(\d+)(?::\d+)?: error: (.*))");
    const QRegularExpressionMatch parts = diagnostic.match(problem);
    if (!parts.hasMatch())
        return problem.remove(pathText(outcome.file.parent_path() / ""));
    if (parts.captured(1) == pathText(outcome.file.filename()))
        return PrecompilePanel::tr("Line %1: %2").arg(parts.captured(2), parts.captured(3));
    return QString("%1:%2: %3").arg(parts.captured(1), parts.captured(2), parts.captured(3));
}

QString resultText(const PrecompileOutcome& outcome) {
    if (outcome.status == Status::Failed)
        return PrecompilePanel::tr("Failed. %1").arg(briefProblemOf(outcome));
    return outcome.status == Status::UpToDate
               ? PrecompilePanel::tr("Up to date")
               : PrecompilePanel::tr("Compiled in %1").arg(toQt(formatMilliseconds(outcome.milliseconds)));
}

Tone toneOf(Status status) {
    if (status == Status::Failed)
        return Tone::Danger;
    return status == Status::Compiled ? Tone::Good : Tone::Info;
}

QStandardItem* makeCell(const QString& text, const QString& toolTip) {
    auto* cell = new QStandardItem(text);
    cell->setEditable(false);
    cell->setToolTip(plainToolTip(toolTip));
    return cell;
}

} // namespace

PrecompilePanel::PrecompilePanel(Machine& machine)
    : SidePanel(tr("Precompile")), m_machine(machine), m_form(new QWidget), m_path(new QLineEdit),
      m_everyGpu(new QCheckBox), m_targetGrid(new QGridLayout), m_summary(new Label),
      m_outcomes(new QStandardItemModel(0, 3, this)), m_table(makeTable(tr("Precompiled"))),
      m_progress(new ProgressLine(tr("Precompile progress"))), m_start(makePrimaryButton(tr("Compile"), "compile")),
      m_stop(makeButton(tr("Stop"), "stop")) {
    m_everyGpu->setAccessibleName(tr("Every GPU present"));
    m_targetGrid->setSpacing(6);
    QBoxLayout* form = makeColumn(m_form, space::small);
    form->addLayout(makePathRow());
    form->addWidget(new Label(tr("Targets. Without any, each project's own."), TextRole::Caption, Tone::Faint));
    form->addWidget(m_everyGpu);
    form->addLayout(m_targetGrid);

    m_outcomes->setHorizontalHeaderLabels({tr("File"), tr("Target"), tr("Result")});
    m_table->setModel(m_outcomes);
    m_table->setWordWrap(true);
    m_table->horizontalHeader()->hide();
    m_table->horizontalHeader()->resizeSection(0, 130);
    m_table->horizontalHeader()->resizeSection(1, 70);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_table->setMinimumHeight(3 * controlHeight);
    m_table->hide();
    body().addWidget(m_form);
    body().addWidget(m_summary->wrapped());
    body().addWidget(m_table, 1);
    body().addStretch();
    footer().addWidget(m_progress, 1);
    footer().addStretch();
    footer().addWidget(m_stop);
    footer().addWidget(m_start);
    setFocusProxy(m_path);

    connect(m_path, &QLineEdit::textChanged, this, [this] { setRunning(false); });
    connect(m_path, &QLineEdit::returnPressed, m_start, &QPushButton::click);
    connect(m_start, &QPushButton::clicked, this, &PrecompilePanel::start);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_compiling.cancel(); });
    connect(&machine, &Machine::targetsFound, this, &PrecompilePanel::showTargets);
    connect(&machine, &Machine::devicesFound, this, &PrecompilePanel::showGpus);
    showTargets();
    showGpus();
    setRunning(false);
}

QLayout* PrecompilePanel::makePathRow() {
    m_path->setAccessibleName(tr("File or folder to precompile"));
    m_path->setPlaceholderText(tr("A source, a project, or a folder of them"));
    const auto adopt = [this](const std::optional<fs::path>& path) {
        if (path)
            m_path->setText(shortPathText(*path));
    };
    QToolButton* file = makeIconButton(tr("Choose a file"), "file");
    connect(file, &QToolButton::clicked, this, [this, adopt] {
        adopt(chooseFileToOpen(this, toPath(QDir::homePath()), {tr("Sources and projects"), {"cu", "kpad"}}));
    });
    QToolButton* folder = makeIconButton(tr("Choose a folder"), "folder");
    connect(folder, &QToolButton::clicked, this,
            [this, adopt] { adopt(chooseFolder(this, tr("Precompile a folder"))); });
    QBoxLayout* row = makeRow(nullptr, space::tiny);
    row->addWidget(m_path, 1);
    row->addWidget(file);
    row->addWidget(folder);
    return row;
}

void PrecompilePanel::showTargets() {
    constexpr int columns = 4;
    m_targets.clear();
    clearLayout(m_targetGrid);
    for (const Target& target : m_machine.targets()) {
        if (target.isPtx)
            continue;
        const int place = static_cast<int>(m_targets.size());
        auto* toggle = new QCheckBox(toQt(target.name()));
        toggle->setAccessibleName(tr("Compile for %1").arg(toggle->text()));
        toggle->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        m_targetGrid->addWidget(toggle, place / columns, place % columns);
        setTabOrder(m_targets.empty() ? m_everyGpu : m_targets.back().second, toggle);
        m_targets.emplace_back(target, toggle);
    }
}

void PrecompilePanel::showGpus() {
    QStringList names;
    for (const Target& target : gpuTargets())
        names << toQt(target.name());
    m_everyGpu->setText(tr("Every GPU present (%1)").arg(names.isEmpty() ? tr("none") : names.join(", ")));
    m_everyGpu->setEnabled(!names.isEmpty());
    m_everyGpu->setChecked(!names.isEmpty());
}

std::vector<Target> PrecompilePanel::gpuTargets() const {
    DeviceList devices{m_machine.devices()};
    std::erase_if(devices.gpus, [](const DeviceInfo& device) { return device.can.interpretPtx; });
    return devices.gpus.empty() ? std::vector<Target>() : targetsOfGpus(devices);
}

std::vector<Target> PrecompilePanel::chosenTargets() const {
    std::vector<Target> targets = m_everyGpu->isChecked() ? gpuTargets() : std::vector<Target>();
    for (const auto& [target, toggle] : m_targets) {
        if (toggle->isChecked() && std::ranges::count(targets, target) == 0)
            targets.push_back(target);
    }
    return targets;
}

void PrecompilePanel::setRunning(bool isRunning) {
    m_form->setEnabled(!isRunning);
    m_progress->setVisible(isRunning);
    m_stop->setVisible(isRunning);
    m_start->setVisible(!isRunning);
    m_start->setEnabled(!isRunning && !m_path->text().trimmed().isEmpty());
}

void PrecompilePanel::start() {
    QString path = m_path->text().trimmed();
    if ((path + '/').startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    m_countByStatus = {};
    m_outcomes->setRowCount(0);
    m_summary->clear();
    m_summary->setTone(Tone::Normal);
    m_progress->showProgress(tr("Starting…"), 0, 0);
    setRunning(true);
    m_stop->setFocus();

    const PrecompileProgress onProgress = [this](const PrecompileOutcome& latest, std::size_t done, std::size_t total) {
        QMetaObject::invokeMethod(this, [this, latest, done, total] { addOutcome(latest, done, total); });
    };
    m_queue.post(
        {},
        [environment = m_machine.environment(), request = PrecompileRequest{{toPath(path)}, chosenTargets()},
         onProgress, stop = m_compiling.renew()] { precompile(environment, request, onProgress, stop); },
        [this] { finish({}); }, [this](const Error& failure) { finish(failure.what()); });
}

void PrecompilePanel::addOutcome(const PrecompileOutcome& outcome, std::size_t done, std::size_t total) {
    QStandardItem* file = makeCell(pathText(outcome.file.filename()), pathText(outcome.file));
    file->setIcon(statusIcon(toneOf(outcome.status)));
    const std::size_t earlierAlike = m_countByStatus.at(static_cast<std::size_t>(outcome.status))++;
    const int row = outcome.status == Status::Failed ? static_cast<int>(earlierAlike) : m_outcomes->rowCount();
    m_outcomes->insertRow(
        row, {file, makeCell(toQt(outcome.target.name()), {}), makeCell(resultText(outcome), toQt(outcome.problem))});
    m_table->show();
    if (outcome.status == Status::Failed) // Its message wraps.
        m_table->setRowHeight(row, 2 * m_table->fontMetrics().lineSpacing() + space::small);
    m_summary->setText(describeCounts());
    m_progress->showProgress(tr("%1 of %2").arg(done).arg(total), done, total);
}

void PrecompilePanel::finish(const QString& problem) {
    const bool hadFocus = m_stop->hasFocus();
    setRunning(false);
    if (hadFocus)
        m_start->setFocus();
    m_table->setVisible(m_outcomes->rowCount() > 0);
    m_summary->setText((problem + ' ' + (m_outcomes->rowCount() > 0 ? describeCounts() : QString())).trimmed());
    m_summary->setTone(problem.isEmpty() || m_compiling.token().stop_requested() ? Tone::Normal : Tone::Danger);
    Q_EMIT finished();
}

QString PrecompilePanel::describeCounts() const {
    const auto countOf = [this](Status status) { return m_countByStatus.at(static_cast<std::size_t>(status)); };
    return tr("%1 compiled, %2 up to date, %3 failed.")
        .arg(countOf(Status::Compiled))
        .arg(countOf(Status::UpToDate))
        .arg(countOf(Status::Failed));
}

} // namespace kp::ui
