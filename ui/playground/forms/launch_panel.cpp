#include "ui/playground/forms/launch_panel.h"

#include "core/base/text.h"
#include "core/machine/run_flow.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/field_list.h"
#include "ui/playground/forms/signature_field.h"

#include "ui/playground/forms/slider_list.h"
#include <QBoxLayout>
#include <QComboBox>

namespace kp::ui {
namespace {

void showProblem(FormRow& row, ExpressionField& field, const QString& problem) {
    row.setProblem(problem);
    field.setProblem(problem);
}

/// Text that does not parse is not in the project, so it stays only while the user is at work on it.
void showStored(FormRow& row, ExpressionField& field, const QString& stored) {
    if (field.hasFocus())
        return;
    field.setTyped(stored);
    showProblem(row, field, {});
}

} // namespace

LaunchPanel::LaunchPanel(Workspace& workspace, const Session& session)
    : m_workspace(workspace), m_session(session), m_needsGpu(new Label({}, TextRole::Caption, Tone::Info)),
      m_signature(new SignatureField), m_arguments(new FieldList), m_variables(new FieldList), m_shape(new FieldList),
      m_symbolsTitle(makeSectionTitle(tr("Device variables"))), m_symbols(new FieldList), m_sliders(new SliderList),
      m_newVariable(new ExpressionField(tr("New variable"))), m_seed(new ExpressionField(tr("Random seed"))),
      m_timeout(new ExpressionField(tr("Time-out in seconds"))),
      m_newVariableRow(new FormRow(tr("Add variable"), m_newVariable)),
      m_seedRow(new FormRow(tr("Random seed"), m_seed)), m_timeoutRow(new FormRow(tr("Time-out"), m_timeout)),
      m_l2(makeChooser(tr("L2 cache"), 8)), m_method(makeChooser(tr("Timing method"), 8)),
      m_legend(new Label({}, TextRole::Caption, Tone::Faint)), m_summary(new Label({}, TextRole::Caption, Tone::Faint)),
      m_site(new Link(tr("Go to the source's launch"))), m_form(makeForm()),
      m_note(new Placeholder(new QWidget, "chip")) {
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_form);
    column->addWidget(m_note);
    connectControls();
    connect(&workspace, &Workspace::projectChanged, this, &LaunchPanel::refresh);
    connect(&session, &Session::compileChanged, this, &LaunchPanel::refresh);
    connect(&session, &Session::activityChanged, this, &LaunchPanel::explainAbsence);
    refresh();
}

QWidget* LaunchPanel::focusField(const FieldId& id) {
    if (id.field == SetupField::Signature) {
        m_signature->setFocus();
        return m_signature;
    }
    for (FieldList* list : {m_arguments, m_variables, m_shape, m_symbols}) {
        if (list->focusField(id))
            return focusWidget();
    }
    return nullptr;
}

QWidget* LaunchPanel::makeForm() {
    m_newVariable->setBlankMeaning(tr("name = value"));
    m_seed->setBlankMeaning("0");
    m_timeout->setHint(tr("seconds"));
    m_timeout->setBlankMeaning(QString::number(Project().timeoutSeconds));
    m_l2->addItems({tr("Warm"), tr("Cold")});
    m_l2->setToolTip(tr("Cold flushes the L2 cache before every timed launch"));
    m_method->addItems({tr("CUPTI"), tr("Events")});
    m_method->setToolTip(tr("CUPTI gives the kernel's own duration; events add a few microseconds"));

    auto* form = new QWidget;
    QBoxLayout* column = makeColumn(form, 6, {space::large, space::tiny, space::large, space::medium});
    m_needsGpu->wrapped()->setContentsMargins(0, space::small, 0, 0);
    column->addWidget(m_needsGpu);
    column->addWidget(m_signature);
    QBoxLayout* heading = makeRow(nullptr, space::small);
    heading->addWidget(makeSectionTitle(tr("Arguments")));
    m_legend->elided()->setAlignment(Qt::AlignRight | Qt::AlignBottom);
    heading->addWidget(m_legend, 1);
    heading->addWidget(m_site, 0, Qt::AlignBottom);
    column->addLayout(heading);
    for (QWidget* each : std::initializer_list<QWidget*>{
             m_arguments, m_variables, m_newVariableRow, m_sliders, m_symbolsTitle, m_symbols,
             makeSectionTitle(tr("Threads")), m_shape, m_summary->wrapped(), makeSectionTitle(tr("Run")), m_seedRow,
             m_timeoutRow, new FormRow(tr("L2 cache"), m_l2), new FormRow(tr("Timer"), m_method)})
        column->addWidget(each);
    column->addStretch();
    return form;
}

