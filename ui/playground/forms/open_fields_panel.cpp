#include "ui/playground/forms/open_fields_panel.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/open_field_editor.h"

#include <QBoxLayout>
#include <QComboBox>

namespace kp::ui {
namespace {

/// Making a row for each of thousands of names would stall the window. The rest come as these are filled.
constexpr std::size_t mostFields = 32;

bool isMacro(const OpenFieldEditor& editor) {
    return editor.field().kind == OpenFieldKind::Macro;
}

const OpenField* findNamesake(std::span<const OpenField> fields, const OpenField& field) {
    const auto found = std::find_if(fields.begin(), fields.end(), [&](const OpenField& each) {
        return each.kind == field.kind && each.name == field.name;
    });
    return found != fields.end() ? &*found : nullptr;
}

} // namespace

OpenFieldsPanel::OpenFieldsPanel(Workspace& workspace, const Session& session)
    : m_workspace(workspace), m_session(session), m_title(new Label({}, TextRole::Section)),
      m_fold(new Link(tr("Fold the open fields"), Tone::Muted)), m_body(new QWidget),
      m_advice(new Label({}, TextRole::Caption, Tone::Muted)), m_macros(makeColumn(nullptr, 6)),
      m_chooser(makeChooser(tr("Template"), 8)), m_chooserRow(new FormRow(tr("Template"), m_chooser)),
      m_templates(makeColumn(nullptr)), m_place(new Link(tr("Go to the open field"))) {
    setAccessibleName(tr("Open fields"));
    QBoxLayout* heading = makeRow(nullptr, space::medium);
    heading->addWidget(m_title, 1);
    heading->addWidget(m_place);
    heading->addWidget(m_fold);
    QBoxLayout* body = makeColumn(m_body, 6);
    body->addWidget(m_advice->wrapped());
    body->addLayout(m_macros);
    body->addWidget(m_chooserRow);
    body->addLayout(m_templates);
    QBoxLayout* column = makeColumn(this, 6, padding(space::large, space::medium));
    column->addLayout(heading);
    column->addWidget(m_body);

    m_fold->setCheckable(true);
    connect(m_fold, &Link::toggled, this, &OpenFieldsPanel::showState);
    connect(m_place, &Link::clicked, this, [this] { Q_EMIT placeChosen(m_shownPlace); });
    connect(m_chooser, &QComboBox::activated, this, &OpenFieldsPanel::showState);
    connect(&session, &Session::compileChanged, this, &OpenFieldsPanel::adoptReport);
    connect(&workspace, &Workspace::projectChanged, this, &OpenFieldsPanel::showState);
    hide();
}

int OpenFieldsPanel::gapCount() const {
    return static_cast<int>(
        std::count_if(m_editors.begin(), m_editors.end(), [](const auto* each) { return !each->isFilled(); }));
}

void OpenFieldsPanel::focusGap() {
    m_fold->setChecked(false);
    for (OpenFieldEditor* editor : m_editors) {
        if (!editor->isFilled() && !editor->isHidden())
            return editor->focusGap();
    }
}

void OpenFieldsPanel::adoptReport() {
    const std::optional<BuildResult>& compile = m_session.lastCompile();
    const std::vector<OpenFieldEditor*> before = m_editors;
    m_reported = compile ? compile->report.openFields : std::vector<OpenField>();
    m_reported.resize(std::min(m_reported.size(), mostFields));
    if (!compile)
        m_fold->setChecked(false);
    dropEditors([&](const OpenFieldEditor& editor) {
        const OpenField* now = findNamesake(m_reported, editor.field());
        if (now != nullptr)
            return now->parameters != editor.field().parameters;
        // A compile that fails may not have come as far as the templates.
        return !compile || (!editor.isInUse() && (compile->build || isMacro(editor)));
    });
    bool isRearranged = m_editors != before;
    for (const OpenField& field : m_reported) {
        const auto isIts = [&](const auto* each) { return findNamesake({&field, 1}, each->field()) != nullptr; };
        if (std::any_of(m_editors.begin(), m_editors.end(), isIts))
            continue;
        OpenFieldEditor* editor = m_editors.emplace_back(new OpenFieldEditor(m_workspace, field));
        (isMacro(*editor) ? m_macros : m_templates)->addWidget(editor);
        connect(editor, &OpenFieldEditor::stored, this, &OpenFieldsPanel::filled);
        isRearranged = true;
    }
    if (isRearranged)
        arrange();
    showState();
}

void OpenFieldsPanel::dropEditors(const std::function<bool(const OpenFieldEditor&)>& isUnwanted) {
    std::vector<OpenFieldEditor*> unwanted;
    for (OpenFieldEditor* editor : std::exchange(m_editors, {}))
        (isUnwanted(*editor) ? unwanted : m_editors).push_back(editor);
    for (OpenFieldEditor* editor : unwanted) {
        // Losing the keyboard would have it store its texts, perhaps in another file's project.
        for (QObject* child : editor->findChildren<QObject*>())
            child->disconnect(editor);
        delete editor;
    }
}

void OpenFieldsPanel::arrange() {
    std::stable_partition(m_editors.begin(), m_editors.end(), [](const auto* each) { return isMacro(*each); });
    const QString chosen = m_chooser->currentText();
    m_chooser->clear();
    setTabOrder(m_place, m_fold);
    QWidget* previous = m_fold;
    for (OpenFieldEditor* editor : m_editors) {
        if (!isMacro(*editor) && m_chooser->count() == 0)
            setTabOrder(std::exchange(previous, m_chooser), m_chooser);
        if (!isMacro(*editor))
            m_chooser->addItem(toQt(editor->field().name));
        previous = editor->followInTabOrder(previous);
    }
    m_chooser->setCurrentText(chosen);
}

const OpenFieldEditor* OpenFieldsPanel::chosenTemplate() const {
    const std::string name = m_chooser->currentText().toStdString();
    const auto found = std::find_if(m_editors.begin(), m_editors.end(),
                                    [&](const auto* each) { return !isMacro(*each) && each->field().name == name; });
    return found != m_editors.end() ? *found : nullptr;
}

void OpenFieldsPanel::showState() {
    const OpenFieldEditor* chosen = chosenTemplate();
    const OpenFieldEditor* gap = nullptr;
    for (OpenFieldEditor* editor : m_editors) {
        editor->setVisible(isMacro(*editor) || editor == chosen);
        if (gap == nullptr && !editor->isHidden() && !editor->isFilled())
            gap = editor;
    }
    const OpenField* reported = gap != nullptr ? findNamesake(m_reported, gap->field()) : nullptr;
    m_shownPlace = reported != nullptr ? placeOf(reported->file, reported->line) : SourcePlace();
    m_place->setWords(placeText(m_shownPlace));
    m_place->setVisible(m_shownPlace.line > 0 && m_shownPlace.file.is_absolute());
    if (gap == nullptr)
        m_advice->setText(tr("These are kept with the project's build settings."));
    else if (isMacro(*gap))
        m_advice->setText(tr("The source needs these macros and defines none."));
    else
        m_advice->setText(tr("No launch in the source gives these arguments."));
    m_title->setText(gap != nullptr ? tr("Fill in to run") : tr("Filled in"));
    m_title->setTone(gap != nullptr ? Tone::Warning : Tone::Faint);
    setTone(gap != nullptr ? std::optional(Tone::Warning) : std::nullopt);
    m_chooserRow->setVisible(chosen != nullptr);
    m_fold->setWords(m_fold->isChecked() ? tr("Show") : tr("Hide"));
    m_body->setHidden(m_fold->isChecked());
    setHidden(m_editors.empty());
    Q_EMIT gapsChanged();
}

} // namespace kp::ui
