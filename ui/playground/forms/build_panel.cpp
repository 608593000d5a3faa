#include "ui/playground/forms/build_panel.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/machine.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/line_list_edit.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QRegularExpressionValidator>
#include <QScopedValueRollback>
#include <QScrollArea>
#include <QToolButton>

namespace kp::ui {
namespace {

template <typename Range, typename Convert>
auto mapped(const Range& range, Convert convert) {
    std::vector<std::decay_t<std::invoke_result_t<Convert, typename Range::const_reference>>> result;
    result.reserve(range.size());
    for (const auto& each : range)
        result.push_back(std::invoke(convert, each));
    return result;
}

std::string folderText(const fs::path& folder, const fs::path& base) {
    const fs::path relative = folder.lexically_relative(base);
    return relative.empty() || *relative.begin() == ".." ? folder.string() : relative.string();
}

QString problemWith(const BuildOptions& options) {
    try {
        validate(options);
        return {};
    } catch (const Error& mistake) {
        return mistake.what();
    }
}

QCheckBox* makeCheckBox(const QString& text, const QString& explanation) {
    auto* box = new QCheckBox(text);
    box->setToolTip(explanation);
    box->setMinimumHeight(space::huge);
    return box;
}

} // namespace

BuildPanel::BuildPanel(Workspace& workspace, const Machine& machine)
    : m_workspace(workspace), m_machine(machine), m_compiler(makeChooser(tr("Compile with"), 8)),
      m_target(makeChooser(tr("Target"), 8)), m_jitLevel(makeChooser(tr("JIT level"), 8)),
      m_standard(makeChooser(tr("C++ standard"), 8)), m_registerCap(new ExpressionField(tr("Register cap"))),
      m_debug(makeCheckBox(tr("Debug build"), tr("Compile with -G, which turns optimisation off"))),
      m_fastMath(makeCheckBox(tr("Fast math"), tr("Compile with --use_fast_math"))),
      m_defines(new LineListEdit(tr("Defines"), tr("NAME=VALUE, one a line"))),
      m_includeFolders(new LineListEdit(tr("Include folders"), tr("One folder a line"))),
      m_instances(new LineListEdit(tr("Template instances"), tr("Such as scale<float, 4>"))),
      m_options(new LineListEdit(tr("Other options"), tr("Such as --ftz=true"))),
      m_compilerRow(new FormRow(tr("Compile with"), m_compiler)), m_jitRow(new FormRow(tr("JIT level"), m_jitLevel)),
      m_registerCapRow(new FormRow(tr("Register cap"), m_registerCap)),
      m_problem(new Label({}, TextRole::Caption, Tone::Danger)) {
    makeColumn(this)->addWidget(makeScrolling(makeForm(), Layer::Panel));
    connectControls();
    connect(&workspace, &Workspace::projectChanged, this, &BuildPanel::refresh);
    connect(&workspace, &Workspace::subjectChanged, this, &BuildPanel::showConsequences);
    connect(&machine, &Machine::targetsFound, this, &BuildPanel::listTargets);
    refresh();
}

QWidget* BuildPanel::makeForm() {
    for (const auto& [standard, name] : enumNames(CppStandard{}))
        m_standard->addItem(toQt(name).toUpper());
    m_compiler->addItems(
        {"NVRTC", m_machine.environment().toolkit.hasNvcc() ? QString("nvcc") : tr("nvcc (not installed)")});
    m_compiler->setToolTip(
        tr("NVRTC is the quicker. nvcc also takes Thrust, and gives the registers of your own build."));
    m_jitLevel->addItems({tr("0, none"), "1", "2", "3", tr("4, full")});
    m_jitLevel->setToolTip(tr("How much the driver optimises when it compiles the PTX"));
    m_registerCap->setBlankMeaning(tr("none"));
    m_registerCap->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,3}"), this));
    QToolButton* browse = makeIconButton(tr("Add an include folder"), "folder");
    connect(browse, &QToolButton::clicked, this, &BuildPanel::chooseIncludeFolder);
    auto* folders = new QWidget;
    QBoxLayout* folderRow = makeRow(folders, space::tiny);
    folderRow->addWidget(m_includeFolders);
    folderRow->addWidget(browse, 0, Qt::AlignTop);

    m_compilerOptions = new QWidget;
    QBoxLayout* options = makeColumn(m_compilerOptions, 6);
    for (QWidget* each : std::initializer_list<QWidget*>{
             new FormRow(tr("Standard"), m_standard), m_registerCapRow, new FormRow({}, m_debug),
             new FormRow({}, m_fastMath), makeSectionTitle(tr("Defines")), m_defines,
             makeSectionTitle(tr("Include folders")), folders, makeSectionTitle(tr("Template instances")), m_instances,
             makeSectionTitle(tr("Other options")), m_options, m_problem->wrapped()})
        options->addWidget(each);

    m_targetRow = new FormRow(tr("Target"), m_target);
    m_binaryNote =
        new Label(tr("A binary is compiled already. The JIT level applies where the driver compiles its PTX."),
                  TextRole::Body, Tone::Faint);
    auto* form = new QWidget;
    QBoxLayout* column = makeColumn(form, 6, {space::large, space::tiny, space::large, space::medium});
    for (QWidget* each : std::initializer_list<QWidget*>{makeSectionTitle(tr("Compiler")), m_binaryNote->wrapped(),
                                                         m_compilerRow, m_targetRow, m_jitRow, m_compilerOptions})
        column->addWidget(each);
    column->addStretch();
    return form;
}