void LaunchPanel::connectControls() {
    for (FieldList* list : {m_arguments, m_variables, m_shape, m_symbols})
        connect(list, &FieldList::edited, this, &LaunchPanel::editField);
    connect(m_sliders, &SliderList::edited, this, &LaunchPanel::editField);
    connect(m_sliders, &SliderList::slid, this,
            [this](const FieldId& id, const QString& text) { Q_EMIT slid([&] { editField(id, text); }); });
    connect(m_site, &Link::clicked, this, [this] {
        if (const Kernel* kernel = m_session.kernel(); kernel != nullptr && kernel->site)
            Q_EMIT placeChosen(placeOf(kernel->site->file, kernel->site->line));
    });
    connect(m_signature, &SignatureField::edited, this,
            [this](const QString& text) { editField({SetupField::Signature}, text); });
    connect(m_newVariable, &QLineEdit::editingFinished, this, &LaunchPanel::addVariable);
    connect(m_seed, &QLineEdit::textEdited, this, &LaunchPanel::editSeed);
    connect(m_timeout, &QLineEdit::textEdited, this, &LaunchPanel::editTimeout);
    connect(m_l2, &QComboBox::activated, this, [this](int index) {
        m_workspace.editProject([index](Project& project) { project.timing.l2 = static_cast<L2State>(index); });
    });
    connect(m_method, &QComboBox::activated, this, [this](int index) {
        m_workspace.editProject(
            [index](Project& project) { project.timing.method = static_cast<TimingMethod>(index); });
    });
}

void LaunchPanel::refresh() {
    const Kernel* kernel = m_session.kernel();
    if (kernel == nullptr)
        return explainAbsence();
    const Project& project = m_workspace.project();
    LaunchForm form = describeLaunch(project, *m_session.build(), *kernel);
    showSignature(*kernel, form.signatureProblem);
    // Half-way through typing a signature, the rows of the last good one stay, so that they do not jump.
    const std::string formKernel = m_session.build()->id + kernel->symbol;
    if (std::exchange(m_formKernel, formKernel) == formKernel && !form.signatureProblem.empty())
        return setFormShown(true);
    const std::vector<FieldId> fromSite = fieldsFrom(FieldOrigin::Source, form.origins);
    showSite(*kernel, fromSite);
    m_legend->setText(form.arguments.empty() && fromSite.empty() ? tr("The kernel takes none") : QString());
    m_summary->setText(toQt(form.problem.empty() ? form.summary : form.problem));
    m_summary->setTone(form.problem.empty() ? Tone::Faint : Tone::Danger);
    m_sliders->display(form, typedSetup(project, kernel->name).sliders);
    m_symbolsTitle->setHidden(form.symbols.empty());
    m_symbols->setHidden(form.symbols.empty());
    m_symbols->display(std::move(form.symbols), project.folder);
    m_arguments->display(std::move(form.arguments), project.folder);
    m_variables->display(std::move(form.variables));
    m_shape->display(std::move(form.shape));

    const std::uint64_t seed = typedSetup(project, kernel->name).seed;
    const bool hasOwnTimeout = project.timeoutSeconds != Project().timeoutSeconds;
    showStored(*m_seedRow, *m_seed, seed == 0 ? QString() : QString::number(seed));
    showStored(*m_timeoutRow, *m_timeout, hasOwnTimeout ? QString::number(project.timeoutSeconds) : QString());
    m_l2->setCurrentIndex(static_cast<int>(project.timing.l2));
    m_method->setCurrentIndex(static_cast<int>(project.timing.method));
    setFormShown(true);
}

