#include "ui/playground/program/program_form.h"

#include "core/program/gpu_models.h"
#include "core/remote/remote_devices.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/program/program_session.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/settings.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/line_list_edit.h"
#include "ui/playground/gpu_model_chooser.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QToolButton>

namespace kp::ui {
namespace {

QString problemWithArguments(const std::string& line) {
    try {
        splitCommand(line);
        return {};
    } catch (const Error&) {
        return ProgramForm::tr("A quote is never closed.");
    }
}

} // namespace

ProgramForm::ProgramForm(Workspace& workspace, const ProgramSession& program, const Machine& machine,
                         SettingsStore& settings, QAction* run)
    : m_workspace(workspace), m_program(program), m_machine(machine), m_settings(settings),
      m_arguments(new ExpressionField(tr("Program arguments"))),
      m_argumentsRow(new FormRow(tr("Arguments"), m_arguments)),
      m_model(makeGpuModelChooser(tr("Simulated GPU"), settings)),
      m_modelRow(new FormRow(tr("Simulated GPU"), m_model)),
      m_sources(new LineListEdit(tr("Other sources"), tr("Such as kernels.cu, one a line"))),
      m_addSource(makeIconButton(tr("Add a source"), "folder")), m_trustIcon(new IconView),
      m_trustTitle(new Label({}, TextRole::Strong)), m_trustText(new Label({}, TextRole::Caption, Tone::Muted)),
      m_trust(makeButton(tr("Trust this folder"))) {
    m_arguments->setBlankMeaning(tr("none"));
    m_model->setToolTip(tr("Whose limits and properties the program sees, and whose times its events give."));
    m_trustTitle->setAccessibleName(tr("Rights"));
    layOut();

    connect(m_arguments, &QLineEdit::textEdited, this, [this](const QString& text) {
        m_workspace.editProject([&](Project& project) { project.program.arguments = text.trimmed().toStdString(); });
    });
    connect(m_arguments, &QLineEdit::returnPressed, run, &QAction::trigger);
    connect(m_sources, &LineListEdit::edited, this, [this] {
        const QScopedValueRollback guard(m_isEditing, true);
        m_workspace.editProject([this](Project& project) {
            project.program.otherSources.clear();
            for (const std::string& each : m_sources->items())
                project.program.otherSources.push_back(absolutePath(project.folder / each));
        });
    });
    connect(m_addSource, &QToolButton::clicked, this, [this] {
        const FileKind sources{tr("Sources"), {"cu", "cpp", "cc", "cxx", "c"}};
        if (const auto file = chooseFileToOpen(this, m_workspace.project().folder, sources))
            m_workspace.editProject([&](Project& project) { project.program.otherSources.push_back(*file); });
    });
    connect(m_trust, &QPushButton::clicked, this,
            [this] { m_workspace.setFolderTrusted(!m_workspace.isFolderTrusted()); });

    connect(&workspace, &Workspace::projectChanged, this, &ProgramForm::showSetup);
    connect(&workspace, &Workspace::stateChanged, this, &ProgramForm::showTrust);
    connect(&settings, &SettingsStore::changed, this, &ProgramForm::showTrust);
    connect(&machine, &Machine::devicesFound, this, &ProgramForm::showModel);
    connect(&machine, &Machine::deviceSelected, this, &ProgramForm::showModel);
    showModel();
}

void ProgramForm::layOut() {
    QBoxLayout* title = makeRow(nullptr, space::small);
    title->addWidget(m_trustIcon);
    title->addWidget(m_trustTitle, 1);
    auto* sources = new QWidget;
    QBoxLayout* sourceRow = makeRow(sources, space::tiny);
    sourceRow->addWidget(m_sources);
    sourceRow->addWidget(m_addSource, 0, Qt::AlignTop);

    QBoxLayout* column = makeColumn(this, 6, {space::large, space::tiny, space::large, space::medium});
    for (QWidget* each : std::initializer_list<QWidget*>{makeSectionTitle(tr("Run")), m_argumentsRow, m_modelRow,
                                                         makeSectionTitle(tr("Other sources")), sources,
                                                         makeSectionTitle(tr("Rights"))})
        column->addWidget(each);
    column->addLayout(title);
    column->addWidget(m_trustText->wrapped());
    column->addSpacing(2);
    column->addWidget(m_trust, 0, Qt::AlignLeft);
    column->addStretch();
}

void ProgramForm::showSetup() {
    const Project& project = m_workspace.project();
    const QString problem = problemWithArguments(project.program.arguments);
    m_arguments->setTyped(toQt(project.program.arguments));
    m_arguments->setProblem(problem);
    m_argumentsRow->setProblem(problem);
    if (m_isEditing) // The list holds the user's own spelling.
        return;
    std::vector<std::string> sources;
    for (const fs::path& each : project.program.otherSources)
        sources.push_back(pathFrom(project.folder, each).string());
    m_sources->setItems(sources);
}

void ProgramForm::showModel() {
    m_modelRow->setVisible(m_machine.device().value_or(DeviceInfo()).can.observeThreads);
}

void ProgramForm::showTrust() {
    if (!m_workspace.isOpen())
        return;
    const bool isTrusted = m_workspace.isFolderTrusted();
    const bool isConfined = !isTrusted && !m_program.sandboxProblem();
    const QString folder = shortPathText(m_workspace.mainFile().parent_path());
    m_trustIcon->setIcon(isConfined ? themedIcon("shield", Tone::Good) : statusIcon(Tone::Warning));
    if (isTrusted) {
        m_trustTitle->setReading(tr("Runs with your rights"));
        m_trustText->setText(
            tr("You trust the programs in this folder. They can read, change and send whatever you can."));
    } else if (isConfined) {
        m_trustTitle->setReading(tr("Runs confined"));
        m_trustText->setText(tr("It can read its own folder, but has no network and starts no other program. What it "
                                "writes goes to a scratch folder, and is shown under Files."));
    } else {
        m_trustTitle->setReading(tr("Asks before each run"));
        m_trustText->setText(toQt(m_program.sandboxProblem().value_or("")));
    }
    m_trust->setText(isTrusted ? tr("Stop trusting this folder") : tr("Trust this folder"));
    m_trust->setAccessibleName(m_trust->text());
    m_trust->setToolTip(
        plainToolTip(isTrusted ? folder : tr("Let every program in %1 run with your rights").arg(folder)));
    m_trust->setHidden(m_workspace.source().isUntitled());
}

} // namespace kp::ui
