#include "ui/playground/tune/sweep_form.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/tune/search_space.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/forms/line_list_edit.h"
#include <QBoxLayout>
#include <QIntValidator>

namespace kp::ui {

SweepForm::SweepForm(Workspace& workspace)
    : m_workspace(workspace), m_sweeps(new LineListEdit(tr("Sweeps"), "TILE = 8, 16, 32")),
      m_restrictions(new LineListEdit(tr("Restrictions"), "TILE * ROWS <= 1024")),
      m_sizes(new ExpressionField(tr("Problem sizes"))), m_budget(new ExpressionField(tr("Budget"))),
      m_size(new Label({}, TextRole::Caption, Tone::Faint)) {
    m_size->setAccessibleName(tr("Size of the sweep"));
    m_sweeps->setToolTip(tr("One on each line: a macro, a template parameter, a variable, an argument or "
                            "block.\nValues may be ranges: 32..256:32 or 16..1024:*2."));
    m_sizes->setBlankMeaning(tr("as the data shows"));
    m_budget->setBlankMeaning(tr("try all"));
    m_budget->setHint(tr("candidates"));
    m_budget->setValidator(new QIntValidator(0, static_cast<int>(limits::sweepCandidates), this));
    QBoxLayout* column = makeColumn(this, 6, {space::large, 0, space::large, space::small});
    for (QWidget* each : std::initializer_list<QWidget*>{
             makeSectionTitle(tr("Sweep")), m_sweeps, m_size->wrapped(), makeSectionTitle(tr("Only where")),
             m_restrictions, new FormRow(tr("Problem sizes"), m_sizes), new FormRow(tr("Budget"), m_budget)})
        column->addWidget(each);
    column->addStretch();
    for (LineListEdit* list : {m_sweeps, m_restrictions})
        connect(list, &LineListEdit::edited, this, &SweepForm::store);
    for (ExpressionField* field : {m_sizes, m_budget})
        connect(field, &QLineEdit::textEdited, this, &SweepForm::store);
    connect(&workspace, &Workspace::projectChanged, this, &SweepForm::showProject);
    showProject();
}

void SweepForm::focusSweeps() {
    m_sweeps->setFocus();
}

void SweepForm::showProject() {
    const TuningSetup& tuning = m_workspace.project().tuning;
    showSize();
    if (m_isStoring)
        return;
    std::vector<std::string> lines;
    lines.reserve(tuning.sweeps.size());
    for (const NamedText& sweep : tuning.sweeps)
        lines.push_back(sweep.text.empty() ? sweep.name : fmt::format("{} = {}", sweep.name, sweep.text));
    m_sweeps->setItems(lines);
    m_restrictions->setItems(tuning.restrictions);
    m_sizes->setTyped(toQt(join(tuning.sizes, ", ")));
    m_budget->setTyped(tuning.budget > 0 ? QString::number(tuning.budget) : QString());
}

void SweepForm::store() {
    TuningSetup tuning{.restrictions = m_restrictions->items(), .budget = m_budget->text().toUInt()};
    for (const std::string& line : m_sweeps->items()) {
        const Define sweep = Define::parse(line);
        setText(tuning.sweeps, sweep.name, sweep.value.value_or(""));
    }
    for (const QString& name : m_sizes->text().replace(',', ' ').split(' ', Qt::SkipEmptyParts))
        tuning.sizes.push_back(name.toStdString());
    m_isStoring = true;
    m_workspace.editProject([&](Project& project) { project.tuning = tuning; });
    m_isStoring = false;
}

void SweepForm::showSize() {
    const TuningSetup& tuning = m_workspace.project().tuning;
    try {
        m_size->setReading(tuning.sweeps.empty()
                               ? tr("A macro, a template parameter, a variable, an argument or block on each line.")
                               : toQt(counted(countCombinations(parseSweeps(tuning)), "combination")));
        m_size->setTone(Tone::Faint);
    } catch (const Error& mistake) {
        m_size->setReading(mistake.what());
        m_size->setTone(Tone::Danger);
    }
}

} // namespace kp::ui