void LaunchPanel::showSignature(const Kernel& kernel, const std::string& problem) {
    const Build& build = *m_session.build();
    const std::string typed = typedSetup(m_workspace.project(), kernel.name).signature;
    const bool isWanted = !typed.empty() || (m_workspace.isBinary() && !kernel.parameters.empty());
    if (isWanted)
        m_signature->display(build, kernel, toQt(typed), toQt(problem));
    m_signature->setVisible(isWanted);
    for (FieldList* list : {m_arguments, m_variables, m_shape, m_symbols})
        list->setEnabled(problem.empty());
    m_needsGpu->setText(
        tr("This CUBIN needs a GPU of %1. It has no PTX, which the simulator, Check and Profile work on.")
            .arg(toQt(build.target.name())));
    m_needsGpu->setVisible(build.ptx.empty());
}

void LaunchPanel::showSite(const Kernel& kernel, std::span<const FieldId> fields) {
    m_site->setVisible(kernel.site && !fields.empty());
    if (!kernel.site || fields.empty())
        return;
    m_site->setWords(tr("From %1").arg(toQt(describeSite(*kernel.site, *m_session.build()))));
    m_site->setToolTip(plainToolTip(tr("From that launch: %1.").arg(toQt(listFields(fields)))));
}

void LaunchPanel::setFormShown(bool isShown) {
    (isShown ? m_note : m_form)->hide();
    (isShown ? m_form : m_note)->show();
}

void LaunchPanel::explainAbsence() {
    if (m_session.kernel() != nullptr)
        return;
    setFormShown(false);
    const std::optional<BuildResult>& compile = m_session.lastCompile();
    if (m_workspace.isBinary()) {
        const bool isReading = m_session.activity() == Activity::Compiling;
        m_note->showNote(isReading ? tr("Reading…") : tr("Nothing to launch"),
                         isReading ? QString() : tr("Press Ctrl+B to read the binary again."));
    } else if (m_session.activity() == Activity::Compiling) {
        m_note->showNote(tr("Compiling…"), tr("The form is made from the kernel's signature."));
    } else if (compile && !compile->report.openFields.empty()) {
        m_note->showNote(tr("Nothing to launch yet"), tr("The form appears once the fields above are filled."));
    } else if (m_session.build()) {
        m_note->showNote(tr("No kernel in this source"), tr("Write a __global__ function."));
    } else {
        m_note->showNote(tr("Nothing to launch yet"), tr("The form appears once the source compiles."));
    }
}

void LaunchPanel::editField(const FieldId& id, const QString& text) {
    if (const Kernel* kernel = m_session.kernel())
        m_workspace.editProject([&](Project& project) { setField(project, *kernel, id, text.toStdString()); });
}

void LaunchPanel::addVariable() {
    const Define variable = Define::parse(m_newVariable->text().toStdString());
    const std::string value = variable.value.value_or("");
    const bool isWhole = isIdentifier(variable.name) && !value.empty();
    showProblem(*m_newVariableRow, *m_newVariable,
                isWhole || m_newVariable->text().isEmpty() ? QString()
                                                           : tr("Write a name and a value, as in rows = 512."));
    if (!isWhole)
        return;
    m_newVariable->clear();
    editField({SetupField::Variable, variable.name}, toQt(value));
}

void LaunchPanel::editSeed(const QString& text) {
    const Kernel* kernel = m_session.kernel();
    const auto seed = text.trimmed().isEmpty() ? 0 : parseUnsigned(text.trimmed().toStdString());
    if (seed && kernel != nullptr) {
        m_workspace.editProject([&](Project& project) {
            editSetup(project, kernel->name, [&](LaunchSetup& setup) { setup.seed = *seed; });
        });
    }
    showProblem(*m_seedRow, *m_seed, seed ? QString() : tr("The seed is a whole number from 0 up."));
}

void LaunchPanel::editTimeout(const QString& text) {
    bool isNumber = true;
    const double seconds = text.trimmed().isEmpty() ? Project().timeoutSeconds : text.toDouble(&isNumber);
    try {
        if (!isNumber)
            throw badInput("Write a number of seconds.");
        validateTimeout(seconds);
        m_workspace.editProject([seconds](Project& project) { project.timeoutSeconds = seconds; });
        showProblem(*m_timeoutRow, *m_timeout, {});
    } catch (const Error& mistake) {
        showProblem(*m_timeoutRow, *m_timeout, mistake.what());
    }
}

} // namespace kp::ui