void BuildPanel::connectControls() {
    const auto bind = [this](auto* control, auto signal, const std::function<void(Project&)>& change) {
        connect(control, signal, this, [this, change] { edit(change); });
    };
    bind(m_compiler, &QComboBox::activated,
         [this](Project& project) { project.build.compiler = static_cast<CompilerKind>(m_compiler->currentIndex()); });
    bind(m_target, &QComboBox::activated, [this](Project& project) {
        project.targets = m_targetChoices.at(static_cast<std::size_t>(m_target->currentIndex()));
    });
    bind(m_jitLevel, &QComboBox::activated, [this](Project& project) {
        project.jit.optimizationLevel = static_cast<unsigned>(m_jitLevel->currentIndex());
    });
    bind(m_standard, &QComboBox::activated,
         [this](Project& project) { project.build.standard = static_cast<CppStandard>(m_standard->currentIndex()); });
    bind(m_registerCap, &QLineEdit::textEdited,
         [this](Project& project) { project.build.maxRegisters = m_registerCap->text().toUInt(); });
    bind(m_debug, &QCheckBox::clicked, [this](Project& project) { project.build.isDebug = m_debug->isChecked(); });
    bind(m_fastMath, &QCheckBox::clicked,
         [this](Project& project) { project.build.usesFastMath = m_fastMath->isChecked(); });
    bind(m_defines, &LineListEdit::edited,
         [this](Project& project) { project.build.defines = mapped(m_defines->items(), Define::parse); });
    bind(m_includeFolders, &LineListEdit::edited, [this](Project& project) {
        project.build.includeFolders = mapped(
            m_includeFolders->items(), [&](const std::string& each) { return absolutePath(project.folder / each); });
    });
    bind(m_instances, &LineListEdit::edited,
         [this](Project& project) { project.build.instances = m_instances->items(); });
    bind(m_options, &LineListEdit::edited,
         [this](Project& project) { project.build.extraOptions = m_options->items(); });
}

void BuildPanel::edit(const std::function<void(Project&)>& change) {
    const QScopedValueRollback guard(m_isEditing, true);
    m_workspace.editProject(change);
}

void BuildPanel::refresh() {
    showConsequences();
    if (m_isEditing) // The controls are ahead of the project, and hold the user's own spelling.
        return;
    const Project& project = m_workspace.project();
    const BuildOptions& options = project.build;
    listTargets();
    m_compiler->setCurrentIndex(static_cast<int>(options.compiler));
    m_jitLevel->setCurrentIndex(static_cast<int>(project.jit.optimizationLevel));
    m_standard->setCurrentIndex(static_cast<int>(options.standard));
    m_registerCap->setTyped(options.maxRegisters == 0 ? QString() : QString::number(options.maxRegisters));
    m_debug->setChecked(options.isDebug);
    m_fastMath->setChecked(options.usesFastMath);
    m_defines->setItems(mapped(options.defines, &Define::toString));
    m_includeFolders->setItems(
        mapped(options.includeFolders, [&](const fs::path& each) { return folderText(each, project.folder); }));
    m_instances->setItems(options.instances);
    m_options->setItems(options.extraOptions);
}

void BuildPanel::listTargets() {
    const std::vector<Target>& chosen = m_workspace.project().targets;
    std::vector<std::vector<Target>> choices(1);
    for (const bool isPtx : {false, true}) {
        for (Target target : m_machine.targets()) {
            target.isPtx = isPtx;
            choices.push_back({target});
        }
    }
    auto current = std::find(choices.begin(), choices.end(), chosen);
    if (current == choices.end())
        current = choices.insert(choices.begin() + 1, chosen);
    const auto index = static_cast<int>(current - choices.begin());
    if (choices != m_targetChoices) {
        m_targetChoices = std::move(choices);
        m_target->clear();
        for (const std::vector<Target>& each : m_targetChoices)
            m_target->addItem(each.empty() ? tr("The device's") : toQt(join(mapped(each, &Target::name), ", ")));
    }
    m_target->setCurrentIndex(index);
}

void BuildPanel::showConsequences() {
    const Project& project = m_workspace.project();
    const bool isBinary = m_workspace.isBinary();
    m_binaryNote->setVisible(isBinary);
    m_compilerRow->setHidden(isBinary || m_workspace.runsProgram()); // Which nvcc always builds.
    const bool lacksNvcc = project.build.compiler == CompilerKind::Nvcc && !m_machine.environment().toolkit.hasNvcc();
    m_compilerRow->setProblem(lacksNvcc ? tr("nvcc comes with the CUDA Toolkit, and must be on the PATH.") : QString());
    m_targetRow->setHidden(isBinary);
    m_compilerOptions->setHidden(isBinary);
    m_jitRow->setVisible(isBinary || std::any_of(project.targets.begin(), project.targets.end(),
                                                 [](const Target& each) { return each.isPtx; }));
    BuildOptions others = project.build;
    const QString capProblem = problemWith({.maxRegisters = std::exchange(others.maxRegisters, 0)});
    m_registerCapRow->setProblem(capProblem);
    m_registerCap->setProblem(capProblem);
    m_problem->setText(problemWith(others));
}

void BuildPanel::chooseIncludeFolder() {
    const QString folder =
        QFileDialog::getExistingDirectory(this, tr("Add an Include Folder"), pathText(m_workspace.project().folder));
    if (!folder.isEmpty())
        m_workspace.editProject([&](Project& project) { project.build.includeFolders.push_back(toPath(folder)); });
}

} // namespace kp::ui
