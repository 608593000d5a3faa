#include "ui/kit/widgets/form_row.h"

#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {

FormRow::FormRow(const QString& name, QWidget* control)
    : m_name(new Label(name, TextRole::Body, Tone::Muted)), m_type(new Label({}, TextRole::SmallCode, Tone::Faint)),
      m_problem(new Label({}, TextRole::Caption, Tone::Danger)) {
    constexpr int nameWidth = 110;
    QBoxLayout* names = makeColumn(nullptr);
    for (Label* label : {m_name, m_type}) {
        label->elided(Qt::ElideLeft)->setFixedWidth(nameWidth);
        names->addWidget(label);
    }
    QBoxLayout* row = makeRow(nullptr, space::small);
    row->addLayout(names);
    row->addWidget(control, 1);
    QBoxLayout* column = makeColumn(this, space::tiny);
    column->addLayout(row);
    column->addWidget(m_problem->wrapped());
    m_type->hide();
    m_problem->hide();
}

void FormRow::setType(const QString& type) {
    if (m_type->text() == type)
        return;
    m_name->setFont(fontFor(TextRole::Code));
    m_name->setTone(Tone::Normal);
    m_type->setText(type);
    m_type->show();
}

void FormRow::setProblem(const QString& problem) {
    m_problem->setText(problem);
    m_problem->setHidden(problem.isEmpty());
}

Label* makeSectionTitle(const QString& title) {
    auto* label = new Label(title, TextRole::Section, Tone::Faint);
    label->setContentsMargins(0, space::small, 0, 2);
    return label;
}

} // namespace kp::ui
