#include "ui/playground/forms/open_field_editor.h"

#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/workspace/workspace.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScopedValueRollback>

namespace kp::ui {
namespace {

ExpressionField* makeInput(const OpenField& field, const OpenValue& value) {
    const bool isMacro = field.kind == OpenFieldKind::Macro;
    auto* input =
        new ExpressionField(isMacro ? OpenFieldEditor::tr("Macro %1").arg(toQt(value.name))
                                    : OpenFieldEditor::tr("%1 of %2").arg(toQt(value.name), toQt(field.name)));
    if (value.fallback.empty())
        input->setBlankMeaning(value.isPack ? OpenFieldEditor::tr("none") : OpenFieldEditor::tr("needed"));
    else
        input->setGuess(toQt(value.fallback), OpenFieldEditor::tr("the template's default"));
    if (value.kind == "typename" || value.kind == "class")
        input->setChoices({"float", "double", "int", "unsigned", "long long", "unsigned char"});
    else if (value.kind.ends_with("bool"))
        input->setChoices({"false", "true"});
    return input;
}

} // namespace

OpenFieldEditor::OpenFieldEditor(Workspace& workspace, OpenField field)
    : m_workspace(workspace), m_field(std::move(field)), m_useDefaults(makeButton(tr("Use the defaults"))) {
    QBoxLayout* column = makeColumn(this, 6);
    for (const OpenValue& value : valuesAskedBy(m_field)) {
        ExpressionField* input = m_inputs.emplace_back(makeInput(m_field, value));
        auto* row = new FormRow(toQt(value.name), input);
        row->setType(toQt(value.kind));
        column->addWidget(row);
        // A value that is cleared to be typed anew must not take the kernel and its form away meanwhile.
        connect(input, &QLineEdit::textEdited, this, [this] {
            if (suffices(m_field, texts()))
                store();
        });
        connect(input, &QLineEdit::editingFinished, this, [this] {
            if (!suffices(m_field, texts()))
                store();
        });
    }
    column->addWidget(m_useDefaults, 0, Qt::AlignRight);
    connect(m_useDefaults, &QPushButton::clicked, this, &OpenFieldEditor::store);
    connect(&workspace, &Workspace::projectChanged, this, &OpenFieldEditor::followProject);
    followProject();
}

bool OpenFieldEditor::isFilled() const {
    return storedTexts(m_workspace.project(), m_field).has_value();
}

bool OpenFieldEditor::isInUse() const {
    return isFilled() || isAncestorOf(window()->focusWidget());
}

void OpenFieldEditor::focusGap() {
    const std::vector<OpenValue> values = valuesAskedBy(m_field);
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (values[index].isNeeded() && m_inputs[index]->text().trimmed().isEmpty())
            return m_inputs[index]->setFocus();
    }
    m_useDefaults->setFocus();
}

QWidget* OpenFieldEditor::followInTabOrder(QWidget* previous) {
    for (ExpressionField* input : m_inputs)
        setTabOrder(std::exchange(previous, input), input);
    setTabOrder(previous, m_useDefaults);
    return m_useDefaults;
}

std::vector<std::string> OpenFieldEditor::texts() const {
    std::vector<std::string> result;
    result.reserve(m_inputs.size());
    for (const ExpressionField* input : m_inputs)
        result.push_back(input->text().trimmed().toStdString());
    return result;
}

void OpenFieldEditor::store() {
    const BuildOptions before = m_workspace.project().build;
    {
        const QScopedValueRollback guard(m_isStoring, true);
        m_workspace.editProject([this](Project& project) { storeTexts(project, m_field, texts()); });
    }
    if (m_workspace.project().build != before)
        Q_EMIT stored();
}

void OpenFieldEditor::followProject() {
    const std::optional<std::vector<std::string>> now = storedTexts(m_workspace.project(), m_field);
    // Only a change from elsewhere, as from the Build form, may take the place of the user's own spelling.
    if (std::exchange(m_lastStored, now) != now && !m_isStoring) {
        for (std::size_t index = 0; index < m_inputs.size(); ++index)
            m_inputs[index]->setTyped(now ? toQt(now->at(index)) : QString());
    }
    m_useDefaults->setVisible(!now && suffices(m_field, texts()));
}

} // namespace kp::ui
